"""Writes the pairs of files that peers.py times. Each writer takes the two paths and a scale."""

import base64
import json
import os
import subprocess
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import eccodes
import h5py
import netCDF4
import numpy as np

Array = Any
Pair = tuple[Array, Array]
Change = Callable[[Array, int], Pair]
Writer = Callable[[list[Path], int], None]
# TORCH_PYTHON names a Python that has PyTorch.
TORCH = f"{os.environ.get('TORCH_PYTHON', 'python3')} {Path(__file__).with_name('torch_files.py')}"
GRID = (721, 1440)


def weather(step: int, shape: tuple[int, ...] = GRID) -> Array:
    """A smooth field with a little roughness. Every third one crosses zero, as a wind does."""
    y, x = np.ogrid[0 : np.pi : shape[0] * 1j, 0 : 2 * np.pi : shape[1] * 1j]
    waves = (
        30 * np.sin(y) + 8 * np.sin(5 * x + step) * np.sin(3 * y) + np.sin(41 * x) * np.cos(37 * y)
    )
    return waves + np.random.default_rng(step).normal(0, 0.05, shape) + (250 if step % 3 else -20)


def last_bits(dtype: str) -> Change:
    def change(field: Array, step: int) -> Pair:
        a = field.astype(dtype)
        bits = a.view(f"i{a.itemsize}")
        moved = bits + np.random.default_rng(step).integers(-2, 3, a.shape, dtype=bits.dtype)
        return a, np.where(a == 0, a, moved.view(dtype))

    return change


def unchanged(field: Array, _step: int) -> Pair:
    return field.astype("f4"), field.astype("f4")


def far_apart(field: Array, step: int) -> Pair:
    random = np.random.default_rng(step)
    if step % 2:
        field = field * 10 ** random.uniform(-25, 5, field.shape)
    a = np.where(random.random(field.shape) < 0.3, np.nan, field).astype("f4")
    return a, (a * random.normal(1, 0.05, a.shape)).astype("f4")


def with_land(field: Array, step: int) -> Pair:
    land = weather(1, field.shape) > 278
    a, b = last_bits("f4")(field, step)
    return np.ma.masked_array(a, land), np.ma.masked_array(b, land)


def counts(field: Array, step: int) -> Pair:
    a = (field * 100).astype("i4")
    return a, a + (np.random.default_rng(step).random(a.shape) < 0.01).astype("i4")


def pairs(change: Change, steps: int, shape: tuple[int, ...] = GRID) -> Iterator[Pair]:
    return (change(weather(step, shape), step) for step in range(steps))


def raw(steps: int) -> Writer:
    def write(paths: list[Path], scale: int) -> None:
        with open(paths[0], "wb") as a, open(paths[1], "wb") as b:
            for x, y in pairs(last_bits("f4"), steps * scale, (1024, 1024)):
                a.write(x.tobytes())
                b.write(y.tobytes())

    return write


def hdf5(
    dtype: str, steps: int, change: Change, chunks: Any = (None, None), **options: Any
) -> Writer:
    def write(paths: list[Path], scale: int) -> None:
        shape = (steps * scale, 1024, 1024)
        cache = {"rdcc_nbytes": 1 << 30, "rdcc_nslots": 100_003}
        with h5py.File(paths[0], "w", **cache) as a, h5py.File(paths[1], "w", **cache) as b:
            sets = [
                file.create_dataset("t", shape, dtype, chunks=own, **options)
                for file, own in zip((a, b), chunks, strict=True)
            ]
            for step, pair in enumerate(pairs(change, shape[0], shape[1:])):
                sets[0][step], sets[1][step] = pair

    return write


def many_datasets(paths: list[Path], scale: int) -> None:
    with h5py.File(paths[0], "w") as a, h5py.File(paths[1], "w") as b:
        for step, pair in enumerate(pairs(last_bits("f4"), 4000 * scale, (32, 64))):
            a[f"layer{step}"], b[f"layer{step}"] = pair


def netcdf(kind: str, steps: int, change: Change, packed: bool = False, **options: Any) -> Writer:
    def write(paths: list[Path], scale: int) -> None:
        files = [netCDF4.Dataset(path, "w", format=kind) for path in paths]
        axes = {"time": None, "lat": GRID[0], "lon": GRID[1]}
        for file in files:
            file.history = f"written to {file.filepath()}"
            for axis, length in axes.items():
                file.createDimension(axis, length)
            for name in "tuvq":
                variable = file.createVariable(
                    name, "i2" if packed else "f4", tuple(axes), **options
                )
                if packed:
                    variable.setncatts({"scale_factor": 0.0011, "add_offset": 0.0})
        for step, pair in enumerate(pairs(change, steps * scale)):
            for file, values in zip(files, pair, strict=True):
                file["tuvq"[step % 4]][step // 4] = values - 265 * (packed and step % 3 > 0)
        for file in files:
            file.close()

    return write


def zstd(steps: int) -> Writer:
    def write(paths: list[Path], scale: int) -> None:
        netcdf("NETCDF4", steps, last_bits("f4"), chunksizes=(1, *GRID))(paths, scale)
        for path in paths:
            # Debian's NetCDF has no zstd filter, so this needs conda-forge's nccopy on the PATH.
            plain = path.rename(path.with_suffix(".plain"))
            subprocess.run(["nccopy", "-F", "*,32015,1", plain, path], check=True)
            plain.unlink()

    return write


def grib(
    fields: int,
    packing: str = "grid_simple",
    bits: int = 16,
    shape: tuple[int, int] = GRID,
    edition: int = 2,
    masked: bool = False,
) -> Writer:
    def write(paths: list[Path], scale: int) -> None:
        message = eccodes.codes_grib_new_from_samples(f"regular_ll_pl_grib{edition}")
        keys = {
            "Nj": shape[0],
            "Ni": shape[1],
            "latitudeOfFirstGridPointInDegrees": 90,
            "latitudeOfLastGridPointInDegrees": -90,
            "longitudeOfFirstGridPointInDegrees": 0,
            "longitudeOfLastGridPointInDegrees": 360 - 360 / shape[1],
            "jDirectionIncrementInDegrees": 180 / (shape[0] - 1),
            "iDirectionIncrementInDegrees": 360 / shape[1],
            "bitmapPresent": int(masked),
            "bitsPerValue": bits,
        }
        eccodes.codes_set_key_vals(message, keys)
        change = with_land if masked else last_bits("f4")
        with open(paths[0], "wb") as a, open(paths[1], "wb") as b:
            for field, pair in enumerate(pairs(change, fields * scale, shape)):
                eccodes.codes_set_key_vals(message, {"level": 10 + field % 40, "step": field // 40})
                for file, values in zip((a, b), pair, strict=True):
                    eccodes.codes_set_values(
                        message, np.ma.filled(values, 9999).astype("f8").ravel()
                    )
                    eccodes.codes_write(message, file)
        if packing != "grid_simple":
            # By the first grib_set on the PATH: ecCodes 2.28 writes complex packing wrongly.
            settings = f"packingType={packing}"
            if "differencing" in packing:
                settings += ",orderOfSpatialDifferencing=2"
            for path in paths:
                simple = path.rename(path.with_suffix(".simple"))
                subprocess.run(["grib_set", "-r", "-s", settings, simple, path], check=True)
                simple.unlink()

    return write


def printed(lines: int, line: str, header: str = "") -> Writer:
    """Each line has its number and some doubles, which differ in their last bits."""

    def write(paths: list[Path], scale: int) -> None:
        shape = (lines * scale, line.count("%") - 1)
        for path, values in zip(paths, last_bits("f8")(weather(0, shape), 0), strict=True):
            rows = np.column_stack([np.arange(len(values)), values])
            np.savetxt(path, rows, line, header=header, comments="")

    return write


def layers(count: int, scale: int) -> tuple[list[Array], ...]:
    """For each side, the gradients of so many layers."""
    noise = (np.random.default_rng(i).normal(0, 0.01, (1024, 1024)) for i in range(count * scale))
    sides = zip(*(last_bits("f4")(values, i) for i, values in enumerate(noise)), strict=True)
    return tuple(map(list, sides))


def npy(count: int, orders: Any = "CC") -> Writer:
    def write(paths: list[Path], scale: int) -> None:
        for path, arrays, order in zip(paths, layers(count, scale), orders, strict=True):
            np.save(path, np.asarray(np.reshape(arrays, (-1, 8192)), order=order))

    return write


def npz(count: int, save: Any, joined: bool = False) -> Writer:
    def write(paths: list[Path], scale: int) -> None:
        for path, arrays in zip(paths, layers(count, scale), strict=True):
            members = [np.stack(arrays)] if joined else arrays
            save(path, **{f"layer{i}": array for i, array in enumerate(members)})

    return write


def save_safetensors(path: Path, arrays: dict[str, Array], dtype: str) -> None:
    """All are of one size."""
    header = {
        name: {"dtype": dtype, "shape": x.shape, "data_offsets": [i * x.nbytes, (i + 1) * x.nbytes]}
        for i, (name, x) in enumerate(arrays.items())
    }
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with open(path, "wb") as file:
        file.writelines([len(text).to_bytes(8, "little"), text, *arrays.values()])


def safetensors(count: int, dtype: str) -> Writer:
    def write(paths: list[Path], scale: int) -> None:
        for path, arrays in zip(paths, layers(count, scale), strict=True):
            if dtype == "BF16":
                # A last-bit change rarely reaches the upper half, so the bit is carried there.
                bits = (array.view("u4") for array in arrays)
                arrays = [((x >> 16) + (x % 64 == 0)).astype("u2") for x in bits]
            save_safetensors(path, {f"layer{i}": each for i, each in enumerate(arrays)}, dtype)

    return write


def pytorch(count: int) -> Writer:
    """The tensors of `safetensors`, as PyTorch itself saves them."""

    def write(paths: list[Path], scale: int) -> None:
        sources = [path.with_suffix(".safetensors") for path in paths]
        safetensors(count, "F32")(sources, scale)
        try:
            subprocess.run([*TORCH.split(), "save", *paths], check=True)
        finally:
            for source in sources:
                source.unlink()
        # In one piece, like the other files: how a file was written shapes the page cache.
        for path in paths:
            path.write_bytes(path.read_bytes())

    return write


def vtu_bytes(array: Array, encoding: str) -> bytes:
    data = array.tobytes()
    if encoding != "zlib":
        data = len(data).to_bytes(8, "little") + data
        return data if encoding == "raw" else base64.b64encode(data)
    size = 1 << 15
    blocks = [zlib.compress(data[at : at + size], 5) for at in range(0, len(data), size)]
    header = np.array([len(blocks), size, len(data) % size, *map(len, blocks)], "<u8")
    return base64.b64encode(header.tobytes()) + base64.b64encode(b"".join(blocks))


def save_vtu(path: Path, sections: dict[str, dict[str, Array]], encoding: str) -> None:
    compressor = ' compressor="vtkZLibDataCompressor"' * (encoding == "zlib")
    points, cells = len(sections["Points"]["points"]), len(sections["Cells"]["types"])
    xml = (
        '<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" '
        f'header_type="UInt64"{compressor}>\n<UnstructuredGrid>\n'
        f'<Piece NumberOfPoints="{points}" NumberOfCells="{cells}">\n'
    )
    appended = b""
    for section, arrays in sections.items():
        xml += f"<{section}>\n"
        for name, array in arrays.items():
            kind = array.dtype.name.title().replace("Ui", "UI")
            xml += f'<DataArray type="{kind}" Name="{name}" NumberOfComponents="{array[0].size}" '
            if encoding == "raw":
                xml += f'format="appended" offset="{len(appended)}"/>\n'
                appended += vtu_bytes(array, encoding)
            else:
                xml += f'format="binary">{vtu_bytes(array, encoding).decode()}</DataArray>\n'
        xml += f"</{section}>\n"
    if appended:
        appended = b'<AppendedData encoding="raw">\n_%b\n</AppendedData>\n' % appended
    path.write_bytes(f"{xml}</Piece>\n</UnstructuredGrid>\n".encode() + appended + b"</VTKFile>\n")


def vtu(encoding: str) -> Writer:
    """Quadrilaterals with six fields of doubles. "npz" saves the same arrays for NumPy."""

    def write(paths: list[Path], scale: int) -> None:
        shape = (1024 * scale, 2048)
        first = np.arange(shape[0] * shape[1]).reshape(shape)[:-1, :-1].reshape(-1, 1)
        points = np.indices((1, *shape)).reshape(3, -1)[::-1].T / 7
        cells = {
            "connectivity": (first + np.array([0, 1, shape[1] + 1, shape[1]])).ravel(),
            "offsets": 4 * np.arange(1, len(first) + 1),
            "types": np.full(len(first), 9, "u1"),
        }
        pairs = [last_bits("f8")(weather(step, shape).ravel(), step) for step in range(6)]
        for side, path in enumerate(paths):
            fields = {f"field{i}": pair[side] for i, pair in enumerate(pairs)}
            if encoding == "npz":
                with open(path, "wb") as file:
                    np.savez(file, points=points, **cells, **fields)
            else:
                sections = {"PointData": fields, "Points": {"points": points}, "Cells": cells}
                save_vtu(path, sections, encoding)

    return write


def fortran(count: int) -> Writer:
    def write(paths: list[Path], scale: int) -> None:
        for path, arrays in zip(paths, layers(count, scale), strict=True):
            marker = arrays[0].nbytes.to_bytes(4, "little")
            with open(path, "wb") as file:
                file.writelines(part for array in arrays for part in (marker, array, marker))

    return write
