"""Compressed files and archives, as the usual tools and Python's own modules write them."""

import bz2
import gzip
import io
import lzma
import os
import random
import resource
import shutil
import signal
import subprocess
import tarfile
import time
import zipfile

import h5py
import numpy as np
import pytest

X = np.linspace(1, 2, 500, dtype="f4")
NEAR = np.nextafter(X, np.float32(3))
BEFORE = {"x.f32": X.tobytes(), "sub/é.csv": b"t,v\n1,2.5\n"}
AFTER = BEFORE | {"x.f32": NEAR.tobytes()}


def zstd(content):
    return subprocess.run(["zstd"], input=content, capture_output=True, check=True).stdout


CODECS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd}
each_codec = pytest.mark.parametrize("suffix", CODECS)


@pytest.fixture(autouse=True)
def spool(tmp_path, monkeypatch):
    """Each test runs in its own folder, and must leave TMPDIR empty."""
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "spool").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert list(folder.iterdir()) == []


def save(files, folder="."):
    for name, content in files.items():
        os.makedirs(os.path.dirname(path := f"{folder}/{name}"), exist_ok=True)
        with open(path, "wb") as file:
            file.write(content)


def tar(members, prefix=""):
    """A member is bytes, or a type and a target."""
    with tarfile.open(fileobj=(memory := io.BytesIO()), mode="w") as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            about = tarfile.TarInfo(prefix + name)
            if isinstance(content, bytes):
                about.size = len(content)
                archive.addfile(about, io.BytesIO(content))
            else:
                about.type, about.linkname = content
                archive.addfile(about)
    return memory.getvalue()


def zipped(members, prefix=""):
    with zipfile.ZipFile(memory := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(prefix + name, content)
    return memory.getvalue()


def verdicts(report):
    return {file["name"]: file["verdict"] for file in report["files"]}


def refusal(repdiff, *arguments, **options):
    run = repdiff("-q", *arguments, **options)
    assert run.returncode == 2
    assert "repdiff-" not in run.stderr
    return run.stderr


@each_codec
@pytest.mark.parametrize("name", ["old.nc", "old.grib", "old.f32"])
def test_a_compressed_file_gives_the_same_numbers(repdiff, root, suffix, name):
    old, new = root / "testdata" / name, root / "testdata" / name.replace("old", "new")
    content = old.read_bytes()
    streams = [CODECS[suffix](part) for part in (content[:99], b"", content[99:])]
    save({f"{name}.{suffix}": b"".join(streams) + bytes(512)})
    assert repdiff.variables(f"{name}.{suffix}", new) == repdiff.variables(old, new)


@each_codec
def test_what_is_cut_or_has_more_is_refused(repdiff, suffix):
    whole = CODECS[suffix](X.tobytes())
    save({"b.f32": X.tobytes()})
    for content in whole[:-1], whole[:200], whole + b"x", whole + b"\0x", whole + whole[:30]:
        save({(name := f"a.f32.{suffix}"): content})
        assert f"{name}: " in refusal(repdiff, name, "b.f32")


@each_codec
def test_a_changed_byte_never_changes_a_value(repdiff, suffix):
    whole = CODECS[suffix](X.tobytes())
    places = [*range(-12, 24), *random.Random(0).sample(range(len(whole)), 40)]
    for number, place in enumerate(places):
        (changed := bytearray(whole))[place] ^= 0x10
        save({f"a/{number}.f32.{suffix}": changed, f"b/{number}.f32": X.tobytes()})
    found = list(verdicts(repdiff.json("a", "b")).values())
    assert set(found) <= {"identical", "error", "different"}
    # Only a header has bytes that do not count, such as gzip's date.
    assert found.count("identical") <= 7
    assert found[:10] == ["error"] * 10


def test_gzip_headers_that_span_two_reads(repdiff):
    with gzip.GzipFile("a long name" * 9, "wb", fileobj=(memory := io.BytesIO())) as file:
        file.write(b"ab")
    save({"a.u8.gz": memory.getvalue() * 20_000, "b.u8": b"ab" * 20_000})
    assert repdiff.json("a.u8.gz", "b.u8")["verdict"] == "identical"


def test_a_raw_array_may_start_like_gzip(repdiff):
    save({"a.u8": b"\x1f\x8b\x08\0\1", "b.u8": b"\x1f\x8b\x08\0\2"})
    assert repdiff("a.u8", "b.u8").returncode == 1


def test_a_compressed_pipe(repdiff, root):
    with subprocess.Popen(["gzip", "-c", root / "testdata/old.nc"], stdout=subprocess.PIPE) as pipe:
        report = repdiff.json("-", root / "testdata/old.nc", stdin=pipe.stdout)
    assert report["verdict"] == "identical"


def test_directories_pair_and_select_by_the_inner_name(repdiff):
    save({f"{name}.gz": gzip.compress(content) for name, content in BEFORE.items()}, "a")
    save(AFTER, "b")
    assert verdicts(repdiff.json("a", "b")) == {"x.f32.gz": "close", "sub/é.csv.gz": "identical"}
    for option in ["--only-files", "*.f32"], ["--exclude-files", "*.csv"]:
        report = repdiff.json("a", "b", *option)
        assert (verdicts(report), report["files_left_out"]) == ({"x.f32.gz": "close"}, 1)
    save({"p.toml": b'[[rule]]\nfiles = "x.f32"\nexact = true\n'})
    assert repdiff("a", "b", "--policy", "p.toml").returncode == 1
    save({"a/x.f32": X.tobytes()})
    assert verdicts(repdiff.json("a", "b"))["x.f32.gz"] == "different"


@pytest.mark.parametrize("prefix", ["", "./", "/", "base/", "./base/"])
@pytest.mark.parametrize("suffix", ["tar", "tgz", "tar.zst", "zip"])
def test_an_archive_is_a_directory(repdiff, suffix, prefix):
    pack = {"tar": bytes, "tgz": gzip.compress, "tar.zst": zstd}.get(suffix)
    save({(a := f"a.{suffix}"): pack(tar(BEFORE, prefix)) if pack else zipped(BEFORE, prefix)})
    save(AFTER, "b")
    save({"b.tar": tar(AFTER, "new/")})
    for b in "b", "b.tar":
        report = repdiff.json(a, b)
        assert verdicts(report) == {"x.f32": "close", "sub/é.csv": "identical"}
        assert report["files"][-1]["a"] == f"{a}/x.f32"


def test_a_top_folder_that_the_other_side_has_is_kept(repdiff):
    save({"a.tar": tar(BEFORE, "out/"), "c.tar": tar(BEFORE, "new/out/")})
    save(BEFORE, "b/out")
    for pair in ("a.tar", "b"), ("b", "a.tar"), ("a.tar", "c.tar"), ("c.tar", "a.tar"):
        assert verdicts(repdiff.json(*pair))["out/x.f32"] == "identical"


def test_a_folder_below_the_root_member_is_data(repdiff):
    for day in "12":
        save(BEFORE, f"{day}/day{day}")
        subprocess.run(["tar", "cf", f"{day}.tar", "-C", day, "."], check=True)
    assert [repdiff("1.tar", b).returncode for b in ("1", "2", "2.tar")] == [0, 1, 1]


def test_top_folders_of_different_names_are_named(repdiff):
    save({"a.tar": tar(BEFORE, "old/"), "b.tar": tar(BEFORE, "new/"), "c.tar": tar(AFTER, "old/")})
    assert "old/ in a.tar" in repdiff.json("a.tar", "b.tar")["warnings"][0]
    assert "warnings" not in repdiff.json("a.tar", "c.tar")


def test_tar_archives_without_a_signature(repdiff):
    save(BEFORE, "b")
    subprocess.run(["tar", "czf", "old.tgz", "--format=v7", "b"], check=True)
    assert repdiff("old.tgz", "b").returncode == 0
    save({"none.tgz": gzip.compress(tar({}))})
    assert "none.tgz: the archive is empty" in refusal(repdiff, "none.tgz", "b")


def test_tmpdir_may_lie_in_the_other_directory(repdiff):
    save({"a.tar": tar(BEFORE, "old/")})
    save(BEFORE, "b")
    os.mkdir("b/tmp")
    assert repdiff("a.tar", "b", env=os.environ | {"TMPDIR": "b/tmp"}).returncode == 0


def test_a_policy_knows_a_file_by_its_inner_name(repdiff):
    counts = np.arange(10**9, 10**9 + 9, dtype="i4")
    save({"a/n.bin.gz": gzip.compress(counts.tobytes()), "b/n.bin": (counts + 1).tobytes()})
    for text in (
        '[[file]]\nfiles = "n.bin"\ndtype = "i32"\n[[file]]\nfiles = "*"\ndtype = "f32"\n',
        'dtype = "f32"\n[[rule]]\nfiles = "*.bin"\nexact = true\n',
    ):
        save({"p.toml": text.encode()})
        for pair in ("a", "b"), ("a/n.bin.gz", "b/n.bin"):
            assert repdiff(*pair, "--policy", "p.toml").returncode == 1


def test_a_header_is_found_once_compressed(repdiff):
    meta = b"nDims=[1];\ndimList=[500,1,500];\ndataprec=['float32'];\nnrecords=[1];\n"
    for side, values in ("a", X), ("b", NEAR):
        save({"t.data": values.astype(">f4").tobytes(), "t.meta": meta}, side)
    subprocess.run(["gzip", "-r", "a"], check=True)
    assert repdiff.json("a/t.data.gz", "b/t.data")["verdict"] == "close"


def test_an_archived_hdf5_file_takes_no_data_from_outside(repdiff):
    with h5py.File("live.h5", "w") as file:
        file["x"] = X
    for side, x in ("a", h5py.ExternalLink(os.path.abspath("live.h5"), "x")), ("b", X):
        os.mkdir(side)
        with h5py.File(f"{side}/all.h5", "w") as file:
            file["x"] = x
    shutil.make_archive("a", "tar", "a")
    assert "live.h5, which is not in the archive" in refusal(repdiff, "a.tar", "b")


def test_what_macos_adds_is_left_out(repdiff):
    attributes = b"\0\5\26\7" + bytes(60)
    save({"a.zip": zipped(BEFORE | {"__MACOSX/sub/._é.csv": attributes})})
    save({"b.tar": tar(BEFORE | {"._x.f32": attributes}), "c.tar": tar(BEFORE | {"._x": b"1"})})
    assert [repdiff("a.zip", b).returncode for b in ("b.tar", "c.tar")] == [0, 1]
    save(BEFORE | {"._x.f32": attributes}, "b")
    assert repdiff("b.tar", "b").returncode == 0


def test_links_and_sparse_files_as_gnu_tar_stores_them(repdiff):
    save(BEFORE, "b")
    os.link("b/x.f32", "b/hard.f32")
    os.symlink("../x.f32", "b/sub/soft.f32")
    os.symlink("sub", "b/latest")
    save({"b/holes.u8": b"1"})
    os.truncate("b/holes.u8", 1 << 20)
    subprocess.run(["tar", "cSzf", "a.tgz", "b", "b/x.f32"], check=True)
    assert verdicts(repdiff.json("a.tgz", "b")) == verdicts(repdiff.json("b", "b"))


def test_a_link_out_of_the_archive_is_refused_unless_it_is_left_out(repdiff):
    save(AFTER | {"input": b"1"}, "b")
    for target in os.path.abspath("b/input"), "../../b/input":
        save({"a.tar": tar(BEFORE | {"input": (tarfile.SYMTYPE, target)})})
        assert "a.tar/input: it is a link to something" in refusal(repdiff, "a.tar", "b")
        assert repdiff("a.tar", "b", "--exclude-files", "input").returncode == 0


@pytest.mark.parametrize(
    "content, cause",
    [
        (tar({"../../out": b"1"}), '".."'),
        (tar([("x", b"1"), ("./x", b"2")]), "clashes"),
        (tar([("d", (tarfile.SYMTYPE, "../..")), ("d/out", b"1")]), "clashes"),
        (tar({"x": (tarfile.LNKTYPE, "../../a.tar")}), '".."'),
        (tar({"x": (tarfile.LNKTYPE, "y")}), "hard link"),
        (tar({"x": (tarfile.CHRTYPE, "")}), "not a regular file"),
        (tar({"d/" * 70 + "x": b"1"}), "levels"),
        (tar({"x": bytes(512), "y": b"1"})[:1024], "truncated"),
        (gzip.compress(tar({"x": bytes(512), "y": b"1"})[:1024]), "truncated"),
        (tar(BEFORE)[:2000], "runcated"),
        (tar(BEFORE) + b"x", "cannot unpack"),
        (tar(BEFORE) + b"x" * 512, "cannot unpack"),
        (gzip.compress(tar(BEFORE)) + b"x", "what follows"),
        (gzip.compress(tar(BEFORE) + bytes(1 << 20))[:-8] + bytes(8), "damaged"),
    ],
    ids=range(14),
)
def test_a_tar_archive_that_is_refused(repdiff, content, cause):
    save({"a.tar": content})
    save(BEFORE, "b")
    assert cause in refusal(repdiff, "a.tar", "b")
    assert sorted(os.listdir()) == ["a.tar", "b", "spool"]


def test_tar_archives_that_were_joined_are_read_whole(repdiff):
    save({"a.tar": tar(BEFORE) + tar({"more": b"1"})})
    save(BEFORE, "b")
    assert verdicts(repdiff.json("a.tar", "b"))["more"] == "different"


def test_a_damaged_zip_archive(repdiff):
    with zipfile.ZipFile(memory := io.BytesIO(), "w") as archive:
        archive.writestr("x.txt", "1.000000001")
    whole = memory.getvalue()
    save({"b/x.txt": b"1.000000001"})
    for content in whole[:-1], whole + b"x", whole.replace(b"001", b"002"):
        save({"a.zip": content})
        assert "a.zip: " in refusal(repdiff, "a.zip", "b")


def test_what_expands_too_far_is_refused(repdiff):
    zeros = zstd(bytes(1 << 24)) * 1000
    (about := tarfile.TarInfo("x")).size = 1000 << 24
    save({"a.u8.zst": zeros, "a.tar.zst": zstd(about.tobuf()) + zeros, "b/x": b"1"})
    assert "1,100 times" in refusal(repdiff, "a.tar.zst", "b")
    save({"a.u8.zst": zeros[: len(zeros) // 50]})
    assert "1,100 times" in refusal(repdiff, "a.u8.zst", "b/x")


@pytest.mark.parametrize(
    "name, content",
    [
        ("x.nc.gz", gzip.compress(b"not NetCDF")),
        ("x.gz", gzip.compress(X.tobytes())[:-9]),
        ("x.tar", tar({"empty.nc": b""})),
        ("x.tar", tar([("x", b"1"), ("x", b"2")])),
    ],
    ids=range(4),
)
def test_a_copy_of_what_cannot_be_read_does_not_pass(repdiff, name, content):
    for side in "ab":
        save({name: content}, side)
    run = repdiff(f"a/{name}", f"b/{name}")
    assert (run.returncode, f"a/{name}" in run.stderr) == (2, True)


def test_an_archive_inside_a_directory_is_compared_by_its_bytes(repdiff):
    save({"a/x.tgz": gzip.compress(tar(BEFORE)), "b/x.tgz": gzip.compress(tar(AFTER))})
    run = repdiff("-q", "a", "b")
    assert (run.returncode, "tar archive" in run.stderr) == (1, True)


def test_a_selection_does_not_hide_a_damaged_file(repdiff, root):
    content = (root / "testdata/old.nc").read_bytes()
    whole = gzip.compress(content)
    for side, packed in ("a", whole), ("b", whole[:-8] + bytes(8)):
        save({"x.nc": content, "y.nc.gz": packed}, side)
    assert "b/y.nc.gz: its gzip data is damaged" in refusal(repdiff, "a", "b", "--only", "t")


def test_a_zip_file_of_arrays_is_an_archive_unless_it_is_named_npz(repdiff):
    np.savez("a.npz", x=X)
    shutil.copy("a.npz", "a.zip")
    zipfile.ZipFile("a.zip").extractall("b")
    for b in "a.zip", "b":
        assert verdicts(repdiff.json("a.zip", b)) == {"x.npy": "identical"}
    assert "only files or only directories" in refusal(repdiff, "a.npz", "b")


def test_members_that_refer_to_others(repdiff):
    meta = b"nDims=[1];\ndimList=[500,1,500];\ndataprec=['float32'];\nnrecords=[1];\n"
    for side, values in ("a", X), ("b", NEAR):
        save({"t.data": values.astype(">f4").tobytes(), "t.meta": meta}, side)
        with h5py.File(f"{side}/part.h5", "w") as file:
            file["x"] = values
        with h5py.File(f"{side}/all.h5", "w") as file:
            file["x"] = h5py.ExternalLink("part.h5", "x")
    shutil.make_archive("a", "gztar", "a")
    found = verdicts(repdiff.json("a.tar.gz", "b"))
    assert (found["all.h5"], found["t.data"]) == ("close", "close")
    # Its link must not be dropped along with its folder.
    for side in "ab":
        subprocess.run(["gzip", "-k", f"{side}/all.h5"], check=True)
    save({"b/all.h5.gz": gzip.compress(gzip.open("b/all.h5.gz").read(), mtime=1)})
    assert "expand them first" in refusal(repdiff, "--exact", "a/all.h5.gz", "b/all.h5.gz")
    with h5py.File("a/raw.h5", "w") as file:
        file.create_dataset("x", X.shape, "f4", external=[("lost", 0, X.nbytes)])
    shutil.copy("a/raw.h5", "b")
    shutil.make_archive("a", "gztar", "a")
    report = repdiff("a.tar.gz", "b", "--format", "json").stdout
    assert "its data is in a.tar.gz/lost" in report
    assert "spool" not in report


def test_stats_many_runs_truth_and_calibrate(repdiff):
    noise = np.random.default_rng(0).normal(0, 1e-6, (20, len(X))).astype("f4")
    runs = {f"{i}.tar": tar({"x.f32": (X + row).tobytes()}) for i, row in enumerate(noise)}
    save(runs | {"a.zip": zipped({"x.f32": X.tobytes()}), "b/x.f32": NEAR.tobytes()})
    save({"truth.tar": tar({"x.f64.gz": gzip.compress(X.astype("f8").tobytes())})})
    assert "a.zip/x.f32" in repdiff("stats", "a.zip").stdout
    report = repdiff.json("a.zip", "b", "0.tar", "--truth", "truth.tar")
    assert ["truth" in file["variables"][0] for file in report["files"]] == [True, True]
    assert repdiff("calibrate", "a.zip", *runs, "-o", "p.toml").returncode == 0
    assert repdiff("a.zip", "0.tar", "--policy", "p.toml").returncode == 0
    assert "is an archive" in refusal(repdiff, "a.zip", "0.tar", "--diff", "d.nc")


def test_no_room_in_tmpdir(repdiff):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    save({"a.tar": tar(BEFORE), "a.f32.gz": gzip.compress(X.tobytes())})
    save(AFTER, "b")
    for pair in ("a.tar", "b"), ("a.f32.gz", "b/x.f32"):
        assert "(set TMPDIR): File too large" in refusal(repdiff, *pair, preexec_fn=limit)
        assert "set TMPDIR" in refusal(repdiff, *pair, env=os.environ | {"TMPDIR": "absent"})


@pytest.mark.parametrize("command", [["stats", "a.tar"], ["a.tar", "b"]])
def test_an_interrupt_leaves_nothing(repdiff, spool, command):
    save({"a.tar": tar({f"{i % 9}/{i}": b"1" for i in range(5000)}), "b/x": b"1"})
    with subprocess.Popen([repdiff.path, *command], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(spool.glob("*/*/8")):
            time.sleep(0.001)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
