"""Single arrays, as NumPy writes them."""

import io
import struct

import h5py
import numpy as np
import pytest
from array_files import (
    bf16_values,
    cut_short,
    expected_stats,
    flipped,
    float8_values,
    refusal,
    stats,
    verdicts,
    verdicts_of_copies,
)

HAS_X87 = np.finfo(np.longdouble).nmant == 63
POINT = np.dtype([("x", ">f4"), ("id", "u1"), ("v", "<f8", (2, 3))], align=True)
RECORD = np.dtype([("p", POINT, 2), (("a title", "z"), "<c8"), ("név's \"\n", "<i2"), ("s", "S3")])


def npy_bytes(descr, shape, data, rest="'fortran_order': False"):
    header = f"{{'descr': {descr}, 'shape': {shape}, {rest}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


def saved(folder, **arrays):
    for name, array in arrays.items():
        if isinstance(array, bytes):
            (folder / f"{name}.npy").write_bytes(array)
        else:
            np.save(folder / name, array)
    return [folder / f"{name}.npy" for name in arrays]


def filled(dtype, shape):
    """With random bytes in its padding."""
    random = np.random.default_rng(0)
    array = np.frombuffer(bytearray(random.bytes(dtype.itemsize * np.prod(shape))), dtype)

    def fill(part):
        for name in part.dtype.names or ():
            fill(part[name])
        if not part.dtype.names:
            part[...] = random.uniform(0, 100, part.shape)

    fill(array)
    return array.reshape(shape)


def test_every_number_type_in_either_byte_order(repdiff, tmp_path):
    values = np.random.default_rng(1).uniform(0, 100, (4, 5))
    arrays = {"scalar": np.array(2.5), "empty": np.zeros((3, 0), "f4", order="F")}
    for code in "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 g c8 c16 G m8[ms]".split():
        typed = values + 1j * values[::-1] if code[0] in "cG" else values - 50 * (code[0] in "ifg")
        arrays |= {order + code: typed.astype(order + code) for order in "<>"}
    np.savez(tmp_path / "all", **arrays)
    assert stats(repdiff, tmp_path / "all.npz") == expected_stats(arrays)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("order", "CF")
def test_each_member_of_a_record_is_a_variable(repdiff, tmp_path, version, order):
    array = filled(RECORD, (5, 4))
    with open(tmp_path / "a.npy", "wb") as file:
        np.lib.format.write_array(file, np.asarray(array, order=order), version)
    assert stats(repdiff, tmp_path / "a.npy") == expected_stats({"data": array})

    changed = array.copy()
    changed["p"]["v"][3, 1, 1, 0, 2] += 1
    found = repdiff.variables(tmp_path / "a.npy", *saved(tmp_path, b=changed))
    assert found.pop("data.p.v")["worst"]["index"] == [3, 1, 1, 0, 2]
    assert {variable["verdict"] for variable in found.values()} == {"identical"}


def test_names_and_values_are_those_of_hdf5(repdiff, tmp_path):
    arrays = {
        "grp/z": np.arange(6).reshape(2, 3) * (1 + 2j),
        "points": filled(POINT, (3,)),
        "thirds": np.arange(9, dtype="g") / 3,
        "words": np.array([b"a", b"bcd", b""]),
        "void": np.frombuffer(b"abcdef", "V3"),
    }
    np.savez(tmp_path / "a", **arrays)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.update(arrays)
    found = verdicts(repdiff, tmp_path / "a.npz", tmp_path / "a.h5", "--exclude", "void@opaque tag")
    assert found == dict.fromkeys(expected_stats(arrays), "identical")


@pytest.mark.parametrize(
    "shape, dtype",
    [
        ((1100, 530), "f4"),
        ((3, 9001), "f8"),
        ((9001, 3), "f2"),
        ((37, 1, 5, 50), "u1"),
        ((70, 33), "U3"),
    ],
)
def test_fortran_order_gives_the_numbers_of_c_order(repdiff, tmp_path, shape, dtype):
    random = np.random.default_rng(3)
    a = random.uniform(0, 250, shape).astype(dtype)
    b = np.where(random.random(shape) < 0.01, a[::-1], a)
    c_a, c_b, f_a, f_b = saved(tmp_path, a=a, b=b, c=np.asfortranarray(a), d=np.asfortranarray(b))
    assert verdicts(repdiff, c_a, f_a) == {"data": "identical"}
    wanted = repdiff.variables(c_a, c_b)
    assert wanted["data"]["differing"] == np.count_nonzero(a != b)
    assert repdiff.variables(f_a, f_b) == repdiff.variables(c_a, f_b, "--memory", "1M") == wanted


def test_an_array_keeps_its_shape_and_lends_it_to_a_raw_one(repdiff, tmp_path):
    values = np.arange(6.0)
    a, b = saved(tmp_path, a=values.reshape(2, 3), b=values.reshape(3, 2))
    values.tofile(tmp_path / "c.f64")
    assert "the shape is 2x3 in A and 3x2 in B" in repdiff("-q", a, b).stderr
    data = repdiff.variables(tmp_path / "c.f64", a)["data"]
    assert (data["verdict"], data["shape"]) == ("identical", [2, 3])
    np.savez(tmp_path / "d", weights=values.reshape(2, 3))
    assert verdicts(repdiff, a, tmp_path / "d.npz") == {"weights": "identical"}


def test_strings_are_equal_whatever_their_width_and_kind(repdiff, tmp_path):
    words = ["", "a\0b", "grüß", "€😀"]
    as_bytes = np.array([word.encode() for word in words])
    a, *others = saved(tmp_path, a=np.array(words), b=np.array(words, ">U9"), c=as_bytes)
    for other in others:
        assert verdicts(repdiff, a, other) == {"data": "identical"}
    (changed,) = saved(tmp_path, d=np.array(["", "a\0c", "grüß", "€😀"]))
    assert repdiff.variables(a, changed)["data"]["worst"] == {
        "index": [1],
        "a": "a\0b",
        "b": "a\0c",
    }


def test_the_unit_of_a_time_must_match(repdiff, tmp_path):
    ticks = np.array([1, 2**60 + 1, -(2**63)])
    arrays = {"a": ticks.view("M8[s]"), "b": ticks.view("M8[ms]"), "c": ticks.view("m8[s]")}
    a, b, c, d = saved(tmp_path, **arrays, d=(ticks + [0, 1, 0]).view("M8[s]"))
    assert 'units is "s since 1970-01-01" in A and "ms since' in repdiff("-q", a, b).stderr
    assert repdiff(a, c).returncode == repdiff("--rtol", 1e-3, a, d).returncode == 1
    assert stats(repdiff, a)["data"][1] == 2


@pytest.mark.skipif(not HAS_X87, reason="NumPy's long double is not the x87's here")
def test_a_long_double_has_all_its_bits_and_not_its_padding(repdiff, tmp_path):
    values = np.arange(-20, 20, dtype="g") / 7
    padded = values.copy()
    padded.view("u1").reshape(-1, 16)[:, 10:] = np.random.default_rng(4).integers(0, 256, (40, 6))
    short = npy_bytes("'<f12'", (40,), values.view("u1").reshape(-1, 16)[:, :12].tobytes())
    a, b, c, d = saved(tmp_path, a=values, b=padded, c=short, d=np.nextafter(values, 2 * values))
    assert verdicts(repdiff, a, b) == verdicts(repdiff, a, c) == {"data": "identical"}
    assert repdiff.variables(a, d)["data"]["differing"] == 39


def binary128(values):
    bits = (int(word) for word in np.array(values, "f8").view("u8"))
    wide = ((word >> 63 << 127) + (word % 2**63 << 60) + (16383 - 1023 << 112) for word in bits)
    return npy_bytes("'<f16'", (len(values),), b"".join(x.to_bytes(16, "little") for x in wide))


def test_long_doubles_of_other_machines_are_not_taken_for_the_x87s(repdiff, tmp_path):
    values = np.linspace(0.1, 5, 30)
    pairs = np.stack([values * np.resize([1, -1], 30), values * 2.0**-55], axis=1)
    power = npy_bytes("'<f16'", (30,), pairs.tobytes())
    a, b, c = saved(tmp_path, a=binary128(values), b=binary128([1, 2]), c=power)
    assert stats(repdiff, a) == expected_stats({"data": values})
    assert "may be x87 or IEEE binary128" in refusal(repdiff, b, b)
    assert stats(repdiff, "--dtype", "f128", b) == expected_stats({"data": np.array([1, 2])})
    assert "pairs of doubles" in refusal(repdiff, c, c)


def test_the_types_of_ml_dtypes(repdiff, tmp_path):
    """Of their names, numpy.save keeps only what these headers say."""
    bits = np.arange(0x3F30, 0x3F40, dtype="<u2")
    low = bits.astype("u1")
    for descr, stored, options, values in [
        ("'<V2'", bits, [], bf16_values(bits)),
        ("'|V2'", bits, ["--dtype", "bf16"], bf16_values(bits)),
        ("'<f1'", low, [], float8_values("f8e5m2")[low]),
        ("'<V1'", low, ["--dtype", "f8e4m3"], float8_values("f8e4m3")[low]),
        ("'<V1'", low, [], low.view("V1")),
    ]:
        (a,) = saved(tmp_path, a=npy_bytes(descr, (16,), stored.tobytes()))
        assert stats(repdiff, a, *options) == expected_stats({"data": values})


def test_a_header_from_python_2(repdiff, tmp_path):
    (a,) = saved(tmp_path, a=npy_bytes(r"[(u'\xe9', '|u1')]", "(2L,)", b"\3\4"))
    assert stats(repdiff, a) == {"data.é": [[2], 2, 3, 4, 5]}


@pytest.mark.parametrize(
    "content, cause",
    [
        (np.array([{}, 1]), "pickled Python objects"),
        (np.zeros(2, [("a", "f4"), ("b", "O")]), "pickled Python objects"),
        (np.zeros(2, [("a.r", "f4"), ("a", "c8")]), "two arrays named data.a.r"),
        (npy_bytes("'<f4'", (2,), bytes(8)) * 2, "after its array"),
        (npy_bytes("'<f4'", (2,), bytes(7)), "truncated"),
        (npy_bytes("'<f3'", (2,), bytes(6)), "the type <f3 is not known"),
        (npy_bytes("'<f4'", (-1,), b""), "its header is damaged"),
        (npy_bytes("'<f8'", (2**30, 2**30), b""), "more than 2^62 bytes"),
        (npy_bytes("'|S0'", (2**50,), b""), "elements of no size"),
        (npy_bytes("'<f4'", (), bytes(4), "'shape': ()"), '"shape" stands twice'),
        (npy_bytes("[" * 999, (), b""), "nested more than 64 deep"),
        (b"1,2,3\n", "its name promises a NumPy array"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_refused_even_on_both_sides(repdiff, tmp_path, content, cause):
    (a,) = saved(tmp_path, a=content)
    assert cause in refusal(repdiff, a, a)


def test_a_file_cut_anywhere_is_an_error(repdiff, tmp_path):
    np.save(file := io.BytesIO(), np.arange(4.0))
    copies = cut_short(file.getvalue())
    assert verdicts_of_copies(repdiff, tmp_path, file.getvalue(), copies, ".npy") == [
        "error"
    ] * len(copies)


def test_no_changed_byte_goes_unseen(repdiff, tmp_path):
    np.save(file := io.BytesIO(), np.arange(6.0).reshape(2, 3))
    content = file.getvalue()
    copies = [copy for copy in flipped(content) if b"'=f8'" not in copy]  # the same type
    found = verdicts_of_copies(repdiff, tmp_path, content, copies, ".npy", "--exact")
    assert set(found) == {"different", "error"}
