"""The rule that MeteoSwiss's probtest publishes, as a peer for `repdiff calibrate`.

Each level's min, mean and max is compared by |ref - run| / (1 + |ref|), and the worst level counts.
The tolerance is the largest error among the members, never falls in time, and is multiplied by 5.
"""

import struct
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import TypeAlias

import netCDF4
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
# By variable; each is indexed by time, level and statistic.
Statistics = dict[str, Array]

FACTOR = 5
# probtest lets an error exceed its tolerance by this much.
SLACK = 1e-15


def netcdf_fields(path: Path) -> dict[str, Array]:
    fields = {}
    with netCDF4.Dataset(path) as data:
        data.set_auto_mask(False)
        for name, variable in data.variables.items():
            sizes = dict(zip(variable.dimensions, variable.shape, strict=True))
            shape = (sizes.get("time", 1), sizes.get("level", 1), -1)
            fields[name] = variable[:].astype(np.float64).reshape(shape)
    return fields


def unpacked(message: bytes) -> tuple[str, int, Array]:
    """Parameter, step and values of the model's 16-bit GRIB; ecCodes would take minutes longer."""
    sections = {}
    at = 16
    while at < len(message) - 4:
        length, number = struct.unpack_from(">IB", message, at)
        sections[number] = message[at : at + length]
        at += length
    count, template, origin, binary, decimal, bits = struct.unpack_from(">IHfHHB", sections[5], 5)
    assert template == 0 and decimal == 0 and bits in (0, 16)
    packed = np.frombuffer(sections[7], ">u2", offset=5) if bits else np.zeros(count)
    step = 2.0 ** (binary if binary < 0x8000 else 0x8000 - binary)
    category, parameter, time = struct.unpack_from(">BB7xI", sections[4], 9)
    return f"{category}.{parameter}", time, origin + packed.astype(np.float64) * step


def grib_fields(path: Path) -> dict[str, Array]:
    steps: dict[str, dict[int, list[Array]]] = defaultdict(lambda: defaultdict(list))
    with path.open("rb") as file:
        while start := file.read(16):
            name, time, values = unpacked(start + file.read(int.from_bytes(start[8:], "big") - 16))
            steps[name][time].append(values)
    return {name: np.array(list(levels.values())) for name, levels in steps.items()}


@cache
def statistics(path: Path) -> Statistics:
    saved = path.with_name(path.name + ".npz")
    if not saved.exists():
        fields = grib_fields(path) if path.suffix == ".grib" else netcdf_fields(path)
        found = {n: np.stack([f.min(2), f.mean(2), f.max(2)], 2) for n, f in fields.items()}
        np.savez(saved, **found)
    with np.load(saved) as stored:
        return dict(stored)


def errors(reference: Path, run: Path) -> Statistics:
    ours = statistics(run)
    return {
        name: (np.abs(ref - ours[name]) / (1 + np.abs(ref))).max(axis=1)
        for name, ref in statistics(reference).items()
    }


def passes(reference: Path, members: list[Path], runs: list[Path]) -> list[bool]:
    spread = [errors(reference, member) for member in members]
    limits = {
        name: FACTOR * np.maximum.accumulate(np.max([e[name] for e in spread], axis=0), axis=0)
        for name in spread[0]
    }
    return [
        all((error - limits[name] <= SLACK).all() for name, error in errors(reference, r).items())
        for r in runs
    ]
