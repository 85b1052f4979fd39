"""Turns what the user passes into a path."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from repdiff import _writers
from repdiff._arrays import array_of, is_number_list


def is_path(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def holds_paths(value: object) -> bool:
    """Whether it is a container with a path somewhere in it."""
    return any(name is not None and is_path(leaf) for name, leaf in leaves(value))


def leaves(value: object, name: str | None = None) -> Iterator[tuple[str | None, object]]:
    """What nested containers hold, named by the keys and indices on the way, as in a .pt file."""
    if isinstance(value, Mapping):
        items = list(value.items())
    elif isinstance(value, (list, tuple)) and not is_number_list(value):
        items = list(enumerate(value))
    else:
        yield name, value
        return
    if not items and name is not None:
        yield name, []
    for key, item in items:
        yield from leaves(item, str(key) if name is None else f"{name}.{key}")


def file_name(text: str) -> str:
    """A distinct name for each text, which stays in its folder and is not hidden."""
    name = quote(text, safe="[]=,+ ")
    return "%2E" + name[1:] if name.startswith(".") else name or "%"


def path_for(value: object, stem: Path, as_folder: bool, with_order: bool = False) -> Path:
    """A path stands for itself. Anything else is written to `stem`, with its format's suffix."""
    if isinstance(value, (str, os.PathLike)):
        return Path(value)
    named: dict[str, object] = {}
    for name, leaf in leaves(value):
        if name is None:
            return _writers.save_lone(array_of(leaf, "the input"), stem)
        if name in named:
            raise ValueError(f"two values are both named {name!r}")
        named[name] = leaf
    if not as_folder:
        arrays = {name: array_of(leaf, name) for name, leaf in named.items()}
        return _writers.save(arrays, stem, with_order)
    stem.mkdir()
    for name, leaf in named.items():
        entry = stem / file_name(name)
        if isinstance(leaf, (str, os.PathLike)):
            entry.symlink_to(Path(leaf).resolve(strict=True))
        else:
            _writers.save_lone(array_of(leaf, name), stem.with_suffix(".part")).rename(entry)
    return stem
