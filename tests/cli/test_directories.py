"""Whole runs: two directories."""

import fnmatch
import json
import os
import resource
import shutil

import numpy as np
import pytest


@pytest.fixture
def runs(root, tmp_path):
    """Two runs that are close."""
    for side in ["old", "new"]:
        (tmp_path / side / "sub").mkdir(parents=True)
        for name in ["f2.grib", "f10.nc", "sub/t.h5"]:
            shutil.copy(root / "testdata" / f"{side}.{name.split('.')[1]}", tmp_path / side / name)
        (tmp_path / side / "namelist").write_text("dt = 60\n")
        (tmp_path / side / "done").touch()
    return tmp_path / "old", tmp_path / "new"


def verdicts(repdiff, runs, *options):
    files = repdiff.json(*runs, *options)["files"]
    return {os.path.relpath(file["a"], runs[0]): file["verdict"] for file in files}


def test_files_are_paired_by_path_in_natural_order(repdiff, runs):
    assert list(verdicts(repdiff, runs).items()) == [
        ("done", "identical"),
        ("f2.grib", "close"),
        ("f10.nc", "close"),
        ("namelist", "identical"),
        ("sub/t.h5", "close"),
    ]
    assert repdiff(*runs).returncode == 0


def test_a_file_on_one_side_fails_unless_allowed(repdiff, runs):
    (runs[1] / "f10.nc").unlink()
    assert repdiff(*runs, "--allow-extra").returncode == 1
    assert repdiff(*runs, "--allow-missing").returncode == 0
    assert repdiff(*runs[::-1], "--allow-missing").returncode == 1
    assert repdiff(*runs[::-1], "--allow-extra").returncode == 0


@pytest.mark.parametrize("text", ["dt = 61\0", "dt = 600\0", ""])
def test_other_files_are_compared_by_their_bytes(repdiff, runs, text):
    (runs[1] / "namelist").write_text(text)
    result = repdiff(*runs, "-q", "--atol", 9)
    assert result.returncode == 1
    assert "--exclude-files" in result.stderr
    assert repdiff(*runs, "--exclude-files", "name*").returncode == 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(99)),
        lambda path: path.symlink_to("nowhere"),
        os.mkfifo,
    ],
)
def test_a_damaged_file_does_not_stop_the_rest(repdiff, root, runs, damage):
    (runs[1] / "f10.nc").unlink()
    damage(runs[1] / "f10.nc")
    shutil.copy(root / "testdata" / "bug.grib", runs[1] / "f2.grib")
    found = verdicts(repdiff, runs)
    assert [found[name] for name in ["f2.grib", "f10.nc", "sub/t.h5"]] == [
        "different",
        "error",
        "close",
    ]
    result = repdiff(*runs)
    assert result.returncode == 2
    assert "f10.nc" in result.stderr


def test_links_are_followed_but_not_loops(repdiff, runs):
    for side in runs:
        (side / "sub" / "up").symlink_to("..")
        (side / "above").symlink_to("..")
        (side / "alias").symlink_to("sub")
    assert [name for name in verdicts(repdiff, runs) if "/" in name] == ["alias/t.h5", "sub/t.h5"]


def test_no_option_hides_a_dangling_link(repdiff, runs):
    (runs[1] / "restart").symlink_to("nowhere")
    assert repdiff(*runs, "--allow-extra").returncode == 2
    assert repdiff(*runs, "--only-files", "*.nc").returncode == 2
    assert repdiff(*runs, "--exclude-files", "restart").returncode == 0


def test_an_extension_keeps_its_type_beside_dtype(repdiff, tmp_path):
    for side, first in [("a", 1), ("b", 1000)]:
        (tmp_path / side).mkdir()
        np.arange(first, first + 4, dtype="i4").tofile(tmp_path / side / "ids.i32")
    assert repdiff("a", "b", "--dtype", "f32", cwd=tmp_path).returncode == 1


def test_selections_apply_across_files(repdiff, runs):
    assert list(verdicts(repdiff, runs, "--only", "q")) == ["f2.grib", "f10.nc"]
    assert list(verdicts(repdiff, runs, "--only-files", "*.h5")) == ["sub/t.h5"]
    assert "sub/t.h5" not in verdicts(repdiff, runs, "--exclude-files", "sub")


@pytest.mark.parametrize(
    "options",
    [
        "--only typo",
        "--only t --only typo",
        "--only-files typo",
        "--exclude-files *",
        "--exclude *",
        "--by typo",
    ],
)
def test_a_selection_of_nothing_is_an_error(repdiff, runs, options):
    assert repdiff(*runs, *options.split()).returncode == 2


def test_empty_directories_are_an_error(repdiff, tmp_path):
    assert repdiff(tmp_path, tmp_path).returncode == 2


def test_many_files_need_few_descriptors(repdiff, tmp_path):
    for side in "ab":
        (tmp_path / side).mkdir()
        for i in range(600):
            np.full(8, i + (side == "b" and i == 77), "f4").tofile(tmp_path / side / f"{i}.f32")
    report = repdiff.json(
        "a",
        "b",
        "--threads",
        32,
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24)),
    )
    assert [file["a"] for file in report["files"] if file["verdict"] != "identical"] == ["a/77.f32"]


def test_reports_are_written_whole_and_never_over_an_input(repdiff, runs, tmp_path):
    report = tmp_path / "report.json"
    assert repdiff(*runs, "--report", report, "--report", tmp_path / "table.txt").returncode == 0
    written = report.read_text()
    assert written == repdiff(*runs, "--format", "json").stdout
    assert (tmp_path / "table.txt").read_text() == repdiff(*runs).stdout

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert repdiff(*runs, "--exact", "--report", report, preexec_fn=limit_file_size).returncode == 2
    assert not report.exists()
    assert not list(tmp_path.glob("*.tmp"))

    (tmp_path / "alias.json").symlink_to(runs[1] / "namelist")
    for inputs in [runs, [run / "namelist" for run in runs]]:
        assert repdiff(*inputs, "--report", tmp_path / "alias.json").returncode == 2
    assert (runs[1] / "namelist").read_text() == "dt = 60\n"
    for path in ["report.pdf", "absent/report.json"]:
        assert repdiff(*runs, "--report", tmp_path / path).returncode == 2


def test_a_report_of_many_pieces_is_written_whole_or_not_at_all(repdiff, tmp_path):
    for name, values in {"a": np.arange(3000.0), "b": np.arange(3000.0) + 1}.items():
        np.save(tmp_path / name, values)
    arguments = ["a.npy", "b.npy", "--by", 0, "--report", "out.json"]

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    assert repdiff(*arguments, cwd=tmp_path, preexec_fn=limit_file_size).returncode == 2
    assert not list(tmp_path.glob("out.*"))
    printed = repdiff(*arguments, "--format", "json", cwd=tmp_path).stdout
    assert printed == (tmp_path / "out.json").read_text()
    slices = json.loads(printed)["files"][0]["variables"][0]["slices"]
    assert [each["worst"]["b"] for each in slices] == list(range(1, 3001))


@pytest.mark.parametrize("pattern", ["a*", "*b", "a*b", "?b", "[ab]a", "a[!a]", "*]", "a[", "aa"])
def test_patterns_match_as_in_a_shell(repdiff, tmp_path, pattern):
    names = ["a", "b", "aa", "ab", "ba", "aab", "bab", "aba", "a]", "a["]
    for name in names:
        (tmp_path / name).touch()
    files = repdiff.json(tmp_path, tmp_path, "--only-files", pattern)["files"]
    assert {file["name"] for file in files} == set(fnmatch.filter(names, pattern))
