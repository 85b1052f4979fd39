"""Writes plate.exo and plate_reordered.exo with the Exodus library (Debian's libexodusii5).

They hold one model. The second has its blocks, sets and fields in reverse order, an array for each
coordinate and nodal field, and other provenance.
"""

import ctypes
from ctypes import byref, c_char_p, c_double, c_int, c_int64
from pathlib import Path

exodus = ctypes.CDLL("libexoIIv2c.so.5")
ELEMENT_BLOCK, NODE_SET, SIDE_SET, GLOBAL, NODAL = 1, 2, 3, 13, 14
CLOBBER, NORMAL_MODEL, LARGE_MODEL, VERSION = 8, 0x10, 0x20, 602
BLOCKS = {10: [[1, 2, 6, 5], [2, 3, 7, 6]], 20: [[3, 4, 8, 7]]}
NODE_SETS = {1: [1, 5], 2: [4, 8]}
# The block, the element in it, and the side.
SIDE_SETS = {7: (10, 0, 4), 8: (20, 0, 2)}
# Each field's first value, and where it is defined, by ID and length.
FIELDS = {
    GLOBAL: {"energy": (1, {0: 1}), "mass": (2, {0: 1})},
    NODAL: {"temp": (300, {1: 8}), "disp": (4, {1: 8})},
    ELEMENT_BLOCK: {"stress": (500, {10: 2, 20: 1}), "strain": (6, {20: 1})},
    NODE_SET: {"force": (70, {2: 2})},
    SIDE_SET: {"flux": (80, {7: 1, 8: 1})},
}


def array(kind, values):
    return (kind * len(values))(*values)


def write(name, model, step):
    size = c_int(8)
    path = bytes(Path(__file__).with_name(name))
    file = exodus.ex_create_int(path, CLOBBER | model, byref(size), byref(size), VERSION)

    def put(what, *arguments):
        wide = (c_int64(each) if isinstance(each, int) else each for each in arguments)
        assert getattr(exodus, f"ex_put_{what}")(file, *wide) == 0, what

    put("init", name.encode(), 2, 8, 3, 2, 2, 2)
    put("qa", 1, array(c_char_p, [b"solver", name.encode(), b"today", b"now"]))
    put("info", 1, array(c_char_p, [name.encode()]))
    put("coord", array(c_double, [0, 1, 2, 3] * 2), array(c_double, [0] * 4 + [1] * 4), None)
    put("coord_names", array(c_char_p, [b"x", b"y"]))
    elements = []
    for block, rows in list(BLOCKS.items())[::step]:
        put("block", ELEMENT_BLOCK, block, b"QUAD4", len(rows), 4, 0, 0, 0)
        nodes = array(c_int, [node for row in rows for node in row])
        put("conn", ELEMENT_BLOCK, block, nodes, None, None)
        put("name", ELEMENT_BLOCK, block, b"part%d" % block)
        elements += [(block, i) for i in range(len(rows))]
    for number, nodes in list(NODE_SETS.items())[::step]:
        put("set_param", NODE_SET, number, len(nodes), 0)
        put("set", NODE_SET, number, array(c_int, nodes), None)
    for number, (block, i, side) in list(SIDE_SETS.items())[::step]:
        put("set_param", SIDE_SET, number, 1, 0)
        element = elements.index((block, i)) + 1
        put("set", SIDE_SET, number, array(c_int, [element]), array(c_int, [side]))
    for kind, fields in FIELDS.items():
        put("variable_param", kind, len(fields))
        put(
            "variable_names", kind, len(fields), array(c_char_p, [*map(str.encode, fields)][::step])
        )
    table = [b in where for b in [*BLOCKS][::step] for _, where in [*FIELDS[1].values()][::step]]
    put("truth_table", ELEMENT_BLOCK, 2, 2, array(c_int, table))
    for time in 1, 2:
        put("time", time, byref(c_double(time / 2)))
        for kind, fields in FIELDS.items():
            ordered = list(fields.values())[::step]
            if kind == GLOBAL:
                put("var", time, kind, 1, 0, 2, array(c_double, [v * time for v, _ in ordered]))
                continue
            for slot, (first, where) in enumerate(ordered, 1):
                for number, count in where.items():
                    values = [(first + number + i) * time for i in range(count)]
                    put("var", time, kind, slot, number, count, array(c_double, values))
    exodus.ex_close(file)


if __name__ == "__main__":
    write("plate.exo", NORMAL_MODEL, 1)
    write("plate_reordered.exo", LARGE_MODEL, -1)
