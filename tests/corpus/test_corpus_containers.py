"""Real NetCDF and HDF5 files against copies that their own libraries rewrote."""

import shutil
import subprocess

import h5py
import netCDF4
import numpy as np
import pytest
from corpus_files import (
    INCOMPARABLE,
    assert_same_values,
    failures,
    files,
    for_each,
    place_for_copy,
    random_for,
    readable,
)

# h5repack 1.10 loses sequences in arrays, references in compounds, LZF data and times.
BEYOND_H5REPACK = {
    "hdfgroup_compounds_array_vlen1.h5",
    "hdfgroup_compounds_array_vlen2.h5",
    "hdfgroup_h5diff_comp_vl_strs.h5",
    "jhdf_test_compressed_chunked_datasets_latest.hdf5",
    "pytables_times-nested-be.h5",
}


def to_netcdf4(path, copy):
    subprocess.run(["nccopy", "-k", "nc4", "-d", "1", "-s", path, copy], check=True)
    return copy


def far_from(value):
    if value.dtype.kind == "f":
        return -value if abs(value) > 1 and np.isfinite(value) else value.dtype.type(77)
    return value ^ value.dtype.type(0x55)


def assert_points_to(report, name, index):
    found = {v["name"]: v for v in failures(report)}
    assert found[name]["verdict"] == "different"
    assert found[name]["worst"]["index"] == list(index)
    # Links give one dataset several names.
    assert all(v["worst"] == found[name]["worst"] for v in found.values())


@for_each(readable("netcdf"))
def test_netcdf_in_another_container_passes(repdiff, path, tmp_path):
    assert_same_values(repdiff.json(path, to_netcdf4(path, tmp_path / "b.nc")))


@for_each(readable("hdf5"))
def test_hdf5_with_other_filters_or_a_user_block_passes(repdiff, path, tmp_path):
    copy = place_for_copy(path, tmp_path)
    if path.name in BEYOND_H5REPACK:
        copy.write_bytes(bytes(1024) + path.read_bytes())
    else:
        filters = ["-m", "1", "-f", "SHUF", "-f", "GZIP=1"]
        subprocess.run(["h5repack", *filters, path, copy], check=True)
    assert_same_values(repdiff.json(path, copy))


@for_each([path for path in files("hdf5") if path.name in INCOMPARABLE])
def test_a_file_without_values_or_link_targets_does_not_pass(repdiff, path):
    assert repdiff(path, path).returncode == 2


def netcdf_variables(group):
    yield from group.variables.values()
    for child in group.groups.values():
        yield from netcdf_variables(child)


@pytest.mark.filterwarnings("ignore:.*cannot be safely cast")
@pytest.mark.parametrize("change", ["value", "mask"])
@for_each(readable("netcdf"))
def test_one_changed_netcdf_point_is_found(repdiff, path, change, tmp_path):
    random = random_for(path)
    copy = to_netcdf4(path, tmp_path / "b.nc")
    with netCDF4.Dataset(copy, "r+") as file:
        file.set_auto_scale(False)
        numeric = [v for v in netcdf_variables(file) if np.dtype(v.dtype).kind in "fiu" and v.size]
        usable = [v for v in numeric if np.ma.count(v[...])]
        if change == "mask":  # bytes have no default fill value
            usable = [v for v in usable if v.dtype.itemsize > 1 or "_FillValue" in v.ncattrs()]
        if not usable:
            pytest.skip("no value can be changed in this way")
        variable = usable[random.integers(len(usable))]
        at = random.choice(np.flatnonzero(~np.ma.getmaskarray(variable[...])))
        index = np.unravel_index(at, variable.shape)
        value = np.asarray(variable[index], variable.dtype)[()]
        fill = getattr(variable, "_FillValue", netCDF4.default_fillvals[variable.dtype.str[1:]])
        variable[index] = fill if change == "mask" else far_from(value)
        name = f"{variable.group().path}/{variable.name}".lstrip("/")
    assert_points_to(repdiff.json(path, copy), name, index)


def numeric_members(file):
    """Each dataset's name and each numeric member's, which is empty outside compounds."""
    found = []

    def visit(name, item):
        if not isinstance(item, h5py.Dataset) or not item.size or item.is_virtual:
            return
        if item.id.get_type().detect_class(h5py.h5t.TIME):  # NumPy has no such type
            return
        members = {member: item.dtype[member] for member in item.dtype.names or ()}
        for member, dtype in (members or {"": item.dtype}).items():
            if dtype.kind in "fiu":
                found.append((name, member))

    file.visititems(visit)
    return found


@for_each(readable("hdf5"))
def test_one_changed_hdf5_value_is_found(repdiff, path, tmp_path):
    random = random_for(path)
    copy = shutil.copyfile(path, place_for_copy(path, tmp_path))
    with h5py.File(copy, "r+") as file:
        candidates = numeric_members(file)
        if not candidates:
            pytest.skip("h5py finds no plain number to change")
        name, member = candidates[random.integers(len(candidates))]
        dataset = file[name]
        index = tuple(int(random.integers(length)) for length in dataset.shape)
        selection = (*index, member) if member else index
        dataset[selection] = far_from(dataset[selection])
    assert_points_to(repdiff.json(path, copy), f"{name}.{member}" if member else name, index)
