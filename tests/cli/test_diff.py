"""The file of --diff, as netCDF4 reads it, against NumPy's differences."""

import os
import resource
import shutil
import signal

import eccodes
import h5py
import netCDF4
import numpy as np
import pytest

RANDOM = np.random.default_rng(0)
T = RANDOM.uniform(250, 300, (3, 4, 5)).astype("f4")
LAT, LON = np.linspace(-30, 30, 4), np.linspace(0, 80, 5)
GRID = ("time", "lat", "lon")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, variables, kind="NETCDF4", **storage):
    """Each variable is its dimensions, its stored values and perhaps its attributes."""
    with netCDF4.Dataset(path, "w", format=kind) as file:
        for name, (dimensions, values, *rest) in variables.items():
            values, attributes = np.asarray(values), dict(*rest)
            folder, _, own = name.rpartition("/")
            group = file.createGroup(folder) if folder else file
            for dimension, length in zip(dimensions, values.shape, strict=True):
                if dimension not in group.dimensions:
                    group.createDimension(dimension, length)
            fill = attributes.pop("_FillValue", None)
            variable = group.createVariable(
                own, values.dtype, dimensions, fill_value=fill, **storage
            )
            variable.set_auto_maskandscale(False)
            variable[...] = values
            variable.setncatts(attributes)


def climate(**changes):
    t = {"units": "K", "long_name": "Temperature", "standard_name": "air_temperature"}
    return {
        "time": (["time"], np.int32([0, 1, 2]), {"units": "days since 2000-01-01", "axis": "T"}),
        "lat": (["lat"], LAT, {"units": "degrees_north", "bounds": "lat_bnds"}),
        "lat_bnds": (["lat", "nv"], LAT[:, None] + [-10, 10]),
        "lon": (["lon"], LON.astype("f4"), {"units": "degrees_east", "modulo": 360.0}),
        "height": ([], 2.0, {"units": "m"}),
        "cell": (["lat", "lon"], np.arange(20.0).reshape(4, 5)),
        "crs": ([], np.bytes_("c"), {"grid_mapping_name": "latitude_longitude", "radius": 6e6}),
        "t": (GRID, changes.pop("t", T), t | {"coordinates": "height cell", "grid_mapping": "crs"}),
        "same": (GRID, T),
    } | changes


@pytest.fixture
def pair():
    write("a.nc", climate())
    write("b.nc", climate(t=T + 1))
    return "a.nc", "b.nc"


@pytest.fixture
def diff(repdiff):
    def run(*arguments, status=1):
        result = repdiff(*arguments, "--diff", "d.nc")
        assert result.returncode == status, result.stderr
        with open("d.nc", "rb") as file:
            # NetCDF-C reads ahead, beyond the end of a short file in memory.
            return netCDF4.Dataset("d.nc", memory=file.read() + bytes(1 << 16))

    return run


def assert_equal(variable, expected):
    assert not np.ma.is_masked(variable[...])
    np.testing.assert_array_equal(variable[...], expected)


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_holds_what_differs_with_all_that_locates_it(diff, kind):
    other = T * np.float32(1.01)
    write("a.nc", climate(), kind)
    write("b.nc", climate(t=other), kind)
    file = diff("a.nc", "b.nc")
    assert file.data_model == "NETCDF3_64BIT_OFFSET"
    assert set(file.variables) == set(climate()) - {"same"}
    assert (file["t"].dimensions, file["t"].dtype) == (GRID, "f4")
    assert_equal(file["t"], T - other)
    assert file["t"].__dict__ == {
        "_FillValue": np.float32(netCDF4.default_fillvals["f4"]),
        "long_name": "Temperature",
        "units": "K",
        "coordinates": "height cell",
        "grid_mapping": "crs",
    }
    for name in ["time", "lat", "lat_bnds", "lon", "height", "cell"]:
        assert_equal(file[name], climate()[name][1])
    for name in ["time", "lat", "lon", "crs"]:
        assert file[name].__dict__ == climate()[name][2]


def test_coordinates_need_not_be_selected(diff, pair):
    assert_equal(diff(*pair, "--only", "t")["lat"], LAT)


def test_renamed_variables_keep_their_coordinates(diff, pair):
    file = diff(*pair, "--rename", "t=u", "--rename", "cell=area", "--rename", "crs=earth")
    assert (file["u"].coordinates, file["u"].grid_mapping) == ("height area", "earth")


def test_holds_what_passes_too(diff, pair):
    assert_equal(diff(*pair, "--atol", "2", status=0)["t"], T - (T + 1))


@pytest.mark.parametrize("form", ["table", "json"])
def test_changes_no_report(repdiff, pair, form):
    plain = repdiff(*pair, "--format", form)
    run = repdiff(*pair, "--format", form, "--diff", "d.nc")
    assert (run.returncode, run.stdout, run.stderr) == (1, plain.stdout, plain.stderr)


def test_a_coordinate_that_differs_keeps_the_values_of_a(diff):
    taken = {"lat_diff": (["lon"], LON)}
    write("a.nc", climate(**taken))
    days = (["time"], np.int32([0, 1, 5]), climate()["time"][2])
    write("b.nc", climate(lat=(["lat"], LAT + 1, climate()["lat"][2]), time=days, **taken))
    file = diff("a.nc", "b.nc")
    assert_equal(file["lat"], LAT)
    assert_equal(file["lat_diff_2"], -1)
    assert_equal(file["time_diff"], [0, 0, -3])
    assert (file["time_diff"].units, file["time_diff"].original_name) == ("days", "time")


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_masks_and_nan(repdiff, diff, dtype):
    nan, inf = np.nan, np.inf
    a = [1, 3, -9, nan, nan, inf, -9, 1, nan, 1, inf, 1]
    b = [1, 1, -7, nan, -7, inf, 1, -7, 1, nan, 1, inf]
    write("a.nc", {"v": (["x"], np.array(a, dtype), {"_FillValue": -9})})
    write("b.nc", {"v": (["x"], np.array(b, dtype), {"_FillValue": -7})}, "NETCDF3_CLASSIC")
    file = diff("a.nc", "b.nc")
    expected = [0, 2, 99, 99, 99, 0, nan, nan, nan, nan, inf, -inf]
    np.testing.assert_array_equal(file["v"][:].filled(99), expected)
    assert_equal(file[file["v"].ancillary_variables], [0] * 6 + [1] * 6)
    assert repdiff.variables("a.nc", "b.nc")["v"]["mismatched"] == 6


def test_unpacks(diff):
    a, b = np.int16([10, 20, -1, 40]), np.int16([10, 30, -1, -200])
    write("a.nc", {"v": (["x"], a, {"scale_factor": 0.5, "add_offset": 8.0, "_FillValue": -1})})
    write("b.nc", {"v": (["x"], b, {"scale_factor": 0.25, "_FillValue": -1})}, "NETCDF3_CLASSIC")
    v = diff("a.nc", "b.nc")["v"]
    assert (v.dtype, v.ncattrs(), v[:].tolist()) == ("f4", ["_FillValue"], [10.5, 10.5, None, 78])


@pytest.mark.parametrize(
    ("a", "b", "stored", "expected"),
    [
        (np.int64(2**62 + 1), np.int64(2**62), "f4", 1),
        (np.int64(-(2**63)), np.int64(2**63 - 1), "f8", -(2.0**64)),
        (np.uint64(2**64 - 3), np.uint64(2**64 - 1), "f4", -2),
        (np.int64(2**62 + 1), np.float64(2**62), "f8", 1),
        (np.int32(2**30 + 1), np.int32(0), "f8", 2**30 + 1),
        (np.uint8(1), np.uint8(255), "f4", -254),
        (np.float16(1), np.float16(1.5), "f4", -0.5),
        (np.float32(1), np.float64(1 + 2**-40), "f8", -(2**-40)),
        (np.float32(2.0**127), np.float32(-(2.0**127)), "f8", 2.0**128),
        (np.float32(netCDF4.default_fillvals["f4"]), np.float32(0), "f8", 15 * 2.0**119),
        (np.longdouble(1) + 2.0**-60, np.longdouble(1), "f8", 2**-60),
    ],
)
def test_loses_no_difference(diff, a, b, stored, expected):
    np.savez("a.npz", v=np.full((2, 2), a), scalar=a)
    np.savez("b.npz", v=np.full((2, 2), b), scalar=b)
    file = diff("a.npz", "b.npz", "--exact")
    assert (file["v"].dtype, file["v"].dimensions) == (stored, ("axis0", "axis1"))
    assert_equal(file["v"], expected)
    assert_equal(file["scalar"], expected)


def test_names_become_legal_and_unique(diff):
    names = ["g/v", "g_v", "-x ", "Δt", "axis0", "n" * 300, "n" * 301]
    for path, sign in [("a.h5", 1), ("b.h5", 0)]:
        with h5py.File(path, "w") as file:
            file.update({name: np.full(i + 1, sign * (i + 1.0)) for i, name in enumerate(names)})
            file["words"] = str(sign)
    file = diff("a.h5", "b.h5")
    found = {getattr(v, "original_name", v.name): v for v in file.variables.values()}
    assert [found[name].name for name in names[:5]] == ["g_v_2", "g_v", "x", "Δt", "axis0"]
    assert {name: v[:].tolist() for name, v in found.items()} == {
        name: [i + 1] * (i + 1) for i, name in enumerate(names)
    }


def test_groups_keep_their_own_coordinates(diff):
    for path, value in [("a.nc", 3.0), ("b.nc", 1.0)]:
        axes = {"g/x": (["x"], [1.0, 2.0]), "h/x": (["x"], [5.0, 6.0])}
        write(path, axes | {f"{group}/v": (["x"], [value, 1]) for group in "gh"})
    file = diff("a.nc", "b.nc")
    assert_equal(file[file["g_v"].dimensions[0]], [1, 2])
    assert_equal(file[file["h_v"].dimensions[0]], [5, 6])


def test_text_and_raw_arrays(diff, saved):
    file = diff(*saved("n,e\n1,2.5\n2,3.5\n", "n,e\n1,2.5\n2,3.0\n", suffix="csv"))
    assert_equal(file["e"], [0, 0.5])
    raw = saved(T.tobytes(), (2 * T).tobytes(), suffix="f32")
    (only,) = diff(*raw, "--shape", "3,4,5").variables.values()
    assert_equal(only, -T)


def test_broadcast(diff):
    write("a.nc", {"lat": (["lat"], LAT), "t": (GRID[1:], T[0])})
    write("b.nc", {"lat": (["lat"], LAT), "t": (GRID, T)})
    file = diff("a.nc", "b.nc", "--broadcast")
    assert file["t"].dimensions == GRID
    assert_equal(file["t"], T[0] - T)
    assert_equal(file["lat"], LAT)


def write_grib(path, sample, changed_steps, **keys):
    """Returns the last message's latitudes and longitudes."""
    level = {"typeOfLevel": "isobaricInhPa", "level": 500, "shortName": "t"}
    with open(path, "wb") as file:
        for step in (0, 6, 12):
            message = eccodes.codes_grib_new_from_samples(sample)
            eccodes.codes_set_key_vals(message, keys | level | {"step": step})
            eccodes.codes_set(message, "bitsPerValue", 16)
            ramp = np.arange(eccodes.codes_get(message, "numberOfPoints")) % 64.0
            eccodes.codes_set_values(message, ramp * (2 if step in changed_steps else 1))
            file.write(eccodes.codes_get_message(message))
    return [eccodes.codes_get_array(message, key) for key in ("latitudes", "longitudes")]


@pytest.mark.parametrize(
    ("sample", "keys", "dimensions"),
    [
        ("regular_ll_pl_grib2", {}, ("lat", "lon")),
        ("regular_ll_sfc_grib1", {}, ("lat", "lon")),
        ("regular_ll_pl_grib2", {"jPointsAreConsecutive": 1}, ("lon", "lat")),
        ("reduced_gg_pl_32_grib2", {}, ("point",)),
        ("polar_stereographic_pl_grib2", {}, ("y", "x")),
    ],
)
def test_grib_fields_get_their_points(diff, sample, keys, dimensions):
    latitudes, longitudes = write_grib("a.grib", sample, [], **keys)
    write_grib("b.grib", sample, [6, 12], **keys)
    file = diff("a.grib", "b.grib")
    names = [f"t_isobaricInhPa_500_step_{step}h" for step in (6, 12)]
    assert list(file.variables) == ["lat", "lon", *names]
    t, lat, lon = file[names[0]], file["lat"][:], file["lon"][:]
    assert (t.dimensions, t.dtype, t.units) == (dimensions, "f4", "K")
    assert t.original_name == "t/isobaricInhPa/500/step=6h"
    assert_equal(t, -(np.arange(t.size) % 64).reshape(t.shape))
    if "lat" in dimensions:
        lat, lon = np.meshgrid(lat, lon, indexing="ij" if dimensions[0] == "lat" else "xy")
    else:
        assert t.coordinates == "lat lon"
    assert_equal(lat.ravel(), latitudes)
    assert_equal(lon.ravel(), longitudes)


def test_spherical_harmonics_have_no_points(diff):
    for path, value in [("a.grib", 1.0), ("b.grib", 2.0)]:
        message = eccodes.codes_grib_new_from_samples("sh_pl_grib2")
        eccodes.codes_set_values(message, value * eccodes.codes_get_values(message))
        with open(path, "wb") as file:
            file.write(eccodes.codes_get_message(message))
    assert list(diff("a.grib", "b.grib").variables) == ["t_isobaricInhPa_1000"]


def test_a_series_gives_the_file_that_its_fields_do(diff, tmp_path):
    write_grib("a.grib", "regular_ll_pl_grib2", [])
    write_grib("b.grib", "regular_ll_pl_grib2", [12])
    names = list(diff("a.grib", "b.grib", "--by", "step").variables)
    assert names == ["lat", "lon", "t_isobaricInhPa_500_step_12h"]
    by_step = (tmp_path / "d.nc").read_bytes()
    diff("a.grib", "b.grib")
    assert (tmp_path / "d.nc").read_bytes() == by_step


def test_planes_against_fields(diff):
    lat, lon = (np.unique(all) for all in write_grib("b.grib", "regular_ll_pl_grib2", []))
    ramp = (np.arange(lat.size * lon.size) % 64.0).reshape(lat.size, lon.size)
    bump = np.zeros((3, *ramp.shape))
    bump[1, 0, 3] = 5
    variables = {
        "step": (["step"], [0, 6, 12], {"units": "hours", "standard_name": "forecast_period"}),
        "lat": (["lat"], lat, {"units": "degrees_north"}),
        "lon": (["lon"], lon, {"units": "degrees_east"}),
        "t": (["step", "lat", "lon"], ramp[::-1] + bump, {"units": "K"}),
    }
    write("a.nc", variables)
    file = diff("a.nc", "b.grib")
    (t,) = (v[:] for v in file.variables.values() if v.ndim == 2)
    (row,), (column,) = np.nonzero(t)
    assert (t[row, column], file["lat"][row], file["lon"][column]) == (5, lat[0], lon[3])


@pytest.mark.parametrize("chunks", [(1, 300, 500), (6, 7, 9), (6, 300, 1)])
def test_the_bytes_depend_on_neither_threads_nor_chunks(diff, tmp_path, chunks):
    a, b = RANDOM.normal(size=(2, 6, 300, 500)).astype("f4")
    b[4, 200, 17] = np.nan
    written = set()
    for storage in [{}, {"chunksizes": chunks, "zlib": True, "complevel": 1}]:
        write("a.nc", {"v": (GRID, a)}, **storage)
        write("b.nc", {"v": (GRID, b)}, **storage)
        for options in [("--threads", 1), ("--threads", 5, "--memory", "100K")]:
            file = diff("a.nc", "b.nc", *options)
            written.add((tmp_path / "d.nc").read_bytes())
    assert len(written) == 1
    assert_equal(file["v"], a - b)
    assert_equal(file["v_mismatch"], np.isnan(b))


def test_no_difference_replaces_an_older_file_with_an_empty_one(diff, pair):
    assert diff(*pair).variables
    assert not diff("a.nc", "a.nc", status=0).variables
    assert diff(*pair).variables


def test_policy_key(repdiff, pair, tmp_path):
    policy = tmp_path / "p.toml"
    policy.write_text('version = 1\ndiff = "d.nc"\n')
    assert repdiff(*pair, "--policy", policy, "--write-policy", "draft.toml").returncode == 1
    assert "t" in netCDF4.Dataset("d.nc").variables
    assert "d.nc" not in (tmp_path / "draft.toml").read_text()
    policy.write_text('version = 1\ndiff = "d.nc"\nunknown = 1\n')
    assert repdiff(*pair, "--policy", policy).returncode == 2
    assert not os.path.exists("d.nc")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.nc absent.nc", "absent.nc"),
        ("a.nc b.nc --atol x", "--atol needs"),
        ("a.nc b.nc --only none", "none"),
        ("a.nc b.nc --report absent/r.json", "no directory"),
        ("a.nc b.nc b.nc", "3 are given; run it on A and one other"),
        ("old old", "old is a directory; run it on one file from each side"),
    ],
)
def test_an_error_leaves_no_file(repdiff, diff, pair, arguments, cause):
    os.mkdir("old")
    diff(*pair)
    run = repdiff(*arguments.split(), "--diff", "d.nc")
    assert (run.returncode, cause in run.stderr) == (2, True), run.stderr
    assert sorted(os.listdir()) == ["a.nc", "b.nc", "old"]


def test_never_writes_over_other_files(repdiff, diff, pair, tmp_path):
    diff(*pair)
    shutil.copy("d.nc", "edited.nc")
    with netCDF4.Dataset("edited.nc", "a") as file:
        file.history = "ncatted"
    write("other.nc", climate(), "NETCDF3_64BIT_OFFSET")
    (tmp_path / "notes").write_text("notes")
    os.symlink("d.nc", "soft.nc")
    os.link("d.nc", "hard.nc")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for target in ["d.nc", "soft.nc", "hard.nc", "b.nc", "edited.nc", "other.nc", "notes"]:
        run = repdiff("d.nc", "b.nc", "--diff", target)
        assert (run.returncode, run.stdout) == (2, "")
        assert "will not write" in run.stderr and target in run.stderr
    assert "cannot be both" in repdiff(*pair, "--diff", "r.json", "--report", "./r.json").stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_failure_to_write_is_an_error_after_the_table(repdiff, pair):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    run = repdiff(*pair, "--diff", "d.nc", preexec_fn=limit_file_size)
    assert (run.returncode, run.stdout) == (2, repdiff(*pair).stdout)
    assert "cannot write d.nc: File too large" in run.stderr
    assert sorted(os.listdir()) == ["a.nc", "b.nc"]
