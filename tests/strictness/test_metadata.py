"""What is not known to be harmless must match, and no limit loosens where, when or what."""

import json
import shlex
import shutil
import struct

import h5py
import netCDF4
import numpy as np
import pytest

FIELD = """dimensions: x = 3; variables: double x(x); double t(x); int crs; t:grid_mapping = "crs";
{} data: x = 1, 2, 3; t = 1.5, 2.5, 3.5; crs = 0;"""
TIMES = """dimensions: time = 2; nv = 2; variables: {type} time(time); time:units = "{units}";
time:bounds = "edges"; {more} double edges(time, nv); double t(time);
data: time = {times}; edges = {edges}; t = 1.5, 2.5;"""


@pytest.fixture
def attribute(cdl):
    def files(name, a, b, **options):
        texts = (FIELD.format("" if value is None else f"{name} = {value};") for value in (a, b))
        return cdl(*texts, **options)

    return files


@pytest.mark.parametrize(
    "name",
    [
        *("crs:crs_wkt", "t:valid_time", ":status", ":conversion", "t:flag_values", "x:bounds"),
        *(
            ":START_DATE",
            ":uuidOfHGrid",
            ":profile",
            "t:name",
            ":wind_dir",
            ":pair_creation",
            ":start_time",
            r":it\'s\ \*\;\ here",
        ),
    ],
)
@pytest.mark.parametrize("b", ['"two"', None])
def test_an_unknown_attribute_fails_and_its_advice_is_exact(repdiff, attribute, name, b):
    files = attribute(name, '"one"', b)
    (file,) = repdiff.json(*files)["files"]
    assert file["verdict"] == "different"
    advice = shlex.split(file["reason"].partition("harmless, add ")[2])
    assert len(advice) == 2
    assert repdiff(*files, *advice).returncode == 0


@pytest.mark.parametrize(
    "name, a, b",
    [
        *[
            (name, '"/one"', '"/two"')
            for name in (
                *(":history", ":TITLE", "t:long_name", ":date_created", ":creator_email"),
                *(":host", ":logname", ":initial_file", ":case", ":git_version", ":FESOM_MeshPath"),
                *(":timeStamp", "t:checksum", ":EXEC_ID", ":comment2", ":tracking_id"),
            )
        ],
        *[(name, 1, 2) for name in (":WDATE", ":CTIME", ":api_version")],
    ],
)
def test_provenance_earns_a_note_unless_it_is_named(repdiff, attribute, tmp_path, name, a, b):
    files = attribute(name, a, b)
    (file,) = repdiff.json(*files, "--exact")["files"]
    assert (file["verdict"], len(file["notes"])) == ("identical", 1)
    name = name.replace(":", "@")
    assert repdiff(*files, "--only", name).returncode == 1
    for pattern, status in (name, 1), ("*", 0):
        (policy := tmp_path / "p.toml").write_text(
            f'[[rule]]\nvariables = "{pattern}"\nexact = true'
        )
        assert repdiff(*files, "--policy", policy).returncode == status


@pytest.mark.parametrize(
    "name, a, b, status",
    [
        *[
            ("t:units", a, b, 0)
            for a, b in [("m/s", "m s-1"), ("W/m^2", "W m**-2"), ("K", "kelvin")]
        ],
        *[
            ("t:units", a, b, 0)
            for a, b in [("kg/(m2 s)", "kg.m-2.s-1"), ("kg/kg", "1"), ("K ", "K")]
        ],
        *[
            ("t:units", a, b, 1)
            for a, b in [("ms-1", "m s-1"), ("hPa", "Pa"), ("kg/kg", "mol/mol")]
        ],
        *[("t:units", a, b, 1) for a, b in [("mol N/mol C", "mol C/mol N"), ("mm", "Mm")]],
        *[("t:units", a, b, 1) for a, b in [("gpm", "m"), ("(m s)-1", "m (s)-1"), ("K", "k")]],
        ("x:calendar", "NOLEAP", "365_day", 0),
        ("x:calendar", "noleap", "360_day", 1),
        ("t:coordinates", "x crs", "crs  x", 0),
        ("t:cell_methods", "x: mean y: sum", "y: mean x: sum", 1),
        (":state", r"ok\000a", r"ok\000b", 1),
    ],
)
@pytest.mark.parametrize("kind", ["classic", "nc4"])
def test_spellings(repdiff, attribute, name, a, b, status, kind):
    assert repdiff("--exact", *attribute(name, f'"{a}"', f'"{b}"', kind=kind)).returncode == status


@pytest.mark.parametrize(
    "units, times, edges, more, status",
    [
        ("hours since 2000-02-28 00:00:00Z", "24, 48", "0, 24, 24, 48", "", 0),
        ("days since 2000-03-01", "-1, 0", "-2, -1, -1, 0", 'time:calendar = "gregorian";', 0),
        ("days since 2000-03-01", "-1, 0", "0, 1, 1, 2", "", 1),
        ("days since 2000-03-01", "1, 2", "0, 1, 1, 2", "", 1),
        ("days since 2000-02-28", "1, 2", "0, 1, 1, 2", 'time:calendar = "noleap";', 1),
        ("days since 2000-02-28 00:00 UTC+2", "1, 2", "0, 1, 1, 2", "", 1),
    ],
)
@pytest.mark.parametrize("type", ["int", "double"])
def test_one_instant_from_two_epochs(repdiff, cdl, units, times, edges, more, status, type):
    a = {"units": "days since 2000-02-28", "times": "1, 2", "edges": "0, 1, 1, 2", "more": ""}
    b = {"units": units, "times": times, "edges": edges, "more": more}
    files = cdl(TIMES.format(type=type, **a), TIMES.format(type=type, **b))
    assert repdiff(*files).returncode == repdiff(*files[::-1]).returncode == status


def test_times_are_not_converted_if_their_units_are_excluded(repdiff, cdl):
    own = {"type": "double", "times": "1, 2", "edges": "0, 1, 1, 2", "more": ""}
    files = cdl(*(TIMES.format(units=f"days since {year}-01-01", **own) for year in (1990, 2000)))
    assert repdiff(*files, "--exclude", "time@units").returncode == 0


def test_strings_are_padded_with_blanks_or_their_fill_value(repdiff, cdl):
    chars = 'dimensions: n = 4; variables: char s(n); data: s = "{}";'
    assert repdiff("--exact", *cdl(chars.format("ab"), chars.format("ab  "))).returncode == 0
    strings = """dimensions: time = UNLIMITED; variables: double t(time); string s(time);
    s:_FillValue = "none"; data: t = 1, 2; s = "ok", "{}";"""
    for other, status in ("none", 0), ("", 1):
        a, b = cdl(strings.format(other), strings.format(other))
        with netCDF4.Dataset(a, "w") as file:
            file.createDimension("time", None)
            file.createVariable("t", "f8", "time")[:] = [1, 2]
            file.createVariable("s", str, "time", fill_value="none")[0] = "ok"
        assert repdiff(a, b).returncode == status


def test_a_string_that_was_skipped_reads_as_its_fill_value(repdiff, cdl):
    text = 'dimensions: n = UNLIMITED; variables: string s(n); data: s = "a", "none", "c";'
    a, b = cdl(text, text)
    with netCDF4.Dataset(a, "w") as file:
        file.createDimension("n", None)
        strings = file.createVariable("s", str, "n", fill_value="none", chunksizes=[1])
        strings[0], strings[2] = "a", "c"
    assert repdiff("--exact", a, b).returncode == 0


@pytest.mark.parametrize(
    "name, a, b, status",
    [
        *[("crs:anything", 39.25, 39.5, 1), (":CEN_LAT", 39.25, 39.5, 1), (":SDATE", 120, 121, 1)],
        *[("t:valid_max", 3.5, 3.25, 1), (":MP_PHYSICS", 3, 4, 1), (":energy", 39.25, 39.5, 0)],
    ],
)
def test_limits_loosen_only_attributes_that_are_results(repdiff, attribute, name, a, b, status):
    assert repdiff("--atol", 2, *attribute(name, a, b)).returncode == status


@pytest.mark.parametrize(
    "declaration",
    [
        'double v(x); t:formula_terms = "a: v ps: t";',
        'int v(x); v:units = "<YYYYDDD,HHMMSS>";',
        "int v(x); v:flag_values = 1, 2, 3, 4;",
    ],
)
def test_only_a_rule_that_names_it_loosens_a_definition(repdiff, cdl, tmp_path, declaration):
    files = cdl(*(FIELD.format(declaration) + f"v = 1, 2, {last};" for last in (3, 4)))
    found = repdiff.variables(*files, "--atol", 2)["v"]
    assert (found["verdict"], found.get("would_pass")) == ("different", None)
    (policy := tmp_path / "p.toml").write_text('[[rule]]\nvariables = "v"\natol = 2')
    assert repdiff(*files, "--policy", policy).returncode == 0


def save_coordinate(path, x, units="m"):
    with h5py.File(path, "w") as file:
        file["x"] = x
        file["x"].attrs["units"] = units
        file["t"] = 1.5
        file["t"].attrs["coordinates"] = "x"
    return path


NORTHINGS = np.float32(5_400_000 + np.arange(30))
PRESSURES = np.logspace(-9, 3, 50, dtype="f4")
LATITUDES = np.float32(np.add.outer(np.arange(30), np.arange(40) * 1e-7) + 40)


@pytest.mark.parametrize(
    "a, b, units, status",
    [
        (NORTHINGS + 0.5, NORTHINGS + 2.5, "m", 1),
        (np.tile(NORTHINGS + 0.5, (30, 1)), np.tile(NORTHINGS + 2.5, (30, 1)), "m", 1),
        (PRESSURES, np.where(PRESSURES < 1e-5, 0, PRESSURES), "hPa", 1),
        (np.float32(738885.5), np.float32(738885.75), "days since 0001-01-01", 1),
        (PRESSURES[::-1], np.nextafter(PRESSURES[::-1], 0), "hPa", 0),
        (LATITUDES, np.nextafter(LATITUDES, 0), "degrees", 0),
    ],
)
def test_a_coordinate_stays_within_its_spacing(repdiff, tmp_path, a, b, units, status):
    files = save_coordinate(tmp_path / "a", a, units), save_coordinate(tmp_path / "b", b, units)
    assert repdiff(*files).returncode == repdiff(*files, "--atol", 9).returncode == status


def test_limits_allow_for_a_coordinate_in_single_precision(repdiff, tmp_path):
    x = np.arange(30) / 10
    a = save_coordinate(tmp_path / "a", x)
    for shift, status in (0, 0), (1e-5, 1):
        b = save_coordinate(tmp_path / "b", np.float32(x + shift))
        assert repdiff(a, b, "--atol", 1e-3).returncode == status


def test_a_dimension_may_be_renamed_but_not_exchanged(repdiff, cdl):
    text = "dimensions: {} = 2; q = 2; variables: double q(q); int u({}); data: q = 1, 2; u = 3, 4;"
    assert repdiff(*cdl(text.format("h", "h"), text.format("i", "i"))).returncode == 0
    assert repdiff(*cdl(text.format("h", "h"), text.format("h", "q"))).returncode == 1


def test_the_packing_of_b_does_not_loosen_ulps(repdiff, cdl):
    text = "dimensions: x = 2; variables: {} t(x); {} data: t = {};"
    packed = text.format("short", "t:scale_factor = 100.;", "3, 3")
    found = repdiff.variables("--ulps", 2, *cdl(text.format("float", "", "270, 290"), packed))["t"]
    assert (found["verdict"], "ulps" in found["would_pass"]) == ("different", False)
    assert (
        repdiff("--ulps", 2, *cdl(text.format("float", "", "300.00003, 300"), packed)).returncode
        == 0
    )


def test_the_scales_of_plain_hdf5_are_compared(repdiff, tmp_path):
    for name, axes in ("a", "yx"), ("b", "xy"):
        with h5py.File(tmp_path / name, "w") as file:
            file["t"] = np.eye(3)
            for axis, scale in enumerate(axes):
                file[scale] = np.arange(3.0)
                file[scale].make_scale(scale)
                file["t"].dims[axis].attach_scale(file[scale])
    assert repdiff.json(tmp_path / "a", tmp_path / "b")["files"][0]["first_failing"] == (
        "t@DIMENSION_LIST"
    )


@pytest.mark.parametrize(
    "key, a, b, status",
    [("format", "pt", "np", 0), ("alpha", "8", "16", 1), ("text.version", "x", "y", 1)],
)
def test_the_metadata_of_safetensors(repdiff, saved, key, a, b, status):
    def content(value):
        tensors = {
            name: {"dtype": "U8", "shape": [1], "data_offsets": [i, i + 1]}
            for i, name in enumerate("xy")
        }
        header = b" " + json.dumps(tensors | {"__metadata__": {key: value}}).encode()
        return struct.pack("<Q", len(header)) + header + b"12"

    assert repdiff(*saved(content(a), content(b), suffix="safetensors")).returncode == status


def test_renaming_follows_into_attributes(repdiff, cdl):
    text = FIELD.format('crs:axis = "none";')
    assert repdiff(*cdl(text, text.replace("crs", "map")), "--rename", "map=crs").returncode == 0


# What a rerun changes in the public files: when, where and by which version each was written.
RERUN = {
    "cosima_cice_hi_m.nc": ["history", "source", "comment2", "io_flavor"],
    "cosima_mom5_ocean.nc": ["filename", "title"],
    "emissv_wrfinput_d01": ["TITLE"],
    "fieldglass_ersst_v5_187001_cdf1.nc": ["date_created", "date_modified", "product_version"],
    "netcdf4py_20171025_2056.Cloud_Top_Height.nc": ["dataset_name", "production_site", "id"],
    "netcdf4py_issue671.nc": ["production_date_time", "processor_major_version", "wmo_filename"],
    "netcdf4py_test_gold.nc": ["DATE_PROCESSED", "FILE", "FILE_DATE", "SOFTWARE_VERSION"],
    "psyplot_icon_test.nc": ["CDI", "CDO", "history"],
    "uxarray_geos_c12.nc4": ["Source", "Filename", "History"],
    "uxarray_ne30pg3.grid.nc": ["timeGenerated", "inputFile", "version"],
    "uxarray_temp.fesom.1985.nc": ["FESOM_git_SHA", "FESOM_MeshPath", "FESOM_ClimateDataPath"],
}


@pytest.mark.parametrize("name", RERUN)
def test_a_rerun_of_a_real_model_passes(repdiff, extra_data, tmp_path, name):
    path = extra_data / "corpus/netcdf" / name
    with netCDF4.Dataset(copy := shutil.copyfile(path, tmp_path / name), "r+") as file:
        for key in RERUN[name]:
            file.setncattr(key, file.getncattr(key) + " again")
    (file,) = repdiff.json("--exact", path, copy)["files"]
    assert (file["verdict"], file.get("reason")) == ("identical", None)
    assert len([note for note in file["notes"] if note.startswith("@")]) == len(RERUN[name])


@pytest.mark.parametrize(
    "name, a, b",
    [
        *[(name, 100, 250) for name in (":particles_created", ":creation_rate", ":NCO2")],
        (":total_size", 1.5, 2.5),
        (":contact_model", '"hertz"', '"hooke"'),
        (":command_mode", '"open"', '"closed"'),
        (":loading_history", '"cyclic"', '"monotonic"'),
        (":band_path", '"G/X/L"', '"G/M/K"'),
        (":flavor", '"muon"', '"tau"'),
        (":encoding", '"one-hot"', '"ordinal"'),
        (":format", '"NCHW"', '"NHWC"'),
        (":date", '"2020-01-01"', '"2020-01-02"'),
        *[("t:units", f'"{a}"', f'"{b}"') for a, b in [("Mbar", "mbar"), (".1 m", "1 m")]],
        ("t:units", '"m^1/2"', '"m/2"'),
        ("t:units", '"10^3 m"', '"1e4 m"'),
    ],
)
def test_a_name_that_only_resembles_provenance_counts(repdiff, attribute, name, a, b):
    assert repdiff(*attribute(name, a, b)).returncode == 1


@pytest.mark.parametrize("a, b", [("km", "kilometres"), ("1e-3", "0.001"), ("m per s", "m s-1")])
def test_more_spellings_of_units(repdiff, attribute, a, b):
    assert repdiff("--exact", *attribute("t:units", f'"{a}"', f'"{b}"')).returncode == 0


def test_the_date_of_an_openpmd_file_is_when_it_was_written(repdiff, cdl):
    texts = (FIELD.format(f':openPMD = "1.1.0"; :date = "2024-01-0{day}";') for day in (1, 2))
    assert repdiff("--exact", *cdl(*texts)).returncode == 0


def test_the_table_offers_to_exclude_an_attribute_of_one_side(repdiff, attribute):
    assert "add --exclude 't@axis'" in repdiff(*attribute("t:axis", None, '"X"')).stdout


@pytest.mark.parametrize("mark", ['units = "degrees_east"', 'standard_name = "longitude"'])
def test_no_limit_moves_a_longitude(repdiff, cdl, mark):
    text = "dimensions: n = 2; variables: double east(n); east:{}; data: east = {}, 1.5;"
    assert repdiff("--atol", 1, *cdl(*(text.format(mark, x) for x in (1, 1.25)))).returncode == 1


def test_coarse_times_do_not_absorb_another_epoch(repdiff, cdl):
    text = """dimensions: time = 2; variables: float time(time); float t(time);
    time:units = "days since 0001-01-01 {}"; data: time = 730120, 730150; t = 1, 2;"""
    assert repdiff(*cdl(text.format("00:00"), text.format("02:00"))).returncode == 1
