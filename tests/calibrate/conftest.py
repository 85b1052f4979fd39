import platform
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Builds a file of programs/ for `calibrate --run`, and returns the program's path."""
    if platform.machine() != "x86_64":
        pytest.skip("--run works only on x86-64")

    @cache
    def build(name, *flags):
        source = Path(__file__).parent / "programs" / name
        compiler = "gfortran" if source.suffix == ".f90" else "gcc"
        if not shutil.which(compiler):
            pytest.skip(f"{compiler} is not installed")
        program = tmp_path_factory.mktemp("program") / source.stem
        subprocess.run([compiler, "-o", program, source, *flags], check=True)
        return program

    return build
