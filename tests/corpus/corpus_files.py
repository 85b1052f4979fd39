"""The public files that other software wrote, as parameters for tests."""

import json
import os
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest

_DATA = os.environ.get("REPDIFF_EXTRA_DATA")
FOLDER = Path(_DATA or "").resolve() / "corpus"
EXPECTED = json.loads((FOLDER / "EXPECTED.json").read_text()) if _DATA else {}

# Sweeps take this many times as many samples, and larger fields; above 1, the slow files too.
EFFORT = int(os.environ.get("REPDIFF_TEST_EFFORT", "1"))

# Gigabytes of values, or tens of millions of points in a field.
_SLOW = {
    "grib2io_2024101012_Milton_Adv22_e70_cum_dat.grb",
    "gribrs_mrms_rhohv_png24.grib2",
    "hdfgroup_h5diff_hyper1.h5",
    "hdfgroup_h5diff_hyper2.h5",
}
_WITHOUT_VALUES = {
    "hdfgroup_h5diff_empty.h5",
    "hdfgroup_h5diff_links.h5",
    "jhdf_test_userblock_latest.hdf5",
}
_WITH_MISSING_LINK_TARGETS = {
    "hdfgroup_h5diff_types.h5",
    "h5diff_danglelinks1.h5",
    "h5diff_danglelinks2.h5",
    "h5diff_extlink_src.h5",
}
INCOMPARABLE = _WITHOUT_VALUES | _WITH_MISSING_LINK_TARGETS


def name_of(path):
    return str(path.relative_to(FOLDER))


def files(*formats):
    found = (path for folder in formats for path in (FOLDER / folder).rglob("*") if _DATA)
    return sorted(
        path for path in found if path.is_file() and (EFFORT > 1 or path.name not in _SLOW)
    )


def is_readable(path):
    expected = EXPECTED.get(name_of(path), {})
    if expected.get("must_refuse") or expected.get("may_refuse"):
        return False
    return path.name not in INCOMPARABLE


def readable(*formats):
    return [path for path in files(*formats) if is_readable(path)]


def for_each(paths):
    """Runs a test with each `path`; without the corpus, it is reported as skipped."""
    if not _DATA:
        return pytest.mark.skip("REPDIFF_EXTRA_DATA does not name the folder of public test files")
    return pytest.mark.parametrize("path", paths, ids=name_of)


def random_for(path):
    return np.random.default_rng(zlib.crc32(path.name.encode()))


def place_for_copy(path, tmp_path):
    """A path for a copy, beside the files that its links lead to."""
    if path.parent.parent != FOLDER:
        shutil.copytree(path.parent, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
        tmp_path.chmod(0o700)
    return tmp_path / path.name


def failures(report):
    variables = report["files"][0]["variables"]
    return [v for v in variables if v["verdict"] not in ("identical", "close")]


def assert_same_values(report):
    assert report["verdict"] in ("identical", "close"), report["files"][0]["reason"]
    assert not any(v.get("differing") for v in report["files"][0]["variables"])
