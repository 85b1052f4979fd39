"""Exodus II. The samples come from the Exodus library, and the other files are edits of them."""

import random
from pathlib import Path

import netCDF4
import numpy as np
import pytest

SAMPLES = Path(__file__).with_name("samples")
PLATE, REORDERED = SAMPLES / "plate.exo", SAMPLES / "plate_reordered.exo"


def load(path):
    """Each array's dimensions, values and attributes."""
    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        return {name: (v.dimensions, v[:], v.__dict__) for name, v in file.variables.items()}


def names(*texts):
    return np.array(texts, "S33").view("S1").reshape(-1, 33)


def ints(*values):
    return np.array(values, "i4")


@pytest.fixture
def edited(tmp_path):
    """A copy in which arrays have new values, are added as (dimensions, values), or are None."""

    def edit(source, kind="NETCDF3_64BIT_OFFSET", **changes):
        arrays = load(source)
        for name, new in changes.items():
            if new is None:
                del arrays[name]
            elif isinstance(new, tuple):
                arrays[name] = (new[0].split(), new[1], {})
            else:
                dimensions, old, attributes = arrays[name]
                arrays[name] = (dimensions, new(old) if callable(new) else new, attributes)
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.e"
        with netCDF4.Dataset(path, "w", format=kind) as file:
            file.createDimension("time_step", None)
            for name, (dimensions, values, attributes) in arrays.items():
                for dimension, length in zip(dimensions, values.shape, strict=True):
                    if dimension not in file.dimensions:
                        file.createDimension(dimension, length)
                file.createVariable(name, values.dtype, dimensions, zlib=True).setncatts(attributes)
                file[name][:] = values
        return path

    return edit


def failing(repdiff, *arguments):
    report = repdiff.json(*arguments)
    variables = report["files"][0]["variables"]
    return {v["name"] for v in variables if v["verdict"] not in ("identical", "close")}


@pytest.mark.parametrize("kind", [None, "NETCDF4", "NETCDF3_64BIT_DATA"])
def test_order_layout_and_provenance_are_no_difference(repdiff, edited, kind):
    a, b = (edited(path, kind) if kind else path for path in (PLATE, REORDERED))
    assert repdiff("--exact", a, b).returncode == 0
    assert repdiff("--exact", b, PLATE).returncode == 0


@pytest.mark.parametrize("path", [PLATE, REORDERED])
def test_each_name_has_the_values_that_the_library_was_given(repdiff, edited, path):
    least = {"energy/global": 1, "mass/global": 2, "temp": 301, "disp": 5, "strain/block_20": 26}
    least |= {"stress/block_10": 510, "stress/block_20": 520, "force/nodeset_2": 72}
    least |= {"flux/sideset_7": 87, "flux/sideset_8": 88}
    zeros = {name: np.zeros_like for name in load(path) if name.startswith("vals_")}
    found = repdiff.variables(path, edited(path, **zeros))
    assert {n: v["min_diff"] for n, v in found.items() if v["verdict"] != "identical"} == least


@pytest.mark.parametrize(
    ("pattern", "taken"),
    [
        ("temp", {"temp"}),
        ("stress", {"stress/block_10", "stress/block_20"}),
        ("*ss", {"stress/block_10", "stress/block_20", "mass/global"}),
        ("energy", {"energy/global"}),
        ("vals_nod_var2", {"disp"}),
        ("vals_nod_var", {"temp", "disp"}),
        ("vals_elem_var1eb2", {"stress/block_20"}),
    ],
)
def test_only_takes_names_and_slots(repdiff, pattern, taken):
    found = repdiff.variables("--only", pattern, PLATE, REORDERED)
    assert {name for name in found if "_ss/" not in name} == taken


def test_a_pattern_that_fits_the_slots_excludes_no_field(repdiff, edited):
    b = edited(REORDERED, vals_nod_var2=lambda v: v + 1)
    assert failing(repdiff, "--exclude", "v*", PLATE, b) == {"temp"}


@pytest.mark.parametrize(
    ("change", "fails"),
    [
        ({"name_nod_var": names("temp", "disp")}, {"temp", "disp"}),
        ({"name_glo_var": names("energy", "mass")}, {"energy/global", "mass/global"}),
        ({"elem_var_tab": lambda v: v * 0}, {"elem_var_tab"}),
        ({"eb_names": lambda v: v[::-1]}, {"eb_names"}),
        # As they are in the first file, where the blocks have the other order.
        ({"elem_ss1": ints(3), "elem_ss2": ints(1)}, {"elem_ss/sideset_7", "elem_ss/sideset_8"}),
    ],
)
def test_the_same_arrays_with_another_meaning_fail(repdiff, edited, change, fails):
    assert failing(repdiff, PLATE, edited(REORDERED, **change)) == fails


@pytest.mark.parametrize(
    ("slot", "name"),
    [
        ("coordx", "coordx"),
        ("time_whole", "time_whole"),
        ("connect1", "connect/block_20"),
        ("side_ss1", "side_ss/sideset_8"),
        ("ns_status", "ns_status"),
    ],
)
def test_no_limit_loosens_the_mesh_or_the_times(repdiff, edited, slot, name):
    b = edited(REORDERED, **{slot: lambda v: v + 1}, vals_nod_var1=lambda v: v + 1)
    assert failing(repdiff, "--atol", "10", PLATE, b) == {name}


def test_word_sizes_are_types_like_any_other(repdiff, edited):
    sizes = {"f": "f4", "i": "i8", "S": "S1"}
    change = {n: v.astype(sizes[v.dtype.kind]) for n, (_, v, _) in load(REORDERED).items()}
    assert repdiff("--rtol", "1e-6", PLATE, edited(REORDERED, "NETCDF4", **change)).returncode == 0


@pytest.mark.parametrize("dimension", ["time_step", "time"])
def test_by_time_finds_the_step(repdiff, edited, dimension):
    b = edited(REORDERED, vals_nod_var2=lambda v: v + [[0], [1]])
    assert repdiff.variables("--by", dimension, PLATE, b)["temp"]["first_failing_slice"] == 1
    assert [repdiff(f"--slice={dimension}={n}", PLATE, b).returncode for n in (0, 1)] == [0, 1]


def test_dimensions_that_meshio_names_by_slot_are_no_difference(repdiff, edited):
    temp, disp = load(PLATE)["vals_nod_var"][1].swapaxes(0, 1)
    a, b = (
        edited(
            REORDERED,
            name_nod_var=names(*order),
            vals_nod_var1=("time_step dim_nod_var00", first),
            vals_nod_var2=("time_step dim_nod_var10", second),
        )
        for order, first, second in (("td", temp, disp), ("dt", disp, temp))
    )
    assert repdiff(a, b).returncode == 0


def test_sorting_by_the_node_map_follows_the_connectivity(repdiff, edited):
    ids, order = ints(*range(10, 90, 10)), ints(3, 0, 7, 1, 6, 2, 5, 4)
    a = edited(PLATE, node_num_map=("num_nodes", ids))
    moved = dict.fromkeys(
        ["coordx", "coordy", "vals_nod_var1", "vals_nod_var2"], lambda v: v[..., order]
    )
    moved["node_num_map"] = ("num_nodes", ids[order])
    position = order.argsort().astype("i4") + 1
    followed = dict.fromkeys(
        ["connect1", "connect2", "node_ns1", "node_ns2"], lambda v: position[v - 1]
    )
    same, another = edited(REORDERED, **moved, **followed), edited(REORDERED, **moved)
    assert repdiff(a, same).returncode == 1
    assert repdiff("--exact", "--sort-by", "node_num_map", a, same).returncode == 0
    assert "connect/block_10" in failing(repdiff, "--sort-by", "node_num_map", a, another)


def test_element_ids_go_with_their_blocks(repdiff, edited):
    a = edited(PLATE, elem_num_map=("num_elem", ints(5, 6, 9)))
    for ids, status in (ints(9, 5, 6), 0), (ints(5, 6, 9), 1):
        assert repdiff(a, edited(REORDERED, elem_num_map=("num_elem", ids))).returncode == status


def test_a_map_with_repeated_ids_hides_no_connectivity(repdiff, edited):
    flat = ("num_nodes", np.ones(8, "i4"))
    b = edited(PLATE, node_num_map=flat, connect1=lambda v: v[::-1])
    assert failing(repdiff, edited(PLATE, node_num_map=flat), b) == {"connect/block_10"}


def test_an_unknown_array_keeps_the_order_significant(repdiff, edited):
    for extra in {"e_comm_eids": ("n", ints(1))}, {"units": ("num_nod_var", np.ones(2))}:
        a = edited(PLATE, **extra)
        assert repdiff(a, edited(PLATE, **extra)).returncode == 0
        assert repdiff(a, edited(REORDERED, **extra)).returncode == 1


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"name_nod_var": names("t", "t")}, "t/slot_1"),
        ({"name_nod_var": names("", "t")}, "vals_nod_var1"),
        ({"name_nod_var": None}, "vals_nod_var1"),
        ({"name_nod_var": names("coordx", "t")}, "vals_nod_var1"),
        ({"name_nod_var": names("t\0left over", "u")}, "t"),
        ({"eb_prop1": ints(1, 1)}, "disp"),
        ({"eb_prop1": None}, "disp"),
    ],
)
def test_doubtful_tables_lose_nothing(repdiff, edited, change, name):
    a = edited(REORDERED, **change)
    assert repdiff(a, edited(REORDERED, **change)).returncode == 0
    assert failing(repdiff, a, edited(REORDERED, **change, vals_nod_var1=lambda v: -v)) == {name}
    assert repdiff(a, REORDERED).returncode == 1


def test_the_name_of_a_field_without_values_must_match(repdiff, edited):
    a = edited(REORDERED, vals_nod_var1=None)
    b = edited(REORDERED, vals_nod_var1=None, name_nod_var=names("other", "temp"))
    assert failing(repdiff, a, b) == {"vals_nod_var without values"}


def test_a_cut_file_is_an_error(repdiff, saved):
    (b,) = saved(PLATE.read_bytes()[:-8], suffix="exo")
    run = repdiff(PLATE, b)
    assert run.returncode == 2
    assert f"{b}: truncated" in run.stderr


def test_a_changed_byte_passes_only_if_netcdf_reads_the_same(repdiff, saved):
    def results(path):
        texts = {}
        for name, (_, values, _) in load(path).items():
            rows = [row.tobytes() for row in values]
            is_text = values.dtype.kind == "S"
            texts[name] = [row.split(b"\0")[0].rstrip() for row in rows] if is_text else rows
        return {name: rows for name, rows in texts.items() if not name.endswith("_records")}

    whole, wanted = REORDERED.read_bytes(), results(REORDERED)
    data = whole.index(np.array([20, 10], ">i4").tobytes()) - 16
    for at in random.Random(1).sample(range(data, len(whole)), 150):
        (b,) = saved(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :], suffix="exo")
        assert (repdiff("--exact", PLATE, b).returncode == 0) == (results(b) == wanted), at
