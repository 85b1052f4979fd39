"""Writers and reference numbers that share nothing with repdiff's readers."""

import json
import math
import struct
from fractions import Fraction

import numpy as np

# Exponent bits, mantissa bits, bias, and the patterns that are no finite number.
FLOAT8 = {
    "f8e4m3": (4, 3, 7, {0x7F, 0xFF}),
    "f8e4m3fnuz": (4, 3, 8, {0x80}),
    "f8e5m2": (5, 2, 15, {*range(0x7C, 0x80), *range(0xFC, 0x100)}),
    "f8e5m2fnuz": (5, 2, 16, {0x80}),
    "f8e8m0": (8, 0, 127, {0xFF}),
}
TENSOR_TYPES = {
    "F16": "<f2", "F32": "<f4", "F64": "<f8", "C64": "<c8", "BOOL": "|b1",
    "I8": "|i1", "I16": "<i2", "I32": "<i4", "I64": "<i8",
    "U8": "|u1", "U16": "<u2", "U32": "<u4", "U64": "<u8",
}  # fmt: skip


def float8_values(name):
    """The value of each of the 256 patterns."""
    _, mantissa_bits, bias, special = FLOAT8[name]

    def value(bits):
        sign = -1 if bits & 0x80 else 1
        if bits in special:
            return sign * math.inf if name == "f8e5m2" and bits % 4 == 0 else math.nan
        if name == "f8e8m0":
            return 2.0 ** (bits - bias)
        exponent, fraction = divmod(bits & 0x7F, 2**mantissa_bits)
        significand = fraction / 2**mantissa_bits + (exponent > 0)
        return sign * significand * 2.0 ** (max(exponent, 1) - bias)

    return np.array([value(bits) for bits in range(256)])


def bf16_values(bits):
    return (bits.astype("<u4") << 16).view("<f4")


def safetensors_bytes(header, data):
    text = (header if isinstance(header, str) else json.dumps(header)).encode()
    return struct.pack("<Q", len(text)) + text + data


def write_safetensors(path, tensors, metadata=None):
    """A tensor is an array, or its type's name, its shape and its bytes."""
    header, data = {"__metadata__": metadata} if metadata else {}, b""
    for name, tensor in tensors.items():
        if isinstance(tensor, np.ndarray):
            (kind,) = (kind for kind, code in TENSOR_TYPES.items() if code == tensor.dtype.str)
            tensor = kind, tensor.shape, tensor.tobytes()
        kind, shape, stored = tensor
        offsets = [len(data), len(data) + len(stored)]
        header[name] = {"dtype": kind, "shape": shape, "data_offsets": offsets}
        data += stored
    path.write_bytes(safetensors_bytes(header, data))
    return path


def read_safetensors(path):
    content = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", content)[0]
    header = json.loads(content[8:start])
    header.pop("__metadata__", None)
    tensors = {}
    for name, about in header.items():
        stored = content[start + about["data_offsets"][0] : start + about["data_offsets"][1]]
        if about["dtype"] == "BF16":
            values = bf16_values(np.frombuffer(stored, "<u2"))
        elif about["dtype"].startswith("F8"):
            values = float8_values(about["dtype"].lower().replace("_", ""))[list(stored)]
        else:
            values = np.frombuffer(stored, TENSOR_TYPES[about["dtype"]])
        tensors[name] = values.reshape(about["shape"])
    return tensors


def fortran_bytes(records, marker="<i", longest=None):
    """With `longest`, records are continued as gfortran does it."""
    out = []
    for record in map(bytes, records):
        step = longest or len(record) or 1
        parts = [record[at : at + step] for at in range(0, len(record), step)] or [b""]
        for i, part in enumerate(parts):
            head = -len(part) if i + 1 < len(parts) else len(part)
            tail = -len(part) if i > 0 else len(part)
            out += [struct.pack(marker, head), part, struct.pack(marker, tail)]
    return b"".join(out)


def leaves(name, array):
    """The variables that an array becomes."""
    if array.dtype.names:
        members = (leaves(f"{name}.{member}", array[member]) for member in array.dtype.names)
        return {name: leaf for member in members for name, leaf in member.items()}
    if array.dtype.kind == "c":
        return {f"{name}.r": array.real, f"{name}.i": array.imag}
    return {name: array}


def numbers_of(array):
    """Shape, finite count, least, greatest and norm, as `repdiff stats` defines them."""
    if array.dtype.kind in "SUV":
        return [list(array.shape), None, None, None, None]
    values = array.astype("f8").ravel()
    values = values[np.isfinite(values)]
    if len(values) == 0:
        return [list(array.shape), 0, None, None, 0]
    # Scaled by a power of two, so that no square leaves the range of a double.
    scale = math.frexp(abs(values).max())[1]
    total = float(sum(map(Fraction, np.ldexp(values, -scale) ** 2)))
    norm = math.ldexp(math.sqrt(total), scale)
    return [list(array.shape), len(values), values.min(), values.max(), norm]


def expected_stats(arrays):
    parts = (leaves(name, array) for name, array in arrays.items())
    return {name: numbers_of(leaf) for part in parts for name, leaf in part.items()}


def stats(repdiff, *arguments):
    keys = ("shape", "valid", "min", "max", "norm")
    listed = repdiff.json("stats", *arguments)["variables"]
    return {variable["name"]: [variable.get(key) for key in keys] for variable in listed}


def refusal(repdiff, *arguments):
    run = repdiff("-q", *arguments)
    assert run.returncode == 2, run.stderr
    return run.stderr


def verdicts(repdiff, *arguments):
    return {name: variable["verdict"] for name, variable in repdiff.variables(*arguments).items()}


def verdicts_of_copies(repdiff, folder, content, copies, suffix, *options):
    """Compares each copy with the content, all in one run."""
    for side in "ab":
        (folder / side).mkdir()
    for number, copy in enumerate(copies):
        (folder / "a" / f"{number}{suffix}").write_bytes(content)
        (folder / "b" / f"{number}{suffix}").write_bytes(copy)
    return [file["verdict"] for file in repdiff.json(folder / "a", folder / "b", *options)["files"]]


def cut_short(content):
    return [content[:size] for size in range(len(content))]


def flipped(content, bit=1):
    return [
        content[:at] + bytes([byte ^ bit]) + content[at + 1 :] for at, byte in enumerate(content)
    ]
