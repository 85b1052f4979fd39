"""Packed and printed numbers may be a step apart where rounding explains it."""

import numpy as np
import pytest
from grib_messages import message

COUNT = 1200
WAVE = np.sin(np.linspace(0, 20, COUNT))
PRESSURE = 101325 + 3000 * WAVE


def noise(size):
    return size * np.random.default_rng(1).standard_normal(COUNT)


def outcome(repdiff, *arguments):
    """Why the one variable that fails does so; None if all pass."""
    report = repdiff.json(*arguments)
    reasons = [v["reason"] for v in report["files"][0]["variables"] if "reason" in v]
    assert len(reasons) == (report["verdict"] == "different"), report
    assert report["verdict"] != "error", report
    return reasons[0] if reasons else None


def field(values, bits=16, **keys):
    return message(values=values, Ni=40, Nj=30, bitsPerValue=bits, **keys)


@pytest.fixture
def grib(repdiff, saved):
    return lambda a, b: outcome(repdiff, *saved(a, b, suffix="grib"))


@pytest.fixture
def netcdf(repdiff, cdl):
    def compare(kind, attributes, a, b, *options):
        head = f"dimensions: x = {COUNT}; variables: {kind} v(x); {attributes} data: v = "
        texts = (head + ", ".join(map(str, values)) + ";" for values in (a, b))
        return outcome(repdiff, *cdl(*texts), *options)

    return compare


@pytest.fixture
def printed(repdiff, saved):
    def compare(spec, a, b):
        texts = ("v\n" + "".join(f"{x:{spec}}\n" for x in values) for values in (a, b))
        return outcome(repdiff, *saved(*texts))

    return compare


@pytest.mark.parametrize("bits", [12, 16, 24])
@pytest.mark.parametrize(
    "values", [PRESSURE, 280 + WAVE, 30 * WAVE, np.maximum(WAVE, 0) ** 4, np.exp(9 * WAVE)]
)
def test_single_precision_noise_passes_at_any_step(grib, values, bits):
    a, b = (np.float32(x).astype(float) for x in (values, values * (1 + noise(3e-7))))
    assert grib(field(a, bits), field(b, bits)) is None


def test_noise_of_one_size_passes_where_a_field_crosses_zero(grib):
    assert grib(field(30 * WAVE, 24), field(30 * WAVE + noise(4e-6), 24)) is None


@pytest.mark.parametrize("bits", [16, 24])
@pytest.mark.parametrize("shift", [0.125, -0.375, 1.5])
def test_a_fine_step_does_not_excuse_a_bias(grib, bits, shift):
    assert grib(field(PRESSURE, bits), field(PRESSURE + shift, bits))


def test_a_fine_step_does_not_excuse_one_value_or_many(grib):
    assert "1 value" in grib(field(PRESSURE), field(PRESSURE + (np.arange(COUNT) == 7)))
    assert grib(field(PRESSURE), field(PRESSURE + 0.25 * (-1) ** np.arange(COUNT)))


@pytest.mark.parametrize(("bits", "fewer"), [(16, 10), (16, 14), (24, 16)])
def test_coarser_packing_fails_and_finer_passes(grib, bits, fewer):
    assert "as coarse" in grib(field(PRESSURE, bits), field(PRESSURE, fewer))
    assert grib(field(PRESSURE, fewer), field(PRESSURE, bits)) is None


@pytest.mark.parametrize("steps", [4, 20, 200])
def test_small_values_do_not_hide_behind_the_noise_of_large_ones(grib, steps):
    a = 0.008 + 0.007 * WAVE
    a[0], a[1:60] = 0, steps * 2.0**-30
    b = a * (1 + noise(1e-7))
    b[1:60] = 0
    assert grib(field(a, 24), field(b, 24))


@pytest.mark.parametrize(("precision", "dtype", "passes"), [(1, "f32", True), (2, "f64", False)])
def test_ieee_grib_has_the_type_that_it_stores(repdiff, saved, precision, dtype, passes):
    keys = {"packingType": "grid_ieee", "precision": precision}
    files = saved(field(WAVE, **keys), field(WAVE * (1 + noise(1e-7)), **keys), suffix="grib")
    (found,) = repdiff.variables(*files).values()
    assert (found["dtype"], found["verdict"] == "close") == (dtype, passes)


@pytest.mark.parametrize("steps", [1, 100, 100_000])
def test_steps_finer_than_f32_are_not_judged_as_f32(netcdf, steps):
    packing = "v:scale_factor = 1e-4; v:add_offset = 1.3e6;"
    a = np.int32(4e8 * WAVE)
    one = np.arange(COUNT) == 7
    assert netcdf("int", packing, a, a + steps)
    assert bool(netcdf("int", packing, a, a + steps * one)) == (steps > 1)


def test_no_level_hides_its_bias_among_the_others(repdiff, cdl):
    def compare(a, b):
        head = "dimensions: z = 40, y = 5, x = 6; variables: short v(z, y, x); v:scale_factor = .1;"
        texts = (f"{head} data: v = {', '.join(map(str, values))};" for values in (a, b))
        return outcome(repdiff, *cdl(*texts))

    a, at = np.int16(1000 * WAVE), np.arange(COUNT)
    assert compare(a, a + (at // 30 == 7)).startswith("at z 7, the mean difference is -1 ")
    assert compare(a, a + (at % 31 == 7)) is None


def test_no_packed_pattern_hides_behind_an_offset(netcdf):
    a = np.int16(100 * WAVE)
    assert netcdf("short", "v:scale_factor = 5e-4; v:add_offset = 101325.;", a, -a)


def test_floats_are_judged_without_their_offset(netcdf):
    offset = "v:add_offset = 101325.;"
    assert netcdf("float", offset, WAVE, -WAVE)
    assert "add_offset" in netcdf("float", offset, WAVE, WAVE + noise(2e-3))
    assert netcdf("float", offset, WAVE, WAVE * (1 + noise(1e-7))) is None
    spoilt = WAVE + 0.01 * (np.arange(COUNT) == 7)
    assert netcdf("float", offset, WAVE, spoilt)
    assert netcdf("float", offset, WAVE, spoilt, "--outliers", "1") is None


@pytest.mark.parametrize(
    ("spec", "values", "step"),
    [
        (".2f", 280 + 9 * WAVE, 0.01),
        (".6f", 0.1 + 0.099 * WAVE, 1e-6),
        (".5e", 5 + WAVE, 1e-5),
        (".5e", PRESSURE, 1),
        ("g", PRESSURE, 1),
    ],
)
def test_the_last_place_excuses_rounding_but_no_bias(printed, spec, values, step):
    assert printed(spec, values, values + noise(step / 100)) is None
    assert printed(spec, values, values + step)
    assert printed(spec, values, values - step * (np.arange(COUNT) % 4 == 0))
    assert printed(spec, values, values + step * (np.arange(COUNT) // 20 == 3))


def test_a_bias_in_the_last_place_is_named(printed):
    a = 273.15 + np.arange(6)
    assert "a bias" in printed(".2f", a, a + 0.01)


def test_short_cells_share_the_step_of_fixed_decimals(printed):
    assert printed(".6f", [0.003906, 0.125], [0.003907, 0.125]) is None
    assert printed(".6f", [0.003906, 0.125], [0.003908, 0.125])
    assert printed(".6f", [0.000001, 0.125], [0.000002, 0.125])
    assert printed(".6f", [0.003906, 0.001], [0.003907, 0.001])
    assert printed("g", [0.0123, 1.2345, 0.5], [0.0124, 1.2345, 0.5])


def test_an_integer_is_rounded_only_among_decimals_like_it(printed):
    near = [99950.4, 99951.3, 99871.2, 99990.7, 99999.1]
    assert printed("g", [*near, 101325], [*near, 101326]) is None
    assert printed("g", [*near, 99950], [*near, 99950.1]) is None
    assert printed("g", [*near, 101325], [*near, 101327])
    assert printed("g", [*near, 99950], [*near, 99951])
    assert printed("", [*near, 7.0, 101325], [*near, 7.0, 101326])
    far = [n / 7 for n in range(1, 7)]
    assert printed("g", [*far, 101325], [*far, 101326])


def test_whole_numbers_in_e_format_must_be_equal(printed):
    dates = 20240301.0 + np.arange(20)
    assert printed(".7E", dates, dates + (np.arange(20) == 7))
    assert printed(".7E", dates * 10, (dates + (np.arange(20) == 7)) * 10) is None


def test_both_types_are_shown_where_they_differ(repdiff, tmp_path):
    np.savez(a := tmp_path / "a.npz", mixed=np.float32(WAVE), same=WAVE)
    np.savez(b := tmp_path / "b.npz", mixed=WAVE, same=WAVE)
    assert " f32/f64 " in repdiff(a, b, "-v").stdout
    found = repdiff.variables(a, b)
    assert (found["mixed"]["dtype"], found["mixed"]["dtype_b"]) == ("f32", "f64")
    assert "dtype_b" not in found["same"]


def test_a_constant_that_b_prints_in_full_has_no_bias(repdiff, saved):
    texts = ("g\n" + f"{9.80665123:{spec}}\n" * 200 for spec in (".6e", ".12e"))
    assert outcome(repdiff, *saved(*texts)) is None
