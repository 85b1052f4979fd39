"""Raw arrays, pipes, odd paths, and all that must end in status 2."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest


def assert_refused(result, *phrases):
    assert result.returncode == 2
    for phrase in phrases:
        assert str(phrase) in result.stderr


@pytest.mark.parametrize("order", ["", "be"])
@pytest.mark.parametrize("kind", "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8".split())
def test_raw_arrays_of_any_type_order_offset_and_shape(repdiff, tmp_path, kind, order):
    a = np.arange(1, 13).reshape(3, 4).astype((">" if order else "<") + kind)
    b = a.copy()
    b[2, 1] = 3
    (tmp_path / "a").write_bytes(b"one" + a.tobytes())
    (tmp_path / "b").write_bytes(b"two" + b.tobytes())
    layout = ["--dtype", f"{kind[0]}{8 * a.itemsize}{order}", "--offset", 3, "--shape", "3,4"]
    found = repdiff.variables(tmp_path / "a", tmp_path / "b", *layout)["data"]
    assert (found["max_diff"], found["worst"]) == (7, {"index": [2, 1], "a": 10, "b": 3})


def test_a_raw_array_pairs_with_the_only_variable(repdiff, root):
    raw, h5, nc = (root / "testdata" / f"old.{suffix}" for suffix in ["f32", "h5", "nc"])
    assert repdiff.variables(raw, h5)["t"]["shape"] == [2, 30, 60]
    assert repdiff.json(nc, raw, "--only", "t")["verdict"] == "identical"
    assert_refused(repdiff(nc, raw), "--only")


def test_a_raw_array_may_hold_what_looks_like_a_format(repdiff, root, tmp_path):
    message = (root / "testdata" / "old.grib").read_bytes()
    (tmp_path / "a.u8").write_bytes(bytes(100) + message)
    (tmp_path / "b.u8").write_bytes(b"x" * 100 + message)
    assert repdiff.variables(tmp_path / "a.u8", tmp_path / "b.u8")["data"]["differing"] == 100


def test_a_file_of_no_known_type_must_have_equal_bytes(repdiff, tmp_path):
    for name, text in {"a": "1234", "same": "1234", "other": "1235", "longer": "12345"}.items():
        (tmp_path / name).write_text(text + "\0")
    assert repdiff.json("a", "same", cwd=tmp_path)["verdict"] == "identical"
    assert_refused(repdiff("a", "other", "--atol", 9, cwd=tmp_path), "--dtype")
    assert_refused(repdiff("a", "longer", cwd=tmp_path), "--dtype")
    assert_refused(repdiff("stats", "a", cwd=tmp_path), "--dtype")


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("x.f32", b"", [], "empty"),
        ("x.f32", bytes(10), [], "not a whole number of f32"),
        ("x.f32", bytes(16), ["--shape", "5"], "--shape 5 needs"),
        ("x.f32", bytes(16), ["--shape", "3"], "--shape 3 needs"),
        ("x.f32", bytes(16), ["--offset", "16"], "leaves nothing"),
        ("x.f32", b"version https://git-lfs.github.com/spec/v1\n\n", [], "Git LFS"),
        ("x.nc", b"<!DOCTYPE html><title>404</title>", [], "a web page"),
        ("x.GRIB", bytes(400), ["--dtype", "f32"], "promises GRIB"),
    ],
)
def test_bad_input_is_refused_even_against_itself(repdiff, tmp_path, name, content, options, cause):
    (tmp_path / name).write_bytes(content)
    assert_refused(repdiff(name, name, *options, cwd=tmp_path), name, cause)


@pytest.mark.parametrize("suffix", ["grib", "nc", "h5"])
def test_a_truncated_file_is_refused(repdiff, root, tmp_path, suffix):
    whole = root / "testdata" / f"old.{suffix}"
    cut = tmp_path / f"cut.{suffix}"
    cut.write_bytes(whole.read_bytes()[:-100])
    assert_refused(repdiff(whole, cut), cut)
    assert_refused(repdiff(cut, cut), cut)
    assert repdiff.json(cut, whole)["files"][0]["verdict"] == "error"


def test_what_cannot_be_opened_is_refused(repdiff, root, tmp_path):
    good = root / "testdata" / "old.nc"
    assert_refused(repdiff(good, tmp_path / "none.nc"), "none.nc", "No such file")
    assert_refused(repdiff(good, tmp_path), "only directories")
    assert_refused(repdiff(good, "/dev/zero"), "device")


@pytest.mark.parametrize(
    "arguments",
    [[], ["a"], ["-", "-"], ["stats"], ["a", "b", "--bogus"], ["a", "b", "--exact", "--ulps", "1"]]
    + [["a", "b", "--atol", limit] for limit in ["-1", "nan", "inf", "1e-3x", "0,5", ""]]
    + [["a", "b", *bad.split()] for bad in ["--ulps -1", "--ulps 1.5", "--threads 0", "--simd z"]]
    + [["a", "b", *bad.split()] for bad in ["--dtype f33", "--shape 3,,4", "--format xml"]],
    ids=" ".join,
)
def test_mistakes_on_the_command_line_are_refused(repdiff, tmp_path, arguments):
    for name in "ab":
        (tmp_path / name).write_bytes(bytes(48))
    assert_refused(repdiff(*arguments, cwd=tmp_path), "repdiff: ")


@pytest.mark.parametrize("suffix", ["grib", "nc", "h5"])
def test_pipes_and_odd_paths_give_the_same_result(repdiff, root, tmp_path, suffix):
    old, new = (root / "testdata" / f"{name}.{suffix}" for name in ["old", "new"])
    expected = repdiff.json(old, new)["files"][0]["variables"]
    folder = tmp_path / "read only" / "[mode=zarr]http:" / "äö 天"
    folder.mkdir(parents=True)
    (folder / "a b#c").write_bytes(old.read_bytes())
    folder.chmod(0o555)
    spool = tmp_path / "spool"
    spool.mkdir()
    with subprocess.Popen(["cat", new], stdout=subprocess.PIPE) as cat:
        report = repdiff.json(
            folder / "a b#c", "-", stdin=cat.stdout, env=os.environ | {"TMPDIR": str(spool)}
        )
    assert report["files"][0]["variables"] == expected
    assert not list(spool.iterdir())


@pytest.mark.parametrize("fault", [signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE])
def test_a_crash_outside_a_library_is_not_blamed_on_the_file(repdiff, root, tmp_path, fault):
    command = [repdiff.path, "--threads", "1", "-", root / "testdata" / "old.nc"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
    ) as process:
        while process.poll() is None and not list(tmp_path.iterdir()):
            time.sleep(0.01)
        time.sleep(0.05)
        process.send_signal(fault)
        assert process.wait() == 2
        assert b"a bug in repdiff, not a fault in the files" in process.stderr.read()
    assert not list(tmp_path.iterdir())


def is_reading(pid, path):
    read = int(Path(f"/proc/{pid}/io").read_text().split()[1])
    return read > 1 << 24 or str(path) in Path(f"/proc/{pid}/maps").read_text()


def test_a_large_file_that_shrinks_while_it_is_read_is_status_2_with_the_name(repdiff, tmp_path):
    paths = [tmp_path / "a.f32", tmp_path / "b.f32"]
    for path in paths:
        path.write_bytes(path.name.encode())
        os.truncate(path, 1 << 36)
    with subprocess.Popen(
        [repdiff.path, "-q", *paths], stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not is_reading(process.pid, paths[1]):
            time.sleep(0.001)
        os.truncate(paths[1], 0)
        assert process.wait() == 2
        assert f"{paths[1]}: the file shrank" in process.stderr.read()


@pytest.mark.parametrize("other", ["new", "bug"])
def test_output_that_cannot_be_written_is_status_2(repdiff, root, other):
    files = [root / "testdata" / f"{name}.grib" for name in ["old", other]]
    with open("/dev/full", "w") as full:
        assert_refused(repdiff(*files, stdout=full), "No space left")
    unread, pipe = os.pipe()
    os.close(unread)
    assert_refused(repdiff(*files, stdout=pipe), "Broken pipe")
    os.close(pipe)


def test_a_descriptor_whose_name_is_gone_is_read(repdiff, root, tmp_path):
    (tmp_path / "opened").write_bytes((root / "testdata/new.h5").read_bytes())
    os.link(tmp_path / "opened", tmp_path / "other")
    with open(tmp_path / "opened") as file:
        os.unlink(tmp_path / "opened")
        name = f"/dev/fd/{file.fileno()}"
        assert repdiff(root / "testdata/old.h5", name, pass_fds=[file.fileno()]).returncode == 0
