"""Real GRIB files against copies that ecCodes rewrote."""

import numpy as np
import pytest
from corpus_files import EFFORT, assert_same_values, failures, for_each, random_for, readable
from grib_fields import read_fields, write_fields

FILES = readable("grib")
MAX_POINTS = 1_100_000 * EFFORT
# ecCodes leaves out what lies between messages.
STRAYS = "--exclude", "@strayBytes"
# ecCodes refuses to convert these to edition 2, or changes their member, centre or level.
BOUND_TO_EDITION_1 = {
    "cfgrib_forecast_monthly_ukmo.grib",
    "cfgrib_lambert_grid.grib",
    "eccodes_lambert.grib",
    "fieldglass_hand_second_order_row_by_row.grib1",
    "fieldglass_spectral_simple_t63.grib1",
    "pygrib_cl00010000_ecoclimap_rot.grib1",
}


def is_convertible(path):
    edition = path.read_bytes().partition(b"GRIB")[2][3]
    return edition == 1 and path.name not in BOUND_TO_EDITION_1


def describe(repdiff, path):
    return repdiff.json("stats", path)["variables"]


@for_each(FILES)
def test_other_packing_and_order_pass(repdiff, path, tmp_path):
    fields = read_fields(path)
    budget = MAX_POINTS
    for i, field in enumerate(fields):
        budget -= field["numberOfDataPoints"]
        if budget >= 0 and not field.is_spectral():
            fields[i] = field.with_exact_values(field.values())
    # True duplicates are matched in order.
    if not any("#" in variable["name"] for variable in describe(repdiff, path)):
        fields.reverse()
    assert_same_values(repdiff.json(path, write_fields(tmp_path / "b.grib", fields), *STRAYS))


@pytest.mark.parametrize("change", ["value", "mask"])
@for_each(FILES)
def test_one_changed_point_is_found(repdiff, path, change, tmp_path):
    random = random_for(path)
    fields = read_fields(path)
    which = random.integers(len(fields))
    field = fields[which]
    if field["numberOfDataPoints"] > 4 * MAX_POINTS or (field.is_spectral() and change == "mask"):
        pytest.skip("the field is too large for this effort, or cannot have a mask")
    values = field.values()
    at = random.choice(np.flatnonzero(~np.isnan(values)))
    values[at] = np.nan if change == "mask" else 10 * np.nanmax(np.abs(values)) + 1
    rewrite = field.with_values if field.is_spectral() else field.with_exact_values
    fields[which] = rewrite(values)

    (failure,) = failures(repdiff.json(path, write_fields(tmp_path / "b.grib", fields), *STRAYS))
    assert failure["verdict"] == "different"
    assert failure["name"] == describe(repdiff, path)[which]["name"]
    assert failure["worst"]["index"] == list(np.unravel_index(at, failure["shape"]))


@for_each([path for path in FILES if is_convertible(path)])
def test_edition_1_matches_edition_2(repdiff, path, tmp_path):
    old = read_fields(path)
    new = [field.with_keys(edition=2) for field in old]
    report = repdiff.json(path, write_fields(tmp_path / "b.grib", new))
    assert report["verdict"] in ("identical", "close"), report["files"][0]["reason"]
