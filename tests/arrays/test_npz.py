"""Archives of arrays, as NumPy and Python's zipfile write them."""

import io
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from array_files import (
    cut_short,
    expected_stats,
    flipped,
    refusal,
    stats,
    verdicts,
    verdicts_of_copies,
)

RANDOM = np.random.default_rng(5)
ARRAYS = {
    "block/w": RANDOM.normal(size=(30, 20)).astype("f4"),
    "transposed": RANDOM.normal(size=(30, 20)).T,
    "z": RANDOM.normal(size=8).view("c16"),
    "empty": np.zeros((0, 2)),
    "name": np.array("adam"),
}
each_method = pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])


class Pipe(io.BytesIO):
    """Since it cannot seek, zipfile writes data descriptors."""

    def seek(self, *_):
        raise OSError


def zipped(members, method=zipfile.ZIP_STORED, sink=io.BytesIO, zip64=False):
    file = sink()
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, value in members:
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(value) if isinstance(value, bytes) else np.save(member, value)
    return file.getvalue()


def npz(path, arrays, *options):
    path.write_bytes(zipped([(f"{name}.npy", array) for name, array in arrays.items()], *options))
    return path


@each_method
@pytest.mark.parametrize("sink", [io.BytesIO, Pipe])
@pytest.mark.parametrize("zip64", [False, True])
def test_every_kind_of_archive(repdiff, tmp_path, monkeypatch, method, sink, zip64):
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    path = npz(tmp_path / "unnamed", ARRAYS, method, sink, zip64)
    assert (b"PK\6\6" in path.read_bytes(), b"PK\7\x08" in path.read_bytes()) == (
        zip64,
        sink is Pipe,
    )
    assert stats(repdiff, path) == expected_stats(ARRAYS)


@pytest.mark.parametrize("options", [[], ["--by", 1], ["--threads", 1]])
def test_compression_and_order_change_no_number(repdiff, tmp_path, options):
    a = np.random.default_rng(6).integers(0, 9, (1300, 500)).astype("f4")
    b = a.copy()
    b[::7, ::5] += 0.5
    np.save(tmp_path / "a", a)
    np.save(tmp_path / "b", b)
    wanted = repdiff.variables(tmp_path / "a.npy", tmp_path / "b.npy", *options)
    assert wanted["data"]["differing"] == 186 * 100
    deflated = npz(tmp_path / "a.npz", {"data": a}, zipfile.ZIP_DEFLATED)
    for method, array in ((0, b), (8, b), (8, np.asfortranarray(b))):
        other = npz(tmp_path / "b.npz", {"data": array}, method)
        assert repdiff.variables(deflated, other, *options) == wanted


def peak_mebibytes(*command):
    """From a small process, since a child's peak starts at its parent's size."""
    script = (
        "import os,sys; print(os.wait4(os.spawnv(os.P_NOWAIT,sys.argv[1],sys.argv[1:]),0)[2][2])"
    )
    run = subprocess.run([sys.executable, "-Sc", script, *map(str, command)], capture_output=True)
    return int(run.stdout.split()[-1]) / 1024, run.stdout


@pytest.mark.parametrize("order, options", [("C", []), ("F", []), ("C", ["--by", 0])])
def test_a_huge_deflated_member_is_not_held(repdiff, tmp_path, monkeypatch, order, options):
    array = np.zeros((2048, 4096), order=order)
    a = npz(tmp_path / "a.npz", {"x": array}, zipfile.ZIP_DEFLATED)
    array[2000, 7] = 1
    b = npz(tmp_path / "b.npz", {"x": array}, zipfile.ZIP_DEFLATED)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    peak, table = peak_mebibytes(repdiff.path, "--threads", 2, a, b, *options)
    assert b"[2000, 7]" in table
    assert peak < 50 or "REPDIFF_SANITIZED" in os.environ
    assert not any((tmp_path / "scratch").iterdir())


@each_method
def test_a_file_cut_anywhere_is_an_error(repdiff, tmp_path, method):
    content = zipped([("a.npy", np.arange(4.0))], method)
    found = verdicts_of_copies(repdiff, tmp_path, content, cut_short(content), ".npz")
    assert found == ["error"] * len(content)


@each_method
@pytest.mark.parametrize("array", [np.arange(9.0), np.eye(2, 3).T, np.ones(2, "c8"), np.zeros(0)])
def test_a_changed_byte_is_an_error_unless_it_is_of_no_account(repdiff, tmp_path, method, array):
    content = zipped([("a.npy", array)], method)
    found = verdicts_of_copies(repdiff, tmp_path, content, flipped(content), ".npz")
    assert set(found) == {"identical", "error"}
    for verdict, copy in zip(found, flipped(content), strict=True):
        if verdict == "identical" and copy[35 : content.index(b"PK\1\2")] not in content:
            # Deflate has spare bits.
            assert np.array_equal(np.load(io.BytesIO(copy))["a"], array)


@each_method
def test_the_checksum_covers_a_member_of_many_tiles(repdiff, tmp_path, method):
    a = npz(tmp_path / "a.npz", {"x": np.zeros(10**6, "f4")}, method)
    crc = zipfile.ZipFile(a).getinfo("x.npy").CRC
    wrong = a.read_bytes().replace(crc.to_bytes(4, "little"), (crc ^ 1).to_bytes(4, "little"))
    (tmp_path / "b.npz").write_bytes(wrong)
    assert "b.npz: its data is damaged: the checksum" in refusal(repdiff, a, tmp_path / "b.npz")


def test_a_pickle_is_an_error_that_can_be_left_out(repdiff, tmp_path):
    a = npz(tmp_path / "a.npz", {"w": np.ones(2), "config": np.array({"rate": 1})})
    assert "pickled Python objects" in refusal(repdiff, a, a)
    assert verdicts(repdiff, a, a) == {"w": "identical", "config": "error"}
    assert repdiff("--exclude", "config", a, a).returncode == 0


def test_other_members_must_be_equal(repdiff, tmp_path):
    for side in "ab":
        members = [("w.npy", np.ones(2)), ("notes/", b""), ("notes/a.txt", side.encode())]
        (tmp_path / side).write_bytes(zipped(members, zipfile.ZIP_DEFLATED))
    found = verdicts(repdiff, "--atol", 9, tmp_path / "a", tmp_path / "b")
    assert found == {"w": "identical", "notes/a.txt": "different"}


def test_an_archive_without_arrays_is_a_directory(repdiff, tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped([("a.txt", b"text")]))
    assert repdiff.json(tmp_path / "a.zip", tmp_path / "a.zip")["files"][0]["name"] == "a.txt"


def with_unlisted_member():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "listed")
        archive.writestr("b.txt", "not listed")
        archive.filelist.pop()
    return file.getvalue()


@pytest.mark.parametrize(
    "content, cause",
    [
        (zipped([("w.npy", np.ones(2)), ("w", np.ones(2))]), "two arrays named w"),
        (zipped([("w.npy", np.ones(2))]) + b"x", "bytes after the end"),
        (zipped([("w.npy", np.ones(2))]) * 2, "its directory is not where it should be"),
        (zipped([("w.npy", np.ones(2))], zipfile.ZIP_BZIP2), "method 12"),
        (zipped([("w.npy", b"\x93NUMPY\1\0\xff\xff")]), "ends within its header"),
        (with_unlisted_member(), "no member holds the 45 bytes after a.txt"),
        (zipped([]), "hold no variables"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_refused_even_on_both_sides(repdiff, tmp_path, content, cause):
    (tmp_path / "a.npz").write_bytes(content)
    assert cause in refusal(repdiff, tmp_path / "a.npz", tmp_path / "a.npz")
