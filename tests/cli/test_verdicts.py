"""Exit statuses, tolerances, selection and metadata, through the program."""

import csv
import hashlib

import eccodes
import netCDF4
import numpy as np
import pytest

T = np.linspace(250.1, 300.7, 12, dtype="f4").reshape(3, 4)


@pytest.fixture
def write(tmp_path):
    def write(name, axes=("y", "x"), attributes=None, **variables):
        with netCDF4.Dataset(tmp_path / name, "w") as file:
            for key, values in variables.items():
                own_axes = axes if values.ndim == 2 else (key,)
                for axis, length in zip(own_axes, values.shape, strict=True):
                    if axis not in file.dimensions:
                        file.createDimension(axis, length)
                file.createVariable(key, values.dtype, own_axes)[:] = values
            for key, value in (attributes or {}).items():
                owner, attribute = key.split("@")
                (file[owner] if owner else file).setncattr(attribute, value)
        return tmp_path / name

    return write


def test_awkward_pairs_give_their_status_and_a_reason(repdiff, extra_data):
    with open(extra_data / "cases" / "EXPECTED.tsv") as table:
        cases = list(csv.DictReader(table, delimiter="\t"))
    assert len(cases) >= 60
    for case in cases:
        result = repdiff("-q", case["a"], case["b"], cwd=extra_data / "cases")
        assert str(result.returncode) in case["exit"].split(","), case
        assert result.stdout == ""
        assert (result.returncode == 0) == (result.stderr == ""), case
        assert result.returncode != 2 or case["a"] in result.stderr or case["b"] in result.stderr


@pytest.mark.parametrize("suffix", ["grib", "nc", "h5", "f32"])
def test_the_samples_hash_differently_but_are_close(repdiff, root, suffix):
    old, new = (root / "testdata" / f"{name}.{suffix}" for name in ["old", "new"])
    assert hashlib.sha256(old.read_bytes()).digest() != hashlib.sha256(new.read_bytes()).digest()
    assert repdiff.json(old, new)["verdict"] == "close"
    assert repdiff(old, new).returncode == 0
    assert repdiff(old, new, "--exact").returncode == 1
    assert repdiff.json(old, old, "--exact")["verdict"] == "identical"


@pytest.mark.parametrize("suffix", ["grib", "nc"])
def test_the_planted_bug_fails_only_moisture(repdiff, root, suffix):
    files = [root / "testdata" / f"{name}.{suffix}" for name in ["old", "bug"]]
    failed = {name for name, v in repdiff.variables(*files).items() if v["verdict"] == "different"}
    assert {name[0] for name in failed} == {"q"}
    assert repdiff(*files).returncode == 1
    assert repdiff(*files, "--exclude", "q").returncode == 0
    assert repdiff(*files, "--only", "t*", "--only", "u").returncode == 0


def test_each_limit_that_a_failure_suggests_passes(repdiff, write):
    files = [write("a.nc", t=T), write("b.nc", t=T * np.float32(1.013))]
    limits = repdiff.variables(*files)["t"]["would_pass"]
    suggested = [(f"--{key}", limit) for key, limit in limits.items()]
    assert [option for option, _ in suggested] == ["--atol", "--rtol", "--ulps"]
    for option, limit in suggested:
        assert repdiff(*files, option, limit).returncode == 0
        assert (
            repdiff(
                *files, option, int(limit) - 1 if option == "--ulps" else float(limit) / 1.1
            ).returncode
            == 1
        )
    assert repdiff(*files, "--norm-tol", 0.007).returncode == 0
    assert repdiff(*files, "--atol", 10, "--norm-tol", 0.006).returncode == 1


def test_a_limit_does_not_let_a_shifted_grid_through(repdiff, write):
    x = np.arange(4, dtype="f4") + 0.5
    files = [write("a.nc", t=T, x=x), write("b.nc", t=T, x=x + 0.25)]
    assert repdiff.variables(*files, "--atol", 0.5)["x"]["verdict"] == "different"


def test_fail_on_nan_spares_masked_points(repdiff, write):
    with_nan = write("nan.nc", t=np.where(T > 290, np.float32("nan"), T))
    masked = write("masked.nc", t=np.ma.masked_greater(T, 290))
    assert repdiff.json(with_nan, masked)["verdict"] == "close"
    assert repdiff(with_nan, with_nan).returncode == 0
    assert repdiff(with_nan, with_nan, "--fail-on-nan").returncode == 1
    assert repdiff(masked, masked, "--fail-on-nan").returncode == 0


def test_a_variable_on_one_side_fails_unless_allowed(repdiff, write):
    one = write("one.nc", t=T)
    two = write("two.nc", t=T, q=T, attributes={"q@peak": 1.5})
    other = write("other.nc", u=T)
    assert list(repdiff.variables(two, one)) == ["q", "t"]
    assert repdiff(two, one, "--allow-extra").returncode == 1
    assert repdiff(two, one, "--allow-missing").returncode == 0
    assert repdiff(one, two, "--allow-missing").returncode == 1
    assert repdiff(one, two, "--allow-extra").returncode == 0
    assert repdiff(one, other, "--allow-extra", "--allow-missing").returncode == 2


@pytest.mark.parametrize("selection", [["--only", "t", "--only", "typo"], ["--exclude", "*"]])
def test_selecting_nothing_is_an_error(repdiff, write, selection):
    path = write("a.nc", t=T)
    assert repdiff(path, path, *selection).returncode == 2


@pytest.mark.parametrize(
    ("attribute", "a", "b", "verdict"),
    [
        ("t@units", "K", "degC", "different"),
        ("t@cell_methods", "time: mean", None, "different"),
        ("@calendar", "noleap", "360_day", "different"),
        ("@energy", 1.25, 1.26, "different"),
        ("@energy", 1.25, np.nextafter(1.25, 2), "close"),
        ("t@valid_max", np.float32(260), np.float32(400), "different"),
        ("t@actual_range", np.float32(260), np.float32(400), "identical"),
        ("@history", "monday", "tuesday", "identical"),
    ],
)
def test_the_three_kinds_of_metadata(repdiff, write, attribute, a, b, verdict):
    file = repdiff.json(
        write("a.nc", t=T, attributes={attribute: a}),
        write("b.nc", t=T, attributes={attribute: b} if b else {}),
    )["files"][0]
    assert file["verdict"] == verdict
    assert bool(file["notes"]) == (attribute == "@history")


def test_only_its_name_excuses_a_change_of_meaning(repdiff, write):
    files = [write(f"{units}.nc", t=T, attributes={"t@units": units}) for units in ["K", "degC"]]
    assert repdiff(*files, "--exclude", "*@*").returncode == 1
    assert repdiff(*files, "--exclude", "*@units").returncode == 0


def test_coordinates_alone_are_nothing_to_compare(repdiff, write):
    x = np.arange(4.0)
    assert repdiff(write("a.nc", t=T, x=x), write("b.nc", x=x), "--allow-missing").returncode == 2


def test_dimensions_may_be_renamed_but_not_swapped(repdiff, write):
    square = T[:, :3]
    a = write("a.nc", t=square)
    assert repdiff(a, write("renamed.nc", axes=("lat", "lon"), t=square)).returncode == 0
    assert "(x, y) in B" in repdiff(a, write("swapped.nc", axes=("x", "y"), t=square)).stdout


def test_another_date_is_explained_once(repdiff, root, tmp_path):
    old = root / "testdata" / "old.grib"
    with open(old, "rb") as source, open(tmp_path / "later.grib", "wb") as target:
        while message := eccodes.codes_grib_new_from_file(source):
            eccodes.codes_set(message, "dataDate", 20300101)
            eccodes.codes_write(message, target)
    result = repdiff(old, tmp_path / "later.grib")
    assert result.returncode == 1
    assert result.stdout.count("only the date differs") == 1
    assert "isobaric" not in result.stdout
