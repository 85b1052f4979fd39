"""The type, shape and bytes of an array from NumPy, PyTorch, JAX or plain Python.

None of those libraries is imported: whoever holds one of its arrays has done that.
"""

from __future__ import annotations

import array
import ctypes
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

# NumPy's and PyTorch's name for a type, with its name in safetensors and in an npy header.
_TYPES: dict[str, tuple[str | None, str | None]] = {
    "bool": ("BOOL", "|b1"),
    **{f"int{8 * size}": (f"I{8 * size}", f"<i{size}") for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}": (f"U{8 * size}", f"<u{size}") for size in (1, 2, 4, 8)},
    **{f"float{8 * size}": (f"F{8 * size}", f"<f{size}") for size in (2, 4, 8)},
    "bfloat16": ("BF16", "<V2"),
    "complex64": ("C64", "<c8"),
    "complex128": (None, "<c16"),
    "float8_e4m3fn": ("F8_E4M3", None),
    "float8_e4m3fnuz": ("F8_E4M3FNUZ", None),
    "float8_e5m2": ("F8_E5M2", None),
    "float8_e5m2fnuz": ("F8_E5M2FNUZ", None),
    "float8_e8m0fnu": ("F8_E8M0", None),
}


class Array(NamedTuple):
    dtype: str
    # None where that format has no such type.
    safetensors_type: str | None
    npy_type: object
    shape: tuple[int, ...]
    size: int
    # The bytes in C order. They are fetched late, so that only one array is copied at a time.
    read: Callable[[], memoryview]


def is_instance(value: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c) for c in classes))


def is_number_list(values: Sequence[object]) -> bool:
    """Whether one array of i64 or f64 holds them exactly."""
    if all(isinstance(value, int) and -(2**63) <= value < 2**63 for value in values):
        return True
    return all(isinstance(v, float) or (isinstance(v, int) and abs(v) <= 2**53) for v in values)


def array_of(value: Any, name: str) -> Array:
    if is_instance(value, "torch", "Tensor"):
        return _from_torch(value, name)
    if is_instance(value, "jax", "Array"):
        return _from_numpy(value, name)
    if is_instance(value, "numpy", "ndarray", "generic"):
        _refuse_lossy_subclass(value, name)
        return _from_numpy(value, name)
    numbers = value if isinstance(value, (list, tuple)) else [value]
    if is_number_list(numbers):
        return _from_numbers(numbers, (len(numbers),) if numbers is value else ())
    raise TypeError(f"{name} is of type {type(value).__name__}; convert it to an array or tensor")


def _from_numbers(numbers: Sequence[Any], shape: tuple[int, ...]) -> Array:
    dtype, code = ("int64", "q") if all(isinstance(n, int) for n in numbers) else ("float64", "d")
    data = array.array(code, numbers).tobytes()
    return Array(dtype, *_TYPES[dtype], shape, len(data), lambda: memoryview(data))


def _refuse_lossy_subclass(value: Any, name: str) -> None:
    """A mask or a unit would be dropped, and a difference in it would pass."""
    numpy = sys.modules["numpy"]
    if not type(value).__module__.startswith(("numpy", "ml_dtypes")):
        raise TypeError(f"{name} is of type {type(value).__name__}; convert it with numpy.asarray")
    if is_instance(value, "numpy.ma", "MaskedArray") and any(numpy.ma.getmask(value).tobytes()):
        raise TypeError(f"{name} has masked values; replace them, as with .filled(numpy.nan)")


def _from_numpy(value: Any, name: str) -> Array:
    numpy = sys.modules["numpy"]
    dtype = value.dtype
    if dtype.name in _TYPES:
        types: tuple[str | None, object] = _TYPES[dtype.name]
        dtype = dtype.newbyteorder("=")
    elif (
        isinstance(dtype, numpy.dtype) and dtype.type.__module__ == "numpy" and not dtype.hasobject
    ):
        types = None, numpy.lib.format.dtype_to_descr(dtype)
    else:
        raise TypeError(f"{name} has elements of type {dtype}, which repdiff cannot compare")

    def read() -> memoryview:
        return memoryview(numpy.ascontiguousarray(value, dtype).reshape(-1).view("u1"))

    return Array(dtype.name, *types, tuple(value.shape), value.size * dtype.itemsize, read)


def _from_torch(tensor: Any, name: str) -> Array:
    dtype = str(tensor.dtype).removeprefix("torch.")
    if dtype not in _TYPES:
        raise TypeError(f"{name} has elements of type {tensor.dtype}, which repdiff cannot compare")
    if tensor.is_nested:
        raise TypeError(f"{name} is a nested tensor; take it apart with .unbind()")
    size = tensor.numel() * tensor.element_size()

    def read() -> memoryview:
        if size == 0:
            return memoryview(b"")
        dense = tensor.detach().to_dense().cpu().resolve_conj().resolve_neg().contiguous()
        # A wrapper, such as DTensor or MaskedTensor, has no memory of its own.
        if dense.data_ptr() == 0:
            raise TypeError(f"{name} is of type {type(tensor).__name__}; pass a plain tensor")
        # PyTorch's own way to the bytes needs NumPy.
        data: Any = (ctypes.c_ubyte * size).from_address(dense.data_ptr())
        data.owner = dense
        return memoryview(data)

    return Array(dtype, *_TYPES[dtype], tuple(tensor.shape), size, read)
