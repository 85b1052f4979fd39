"""Each octet of a GRIB header is compared, unless it is known to be provenance."""

import pytest
from grib_messages import VALUES, message, with_local_section, with_octet

MARS = bytes.fromhex("0001 002e 0009 044a") + b"0001"
DESTINE = bytes.fromhex("0001 0001 0001 0001 01 0001 01 0001")
DWD = bytes.fromhex("fe 00 07e50b14142011") + bytes(12) + b"\1"


@pytest.mark.parametrize(
    "centre, production_status, local, at, status",
    [
        (8, 0, b"\1rain", 2, 1),
        (85, 0, b"\0\1SURFTEMPERATURE", 6, 1),
        (98, 0, MARS, 11, 0),
        (98, 0, MARS + b"\0\7", 13, 1),
        (98, 12, DESTINE + MARS, 11, 1),
        (98, 12, DESTINE + MARS, 25, 0),
        (78, 0, DWD, 8, 0),
        (78, 0, DWD, 21, 1),
    ],
)
def test_local_sections(repdiff, saved, centre, production_status, local, at, status):
    plain = with_octet(with_octet(message(), 1, 7, centre), 1, 20, production_status)
    changed = local[:at] + bytes([local[at] + 1]) + local[at + 1 :]
    files = saved(*(with_local_section(plain, each) for each in (local, changed)), suffix="grib")
    assert repdiff(*files).returncode == status


def test_a_local_section_can_be_excluded(repdiff, saved):
    plain = message(centre=7)
    files = saved(plain, with_local_section(plain, b"today"), suffix="grib")
    assert "--exclude 't/isobaricInhPa/" in repdiff("-q", *files).stderr
    assert repdiff(*files, "--exclude", "*@localSection").returncode == 0


@pytest.mark.parametrize(
    "edition, keys, key, a, b, status",
    [
        (2, {"stepType": "avg"}, "typeOfTimeIncrement", 1, 2, 1),
        (2, {"stepType": "avg"}, "numberOfMissingInStatisticalProcess", 0, 2, 1),
        (2, {"productDefinitionTemplateNumber": 2}, "numberOfForecastsInEnsemble", 10, 50, 1),
        (1, {"centre": 7, "indicatorOfParameter": 11}, "table2Version", 2, 3, 0),
        (1, {"centre": 7, "indicatorOfParameter": 200}, "table2Version", 2, 3, 1),
    ],
)
def test_template_octets(repdiff, saved, edition, keys, key, a, b, status):
    files = saved(*(message(edition, **keys, **{key: value}) for value in (a, b)), suffix="grib")
    assert repdiff(*files).returncode == status


def test_a_constant_field_has_two_readings_if_it_has_a_decimal_scale(repdiff, saved):
    for value, status in (100, 1), (0, 0):
        constant = message(values=0 * VALUES + value)
        files = saved(constant, with_octet(constant, 5, 19, 1), suffix="grib")
        assert repdiff(*files).returncode == status


def test_integer_fields_must_be_equal(repdiff, saved):
    counts = 1000 * VALUES
    pair = [
        message(values=values, bitsPerValue=14) for values in (counts, counts + (VALUES == 285))
    ]
    assert repdiff(*saved(*pair, suffix="grib")).returncode == 0
    files = saved(*(with_octet(each, 5, 21, 1) for each in pair), suffix="grib")
    assert repdiff(*files).returncode == repdiff(*files, "--atol", 2).returncode == 1


@pytest.mark.parametrize("tail", [b"\x91" * 8, b"\x91" * 40])
def test_bytes_outside_messages_must_match(repdiff, saved, tail):
    plain = message()
    for other, status in (plain, 1), (plain + tail[1:] + b"\x92", 1), (plain + tail, 0):
        assert repdiff(*saved(plain + tail, other, suffix="grib")).returncode == status


@pytest.mark.parametrize("method, status", [("standard_deviation", 0), ("mean", 1)])
def test_a_statistic_against_netcdf(repdiff, saved, cdl, method, status):
    (grib,) = saved(message(stepType="sd"), suffix="grib")
    (netcdf,) = cdl(
        f"""dimensions: y = 3; x = 4; variables: float t(y, x); t:units = "K";
        t:cell_methods = "time: {method}"; data: t = {", ".join(map(str, VALUES))};"""
    )
    assert repdiff(grib, netcdf).returncode == status
