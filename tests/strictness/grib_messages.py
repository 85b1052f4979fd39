"""Small GRIB messages from ecCodes, and their sections."""

import eccodes
import numpy as np

VALUES = 280 + np.arange(12.0)


def message(edition=2, values=VALUES, **keys):
    handle = eccodes.codes_grib_new_from_samples(f"regular_ll_pl_grib{edition}")
    for key, value in ({"Ni": 4, "Nj": 3, "bitsPerValue": 16} | keys).items():
        eccodes.codes_set(handle, key, value)
    eccodes.codes_set_values(handle, values)
    content = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return content


def sections(content):
    """The range of each, by its number."""
    edition, found = content[7], {}
    at = 8 * edition
    for number in (1, 2, 4) if edition == 1 else range(7):
        if content[at:] != b"7777":
            end = at + int.from_bytes(content[at : at + 2 + edition], "big")
            found[number if edition == 1 else content[at + 4]] = range(at, end)
            at = end
    return found


def with_octet(content, section, octet, value):
    at = sections(content)[section][octet - 1]
    return content[:at] + bytes([value]) + content[at + 1 :]


def with_local_section(content, local):
    spans = sections(content)
    middle = (len(local) + 5).to_bytes(4, "big") + b"\2" + local
    body = content[16 : spans[1].stop] + middle + content[spans[3].start :]
    return content[:8] + (len(body) + 16).to_bytes(8, "big") + body
