"""--truth, and the digits of agreement."""

import math
from fractions import Fraction

import h5py
import numpy as np
import pytest

TRUTH = np.random.default_rng(2).uniform(1, 2, 3000)
ROUNDED = TRUTH.astype("f4")
SLOPPY = np.nextafter(ROUNDED, np.float32(3))


def raw(folder, name, values):
    folder.mkdir(exist_ok=True)
    values.tofile(folder / name)
    return folder / name


def norm(side, truth):
    return math.sqrt(sum((Fraction(float(x)) - t) ** 2 for x, t in zip(side, truth, strict=True)))


@pytest.mark.parametrize(
    ("a", "b", "digits"),
    [
        (-1.724213441322336, -1.724213441293091, 10),
        (1, 1.5, 0),
        (1000, 999.5, 3),
        (1, np.nan, 0),
        (1e-7, -1e-7, 6),
    ],
)
def test_digits_of_agreement(repdiff, tmp_path, a, b, digits):
    files = [raw(tmp_path, f"{i}.f64", np.array([0.5, x])) for i, x in enumerate((a, b))]
    assert repdiff.variables(*files)["data"]["digits"] == digits
    assert ("agree to 10 digits" in repdiff(*files).stdout) == (digits == 10)


def test_the_closer_side_is_named_and_the_verdict_stays(repdiff, tmp_path):
    a, b = raw(tmp_path, "a.bin", SLOPPY), raw(tmp_path, "b.bin", ROUNDED)
    truth = ["--dtype", "f32", "--truth", raw(tmp_path, "truth.f64", TRUTH)]
    variable = repdiff.variables(a, b, *truth)["data"]
    found = variable.pop("truth")
    assert variable == repdiff.variables(a, b, "--dtype", "f32")["data"]

    exact = [Fraction(t) for t in TRUTH]
    assert found["a"]["norm_diff"] == pytest.approx(norm(SLOPPY, exact), rel=1e-15, abs=0)
    assert found["b"]["norm_diff"] == pytest.approx(norm(ROUNDED, exact), rel=1e-15, abs=0)
    assert (found["a"]["max_ulp"], found["b"]["max_ulp"], found["closer"]) == (1, 0, "b")
    assert f"B is {found['ratio']:.2g} times closer" in repdiff(a, b, *truth).stdout
    assert repdiff.variables(b, a, *truth)["data"]["truth"]["closer"] == "a"
    assert repdiff.variables(a, a, *truth)["data"]["truth"]["closer"] == "tie"


def test_a_nan_is_farther_than_any_number(repdiff, tmp_path):
    broken = np.where(np.arange(TRUTH.size) == 5, np.float32("nan"), ROUNDED)
    files = [raw(tmp_path, "a.f32", broken), raw(tmp_path, "b.f32", SLOPPY)]
    found = repdiff.variables(*files, "--truth", raw(tmp_path, "t.f64", TRUTH))["data"]["truth"]
    assert (found["closer"], found["a"]["mismatched"]) == ("b", 1)


def test_a_long_double_truth_is_not_narrowed(repdiff, tmp_path):
    # It lies between the two, and as a double it would be A.
    values = {"a": np.ones(4), "b": np.ones(4) + 2.0**-52, "t": np.ones(4, "g") + 2.0**-54}
    for name, data in values.items():
        with h5py.File(tmp_path / f"{name}.h5", "w") as file:
            file["x"] = data
    found = repdiff.variables(tmp_path / "a.h5", tmp_path / "b.h5", "--truth", tmp_path / "t.h5")
    assert found["x"]["truth"]["a"]["min_diff"] == -(2.0**-54)
    assert found["x"]["truth"]["ratio"] == 3


def test_directories_runs_slices_and_broadcast_all_take_a_truth(repdiff, tmp_path):
    for name, values in {"a": SLOPPY, "b": ROUNDED, "c": SLOPPY}.items():
        raw(tmp_path / name, "x.f32", values)
        raw(tmp_path / name, "y.f32", values)
    raw(tmp_path / "t", "x.f64", TRUTH)
    report = repdiff.json("a", "b", "c", "--truth", "t", "--by", "0", cwd=tmp_path)
    found = [file["variables"][0].get("truth", {}).get("closer") for file in report["files"]]
    assert found == ["b", None, "tie", None]
    assert report["warnings"] == ["1 file without true values: y.f32"]
    # What is not selected is still no spare file of the truth's.
    for name in "at":
        (tmp_path / name / "x.log").write_text("done\n")
    assert (
        "truth"
        in repdiff.json("a", "b", "--truth", "t", "--only-files", "x.f32", cwd=tmp_path)["files"][
            0
        ]["variables"][0]
    )

    many = raw(tmp_path, "many.f32", np.tile(ROUNDED, 3))
    arguments = [tmp_path / "a" / "x.f32", many, "--truth", tmp_path / "t" / "x.f64", "--broadcast"]
    truth = repdiff.variables(*arguments)["data"]["truth"]
    assert (truth["closer"], truth["b"]["compared"]) == ("b", 3 * TRUTH.size)


def test_grib_series_are_measured_against_the_truth_as_a_whole(repdiff, root):
    old, new = root / "testdata" / "old.grib", root / "testdata" / "new.grib"
    series = repdiff.variables(old, new, "--truth", new, "--by", "level")["t/isobaricInhPa/*"]
    assert series["truth"]["a"]["norm_diff"] == series["norm_diff"] > 0
    assert series["truth"]["b"]["norm_diff"] == 0


@pytest.mark.parametrize(
    ("name", "values", "phrase"),
    [
        ("short.f64", TRUTH[1:], "2999 in the truth"),
        ("untyped.bin", TRUTH, "--truth-dtype"),
        ("empty.f64", TRUTH[:0], "empty"),
    ],
)
def test_a_truth_that_cannot_serve_is_an_error(repdiff, tmp_path, name, values, phrase):
    a = raw(tmp_path, "a.f32", ROUNDED)
    result = repdiff(a, a, "--truth", raw(tmp_path, name, values))
    assert result.returncode == 2
    assert name in result.stderr
    assert phrase in result.stderr


def test_a_truth_with_other_names_is_an_error(repdiff, root, tmp_path):
    with h5py.File(tmp_path / "truth.h5", "w") as file:
        file["other"] = TRUTH
    old = root / "testdata" / "old.h5"
    result = repdiff(old, old, "--truth", tmp_path / "truth.h5")
    assert result.returncode == 2
    assert "holds none of A's" in result.stderr


def test_raw_long_doubles(repdiff, tmp_path):
    def long_doubles(name, padding):
        """1 + 2^-63 and -2.5, as an x87 stores them."""
        fields = (1 << 63 | 1, 0x3FFF), (5 << 61, 0xC000)
        np.array([(*each, padding) for each in fields], "<u8,<u2,S6").tofile(tmp_path / name)
        return tmp_path / name

    named, plain = long_doubles("t.f80", b""), long_doubles("t", b"litter")
    policy = tmp_path / "policy.toml"
    assert repdiff(named, plain, "--dtype", "f80", "--write-policy", policy).returncode == 0
    assert repdiff.json(plain, named, "--policy", policy)["verdict"] == "identical"
    np.array([1, -2.5]).tofile(a := tmp_path / "a.f64")
    for truth in [named], [plain, "--truth-dtype", "f80"]:
        found = repdiff.variables(a, a, "--truth", *truth)["data"]["truth"]["a"]
        assert (found["min_diff"], found["max_diff"]) == (-(2.0**-63), 0)
