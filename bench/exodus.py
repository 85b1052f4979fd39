"""Writes a pair of Exodus II files, and reads them under the names that repdiff gives."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import writers as w

ROWS, COLUMNS, BLOCKS, FIELDS, STEPS = 500, 1000, 4, 4, 10


def write_one(file: Any, side: int, steps: int) -> None:
    nodes = np.arange(1, (ROWS + 1) * (COLUMNS + 1) + 1, dtype="i4").reshape(ROWS + 1, -1)
    quads = np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]], axis=-1)
    version = np.float32(8.25)
    file.setncatts({"api_version": version, "version": version, "title": "plate"})
    file.setncatts({"floating_point_word_size": np.int32(8), "file_size": np.int32(1)})
    file.set_fill_off()
    for name, length in ("time_step", None), ("num_dim", 2), ("num_elem", ROWS * COLUMNS):
        file.createDimension(name, length)
    later = []

    def put(name: str, dimensions: str, values: Any) -> Any:
        for dimension, length in zip(dimensions.split(), values.shape, strict=True):
            if dimension not in file.dimensions:
                file.createDimension(dimension, length)
        later.append((file.createVariable(name, values.dtype, dimensions.split()), values))
        return file[name]

    def put_field(name: str, dimension: str, count: int) -> None:
        field = np.stack([w.weather(step + len(later), (1, count))[0] for step in range(steps)])
        put(name, f"time_step {dimension}", w.last_bits("f8")(field, len(later))[side])

    put("time_whole", "time_step", np.arange(float(steps)))
    put("eb_prop1", "num_el_blk", np.arange(1, BLOCKS + 1, dtype="i4")).setncattr("name", "ID")
    put("eb_status", "num_el_blk", np.ones(BLOCKS, "i4"))
    put("node_num_map", "num_nodes", nodes.ravel())
    for name, values in zip("yx", np.indices(nodes.shape, "f8"), strict=True):
        put(f"coord{name}", "num_nodes", values.ravel())
    for kind in "nod", "elem":
        names = np.array([f"{kind}{slot + 1}" for slot in range(FIELDS)], "S33")
        put(f"name_{kind}_var", f"num_{kind}_var len_name", names.view("S1").reshape(FIELDS, -1))
    for block, rows in enumerate(quads.reshape(BLOCKS, -1, 4), 1):
        elements = f"num_el_in_blk{block}"
        put(f"connect{block}", f"{elements} num_nod_per_el{block}", rows).elem_type = "QUAD4"
        for slot in range(1, FIELDS + 1):
            put_field(f"vals_elem_var{slot}eb{block}", elements, len(rows))
    for slot in range(1, FIELDS + 1):
        put_field(f"vals_nod_var{slot}", "num_nodes", nodes.size)
    # NetCDF would move the data for each variable that is defined after it.
    for variable, values in later:
        variable[:] = values


def write(paths: list[Path], scale: int) -> None:
    for side, path in enumerate(paths):
        with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as file:
            write_one(file, side, STEPS * scale)


def read(path: Path) -> Iterator[tuple[str, list[Any]]]:
    with netCDF4.Dataset(path) as file:
        for slot, variable in file.variables.items():
            if not slot.startswith("name_"):
                name = re.sub(r"vals_(\w+)_var", r"\1", slot)
                name = re.sub(r"(?:(?<=connect)|eb)(\d+)$", r"/block_\1", name)
                yield name, [np.ma.filled(variable[:].astype("f8"), np.nan)]
