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
    "dtype, header, changed",
    [
        ("f32", np.int32([64, 10]), np.int32([64, 11])),
        ("f32", np.int32([-1]), np.int32([-2])),
        ("f64", np.int32([64, 32, 10]), np.int32([65, 32, 10])),
        ("f64", np.int64([10] * 999), np.int64([11] * 999)),
        ("f32", np.int32([20240101]), np.int32([20240102])),
        ("f64", np.bytes_("A title of mine "), np.bytes_("B title of mine ")),
        ("f64", np.bytes_("run 1"), np.bytes_("run 2")),
    ],
)
@pytest.mark.parametrize("marker", ["<i", ">i"])
def test_a_header_among_floats_must_be_equal(repdiff, tmp_path, dtype, header, changed, marker):
    field = FIELDS[2].astype(f"float{dtype[1:]}")
    a = written(tmp_path / "a", [header, field], marker)
    b = written(tmp_path / "b", [changed, np.nextafter(field, 9)], marker)
    (file,) = repdiff.json("--dtype", dtype, a, b)["files"]
    assert [variable["verdict"] for variable in file["variables"]] == ["different", "close"]
    assert file["notes"][0].startswith("A: record1: ")


@pytest.mark.parametrize("marker", ["<i", ">i"])
@pytest.mark.parametrize("dtype", ["f32", "f64"])
@pytest.mark.parametrize("layout", ["n x", "x n", "n x n", "n n n x", "x n n x"])
def test_integers_among_floats_must_be_equal(repdiff, tmp_path, marker, dtype, layout):
    field = np.random.default_rng(1).normal(size=40_000).astype(f"float{dtype[1:]}")

    def record(name, n, x):
        parts = {"n": np.array(n, f"{marker[0]}i4"), "x": x.astype(x.dtype.newbyteorder(marker[0]))}
        content = b"".join(parts[part].tobytes() for part in layout.split())
        (tmp_path / name).write_bytes(fortran_bytes([content], marker))
        return tmp_path / name

    a = "--dtype", dtype, record("a", -10, field)
    found = repdiff.variables(*a, record("b", -10, np.nextafter(field, 9)))
    assert {name: (v["dtype"], v["verdict"]) for name, v in found.items()} == {
        "record1": (dtype, "close"),
        "record1@integers": ("i32", "identical"),
    }
    found = repdiff.variables(*a, record("b", -11, field), "--atol", "0.1")["record1@integers"]
    assert (found["failing"], found["worst"]["b"]) == (layout.count("n"), -11)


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
    "stray, changed, part",
    [
        (b"TEMP    ", b"UEMP    ", "text"),
        (b"2024-03-01_00:00:00     ", b"2024-03-02_00:00:00     ", "text"),
        (np.int32([2024030112]), np.int32([2024030118]), "integers"),
        (np.int32([40, 2024030112]), np.int32([41, 2024030112]), "integers"),
    ],
    ids=["name", "time", "date", "count and date"],
)
def test_names_and_dates_among_floats(repdiff, tmp_path, dtype, at_end, stray, changed, part):
    field = FIELDS[2].astype(f"float{dtype[1:]}")

    def record(name, other, x):
        return mixed(tmp_path / name, [x, other] if at_end else [other, x])

    a = "--dtype", dtype, record("a", stray, field)
    found = verdicts(repdiff, *a, record("b", stray, np.nextafter(field, 9)))
    assert found == {"record1": "close", f"record1@{part}": "identical"}
    assert verdicts(repdiff, *a, record("b", changed, field))[f"record1@{part}"] == "different"
    assert repdiff(*a, record("b", stray, 2 * field), "--norm-tol", 0.1).returncode == 1


def test_names_in_folded_records(repdiff, tmp_path):
    steps = np.zeros(66_000, "i4,S8,f8,S8,i4")
    steps[:] = 24, b"pressure", 0.3, b"hPa     ", 24
    steps.tofile(tmp_path / "a")
    steps["f3"][65_900] = b"kPa     "
    steps.tofile(tmp_path / "b")
    found = repdiff.variables("--dtype", "f64", tmp_path / "a", tmp_path / "b")
    assert found["record1+1n@text"]["worst"] == {
        "index": [65_900],
        "a": "pressurehPa     ",
        "b": "pressurekPa     ",
    }


def test_a_name_has_no_byte_order(repdiff, tmp_path):
    a, b = (mixed(tmp_path / m, [b"pressure        ", FIELDS[2]], m) for m in ("<i", ">i"))
    assert repdiff("--dtype", "f64", "--exact", a, b).returncode == 0


@pytest.mark.parametrize("dtype, reach", [("f32", 8), ("f32", 12), ("f64", 23), ("f64", 30)])
def test_a_count_beside_floats_that_underflow(repdiff, tmp_path, dtype, reach):
    bell = np.exp(-(np.linspace(-reach, reach, 400) ** 2)).astype(f"float{dtype[1:]}")
    a = "--dtype", dtype, mixed(tmp_path / "a", [np.int32(7), bell])
    for n, status in (7, 0), (8, 1):
        b = mixed(tmp_path / "b", [np.int32(n), np.nextafter(bell, 0)])
        assert repdiff(*a, b).returncode == status


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_noise_passes_in_floats_that_happen_to_be_printable(repdiff, tmp_path, dtype):
    draw = np.random.default_rng(3)
    arrays = [np.full(20, tenths / 10) for tenths in range(1, 700)]
    arrays += [np.array([step, *draw.uniform(1e22, 9e22, 3)]) for step in range(1, 700)]
    arrays = [array.astype(f"float{dtype[1:]}") for array in arrays]
    noisy = [np.where(draw.random(len(x)) < 0.5, x, np.nextafter(x, 0)) for x in arrays]
    files = written(tmp_path / "a", arrays), written(tmp_path / "b", noisy)
    (file,) = repdiff.json("--dtype", dtype, *files)["files"]
    assert (file["verdict"], file["notes"]) == ("close", [])


def test_counts_among_records_of_f128(repdiff, tmp_path):
    a, b = (written(tmp_path / str(n), [np.int32([n, 32, 16, 8])]) for n in (64, 65))
    assert verdicts(repdiff, "--dtype", "f128", a, b) == {"record1": "different"}


def test_a_count_that_is_zero_until_late_in_folded_records(repdiff, tmp_path):
    steps = np.zeros(70_000, "i4,i4,f4,i4")
    steps[:] = 8, 0, 0.3, 8
    for name, errors in ("a", 1), ("b", 2):
        steps["f1"][69_000] = errors
        steps.tofile(tmp_path / name)
    found = repdiff.variables("--dtype", "f32", tmp_path / "a", tmp_path / "b")
    assert found["record1+1n@integers"]["worst"] == {"index": [69_000, 0], "a": 1, "b": 2}


def test_integers_in_folded_records(repdiff, tmp_path):
    steps = np.zeros(70_000, "i4,i4,f8,i4")
    steps[:] = 12, 7, 0.3, 12
    steps.tofile(tmp_path / "a")
    steps["f1"][69_000] = 8
    steps.tofile(tmp_path / "b")
    floats, integers = repdiff.variables("--dtype", "f64", tmp_path / "a", tmp_path / "b").values()
    assert (floats["shape"], floats["verdict"]) == ([70_000, 1], "identical")
    assert integers["worst"] == {"index": [69_000, 0], "a": 7, "b": 8}


def test_floats_are_not_taken_for_anything_else(repdiff, tmp_path):
    decay = np.exp(-np.arange(800.0))
    for dtype, arrays in [
        ("f32", [decay.astype("f4"), np.full(50, 0.7, "f4")]),
        ("f64", [decay, np.arange(99) / 10, FIELDS[2].astype("f4").astype("f8")]),
    ]:
        path = written(tmp_path / "a", arrays)
        assert stats(repdiff, "--dtype", dtype, path) == by_record(arrays)
    for value in -np.nan, -np.inf:
        path = written(tmp_path / "a", [np.full(3, value)])
        assert repdiff("--dtype", "f64", "--fail-on-nan", path, path).returncode == 1


def test_doubles_out_of_step_are_bytes(repdiff, tmp_path):
    pairs = np.array(list(enumerate(FIELDS[2], 1)), "i4,f8")
    a = written(tmp_path / "a", [pairs])
    pairs["f1"][0] *= -1
    found = verdicts(repdiff, "--dtype", "f64", a, written(tmp_path / "b", [pairs]))
    assert found == {"record1": "different"}


def test_a_record_of_singles_among_doubles(repdiff, tmp_path):
    arrays = [FIELDS[2].astype("f4"), FIELDS[2], np.full(2, 0.3, "f4")]
    arrays.append((280 + 20 * FIELDS[2][:12]).astype("f4"))
    assert stats(repdiff, "--dtype", "f64", written(tmp_path / "a", arrays)) == by_record(arrays)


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
    arguments = "--dtype", "f32", tmp_path / "a", tmp_path / "b"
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
