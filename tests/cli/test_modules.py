"""The format libraries are loaded only for the files that need them."""

import os
import re
import shutil
import subprocess

import h5py
import netCDF4
import pytest


def write_netcdf(path, kind):
    with netCDF4.Dataset(path, "w", format=kind) as file:
        file.createDimension("x", 3)
        for name in "tu":
            file.createVariable(name, "f4", ("x",))[:] = [1, 2, 3]
    return path


def libraries_loaded(repdiff, path):
    result = repdiff(path, path, env=os.environ | {"LD_DEBUG": "files"})
    assert result.returncode == 0
    return set(re.findall(r"file=lib(eccodes|hdf5|netcdf)[_.]", result.stderr))


@pytest.mark.parametrize(("name", "needed"), [("old.f32", set()), ("old.grib", {"eccodes"})])
def test_a_file_loads_only_its_own_library(repdiff, root, name, needed):
    assert libraries_loaded(repdiff, root / "testdata" / name) == needed


def test_only_unusual_netcdf4_files_need_the_netcdf_library(repdiff, tmp_path):
    assert libraries_loaded(repdiff, write_netcdf(tmp_path / "3.nc", "NETCDF3_CLASSIC")) == set()
    path = write_netcdf(tmp_path / "4.nc", "NETCDF4")
    # HDF5 may be linked into the program.
    assert libraries_loaded(repdiff, path) <= {"hdf5"}
    with h5py.File(path, "r+") as file:
        del file["t"].attrs["_Netcdf4Coordinates"]
    assert libraries_loaded(repdiff, path) <= {"hdf5"}
    with h5py.File(path, "r+") as file:
        file["without_dimensions"] = [1, 2]
    assert libraries_loaded(repdiff, path) == {"hdf5", "netcdf"}


def test_the_netcdf_library_is_silent_on_every_thread(repdiff, tmp_path):
    path = write_netcdf(tmp_path / "0.nc", "NETCDF4")
    with h5py.File(path, "r+") as file:
        file["without_dimensions"] = [1, 2]
    for number in range(1, 20):
        shutil.copy(path, tmp_path / f"{number}.nc")
    result = repdiff(tmp_path, tmp_path, "--threads", "4")
    assert result.returncode == 0
    assert result.stderr.count("HDF5-DIAG") == 0


def test_a_filter_plugin_is_loaded(repdiff, tmp_path):
    bzip2 = 307
    if not h5py.h5z.filter_avail(bzip2):
        pytest.skip("the bzip2 plugin is not installed")
    for name, compression in [("a.h5", None), ("b.h5", bzip2)]:
        with h5py.File(tmp_path / name, "w") as file:
            stored = file.create_dataset("t", data=range(5000), compression=compression)
            assert (stored.id.get_storage_size() < stored.nbytes) == bool(compression)
    assert repdiff.json(tmp_path / "a.h5", tmp_path / "b.h5")["verdict"] == "identical"


def test_libraries_are_not_taken_from_the_current_folder(repdiff, root, tmp_path):
    for name in ["libstdc++.so.6", "libz.so.1", "libcurl.so.4"]:
        (tmp_path / name).write_text("not a library" * 100)
    assert repdiff(*[root / "testdata" / "old.h5"] * 2, cwd=tmp_path).returncode == 0


def test_a_link_to_the_program_works_and_a_lone_copy_says_what_is_missing(repdiff, root, tmp_path):
    files = [root / "testdata" / "old.grib"] * 2
    (tmp_path / "link").symlink_to(repdiff.path)
    assert subprocess.run([tmp_path / "link", "-q", *files], check=False).returncode == 0
    copy = shutil.copy(repdiff.path, tmp_path / "copy")
    result = subprocess.run([copy, *files], check=False, capture_output=True, text=True)
    assert result.returncode == 2
    assert re.search(r"not fully installed.*repdiff-grib.*No such file", result.stderr)


def test_classic_variables_that_overlap_are_damage(repdiff, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", "NETCDF3_CLASSIC")
    data = bytearray(path.read_bytes())
    # The header ends with the offset of the second variable.
    data[-25] -= 4
    path.write_bytes(data)
    with pytest.raises(OSError, match="NetCDF"):
        netCDF4.Dataset(path)
    result = repdiff(path, path)
    assert result.returncode == 2
    assert "two variables overlaps" in result.stderr


def test_no_limit_excuses_uncounted_records(repdiff, tmp_path):
    for name, last in [("a.nc", 3), ("b.nc", 12)]:
        with netCDF4.Dataset(path := tmp_path / name, "w", format="NETCDF3_CLASSIC") as file:
            file.createDimension("time", None)
            file.createVariable("t", "f4", ("time",))[:] = [1, 2, last]
        data = bytearray(path.read_bytes())
        data[7] = 2
        path.write_bytes(data)
    assert repdiff(tmp_path / "a.nc", tmp_path / "a.nc").returncode == 0
    for limit in ("--atol", "1"), ("--rtol", "0.05"), ("--ulps", "4"):
        assert repdiff(tmp_path / "a.nc", tmp_path / "b.nc", *limit).returncode == 1
