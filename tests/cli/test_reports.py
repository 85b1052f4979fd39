"""What the program prints."""

import os
import pty
import re
import subprocess

import h5py
import numpy as np
import pytest


@pytest.fixture
def write_pair(tmp_path):
    def write(pairs):
        for side, name in enumerate(["a.h5", "b.h5"]):
            with h5py.File(tmp_path / name, "w") as file:
                file.update({key: pair[side] for key, pair in pairs.items()})
        return tmp_path / "a.h5", tmp_path / "b.h5"

    return write


def test_rows_have_a_line_for_each_statistic(repdiff, write_pair):
    files = write_pair({"conv10": ([1.0, 3], [1.5, 2]), "conv2": ([1.0], [np.nan]), "fc": (1, 1)})
    assert repdiff(*files, "--format", "rows").stdout.splitlines() == [
        "min-diff: conv2 ->          nan, conv10 -> -5.00000e-01, fc ->  0.00000e+00",
        "max-diff: conv2 ->          nan, conv10 ->  1.00000e+00, fc ->  0.00000e+00",
        "rel-diff: conv2 ->          nan, conv10 ->  2.00000e-01, fc ->  0.00000e+00",
    ]


def test_json_holds_every_kind_of_value(repdiff, write_pair):
    found = repdiff.variables(
        *write_pair(
            {
                "huge": ([1.7e308], [-1.7e308]),
                "id": ([2**63 - 1], [2**63 - 2]),
                "lost": ([1.0, 2], [1, np.nan]),
                "same": ([1.5], [1.5]),
                "word": (["a", "b"], ["a", "c"]),
            }
        )
    )
    assert (found["huge"]["max_diff"], found["huge"]["max_rel"]) == ("inf", 2)
    assert found["id"]["worst"] == {"index": [0], "a": 2**63 - 1, "b": 2**63 - 2}
    assert found["lost"]["worst"] == {"index": [1], "a": 2, "b": "nan"}
    assert found["word"]["worst"] == {"index": [1], "a": "b", "b": "c"}
    assert list(found["same"]) == ["name", "verdict", "dtype", "shape", "count"]


def test_two_values_get_enough_digits_to_differ(repdiff, write_pair):
    files = write_pair({"x": ([0.1], [np.nextafter(0.1, 1)])})
    assert "0.1 vs 0.10000000000000002" in repdiff(*files, "--exact").stdout
    assert "0.1 (0x1.999999999999ap-4)" in repdiff(*files, "--exact", "-v").stdout


def test_the_full_histogram_counts_each_bucket(repdiff, write_pair):
    a = np.full(10, 1.5, "f4")
    b = (a.view("i4") + np.array([0] * 4 + [1] * 3 + [2, 3, 9], "i4")).view("f4")
    lines = repdiff(*write_pair({"x": (a, b)}), "--histogram").stdout
    buckets = re.findall(r"^ +(\d+(?: to \d+)?) +(\d+) +\d+%", lines, re.MULTILINE)
    assert buckets == [("0", "4"), ("1", "3"), ("2 to 3", "2"), ("8 to 15", "1")]


@pytest.mark.parametrize("width", [80, 100, 120])
def test_many_variables_fit_the_width_and_end_with_the_failures(repdiff, write_pair, width):
    a = np.linspace(1.1, 2, 50)
    changes = [a, np.nextafter(a, 3)] * 349 + [a + 1, -a]
    files = write_pair(
        {f"encoder/layer{i}/attention/weight": (a, b) for i, b in enumerate(changes)}
    )
    result = repdiff(
        *(f.name for f in files), cwd=files[0].parent, env=os.environ | {"COLUMNS": str(width)}
    )
    lines = result.stdout.splitlines()
    assert max(map(len, lines)) <= width
    assert sum("█" in line for line in lines) == 351
    assert "FAIL  encoder/layer699/attention/weight" in lines[-8:]
    assert lines[-1].startswith("different: ")


@pytest.mark.parametrize("form", ["table", "rows"])
def test_names_and_strings_stay_text(repdiff, write_pair, form):
    hostile = "::error::\x1b[2J\r\n\u202e ##[group]"
    files = write_pair(
        {hostile: ([hostile], ["x"]), "bytes": (np.bytes_(b"\xff\x9b"), np.bytes_(b"a"))}
    )
    result = repdiff(*files, "--format", form)
    assert result.returncode == 1
    assert not re.search(
        "[\x1b\r\u202e\x9b]|##\\[|^\\s*::", result.stdout + result.stderr, re.MULTILINE
    )
    assert hostile in repdiff.variables(*files)


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_appears_only_on_a_terminal(repdiff, root, no_color):
    files = [root / "testdata" / name for name in ["old.nc", "bug.nc"]]
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    screen, terminal = pty.openpty()
    repdiff(*files, stdout=terminal, env=environment)
    assert (b"\x1b[" in os.read(screen, 4096)) == (not no_color)
    assert "\x1b" not in repdiff(*files, env=environment).stdout


def test_a_long_run_shows_progress_and_wipes_it(repdiff, root):
    screen, terminal = pty.openpty()
    old = root / "testdata" / "old.nc"
    with subprocess.Popen(
        [repdiff.path, old, "-"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
    ) as process:
        assert b"listing variables" in os.read(screen, 4096)
        process.communicate(old.read_bytes())
    assert os.read(screen, 65536).endswith(b"\r\x1b[K")


@pytest.mark.parametrize(
    "options", [["--report", "r.json"], ["--report", "r.html"], ["--diff", "d.nc"]], ids=str
)
@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_a_replaced_file_keeps_its_mode(repdiff, root, tmp_path, options, mode):
    arguments = [root / "testdata/old.nc", root / "testdata/new.nc", *options]
    written = tmp_path / options[1]
    assert repdiff(*arguments, cwd=tmp_path, umask=0o027).returncode == 0
    assert written.stat().st_mode & 0o777 == 0o640
    written.chmod(mode)
    assert repdiff(*arguments, cwd=tmp_path, umask=0o027).returncode == 0
    assert written.stat().st_mode & 0o777 == mode
