"""Loads files of plain arrays as quickly as NumPy can: mapped, where the format allows it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

# Each array's name, or nothing if it has only a place in the file, and its values.
Arrays = Iterator[tuple[str, Any]]


def safetensors(path: Path) -> Arrays:
    content = np.memmap(path, "u1", "r")
    start = 8 + int(content[:8].view("<u8")[0])
    for name, about in json.loads(bytes(content[8:start])).items():
        stored = content[start:][slice(*about["data_offsets"])]
        if about["dtype"] == "BF16":
            stored = np.left_shift(stored.view("<u2"), 16, dtype="<u4")
        yield name, stored.view("<f4").reshape(about["shape"])


def records(path: Path) -> Arrays:
    rest = np.memmap(path, "u1", "r")[:]
    while len(rest):
        size = int(rest[:4].view("<i4")[0])
        yield "", rest[4 : 4 + size].view("<f4")
        rest = rest[size + 8 :]


def load(path: Path) -> Arrays:
    if path.suffix == ".npy":
        yield "", np.load(path, mmap_mode="r")
    elif path.suffix == ".npz":
        yield from np.load(path).items()
    elif path.suffix == ".safetensors":
        yield from safetensors(path)
    elif path.suffix == ".dat":
        yield from records(path)
    else:
        yield "", np.memmap(path, "f4", "r")
