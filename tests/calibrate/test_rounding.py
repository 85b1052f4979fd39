"""The library that `calibrate --run` preloads reaches every thread, and harms nothing.

The programs wait until they see stretches begin and end, so a failure may be a timeout.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def library(repdiff, compiled):
    (path,) = Path(repdiff.path).parent.glob("repdiff-rounding-*.so")
    return path


@pytest.fixture
def perturbed(library, tmp_path):
    """Runs a command under the library, and returns the names of the programs that it perturbed."""

    def run(*command):
        environment = os.environ | {"LD_PRELOAD": str(library), "REPDIFF_ROUNDING": str(tmp_path)}
        done = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=60, check=False
        )
        assert (done.returncode, done.stderr) == (0, "")
        return {path.name for path in tmp_path.iterdir()}

    return run


def test_it_needs_only_the_c_library(library):
    listing = subprocess.check_output(["readelf", "--dynamic", library], text=True)
    needed = set(re.findall(r"NEEDED.*\[lib([\w+]+)", listing))
    assert {"c", "m"} <= needed <= {"c", "m", "dl", "rt", "pthread"}


@pytest.mark.parametrize("case", ["posix", "blocking", "many", "c11", "openmp", "fork", "exec"])
def test_threads_and_children_have_stretches(perturbed, compiled, case):
    assert perturbed(compiled("threads.c", "-fopenmp"), case) == {"threads"}


@pytest.mark.parametrize("case", ["own_timers", "every_handler", "sleeps", "transfers"])
def test_signals_and_waits_are_left_alone(perturbed, compiled, case):
    assert perturbed(compiled("signals.c"), case) == {"signals"}


@pytest.mark.parametrize("case", ["own_mode", "restored_mode", "flags", "text", "functions"])
def test_only_plain_arithmetic_changes(perturbed, compiled, case):
    program = compiled("arithmetic.c", "-fno-builtin", "-lmvec", "-lm")
    assert perturbed(program, case) == {"arithmetic"}


def test_fortran_keeps_its_own_mode_and_no_other(perturbed, compiled):
    assert perturbed(compiled("modes.f90")) == {"modes"}


def test_numpy_is_perturbed(perturbed):
    script = """if True:
        import numpy as np
        x = np.linspace(1, 2, 10_000)
        seen = set()
        while len(seen) < 10:
            seen.add((x / 3).tobytes())
        assert all(np.allclose(np.frombuffer(y), x / 3, rtol=1e-15, atol=0) for y in seen)
    """
    assert perturbed(sys.executable, "-c", script) == {Path(sys.executable).name}


def test_a_shell_that_only_counts_is_not_reported(perturbed):
    assert perturbed("sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done") == set()
