"""Fortran's sequential unformatted files."""

import numpy as np
import pytest
from array_files import (
    cut_short,
    expected_stats,
    flipped,
    fortran_bytes,
    refusal,
    stats,
    verdicts,
    verdicts_of_copies,
)

FIELDS = [np.random.default_rng(size).normal(size=size) for size in (5, 0, 3000, 1)]


def written(path, arrays, marker="<i", longest=None):
    ordered = (np.asarray(a).astype(np.asarray(a).dtype.newbyteorder(marker[0])) for a in arrays)
    path.write_bytes(fortran_bytes((array.tobytes() for array in ordered), marker, longest))
    return path


def by_record(arrays):
    return expected_stats({f"record{i}": array for i, array in enumerate(arrays, 1)})


@pytest.mark.parametrize("marker", ["<i", ">i", "<q", ">q"])
@pytest.mark.parametrize("longest", [None, 8, 21])
def test_values_have_the_byte_order_of_the_markers(repdiff, tmp_path, marker, longest):
    a = written(tmp_path / "a", FIELDS, marker, longest)
    assert stats(repdiff, "--dtype", "f64", a) == by_record(FIELDS)
    assert repdiff("--exact", "--dtype", "f64", a, written(tmp_path / "b", FIELDS)).returncode == 0


def test_what_gfortran_writes(repdiff, tmp_path):
    """write(u) [1.5, 2.5, 3.5] and write(u) 4.5, with -fmax-subrecord-length=5."""
    (tmp_path / "a").write_bytes(
        bytes.fromhex(
            "fbffffff0000c03f0005000000fbffffff0020400000fbffffff020000006040"
            "feffffff040000000000904004000000"
        )
    )
    assert stats(repdiff, "--dtype", "f32", tmp_path / "a") == by_record(
        [np.array([1.5, 2.5, 3.5]), np.array([4.5])]
    )


def test_a_big_endian_type_needs_big_endian_markers(repdiff, tmp_path):
    big, little = written(tmp_path / "big", FIELDS, ">i"), written(tmp_path / "little", FIELDS)
    assert stats(repdiff, "--dtype", "f64be", big) == by_record(FIELDS)
    assert "little: --dtype is big-endian, but" in refusal(repdiff, "--dtype", "f64be", big, little)


def test_without_a_type_only_equal_bytes_pass(repdiff, tmp_path):
    a, b = written(tmp_path / "a", FIELDS), written(tmp_path / "b", FIELDS, ">i")
    assert repdiff(a, a).returncode == 0
    assert "it holds Fortran records" in refusal(repdiff, a, b)
    assert "--dtype" in repdiff("stats", a).stderr


@pytest.mark.parametrize(
    "dtype, header, changed, layout",
    [
        ("f32", np.int32([64, 10]), np.int32([64, 11]), "i32"),
        ("f32", np.int32([-1]), np.int32([-2]), "i32"),
        ("f32", np.int32([987654321]), np.int32([987654322]), "i32"),
        ("f32", np.int32([1704067200]), np.int32([1704067260]), "i32"),
        ("f64", np.int32([64, 32, 10]), np.int32([65, 32, 10]), "i32"),
        ("f64", np.int64([10] * 999), np.int64([11] * 999), "i64"),
        ("f64", np.float32([0.1, 3600]), np.float32([0.105, 3600]), "dt:f32,end:f32[1]"),
        ("f32", np.bytes_("TEMP"), np.bytes_("UEMP"), "char"),
        ("f64", np.bytes_("run 1"), np.bytes_("run 2"), "char[5]"),
    ],
)
@pytest.mark.parametrize("marker", ["<i", ">i"])
def test_a_header_among_floats(repdiff, tmp_path, dtype, header, changed, layout, marker):
    field = FIELDS[2].astype(f"float{dtype[1:]}")
    a = "--dtype", dtype, written(tmp_path / "a", [header, field], marker)
    noisy = written(tmp_path / "noisy", [header, np.nextafter(field, 9)], marker)
    assert repdiff(*a, noisy).returncode == 0
    b = written(tmp_path / "b", [changed, np.nextafter(field, 9)], marker)
    for limit in [], ["--rtol", 1]:
        run = repdiff(*a, b, *limit)
        assert run.returncode != 0
        assert "--layout" in run.stdout
    assert repdiff(*a, b, "--layout", f"record1={layout}").returncode == 1


def mixed(path, parts, marker="<i"):
    """One record of arrays and bytes."""
    ordered = (
        part
        if isinstance(part, bytes)
        else part.astype(part.dtype.newbyteorder(marker[0])).tobytes()
        for part in parts
    )
    path.write_bytes(fortran_bytes([b"".join(ordered)], marker))
    return path


@pytest.mark.parametrize("dtype", ["f32", "f64"])
@pytest.mark.parametrize("at_end", [False, True])
@pytest.mark.parametrize(
    "other, changed, part",
    [
        (b"TEMP    ", b"UEMP    ", "char[8]"),
        (b"2024-03-01_00:00:00     ", b"2024-03-02_00:00:00     ", "char[24]"),
        (np.int32([40, 30]), np.int32([41, 30]), "i32[2]"),
        (np.int32([-7, -1]), np.int32([-8, -1]), "i32[2]"),
        (np.int32([20240301, 20240301]), np.int32([20240302, 20240301]), "i32[2]"),
    ],
    ids=["name", "time", "count", "negative", "date"],
)
def test_what_stands_among_floats(repdiff, tmp_path, dtype, at_end, other, changed, part):
    field = FIELDS[2].astype(f"float{dtype[1:]}")

    def record(name, extra, x):
        return mixed(tmp_path / name, [x, extra] if at_end else [extra, x])

    a, noisy = record("a", other, field), record("noisy", other, np.nextafter(field, 9))
    b = record("b", changed, field)
    assert repdiff("--dtype", dtype, a, noisy).returncode == 0
    assert repdiff("--dtype", dtype, a, b).returncode != 0
    layout = "--layout", f"x:{dtype}[*],n:{part}" if at_end else f"n:{part},x:{dtype}"
    assert verdicts(repdiff, *layout, a, noisy) == {"record1.n": "identical", "record1.x": "close"}
    assert verdicts(repdiff, *layout, a, b) == {"record1.n": "different", "record1.x": "identical"}


@pytest.mark.parametrize("marker", ["<i", ">q"])
def test_a_layout_gives_names_types_and_shapes(repdiff, tmp_path, marker):
    parts = {"n": np.array(7, "i4"), "name": b"pressure", "x": FIELDS[2], "4": np.float32([1.5, 2])}
    path = mixed(tmp_path / "a", parts.values(), marker)
    parts |= {"name": np.array(b"pressure"), "x": FIELDS[2].reshape(50, 60)}
    assert stats(repdiff, "--layout", "n:i32,name:char[8],x:f64[50x60],f32", path) == (
        expected_stats({f"record1.{name}": np.asarray(part) for name, part in parts.items()})
    )
    assert "does not fit the 24,020 bytes of record1" in refusal(
        repdiff, "--layout", "i32,f64[10]", path, path
    )


@pytest.mark.parametrize("layout", ["", "f33", "f32[*],f32[*]", "f32[0]", "f32[2", "a=", "f32,"])
def test_a_malformed_layout_is_refused(repdiff, tmp_path, layout):
    path = written(tmp_path / "a", FIELDS)
    assert "a layout needs" in refusal(repdiff, "--layout", layout, path, path)


def test_a_short_record_of_results_can_be_declared(repdiff, tmp_path):
    a, b = (written(tmp_path / str(x), [np.float64([x]), FIELDS[2]]) for x in (0.3, 0.1 + 0.2))
    assert repdiff("--dtype", "f64", a, b).returncode == 1
    assert repdiff("--dtype", "f64", "--layout", "record1=f64", a, b).returncode == 0


def test_a_layout_in_folded_records(repdiff, tmp_path):
    steps = np.zeros(70_000, "i4,i4,f8,i4")
    steps[:] = 12, 7, 0.3, 12
    steps.tofile(tmp_path / "a")
    steps["f1"][69_000] = 8
    steps.tofile(tmp_path / "b")
    files = tmp_path / "a", tmp_path / "b"
    assert repdiff("--dtype", "f32", *files).returncode == 2
    counts, floats = repdiff.variables("--layout", "n:i32,x:f64[1]", *files).values()
    assert (floats["shape"], floats["verdict"]) == ([70_000, 1], "identical")
    assert counts["worst"] == {"index": [69_000], "a": 7, "b": 8}


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_noise_passes_in_floats_that_happen_to_be_printable(repdiff, tmp_path, dtype):
    draw = np.random.default_rng(3)
    arrays = [np.full(40, tenths / 10) for tenths in range(1, 700)]
    arrays += [draw.normal(size=40) * 10.0**power for power in range(-20, 30) for _ in range(9)]
    arrays = [array.astype(f"float{dtype[1:]}") for array in arrays]
    noisy = [np.where(draw.random(len(x)) < 0.5, x, np.nextafter(x, 0)) for x in arrays]
    files = written(tmp_path / "a", arrays), written(tmp_path / "b", noisy)
    found = verdicts(repdiff, "--dtype", dtype, "--rtol", 1e-6, *files)
    assert [name for name, verdict in found.items() if verdict != "close"] == []


def test_no_type_is_guessed(repdiff, tmp_path):
    arrays = [FIELDS[2].astype("f4"), np.arange(8)]
    path = written(tmp_path / "a", arrays)
    assert [v["dtype"] for v in repdiff.variables("--dtype", "f64", path, path).values()] == [
        "f64"
    ] * 2


def test_a_shape_is_for_the_records_that_it_fits(repdiff, tmp_path):
    a = written(tmp_path / "a", FIELDS)
    found = stats(repdiff, "--dtype", "f64", "--shape", "50,60", a)
    assert [numbers[0] for numbers in found.values()] == [[5], [0], [50, 60], [1]]
    assert "fits none of its records" in refusal(repdiff, "--dtype", "f64", "--shape", "7", a, a)


@pytest.mark.parametrize(
    "values",
    [
        np.zeros(1000, "f4"),
        np.full(300, 4, "i4"),
        np.full(300, 8, "i8"),
        np.int32([4, 7, 4, 4, 9, 4, 1, 2]),
        np.float32([*np.int32([4, 7, 4]).view("f4"), 1.5]),
    ],
)
def test_a_raw_array_is_not_taken_for_records(repdiff, tmp_path, values):
    values.tofile(tmp_path / "a")
    dtype = f"{values.dtype.kind}{8 * values.itemsize}"
    assert stats(repdiff, "--dtype", dtype, tmp_path / "a") == expected_stats({"data": values})


def test_a_name_or_a_layout_says_that_a_file_is_raw(repdiff, tmp_path):
    for name, options in ("a.i32", []), ("a", ["--shape", 3]), ("a", ["--offset", 4]):
        path = written(tmp_path / name, [np.int32([7])])
        assert list(stats(repdiff, "--dtype", "i32", path, *options)) == ["data"]


def test_records_that_break_off_are_an_error(repdiff, tmp_path):
    one = written(tmp_path / "one", FIELDS[2:3])
    (tmp_path / "cut").write_bytes(one.read_bytes()[:-8])
    for files in (one, tmp_path / "cut"), (tmp_path / "cut", one):
        assert "cut: it starts with a Fortran record" in refusal(repdiff, "--dtype", "f64", *files)
    (tmp_path / "cut").write_bytes(written(tmp_path / "many", FIELDS * 2).read_bytes()[:-24])
    cause = refusal(repdiff, "--dtype", "f64", tmp_path / "cut", tmp_path / "cut")
    assert "break off after record 6" in cause


@pytest.mark.parametrize("damage", [cut_short, flipped])
def test_no_damage_passes(repdiff, tmp_path, damage):
    content = written(tmp_path / "t", [FIELDS[0], FIELDS[3]], longest=24).read_bytes()
    options = "--exact", "--dtype", "f64"
    assert set(verdicts_of_copies(repdiff, tmp_path, content, damage(content), "", *options)) == {
        "different",
        "error",
    }


def test_very_many_records_are_folded(repdiff, tmp_path):
    steps = np.zeros(500_000, "i4,i4,i4, i4,3f4,i4")
    steps[:] = 4, 0, 4, 12, 0, 12
    steps["f1"] = np.arange(len(steps))
    steps["f4"] = np.random.default_rng(7).normal(size=(len(steps), 3))
    frame = fortran_bytes([np.float32([1, 2])])
    (tmp_path / "a").write_bytes(frame + steps.tobytes() + frame)
    steps["f4"][499_999, 1] += 1
    (tmp_path / "b").write_bytes(frame + steps.tobytes() + frame)
    arguments = "--dtype", "f32", "--layout", "record2+2n=i32", tmp_path / "a", tmp_path / "b"
    found = repdiff.variables(*arguments)
    assert [(name, v["dtype"], v["shape"], v["verdict"]) for name, v in found.items()] == [
        ("record1", "f32", [2], "identical"),
        ("record2+2n", "i32", [500_000, 1], "identical"),
        ("record3+2n", "f32", [500_000, 3], "different"),
        ("record1000002", "f32", [2], "identical"),
    ]
    assert found["record3+2n"]["worst"]["index"] == [499_999, 1]


def test_very_many_irregular_records_are_refused(repdiff, tmp_path):
    sizes = np.random.default_rng(8).integers(1, 4, 70_000).tolist()
    (tmp_path / "a").write_bytes(fortran_bytes(b"x" * size for size in sizes))
    assert "more than 65,536 records" in repdiff("stats", "--dtype", "u8", tmp_path / "a").stderr


def test_one_record_pairs_with_an_array(repdiff, tmp_path):
    np.save(tmp_path / "b", FIELDS[2])
    found = verdicts(
        repdiff, "--dtype", "f64", written(tmp_path / "a", FIELDS[2:3]), tmp_path / "b.npy"
    )
    assert found == {"record1": "identical"}
