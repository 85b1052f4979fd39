"""Checks docs/migrating.md against the other tools, where they are installed."""

import re
import shutil
import subprocess
from math import nan

import eccodes
import netCDF4
import numpy as np
import pytest


def passes(command, *files):
    words = command.split()
    if not shutil.which(words[0]):
        pytest.skip(f"{words[0]} is not installed")
    result = subprocess.run([*words, *files], capture_output=True, text=True, timeout=120)
    assert result.returncode in (0, 1), result.stderr
    return result.returncode == 0


def write_netcdf(path, values, **attributes):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("x", len(values))
        variable = file.createVariable("v", "f8", ["x"])
        variable[:] = values
        variable.setncatts(attributes)
    return path


def write_grib(path, values, bits=None):
    message = eccodes.codes_grib_new_from_samples("regular_ll_sfc_grib2")
    keys = {"bitsPerValue": bits} if bits else {"packingType": "grid_ieee", "precision": 2}
    eccodes.codes_set_key_vals(message, keys)
    eccodes.codes_set_values(message, np.resize(values, eccodes.codes_get_size(message, "values")))
    path.write_bytes(eccodes.codes_get_message(message))
    eccodes.codes_release(message)
    return path


@pytest.fixture
def pair(tmp_path):
    def write(command, a, b):
        writer = write_grib if command.startswith("grib") else write_netcdf
        return writer(tmp_path / "a", [a, 5.0]), writer(tmp_path / "b", [b, 5.0])

    return write


@pytest.mark.parametrize("tool", ["nccmp", "h5diff", "grib_compare", "cdo"])
def test_each_equivalent_draws_the_line_in_the_same_place(repdiff, root, pair, tool):
    page = (root / "docs/migrating.md").read_text()
    rows = re.findall(rf"^\| `({tool}.*) A B` \| `repdiff (.*) A B` \|", page, re.MULTILINE)
    assert len(rows) >= 2
    for theirs, ours in rows:
        limit = {"--exact": 0, "--atol 0.001": 0.001, "--rtol 0.0001": 0.0001 * 300}[ours]
        for change, expected in [(0.99 * limit, True), (1.01 * limit + 1e-9, False)]:
            files = pair(theirs, 300, 300 + change)
            assert passes(theirs, *files) == expected, theirs
            assert repdiff(*ours.split(), *files).returncode == (not expected), ours


@pytest.mark.parametrize(
    ("theirs", "ours", "a", "b", "they_pass", "we_pass"),
    [
        ("nccmp -dmfqS -T 60", "--rtol 0.6", 1, 2, True, True),
        ("nccmp -dmfqS -T 60", "--rtol 0.6", 2, 1, True, True),
        ("nccmp -dmfqS -t 2 -T 1", "--atol 2 --rtol 0.01", 1, 2, False, True),
        ("nccmp -dmfqS -t 0.1 -T 60", "--atol 0.1 --rtol 0.6", 1, 2, True, True),
        ("nccmp -dmfqS -t 1", "--atol 1", 1, nan, True, False),
        ("nccmp -dmfqS -T 1", "--rtol 0.01", 1, nan, True, False),
        ("nccmp -dmfqS", "--exact", nan, nan, False, True),
        ("nccmp -dmfqSN", "--exact", nan, nan, True, True),
        ("h5diff -p 0.6", "--rtol 0.6", 1, 2, False, True),
        ("h5diff -p 0.6", "--rtol 0.6", 2, 1, True, True),
        ("grib_compare -R all=0.6", "--rtol 0.6", 1, 2, True, True),
        ("grib_compare -R all=0.6", "--rtol 0.6", 2, 1, True, True),
        ("grib_compare -R all=0.6", "--rtol 0.6", 0, 0.59, True, False),
        ("grib_compare -R all=0.6", "--rtol 0.6", 0.61, 0, False, False),
        ("grib_compare -A 2 -R all=0.1", "--atol 2 --rtol 0.1", 1, 2, False, True),
        ("cdo diffn,rellim=0.6", "--rtol 0.6", 1, 2, False, True),
        ("cdo diffn,abslim=9,rellim=0.51", "--rtol 0.51", 1, 2, True, True),
        ("cdo diffn,abslim=9,rellim=0.5", "--rtol 0.5", 2, 1, False, True),
        ("cdo diffn,abslim=9,rellim=0.1", "--rtol 0.1", -1, 2, True, False),
        ("cdo diffn,abslim=9,rellim=0.1", "--rtol 0.1", 0, 2, True, False),
        ("cdo diffn", "--exact", 1, nan, True, False),
    ],
)
def test_formulas(repdiff, pair, theirs, ours, a, b, they_pass, we_pass):
    files = pair(theirs, a, b)
    assert passes(theirs, *files) == they_pass
    assert repdiff(*ours.split(), *files).returncode == (not we_pass)


RAMP = np.linspace(0, 250, 496)  # In 8 bits, its step is 1.


@pytest.mark.parametrize(
    ("bits_a", "bits_b", "values", "they_pass", "we_pass"),
    [
        (8, 16, RAMP, True, True),
        (8, 8, RAMP + (np.arange(496) == 100), False, True),
        (8, 8, RAMP + 0.4, True, False),
        (8, 8, RAMP + 0.6, False, False),
        (16, 8, RAMP, True, False),
    ],
    ids=["finer", "one step", "bias", "more bias", "coarser"],
)
def test_packing_error(repdiff, tmp_path, bits_a, bits_b, values, they_pass, we_pass):
    files = write_grib(tmp_path / "a", RAMP, bits_a), write_grib(tmp_path / "b", values, bits_b)
    assert passes("grib_compare -c data:n -P", *files) == they_pass
    assert repdiff(*files).returncode == (not we_pass)


@pytest.mark.parametrize("theirs", ["cmp", "nccmp -dmfqS"])
def test_provenance_fails_only_elsewhere(repdiff, tmp_path, theirs):
    files = [write_netcdf(tmp_path / name, [1.5], long_name=name) for name in "ab"]
    assert not passes(theirs, *files)
    assert repdiff("--exact", *files).returncode == 0


def test_h5diff_passes_another_shape(repdiff, tmp_path):
    files = write_netcdf(tmp_path / "a", [1.5]), write_netcdf(tmp_path / "b", [2.5, 3.5])
    assert passes("h5diff", *files, "v")
    assert repdiff(*files).returncode == 1


@pytest.mark.parametrize(
    ("a", "b", "they_pass", "we_pass"),
    [
        (300, 300.0029, True, True),
        (300, 300.0031, False, False),
        (1e-3, 1e-3 + 1.9e-8, True, False),
        (4.9e-9, -4.9e-9, True, True),
        (nan, nan, False, True),
    ],
)
def test_allclose(repdiff, tmp_path, a, b, they_pass, we_pass):
    files = tmp_path / "a.f64", tmp_path / "b.f64"
    for file, value in zip(files, (a, b), strict=True):
        np.array([value], "f8").tofile(file)
    assert np.allclose(b, a) == they_pass
    assert repdiff("--atol", "1e-8", "--rtol", "1e-5", *files).returncode == (not we_pass)
