"""--by: the numbers for each index along a dimension."""

import h5py
import numpy as np
import pytest

NUMBERS = """compared differing mismatched failing min_diff max_diff mean_diff rms_diff norm_diff
norm_sum rel_diff max_rel max_ulp ulp_histogram""".split()


def numbers(entry):
    return {key: entry[key] for key in NUMBERS}


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_each_slice_has_the_numbers_that_it_would_have_alone(repdiff, tmp_path, axis):
    random = np.random.default_rng(axis)
    a = random.standard_normal((5, 70, 1100)).astype("f4")
    b = a + random.normal(0, 1e-5, a.shape).astype("f4")
    b[3, 60, 1050] = np.nan
    picked = [0, 3, (4, 60, 1050)[axis]]
    for name, values, chunks in [("a.h5", a, None), ("b.h5", b, (2, 16, 300))]:
        with h5py.File(tmp_path / name, "w") as file:
            file.create_dataset("all", data=values, chunks=chunks)
            file.update({f"slice{i}": values.take(i, axis) for i in picked})
    files = [tmp_path / "a.h5", tmp_path / "b.h5"]

    alone = repdiff.variables(*files)
    sliced = repdiff.variables(*files, "--only", "all", "--by", axis, "--memory", "200K")["all"]
    assert numbers(sliced) == numbers(alone["all"])
    assert sliced["worst"] == alone["all"]["worst"]
    assert len(sliced["slices"]) == a.shape[axis]
    for i in picked:
        assert numbers(sliced["slices"][i]) == numbers(alone[f"slice{i}"])


def test_the_first_slices_that_differ_and_fail_are_named(repdiff, tmp_path):
    a = np.linspace(1.1, 2, 3000 * 4).reshape(3000, 4)
    b = a.copy()
    b[16:] = np.nextafter(b[16:], 3)
    b[2500:] += 1e-3
    a.tofile(tmp_path / "a.f64")
    b.tofile(tmp_path / "b.f64")
    found = repdiff.variables(
        tmp_path / "a.f64", tmp_path / "b.f64", "--shape", "3000,4", "--by", 0
    )
    assert (found["data"]["first_differing_slice"], found["data"]["first_failing_slice"]) == (
        16,
        2500,
    )


def test_a_dimension_is_found_by_name(repdiff, root):
    files = [root / "testdata" / name for name in ["old.nc", "bug.nc"]]
    assert len(repdiff.variables(*files, "--by", "lat")["q"]["slices"]) == 30
    assert repdiff(*files, "--by", "latitude").returncode == 2


def test_grib_fields_become_the_slices_of_one_variable(repdiff, root):
    files = [root / "testdata" / name for name in ["old.grib", "bug.grib"]]
    alone = repdiff.variables(*files)
    joined = repdiff.variables(*files, "--by", "level")
    assert {name: v["verdict"] for name, v in joined.items()} == {
        "t/isobaricInhPa/*": "close",
        "q/isobaricInhPa/*": "different",
        "u/isobaricInhPa/*": "close",
    }
    q = joined["q/isobaricInhPa/*"]
    levels = [alone[f"q/isobaricInhPa/{level}"] for level in (500, 850)]
    assert [numbers(each) for each in q["slices"]] == [numbers(each) for each in levels]
    assert q["failing"] == sum(level["failing"] for level in levels)
    assert q["worst"]["index"] == [1, *levels[1]["worst"]["index"]]
