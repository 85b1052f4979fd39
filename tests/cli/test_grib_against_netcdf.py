"""GRIB fields against the planes of NetCDF variables."""

import itertools
import shutil
import subprocess
from datetime import datetime, timedelta

import eccodes
import netCDF4
import numpy as np
import pytest

STEPS, MEMBERS, LEVELS = [0, 6], [0, 1], [500, 850]
LATITUDES, LONGITUDES = np.arange(60.0, 0, -10), np.arange(0.0, 360, 45)
START = datetime(2024, 2, 28, 18)
# Eighths, which every type and packing here holds exactly.
VALUES = np.random.default_rng(1).integers(2000, 2400, (2, 2, 2, 6, 8)) / 8
GRID = {
    "Ni": 8,
    "Nj": 6,
    "latitudeOfFirstGridPointInDegrees": 60,
    "latitudeOfLastGridPointInDegrees": 10,
    "longitudeOfFirstGridPointInDegrees": 0,
    "longitudeOfLastGridPointInDegrees": 315,
    "iDirectionIncrementInDegrees": 45,
    "jDirectionIncrementInDegrees": 10,
    "dataDate": 20240228,
    "dataTime": 1800,
    "bitsPerValue": 16,
}


def write_grib(path, fields, sample="regular_ll_pl_grib2", grid=GRID):
    with path.open("wb") as file:
        for keys, values in fields:
            message = eccodes.codes_grib_new_from_samples(sample)
            eccodes.codes_set_key_vals(message, grid | keys)
            eccodes.codes_set_values(message, values.ravel())
            file.write(eccodes.codes_get_message(message))
            eccodes.codes_release(message)
    return path


def write_netcdf(path, values=VALUES, name="u", attributes=None, chunks=None, **changes):
    """A coordinate is its values and attributes, or None to leave it out."""
    coordinates = {
        "time": (STEPS, {"units": "hours since 2024-02-28 18:00"}),
        "number": (MEMBERS, {}),
        "level": (LEVELS, {"units": "hPa"}),
        "lat": (LATITUDES, {"units": "degrees_north"}),
        "lon": (LONGITUDES, {"units": "degrees_east"}),
    } | changes
    dimensions = list(coordinates)[:5][-values.ndim :]
    scalars = [key for key in changes if key not in dimensions]
    with netCDF4.Dataset(path, "w") as file:
        for dimension, length in zip(dimensions, values.shape, strict=True):
            file.createDimension(dimension, length)
        for key in dimensions + scalars:
            if coordinates[key] is not None:
                coordinate = file.createVariable(key, "f8", [key] if key in dimensions else [])
                coordinate[...] = coordinates[key][0]
                coordinate.setncatts(coordinates[key][1])
        variable = file.createVariable(name, "f4", dimensions, zlib=True, chunksizes=chunks)
        variable[:] = values
        variable.setncatts({"units": "m s-1"} if attributes is None else attributes)
        variable.coordinates = " ".join(scalars)
    return path


@pytest.fixture(scope="module")
def grib(tmp_path_factory):
    fields = []
    # Not in the order of the planes.
    for k, i, j in itertools.product([1, 0], repeat=3):
        keys = {"productDefinitionTemplateNumber": 1, "shortName": "u", "level": LEVELS[k]}
        fields.append((keys | {"step": STEPS[i], "number": MEMBERS[j]}, VALUES[i, j, k]))
    return write_grib(tmp_path_factory.mktemp("grib") / "a.grib", fields)


@pytest.fixture
def nc(tmp_path):
    return tmp_path / "b.nc"


def both_ways(repdiff, a, b, *options):
    """The exit status, which must not depend on the order, and the first order's output."""
    forward, backward = repdiff(a, b, *options), repdiff(b, a, *options)
    assert forward.returncode == backward.returncode, forward.stdout + backward.stdout
    return forward.returncode, " ".join((forward.stdout + forward.stderr).split())


def test_the_sample_model(repdiff, root):
    data = root / "testdata"
    for name, status in ("old.nc", 0), ("new.nc", 0), ("bug.nc", 1):
        assert both_ways(repdiff, data / "old.grib", data / name)[0] == status


@pytest.mark.parametrize("chunks", [None, (1, 1, 1, 4, 3), (2, 1, 2, 4, 3)])
def test_each_field_pairs_with_its_plane(repdiff, grib, nc, chunks):
    offsets = np.arange(8.0).reshape(2, 2, 2)
    write_netcdf(nc, VALUES + offsets[..., None, None], chunks=chunks)
    expected = {
        f"u/isobaricInhPa/{LEVELS[k]}/step={STEPS[i]}h/member={MEMBERS[j]}": offsets[i, j, k]
        for i, j, k in np.ndindex(2, 2, 2)
    }
    for files, sign in ((nc, grib), 1), ((grib, nc), -1):
        found = repdiff.variables(*files)
        for key in "min_diff", "max_diff":
            assert {name: sign * v[key] for name, v in found.items()} == expected


def times(units, calendar="standard", start=START):
    dates = [start + timedelta(hours=step) for step in STEPS]
    return netCDF4.date2num(dates, units, calendar), {"units": units, "calendar": calendar}


ROLLED = np.roll(VALUES, 4, axis=-1)[..., ::-1, :]
FAITHFUL = {
    "pascals": {"level": ([50000, 85000], {"units": "Pa"})},
    "no units of level": {"level": (LEVELS, {})},
    "levels upside down": {"values": VALUES[:, :, ::-1], "level": ([850, 500], {"units": "mb"})},
    "Julian epoch": {"time": times("hours since 1-1-1 00:00:0.0")},
    "proleptic": {"time": times("days since 0001-01-01", "proleptic_gregorian")},
    "360 days": {"time": times("minutes since 1950-03-01T12:30:00Z", "360_day")},
    "all leap": {"time": times("seconds since 2030-01-01", "all_leap")},
    "spelt dates": {"time": ([20240228.75, 20240229], {"units": "day as %Y%m%d.%f"})},
    "a point in time": {"attributes": {"units": "m/s", "cell_methods": "time: point"}},
    "time zone": {"time": times("hours since 2024-01-01 00:00:00 -06:30")},
    "south first": {"values": VALUES[..., ::-1, :], "lat": (LATITUDES[::-1], {})},
    "and from -180": {
        "values": ROLLED,
        "lat": (LATITUDES[::-1], {}),
        "lon": (LONGITUDES - 180, {}),
        "chunks": (2, 2, 1, 5, 5),
    },
    "m/s": {"attributes": {"units": "m/s"}},
    "m.s^-1": {"attributes": {"units": "m.s^-1"}},
}


@pytest.mark.parametrize("case", FAITHFUL)
def test_other_spellings_pass(repdiff, grib, nc, case):
    assert both_ways(repdiff, grib, write_netcdf(nc, **FAITHFUL[case]), "--atol", 0)[0] == 0


UNFAITHFUL = {
    "later": ({"time": times("hours since 2024-01-01", start=datetime(2024, 3, 1))}, 1, "03-01T00"),
    "no leap day": (
        {"time": (STEPS, {"units": "hours since 2024-02-28 18:00", "calendar": "noleap"})},
        1,
        "u/time=2024-03-01T00/",
    ),
    "level": ({"level": ([500, 700], {"units": "hPa"})}, 1, "level=700"),
    "Pa for hPa": ({"level": (LEVELS, {"units": "Pa"})}, 1, "no plane lies where"),
    "metres": ({"level": (LEVELS, {"units": "m"})}, 1, "no plane lies where"),
    "member": ({"number": ([0, 2], {})}, 1, "number=2"),
    "fewer": ({"values": VALUES[:, :1], "number": ([0], {})}, 1, "missing from B"),
    "more": ({"values": VALUES[:, [0, 1, 1]], "number": ([0, 1, 2], {})}, 1, "only in B"),
    "shifted": ({"lat": (LATITUDES + 0.01, {})}, 1, "latitude 60.01, not 60"),
    "one longitude": ({"lon": ([*LONGITUDES[:-1], 316], {})}, 1, "longitude 316, not 315"),
    "flipped labels": ({"lat": (LATITUDES[::-1], {})}, 1, "another order"),
    "knots": ({"attributes": {"units": "knots"}}, 1, '"knots" in B'),
    "per hour": ({"attributes": {"units": "m/h"}}, 1, "'*@units'"),
    "times seconds": ({"attributes": {"units": "m s"}}, 1, "'*@units'"),
    "no units": ({"attributes": {}}, 1, "'*@units'"),
    "a mean": ({"attributes": {"units": "m/s", "cell_methods": "time: mean"}}, 1, "(avg)"),
    "cfgrib's mean": ({"attributes": {"units": "m/s", "GRIB_stepType": "avg"}}, 1, "(avg)"),
    "name": ({"name": "wind"}, 1, "--rename 'wind=u'"),
    "unknown coordinate": ({"wavelength": (5, {})}, 1, "wavelength"),
    "no members": ({"number": None}, 2, "do not tell which plane"),
    "same time twice": ({"time": ([0, 0], {"units": "h since 2024-02-28 18"})}, 2, "which plane"),
    "months": ({"time": (STEPS, {"units": "months since 2024-02-28"})}, 2, "months since"),
    "no grid": ({"lat": None}, 2, "--exclude '*@grid'"),
}


@pytest.mark.parametrize("case", UNFAITHFUL)
def test_equal_values_elsewhere_do_not_pass(repdiff, grib, nc, case):
    changes, expected, cause = UNFAITHFUL[case]
    status, output = both_ways(repdiff, grib, write_netcdf(nc, **changes))
    assert status == expected and cause in output, output


def test_the_next_steps_work(repdiff, grib, nc):
    for changes, *options in (
        ({"name": "wind"}, "--rename", "wind=u"),
        ({"name": "wind"}, "--rename", "u=wind"),
        ({"name": "wind"}, "--rename", "u/*=wind/*"),
        ({"lat": None}, "--exclude", "*@grid"),
        ({"attributes": {"units": "mps"}}, "--exclude", "*@units"),
        ({"values": VALUES[0, 0, 0]}, "--only", "*/500/step=0h/member=0"),
    ):
        status, output = both_ways(repdiff, grib, write_netcdf(nc, **changes), *options)
        assert status == 0, output


@pytest.mark.parametrize("edition", [1, 2])
def test_as_cfgrib_writes_it(repdiff, tmp_path, nc, edition):
    fields = [({"shortName": "2t", "step": step}, VALUES[0, 0, 0]) for step in STEPS]
    sample = f"regular_ll_sfc_grib{edition}"
    level = {1: ("surface", 0, {}), 2: ("heightAboveGround", 2, {"units": "m", "positive": "up"})}
    kind, *height = level[edition]
    since = {"units": "hours since 2024-02-28T18:00:00"}

    def write(reference, step):
        coordinates = {
            "number": (0, {}),
            "time": (reference, since | {"standard_name": "forecast_reference_time"}),
            "step": (step, {"units": "hours", "standard_name": "forecast_period"}),
            "valid_time": (reference + step, since | {"standard_name": "time"}),
            kind: height,
        }
        attributes = {"units": "K", "GRIB_paramId": 167, "GRIB_typeOfLevel": kind}
        return write_netcdf(nc, VALUES[0, 0, 0], "t2m", attributes, **coordinates)

    one = write_grib(tmp_path / "one.grib", fields[1:], sample)
    two = write_grib(tmp_path / "two.grib", fields, sample)
    assert both_ways(repdiff, one, write(6, 0))[0] == 1
    assert both_ways(repdiff, one, write(0, 6))[0] == 0
    for name in "t2m", "2t":
        assert both_ways(repdiff, one, nc, "--only", name)[0] == 0
        assert both_ways(repdiff, two, nc, "--only", name)[0] == 1


def test_arrays_without_coordinates_need_only_their_names(repdiff, tmp_path):
    fields = [({"shortName": name}, VALUES[0, 0, k]) for k, name in enumerate("uv")]
    two, one = (
        write_grib(tmp_path / "two.grib", fields),
        write_grib(tmp_path / "u.grib", fields[:1]),
    )
    np.savez(arrays := tmp_path / "b.npz", u=VALUES[0, 0, 0], v=VALUES[0, 0, 1].ravel())
    status, output = both_ways(repdiff, two, arrays)
    assert status == 0 and "no grid is given" in output
    np.savez(arrays, v=VALUES[0, 0, 0])
    status, output = both_ways(repdiff, one, arrays)
    assert status == 1 and "--rename 'v=u'" in output


def test_a_coordinate_that_is_not_understood_may_be_the_level(repdiff, tmp_path, nc):
    one = write_grib(tmp_path / "one.grib", [({"shortName": "u", "level": 500}, VALUES[0, 0, 0])])
    write_netcdf(nc, VALUES[0, 0, 0], time=(0, times("hours since 2024-02-28 18:00")[1]), p=(7, {}))
    status, output = both_ways(repdiff, one, nc, "--only", "u")
    assert status == 2 and "no level that is understood" in output and "--exclude p" in output
    assert both_ways(repdiff, one, nc, "--exclude", "p")[0] == 0


def test_a_mean_is_no_point_in_time(repdiff, tmp_path, nc):
    keys = {"shortName": "u", "stepType": "avg", "stepRange": "0-6"}
    mean = write_grib(tmp_path / "mean.grib", [(keys, VALUES[0, 0, 0])])
    for method, status in ("mean", 0), ("point", 1):
        attributes = {"units": "m/s", "cell_methods": f"time: {method}"}
        write_netcdf(nc, VALUES[0, 0, 0], attributes=attributes)
        assert both_ways(repdiff, mean, nc)[0] == status


def test_cdo_numbers_grib_1_parameters_by_table(repdiff, tmp_path, nc):
    fields = [({"shortName": "2t"}, VALUES[0, 0, 0])]
    source = write_grib(tmp_path / "a.grib", fields, "regular_ll_sfc_grib1")
    for table, status in (128, 0), (228, 1):
        write_netcdf(nc, VALUES[0, 0, 0], "var167", {"table": np.int32(table)})
        assert both_ways(repdiff, source, nc)[0] == status


def test_spherical_harmonics_as_cdo_writes_them(repdiff, tmp_path, nc):
    message = eccodes.codes_grib_new_from_samples("sh_pl_grib2")
    (source := tmp_path / "a.grib").write_bytes(eccodes.codes_get_message(message))
    values = eccodes.codes_get_values(message)
    eccodes.codes_release(message)
    pairs = {"lat": None, "lon": None, "level": (1000, {"units": "hPa"})}
    spectral = {"units": "K", "CDI_grid_type": "spectral"}
    write_netcdf(nc, values.reshape(-1, 2), "t", spectral, **pairs)
    assert both_ways(repdiff, source, nc)[0] == 0
    write_netcdf(nc, values.reshape(-1, 2)[::-1], "t", spectral, **pairs)
    assert both_ways(repdiff, source, nc)[0] == 1
    write_netcdf(nc, values.reshape(-1, 2), "t", {"units": "K"}, **pairs)
    status, output = both_ways(repdiff, source, nc)
    assert status == 2 and "spherical harmonics" in output
    assert both_ways(repdiff, source, nc, "--exclude", "*@grid")[0] == 0
    status, output = both_ways(repdiff, source, write_netcdf(nc, VALUES[0, 0, 0], "t"))
    assert status == 1 and "the shape is 4160 in A and 6x8 in B" in output


def test_a_coarse_field_is_held_to_the_step_of_a_finer_reference(repdiff, tmp_path, nc):
    values = np.arange(48.0).reshape(6, 8)
    keys = {"shortName": "u", "bitsPerValue": 6}
    source = write_grib(tmp_path / "a.grib", [(keys, values)])
    step = 47 / 4999
    for spoilt, status in (0, 0), (2, 1):
        write_netcdf(nc, values, "spare")
        with netCDF4.Dataset(nc, "a") as file:
            packed = file.createVariable("u", "i2", ["lat", "lon"])
            packed[:] = np.rint(values / step) + spoilt * (values == 1)
            packed.setncatts({"units": "m/s", "scale_factor": step})
        assert repdiff(nc, source, "--only", "u").returncode == status


@pytest.mark.parametrize(
    "command",
    [
        "grib_to_netcdf {0} -o {1}",
        "grib_to_netcdf -D NC_FLOAT {0} -o {1}",
        "cdo -f nc copy {0} {1}",
    ],
)
def test_conversions(repdiff, tmp_path, nc, command):
    words = command.split()
    if not shutil.which(words[0]):
        pytest.skip(f"{words[0]} is not installed")
    fields = [
        ({"shortName": name, "level": LEVELS[k], "step": STEPS[i]}, VALUES[i, j, k])
        for i in range(2)
        for j, name in enumerate("tu")
        for k in range(2)
    ]
    source = write_grib(tmp_path / "a.grib", fields)
    subprocess.run([word.format(source, nc) for word in words], check=True, capture_output=True)
    assert both_ways(repdiff, source, nc)[0] == 0
    assert len(repdiff.variables(source, nc)) == len(fields)


def test_planes_that_state_more_pair_first(repdiff, tmp_path, nc):
    """CDO states neither member 0 nor the ground, so one variable agrees with all six fields."""
    if not shutil.which("cdo"):
        pytest.skip("cdo is not installed")
    ensemble = {"productDefinitionTemplateNumber": 1, "numberOfForecastsInEnsemble": 2}
    levels = {"typeOfLevel": "surface"}, {"typeOfLevel": "tropopause"}, {"level": 500}
    fields = [
        (ensemble | level | {"number": member}, VALUES[0, 0, 0] + 2 * k + member)
        for k, level in enumerate(levels)
        for member in MEMBERS
    ]
    source = write_grib(tmp_path / "a.grib", fields)
    subprocess.run(["cdo", "-f", "nc", "copy", source, nc], check=True, capture_output=True)
    status, output = both_ways(repdiff, source, nc, "--atol", 0)
    assert status == 0, output


def test_slices_truth_and_many_runs(repdiff, grib, nc, tmp_path):
    write_netcdf(nc, VALUES + np.array([0, 1]).reshape(2, 1, 1, 1, 1))
    exact = write_netcdf(tmp_path / "exact.nc")
    for files in (grib, nc), (nc, grib):
        for by, labels in ("step", ["0h", "6h"]), ("time", ["2024-02-28T18", "2024-02-29T00"]):
            found = repdiff.variables(*files, "--by", by).values()
            slices = [[(each["label"], each["differing"]) for each in v["slices"]] for v in found]
            assert slices == [list(zip(labels, [0, 48], strict=True))] * 4
    for a, b, truth in (grib, nc, exact), (grib, nc, grib):
        found = repdiff.variables(a, b, "--truth", truth)
        closer = [v["truth"]["closer"] for name, v in found.items() if name.startswith("u/")]
        assert sorted(closer) == ["a"] * 4 + ["tie"] * 4
    for a, same in (grib, exact), (exact, grib):
        verdicts = [file["verdict"] for file in repdiff.json(a, nc, same)["files"]]
        assert verdicts == ["different", "close"]


def test_no_pair_depends_on_the_other_runs(repdiff, grib, nc, tmp_path):
    write_netcdf(nc, attributes={"units": "knots"})
    paths = [grib, nc, write_netcdf(tmp_path / "c.nc", VALUES + 1), grib]
    for a, *others in paths, paths[1:]:
        together = repdiff.json(a, *others)["files"]
        alone = [repdiff.json(a, other)["files"][0] for other in others]
        assert [file["variables"] for file in together] == [file["variables"] for file in alone]


def test_fields_as_the_truth_of_two_netcdf_files(repdiff, grib, nc, tmp_path):
    layout = FAITHFUL["and from -180"] | {"lon": (LONGITUDES - 135, {})}
    values = np.roll(VALUES, 3, axis=-1)[..., ::-1, :]
    a = write_netcdf(tmp_path / "a.nc", **layout | {"values": values})
    write_netcdf(nc, **layout | {"values": values + 1})
    found = repdiff.variables(a, nc, "--truth", grib)
    truth = found["u"].pop("truth")
    assert found == repdiff.variables(a, nc)
    assert truth["a"]["compared"] == VALUES.size and truth["a"]["differing"] == 0
    assert truth["b"]["min_diff"] == truth["b"]["max_diff"] == 1
    in_tiles = repdiff.variables(a, nc, "--truth", grib, "--memory", 100, "--by", "lon")
    assert in_tiles["u"]["truth"] == truth


def test_memory_changes_neither_numbers_nor_order(repdiff, grib, nc):
    write_netcdf(nc, VALUES + np.arange(8).reshape(2, 2, 2, 1, 1), chunks=(2, 2, 2, 4, 3))
    expected = repdiff.json(grib, nc)
    for memory in 1, 800, 1600:
        assert repdiff.json(grib, nc, "--threads", 1, "--memory", memory) == expected


def test_directories_with_a_policy(repdiff, grib, tmp_path):
    a, b, policy = tmp_path / "a", tmp_path / "b", tmp_path / "policy.toml"
    a.mkdir()
    b.mkdir()
    shutil.copy(grib, a / "out.grib")
    write_netcdf(b / "out.nc", VALUES + 1)
    policy.write_text('version = 1\n[[rule]]\nvariables = "u"\natol = 1\n')
    assert both_ways(repdiff, a, b, "--rename", "*.grib=*.nc")[0] == 1
    assert both_ways(repdiff, a, b, "--rename", "*.grib=*.nc", "--policy", policy)[0] == 0


def test_a_member_on_a_reduced_hybrid_grid_from_cdo(repdiff, tmp_path, nc):
    if not shutil.which("cdo"):
        pytest.skip("cdo is not installed")
    values = np.resize(VALUES, 6114)
    keys = {"productDefinitionTemplateNumber": 1, "numberOfForecastsInEnsemble": 2, "level": 3}
    fields = [(keys | {"number": 1}, values)]
    source = write_grib(tmp_path / "a.grib", fields, "reduced_gg_ml_grib2", {"bitsPerValue": 16})
    for spoilt, cause in (None, "close"), ("lat", "latitude"), ("hyai", "vertical coordinates"):
        subprocess.run(["cdo", "-f", "nc", "copy", source, nc], check=True, capture_output=True)
        if spoilt:
            with netCDF4.Dataset(nc, "a") as file:
                file[spoilt][5] += 1
        status, output = both_ways(repdiff, source, nc)
        assert status == bool(spoilt) and cause in output, output


def test_ambiguous_planes_are_listed(repdiff, grib, nc):
    write_netcdf(nc, VALUES[:, [0, 1, 1]], number=([0, 1, 1], {}))
    verdicts = [v["verdict"] for v in repdiff.variables(grib, nc).values()]
    assert (verdicts.count("close"), verdicts.count("error")) == (4, 4 + 8)
