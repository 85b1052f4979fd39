"""The pytest fixture, in a project of its own."""

import os
import subprocess
import sys

import pytest

TESTS = """
import os, pathlib, numpy, pytest

VALUE = float(os.environ["VALUE"])

@pytest.mark.parametrize("case", ["../a", "b"])
def test_arrays(repdiff_reference, case):
    repdiff_reference({"x": numpy.full(3, VALUE * len(case))}, rtol=0.01)

class TestFiles:
    def test_both(self, repdiff_reference, tmp_path):
        (tmp_path / f"{VALUE}.txt").write_text("only this run has this file")
        (tmp_path / "out.txt").write_text(f"energy {VALUE:.6f}")
        repdiff_reference(tmp_path / "out.txt", "log", rtol=0.01)
        repdiff_reference(tmp_path, "folder", rtol=0.01, only_files="out.txt")
"""


@pytest.fixture
def run(root, tmp_path):
    def run_pytest(*options, value=1, tests=TESTS):
        (tmp_path / "test_model.py").write_text(tests)
        environment = os.environ | {
            "PYTHONPATH": str(root / "python"),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "VALUE": str(value),
        }
        command = [sys.executable, "-B", "-m", "pytest", "-p", "repdiff.pytest_plugin", *options]
        command.append(f"--basetemp={tmp_path / 'temporary'}")
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.stdout

    return run_pytest


def test_a_missing_reference_fails_and_is_not_written(run, tmp_path):
    printed = run()
    assert " 3 failed in " in printed
    assert "--repdiff-update writes it" in printed
    assert not (tmp_path / "references").exists()


def test_references_change_only_with_the_flag(run, tmp_path):
    def stored():
        folder = tmp_path / "references/test_model"
        return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}

    assert run("--repdiff-update").count("repdiff updated ") == 4
    assert stored() == {
        "test_arrays[..%2Fa].safetensors",
        "test_arrays[b].safetensors",
        "TestFiles@test_both@log.txt",
        "TestFiles@test_both@folder/out.txt",
        "TestFiles@test_both@folder/1.0.txt",
    }
    printed = run(value=2)
    assert " 3 failed in " in printed
    assert "values differ by more than" in printed
    assert "= 3 passed in " in run(value=1.001)
    run("--repdiff-update", value=2)
    assert "TestFiles@test_both@folder/1.0.txt" not in stored()
    assert "= 3 passed in " in run(value=2)


def test_mistakes_fail_while_updating_too(run):
    tests = """
def test_twice(repdiff_reference):
    repdiff_reference([1.0])
    repdiff_reference([2.0])

def test_misspelt(repdiff_reference):
    repdiff_reference([1.0], atoll=1)
"""
    printed = run("--repdiff-update", tests=tests)
    assert "ValueError: each result in one test needs a `name`" in printed
    assert "TypeError: repdiff has no option 'atoll'" in printed


def test_a_fingerprint_may_be_stored_in_place_of_the_result(run, tmp_path):
    tests = """
import os, numpy
def test_large(repdiff_reference):
    values = numpy.linspace(1, 2, 100_000) * float(os.environ["VALUE"])
    repdiff_reference({"x": values}, fingerprint=True, norm_tol=1e-3)
"""
    run("--repdiff-update", tests=tests)
    (stored,) = (tmp_path / "references/test_model").iterdir()
    assert stored.name == "test_large.fingerprint" and stored.stat().st_size < 1200
    assert "= 1 passed in " in run(value=1.001, tests=tests)
    assert "estimated rel-diff" in run(value=1.01, tests=tests)
