"""Saves what a PyTorch model's modules compute, as they compute it."""

from __future__ import annotations

import collections
import contextlib
import dataclasses
import functools
import os
import shutil
import tempfile
import threading
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from repdiff import _writers
from repdiff._arrays import Array, array_of, is_instance
from repdiff._report import Error

Write = Callable[[str, Array], None]


@contextlib.contextmanager
def record(model: Any, path: str | os.PathLike[str]) -> Iterator[None]:
    """Saves each output of each module of `model`, in the order of computation.

    A backward pass inside the block adds the gradients of those outputs and of the parameters.
    `path` ends in .safetensors or .npz, and is replaced only if the block ends without an error.
    """
    if not is_instance(model, "torch.nn", "Module"):
        raise TypeError(f"record takes a torch.nn.Module, not {type(model).__name__}")
    target = Path(path).resolve()
    stream = {".npz": _npz_stream, ".safetensors": _safetensors_stream}.get(Path(path).suffix)
    if stream is None:
        raise ValueError(f"{path}: a record's name must end in .safetensors or .npz")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{path}: there is no folder {target.parent}")
    with tempfile.TemporaryDirectory(prefix=".repdiff-", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        with stream(draft) as write, contextlib.ExitStack() as hooks:
            recorder = _Recorder(model, write, hooks)
            yield
        if not recorder.counts:
            raise Error(f"{path}: no module of the model was called, so there is nothing to record")
        draft.replace(target)


@contextlib.contextmanager
def _npz_stream(path: Path) -> Iterator[Write]:
    with zipfile.ZipFile(path, "x") as archive:
        yield functools.partial(_writers.add_to_npz, archive)


@contextlib.contextmanager
def _safetensors_stream(path: Path) -> Iterator[Write]:
    header = _writers.SafetensorsHeader()
    # The header comes first in the file, but is known only at the end.
    with tempfile.TemporaryFile(dir=path.parent) as data:

        def write(name: str, array: Array) -> None:
            header.add(name, array)
            data.write(array.read())

        yield write
        data.seek(0)
        with path.open("xb") as file:
            file.write(header.encode(with_order=True))
            shutil.copyfileobj(data, file, 1 << 20)


class _Recorder:
    def __init__(self, model: Any, write: Write, hooks: contextlib.ExitStack) -> None:
        self.counts: collections.Counter[str] = collections.Counter()
        self._write = write
        self._hooks = hooks
        # Backward passes run on a thread for each device.
        self._lock = threading.Lock()
        for name, module in model.named_modules():
            hook = functools.partial(self._save_output, name or "(output)")
            hooks.callback(module.register_forward_hook(hook).remove)
        for name, parameter in model.named_parameters():
            self._follow_gradient(name, parameter)

    def _save_output(self, module_name: str, _module: Any, _inputs: Any, output: Any) -> None:
        for name, tensor in _tensors_in(output, module_name):
            self._follow_gradient(self._save(name, tensor), tensor)

    def _follow_gradient(self, name: str, tensor: Any) -> None:
        # It returns nothing, since a hook's result would replace the gradient.
        def hook(gradient: Any) -> None:
            for part, values in _tensors_in(gradient, f"{name}.grad"):
                self._save(part, values)

        if tensor.requires_grad:
            self._hooks.callback(tensor.register_hook(hook).remove)

    def _save(self, name: str, tensor: Any) -> str:
        with self._lock:
            self.counts[name] += 1
            if self.counts[name] > 1:
                name += f"#{self.counts[name]}"
            self._write(name, array_of(tensor, name))
        return name


def _tensors_in(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    items: Any = ()
    if is_instance(value, "torch", "Tensor"):
        if value.is_nested:
            items = enumerate(value.unbind())
        else:
            yield name, value.dequantize() if value.is_quantized else value
    elif isinstance(value, Mapping):
        items = value.items()
    elif isinstance(value, (list, tuple)):
        items = enumerate(value)
    elif dataclasses.is_dataclass(value):
        items = ((field.name, getattr(value, field.name)) for field in dataclasses.fields(value))
    for key, item in items:
        yield from _tensors_in(item, f"{name}.{key}")
