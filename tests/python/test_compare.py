"""compare and assert_close, on paths, NumPy's arrays and plain numbers."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from repdiff import Error, assert_close, compare

X = np.linspace(1, 2, 24, dtype="f4").reshape(2, 3, 4)


def variables(report):
    return {variable["name"]: variable for variable in report["files"][0]["variables"]}


@pytest.mark.parametrize(("other", "verdict"), [("new.grib", "close"), ("bug.grib", "different")])
def test_the_report_is_the_programs(repdiff, root, other, verdict):
    a, b = root / "testdata/old.grib", root / "testdata" / other
    report = compare(a, str(b))
    assert dict(report) == repdiff.json(a, b)
    assert str(report) == repdiff(a, b).stdout.rstrip()
    assert report.verdict == verdict
    assert bool(report) == (verdict == "close")


def test_a_difference_raises_with_the_table():
    assert_close({"w": X}, {"w": np.nextafter(X, 3)})
    with pytest.raises(AssertionError, match=r"FAIL +w\b(?s:.*)would pass with --"):
        assert_close({"w": X}, {"w": X + 0.01})


def test_the_report_does_not_name_the_temporary_folder():
    first, second = compare(X, X + 1), compare(X, X + 1)
    assert (first, str(first)) == (second, str(second))
    assert first["files"][0]["a"] == "a.npy"


@pytest.mark.parametrize("call", [compare, assert_close])
def test_what_cannot_be_compared_is_no_assertion(call, tmp_path):
    with pytest.raises(Error, match="absent.npy") as caught:
        call(X, tmp_path / "absent.npy")
    assert not isinstance(caught.value, AssertionError)
    with pytest.raises(Error, match="nothing to compare"):
        call({}, {})


def test_an_error_keeps_the_report_on_the_rest(tmp_path, root):
    (tmp_path / "cut.nc").write_bytes((root / "testdata/new.nc").read_bytes()[:500])
    with pytest.raises(Error) as caught:
        compare({"cut": root / "testdata/old.nc", "x": X}, {"cut": tmp_path / "cut.nc", "x": X})
    assert [file["verdict"] for file in caught.value.report["files"]] == ["error", "identical"]
    assert not caught.value.report


@pytest.mark.parametrize("ending", ["exit 0", "exit 1", "kill -KILL $$"])
def test_a_program_that_gives_no_report_is_an_error(tmp_path, monkeypatch, ending):
    program = tmp_path / "broken"
    program.write_text(f"#!/bin/sh\n{ending}\n")
    program.chmod(0o755)
    monkeypatch.setenv("REPDIFF", str(program))
    with pytest.raises(Error, match="no report"):
        compare(X, X)


@pytest.mark.parametrize("value", [1, True, False, None, []])
@pytest.mark.parametrize("name", ["atoll", "ato", "help", "version", "format"])
def test_an_unknown_option_is_never_ignored(name, value):
    with pytest.raises(TypeError, match=f"no option '{name}'"):
        assert_close(X, X, **{name: value})


@pytest.mark.parametrize("options", [{"atol": True}, {"exact": 0}, {"atol": "x"}, {"atol": [1, 2]}])
def test_the_program_refuses_bad_values(options):
    with pytest.raises(Error, match="--atol|--exact"):
        assert_close(X, X, **options)


def test_options_are_spelt_for_the_program(tmp_path):
    a, b = {"x": X, "-y": X, "z": X}, {"m.x": X + 0.01, "m.-y": X, "m.z": -X}
    options = {"rename": {"m.*": "*"}, "only": ["x", "-y"], "exact": False, "rtol": None}
    assert not compare(a, b, **options)
    assert compare(a, b, atol=np.float32(0.02), report=tmp_path / "r.json", **options)
    assert variables(json.loads((tmp_path / "r.json").read_text())).keys() == {"x", "-y"}
    assert compare(X * np.nan, X * np.nan)
    assert not compare(X * np.nan, X * np.nan, fail_on_nan=True)
    X.tofile(tmp_path / "raw")
    assert compare(tmp_path / "raw", X, dtype="f32", shape=X.shape).verdict == "identical"
    with pytest.raises(TypeError, match="takes text"):
        compare(a, a, exclude={"x"})


def test_paths_are_never_options_or_shell_words(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, values in [("--version", X), ("stats", X + 1), ("$(touch y); *", X)]:
        with open(name, "wb") as file:
            np.save(file, values)
    assert compare("stats", "--version").verdict == "different"
    assert compare("--version", "$(touch y); *").verdict == "identical"


SAMPLES = {
    **{code: np.arange(6).astype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()},
    **{code: np.arange(6).astype(code) for code in ">f4 >i8 g c8 c16 >c8 S3 U3 M8[s]".split()},
    "structured": np.array([(1, 2.5), (3, 4.5)], [("n", "i2"), ("x", ">f8")]),
    "Fortran order": np.asfortranarray(X),
    "strided": X[::-1, :, ::2],
    "broadcast": np.broadcast_to(X[0, 0], (3, 4)),
    "nothing masked": np.ma.masked_array(X, mask=False),
}


@pytest.mark.parametrize("values", SAMPLES.values(), ids=SAMPLES)
def test_an_array_equals_what_numpy_saves(tmp_path, values):
    np.save(tmp_path / "x.npy", np.asarray(values))
    np.savez(tmp_path / "x.npz", x=np.asarray(values), scalar=np.float32(2), empty=X[:0])
    rest = {"scalar": np.float32(2), "empty": X[:0]}
    assert compare(tmp_path / "x.npy", values).verdict == "identical"
    assert compare(tmp_path / "x.npz", {"x": values, **rest}).verdict == "identical"
    assert not compare(tmp_path / "x.npy", np.roll(values, 1))
    assert not compare(tmp_path / "x.npz", {"x": np.roll(values, 1), **rest})


def test_an_array_pairs_with_a_files_only_variable(tmp_path):
    np.savez(tmp_path / "x.npz", temperature=X)
    assert compare(tmp_path / "x.npz", X)


def test_the_order_of_keys_is_no_difference():
    assert compare({"x": X, "y": -X}, {"y": -X, "x": X}, exact=True)
    assert compare({"x": X}, {"x": X, "y": -X}, allow_extra=True)
    assert not compare({"x": X}, {"x": X, "y": -X})


def test_an_order_that_both_sides_share_reaches_the_program(repdiff, tmp_path, monkeypatch):
    spy = tmp_path / "spy"
    spy.write_text(f'#!/bin/sh\ncp "$3" "{tmp_path}/a"\nexec "{repdiff.path}" "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("REPDIFF", str(spy))
    assert compare({"y": X, "x": X}, {"y": X, "x": X})
    assert rb'"order": "[\"y\", \"x\"]"' in (tmp_path / "a").read_bytes()


def test_containers_are_named_by_their_keys_and_indices():
    tree = {"loss": 0.5, "steps": [1, 2], "mixed": (1, 2.5), "h": [{"w": X}, (X, 3)], "none": {}}
    found = {name: (v["dtype"], v["shape"]) for name, v in variables(compare(tree, tree)).items()}
    assert found == {
        "loss": ("f64", []),
        "steps": ("i64", [2]),
        "mixed": ("f64", [2]),
        "h.0.w": ("f32", [2, 3, 4]),
        "h.1.0": ("f32", [2, 3, 4]),
        "h.1.1": ("i64", []),
        "none": ("i64", [0]),
    }
    assert not compare([0.5, 2**60], [0.5, 2**60 + 1])


def test_a_mapping_with_paths_is_compared_as_a_directory(root):
    def run(grib, values):
        return {"../state": root / "testdata" / grib, "..": values}

    assert compare(run("old.grib", X), run("new.grib", X)).verdict == "close"
    assert not compare(run("old.grib", X), run("bug.grib", X))
    assert not compare(run("old.grib", X), run("new.grib", -X))
    with pytest.raises(FileNotFoundError, match="absent.grib"):
        compare(run("old.grib", X), run("absent.grib", X))


class Metres(np.ndarray):
    pass


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "x is of type NoneType"),
        (2**70, "x is of type int"),
        (X.astype(object), "x has elements of type object"),
        (np.ma.masked_less(X, 1.5), "x has masked values"),
        (X.view(Metres), "x is of type Metres"),
    ],
)
def test_what_would_lose_something_is_refused(value, cause):
    with pytest.raises(TypeError, match=cause):
        compare({"x": X}, {"x": value})


@pytest.mark.parametrize("tree", [{"a.b": X, "a": {"b": X}}, {1: X, "1": X}, {"__metadata__": X}])
def test_no_name_hides_another(tree):
    with pytest.raises(ValueError, match="name"):
        compare(tree, tree)


def test_the_package_needs_only_the_standard_library(root):
    script = "import repdiff; print(repdiff.compare({'x': [1.0, 2.0]}, {'x': [1.0, 3.0]}).verdict)"
    environment = os.environ | {"PYTHONPATH": str(root / "python")}
    printed = subprocess.check_output([sys.executable, "-BS", "-c", script], env=environment)
    assert printed == b"different\n"
