"""Works out with NumPy what repdiff must report for a pair of files, and compares the two."""

import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import arrays
import eccodes
import exodus
import h5py
import netCDF4
import numpy as np

Array = Any
Numbers = dict[str, float]
# Each variable's name, and its physical values in slabs, with NaN for those that are missing.
Variables = Iterator[tuple[str, Iterable[Array]]]
SLAB = 1 << 20


def slabs(array: Array) -> Iterator[Array]:
    rows = max(1, SLAB // math.prod(array.shape[1:]))
    for start in range(0, array.shape[0], rows):
        yield np.ma.filled(array[start : start + rows].astype("f8"), np.nan)


def plain(path: Path) -> Variables:
    for name, array in arrays.load(path):
        yield name, slabs(array)


def hdf5(path: Path) -> Variables:
    with h5py.File(path, rdcc_nbytes=1 << 30, rdcc_nslots=100_003) as file:
        for name, dataset in file.items():
            yield name, slabs(dataset)


def netcdf(path: Path) -> Variables:
    with netCDF4.Dataset(path) as file:
        for name, variable in file.variables.items():
            yield name, slabs(variable)


def grib(path: Path) -> Variables:
    """Fields have no names here, and are known by their order."""
    with open(path, "rb") as file:
        while (message := eccodes.codes_grib_new_from_file(file)) is not None:
            eccodes.codes_set(message, "missingValue", math.nan)
            yield "", [eccodes.codes_get_values(message)]
            eccodes.codes_release(message)


def printed(path: Path) -> Variables:
    """Of a table with a header, or of a log whose lines have the same words."""
    lines = path.read_text().replace(",", " ").splitlines()[path.suffix == ".csv" :]
    columns = [i for i, word in enumerate(lines[0].split()) if word[-1].isdigit()]
    for column in np.loadtxt(lines, usecols=columns).T:
        yield "", [column]


def archived(path: Path) -> Variables:
    """Of an .npz that stands in for a file of another format."""
    for name, array in np.load(path).items():
        yield name, slabs(array)


READERS: dict[str, Callable[[Path], Variables]] = {
    **dict.fromkeys([".f32", ".npy", ".npz", ".safetensors", ".dat"], plain),
    **dict.fromkeys([".csv", ".log"], printed),
    ".h5": hdf5,
    ".nc": netcdf,
    ".exo": exodus.read,
    ".grib": grib,
    ".vtu": archived,
}


def numbers_of(a_slabs: Iterable[Array], b_slabs: Iterable[Array]) -> Numbers:
    count = compared = differing = 0
    least, greatest, squared_diffs, squared_sums = math.inf, -math.inf, 0.0, 0.0
    for a, b in zip(a_slabs, b_slabs, strict=True):
        finite = np.isfinite(a) & np.isfinite(b)
        diffs, sums = (a - b)[finite], (a + b)[finite]
        count += a.size
        compared += diffs.size
        differing += int(np.count_nonzero(diffs))
        least = float(diffs.min(initial=least))
        greatest = float(diffs.max(initial=greatest))
        squared_diffs += float(np.square(diffs).sum())
        squared_sums += float(np.square(sums).sum())
    return {
        "count": count,
        "compared": compared,
        "differing": differing,
        "min_diff": least,
        "max_diff": greatest,
        "rel_diff": math.sqrt(squared_diffs / squared_sums),
    }


def expected(files: list[Path]) -> list[tuple[str, Numbers]]:
    a, b = (READERS[path.suffix](path) for path in files)
    return [(name, numbers_of(x, y)) for (name, x), (_, y) in zip(a, b, strict=True)]


def disagreements(wanted: list[tuple[str, Numbers]], reported: list[dict[str, Any]]) -> list[str]:
    reported = [variable for variable in reported if variable.get("dtype") != "text"]
    if len(wanted) != len(reported):
        return [f"{len(reported)} variables, not {len(wanted)}"]
    by_name = {variable["name"]: variable for variable in reported}
    found = []
    for (name, numbers), in_order in zip(wanted, reported, strict=True):
        variable = by_name[name] if name else in_order
        if variable["verdict"] == "identical":
            # Only the count is reported.
            variable = numbers | {"count": variable["count"], "differing": 0}
        for key, number in numbers.items():
            # NumPy's sums are rounded.
            if not math.isclose(variable[key], number, rel_tol=1e-12 if key == "rel_diff" else 0):
                found.append(
                    f"{key} of {name or in_order['name']} is {variable[key]}, not {number}"
                )
    return found
