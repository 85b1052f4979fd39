"""Writes arrays as safetensors, npy and npz."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from repdiff._arrays import Array

# Data that starts on a cache line is compared fastest.
_ALIGNMENT = 64


def save(arrays: Mapping[str, Array], stem: Path, with_order: bool) -> Path:
    """Prefers safetensors, which has no checksums to compute, but lacks some of NumPy's types."""
    if all(array.safetensors_type for array in arrays.values()):
        return _save_safetensors(arrays, stem, with_order)
    path = stem.with_name(stem.name + ".npz")
    with zipfile.ZipFile(path, "x") as archive:
        for name, array in arrays.items():
            add_to_npz(archive, name, array)
    return path


def save_lone(array: Array, stem: Path) -> Path:
    """Prefers npy, which pairs with another file's only variable, whatever its name."""
    if array.npy_type is None:
        return _save_safetensors({"data": array}, stem, with_order=False)
    path = stem.with_name(stem.name + ".npy")
    with path.open("xb") as file:
        _write_npy(file, array)
    return path


def _save_safetensors(arrays: Mapping[str, Array], stem: Path, with_order: bool) -> Path:
    header = SafetensorsHeader()
    for name, array in arrays.items():
        header.add(name, array)
    path = stem.with_name(stem.name + ".safetensors")
    with path.open("xb") as file:
        file.write(header.encode(with_order))
        for array in arrays.values():
            file.write(array.read())
    return path


class SafetensorsHeader:
    def __init__(self) -> None:
        self._entries: dict[str, object] = {}
        self._end = 0

    def add(self, name: str, array: Array) -> None:
        if array.safetensors_type is None:
            raise TypeError(f"{name} is {array.dtype}, which safetensors cannot hold; use .npz")
        if name == "__metadata__":
            raise ValueError("safetensors reserves the name __metadata__")
        start, self._end = self._end, self._end + array.size
        self._entries[name] = {
            "dtype": array.safetensors_type,
            "shape": array.shape,
            "data_offsets": (start, self._end),
        }

    def encode(self, with_order: bool) -> bytes:
        metadata = {"order": json.dumps(list(self._entries))} if with_order else {}
        text = json.dumps({"__metadata__": metadata, **self._entries}).encode()
        text += b" " * (-(8 + len(text)) % _ALIGNMENT)
        return len(text).to_bytes(8, "little") + text


def add_to_npz(archive: zipfile.ZipFile, name: str, array: Array) -> None:
    if array.npy_type is None:
        raise TypeError(f"{name} is {array.dtype}, which only safetensors can hold")
    # A ZipInfo has a fixed date, so that equal arrays make equal files.
    with archive.open(zipfile.ZipInfo(name + ".npy"), "w", force_zip64=True) as member:
        _write_npy(member, array)


def _write_npy(file: IO[bytes], array: Array) -> None:
    text = ascii({"descr": array.npy_type, "fortran_order": False, "shape": array.shape}).encode()
    text += b" " * (-(13 + len(text)) % _ALIGNMENT) + b"\n"
    file.write(b"\x93NUMPY\x02\x00" + len(text).to_bytes(4, "little") + text)
    file.write(array.read())
