"""Files that other software wrote, against NumPy and the tests' own readers."""

import numpy as np
import pytest
from array_files import expected_stats, read_safetensors, refusal, stats

RECORDS = {
    "scipy_fortran-sf8-15x10x22.dat": ("f64", "<f8"),
    "scipy_fortran-sf8-1x1x1.dat": ("f64", "<f8"),
    "scipy_fortran-si4-15x10x22.dat": ("i32", "<i4"),
    "scipy_fortran-mixed.dat": ("i32", "<i4"),
}


def described(path):
    """The options that it needs, and its arrays."""
    if path.name in RECORDS:
        dtype, code = RECORDS[path.name]
        return ["--dtype", dtype], {"record1": np.frombuffer(path.read_bytes()[4:-4], code)}
    if path.suffix == ".dat":
        return ["--dtype", "f32be"], {"data": np.fromfile(path, ">f4")}
    if path.suffix == ".safetensors":
        return [], read_safetensors(path)
    return [], {"data": np.load(path)} if path.suffix == ".npy" else dict(np.load(path))


@pytest.fixture
def files(extra_data):
    found = [p for p in (extra_data / "corpus/arrays").iterdir() if "objarr" not in p.name]
    assert found
    return sorted(found)


def test_stats_are_right_to_the_bit(repdiff, files):
    for path in files:
        options, arrays = described(path)
        if "longdouble" in path.name and np.finfo(np.longdouble).nmant != 63:
            continue
        assert stats(repdiff, path, *options) == expected_stats(arrays), path.name


def test_a_pickle_is_refused(repdiff, extra_data):
    path = extra_data / "corpus/arrays/numpy_py3-objarr.npy"
    assert "pickled" in refusal(repdiff, path, path)


def test_a_file_cut_short_never_passes(repdiff, files, tmp_path):
    random = np.random.default_rng(9)
    for path in files:
        content = path.read_bytes()
        for size in (len(content) - 8, random.integers(1, len(content))):
            (tmp_path / path.name).write_bytes(content[:size])
            status = repdiff("-q", path, tmp_path / path.name, *described(path)[0]).returncode
            assert status in ((1, 2) if path.name.startswith("xgrads") else (2,)), (path.name, size)
