"""The default rule on real GRIB fields: rounding noise passes, and changed categories do not."""

import pytest
from corpus_files import EFFORT, FOLDER, failures, random_for, readable
from grib_fields import read_fields, write_fields

pytestmark = pytest.mark.usefixtures("extra_data")

MAX_POINTS_PER_FILE = 1_200_000 * EFFORT
CATEGORIES = ("crain", "csnow", "cicep", "cfrzr", "ptype", "slt", "tvl", "tvh")


def is_category(field):
    return field["shortName"] in CATEGORIES or "table" in field["units"].lower()


def step_of(field):
    return 2.0 ** field["binaryScaleFactor"] / 10.0 ** field["decimalScaleFactor"]


def repacked(field, values):
    packing = field["packingType"]
    # ecCodes 2.28 writes wrong values in complex packing, and aborts on a noisy PNG image.
    if not packing.startswith(("grid_complex", "grid_png", "grid_second_order")):
        return field.with_values(values)
    steps = round((field["max"] - field["min"]) / step_of(field))
    return field.in_simple_packing().with_values(values, bitsPerValue=steps.bit_length())


def varying_fields(path):
    budget = MAX_POINTS_PER_FILE
    for field in read_fields(path):
        budget -= field["numberOfDataPoints"]
        if budget < 0:
            return
        if not is_category(field) and (field.is_spectral() or field["max"] > field["min"]):
            yield field


def test_rounding_noise_passes_in_99_percent_of_fields(repdiff, tmp_path):
    count = 0
    failed = []
    for path in readable("grib"):
        random = random_for(path)
        runs = ([], [])
        for field in varying_fields(path):
            values = field.values()
            # Packing took the last digits off the model's values, and rounding needs them.
            if "ieee" not in field["packingType"] and not field.is_spectral():
                inside = (values > field["min"]) & (values < field["max"])
                values += inside * step_of(field) * random.uniform(-0.5, 0.5, values.size)
            precision = 1e-15 if field["packingType"].endswith("ieee") else 2e-7
            for run in runs:
                noise = precision * random.standard_normal(values.size)
                run.append(repacked(field, values * (1 + noise)))
        if runs[0]:
            a, b = (write_fields(tmp_path / f"{i}.grib", run) for i, run in enumerate(runs))
            count += len(runs[0])
            failed += [(path.name, v["name"], v["reason"]) for v in failures(repdiff.json(a, b))]
    print(f"{count - len(failed)} of {count} fields pass")
    assert count > 500
    assert len(failed) <= count / 100, "\n".join(map(str, failed))


@pytest.mark.parametrize(
    "name",
    [
        "gribberish_hrrr.t06z.wrfsfcf01-CFRZR.grib2",
        "pygrib_eta.grb",
        "pygrib_gfs.t12z.pgrbf120.2p5deg.grib2",
    ],
)
def test_a_changed_category_never_passes(repdiff, name, tmp_path):
    path = FOLDER / "grib" / name
    old = [field for field in read_fields(path) if is_category(field)]
    new = []
    for field in old:
        values = field.values()
        at = random_for(path).integers(values.size)
        values[at] = 0 if values[at] else 1
        new.append(field.with_values(values, packingType="grid_simple", bitsPerValue=8))
    a, b = write_fields(tmp_path / "a.grib", old), write_fields(tmp_path / "b.grib", new)
    reasons = [v["reason"] for v in failures(repdiff.json(a, b))]
    assert reasons == [
        "1 value differs, and categories must be equal; "
        "only a policy rule that names it can loosen that"
    ] * max(len(old), 1)
