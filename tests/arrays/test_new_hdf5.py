"""Files from HDF5 2.0 are read, or else say which library they need."""

from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")


@pytest.mark.parametrize("name", ["new_layout.h5", "new_complex.h5", "new_layout.nc"])
def test_a_file_of_a_newer_release_says_so(repdiff, name):
    run = repdiff(SAMPLES / name, SAMPLES / name)
    if run.returncode == 0:
        pytest.skip("the linked HDF5 library reads it")
    assert run.returncode == 2
    assert "need a newer HDF5 library than 1." in run.stderr


def test_so_does_a_superblock_of_the_future(repdiff, saved):
    whole = (SAMPLES / "new_layout.h5").read_bytes()
    (path,) = saved(whole[:8] + b"\x09" + whole[9:], suffix="h5")
    run = repdiff(path, path)
    assert run.returncode == 2
    assert "need a newer HDF5 library" in run.stderr
