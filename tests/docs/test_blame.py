"""examples/blame/blame.sh names the right object. Here an object is a number, and a link a sum."""

import os
import subprocess

import pytest

COMMAND = """echo >>runs; cat "$@" | awk '{ sum += $1 } END { print sum }' >"$OUT/sum.txt" """


@pytest.fixture
def blame(repdiff, root, tmp_path):
    """`changes` are the new values of some of 32 objects, which were 100. Up to 1.5 passes."""

    def search(changes, command=COMMAND, *options):
        for build in ("old", "new"):
            (tmp_path / build / "a b").mkdir(parents=True)
        for i in range(32):
            (tmp_path / f"old/a b/{i:02}.o").write_text("100\n")
            (tmp_path / f"new/a b/{i:02}.o").write_text(f"{changes.get(i, 100)} new\n")
        return subprocess.run(
            [root / "examples/blame/blame.sh", "old", "new", command, "--atol", "1.5", *options],
            cwd=tmp_path,
            env=os.environ | {"REPDIFF": repdiff.path},
            capture_output=True,
            text=True,
            check=False,
        )

    return search


@pytest.mark.parametrize("culprit", [0, 13, 31])
def test_one_object_takes_few_runs(blame, tmp_path, culprit):
    result = blame({culprit: 102})
    assert result.returncode == 0
    assert f"to blame: a b/{culprit:02}.o\n" in result.stdout
    assert "together" not in result.stdout
    assert "another" not in result.stdout
    assert len((tmp_path / "runs").read_text()) <= 5 + 2 + 2


def test_a_second_object_is_announced(blame):
    printed = blame({5: 102, 20: 102}).stdout
    assert "to blame: a b/05.o\n" in printed
    assert "another is to blame too" in printed


def test_two_that_fail_only_together(blame):
    printed = blame({1: 101, 2: 101}).stdout
    assert "to blame: a b/02.o\n" in printed
    assert printed.count("only together with one or more of: a b/00.o a b/01.o\n") == 1
    assert "another" not in printed


def test_builds_that_agree(blame):
    result = blame({7: 101})
    assert result.returncode == 1
    assert "no object is to blame" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["echo undefined; false"], "undefined"), ([COMMAND, "--rtol", "x"], "--rtol needs")],
)
def test_trouble_blames_nothing(blame, arguments, cause):
    result = blame({3: 102}, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
