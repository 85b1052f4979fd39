"""Reading and rewriting GRIB fields with ecCodes."""

import eccodes
import numpy as np

# No real value, unlike ecCodes' default of 9999.
_MISSING = 1.234e36


class Field:
    """A message with one field."""

    def __init__(self, message):
        self.handle = eccodes.codes_new_from_message(message)

    def __del__(self):
        eccodes.codes_release(self.handle)

    def __getitem__(self, key):
        return eccodes.codes_get(self.handle, key)

    def __bytes__(self):
        return eccodes.codes_get_message(self.handle)

    def values(self):
        """NaN where masked."""
        eccodes.codes_set(self.handle, "missingValue", _MISSING)
        values = eccodes.codes_get_values(self.handle)
        return np.where(values == _MISSING, np.nan, values)

    def is_spectral(self):
        return self["gridType"] == "sh"

    def with_keys(self, **keys):
        field = Field(bytes(self))
        for key, value in keys.items():
            eccodes.codes_set(field.handle, key, value)
        return field

    def with_values(self, values, **keys):
        masked = np.isnan(values)
        field = self.with_keys(**keys, missingValue=_MISSING)
        if masked.any():
            eccodes.codes_set(field.handle, "bitmapPresent", 1)
        eccodes.codes_set_values(field.handle, np.where(masked, _MISSING, values))
        return field

    def with_exact_values(self, values):
        has_direct_way = "second_order" not in self["packingType"]
        field = self if has_direct_way else self.in_simple_packing().with_values(values)
        return field.with_values(values, packingType="grid_ieee", precision=2)

    def in_simple_packing(self):
        """A copy that ecCodes can rewrite, which it cannot in every packing."""
        return self.with_keys(packingType="grid_simple")


def read_fields(path):
    fields = []
    eccodes.codes_grib_multi_support_on()
    with open(path, "rb") as file:
        while (handle := eccodes.codes_grib_new_from_file(file)) is not None:
            fields.append(eccodes.codes_get_message(handle))
            eccodes.codes_release(handle)
        eccodes.codes_grib_multi_support_reset_file(file)
    eccodes.codes_grib_multi_support_off()
    return [Field(message) for message in fields]


def write_fields(path, fields):
    path.write_bytes(b"".join(map(bytes, fields)))
    return path
