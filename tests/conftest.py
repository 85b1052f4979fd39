"""Fixtures for the tests that run the program itself, whose path is in REPDIFF."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


class Program:
    def __init__(self, path):
        self.path = str(path)

    def __call__(self, *arguments, may_crash=False, **options):
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120}
        command = [self.path, *map(str, arguments)]
        run = subprocess.run(command, check=False, encoding="utf-8", **(defaults | options))
        # A sanitizer's report ends in status 1 and a crash in 2, as some right answers do.
        printed = f"{run.stdout}{run.stderr}"
        assert not re.search(r"Sanitizer:|: runtime error: ", printed), printed
        assert may_crash or "crashed while reading" not in printed, printed
        assert "a bug in repdiff" not in printed, printed
        return run

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)

    def variables(self, *arguments):
        """The variables of a comparison, by name."""
        return {v["name"]: v for v in self.json(*arguments)["files"][0]["variables"]}


@pytest.fixture(scope="session")
def repdiff():
    os.environ.pop("COLUMNS", None)
    os.unsetenv("COLUMNS")  # GNU readline sets it without telling os.environ.
    return Program(Path(os.environ.get("REPDIFF", ROOT / "build" / "repdiff")).resolve())


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def extra_data():
    folder = os.environ.get("REPDIFF_EXTRA_DATA")
    if not folder:
        pytest.skip("REPDIFF_EXTRA_DATA does not name the folder of public test files")
    return Path(folder).resolve()


@pytest.fixture
def saved(tmp_path):
    """Saves texts or bytes as a.SUFFIX, b.SUFFIX and c.SUFFIX."""

    def files(*contents, suffix="txt"):
        paths = [tmp_path / f"{name}.{suffix}" for name in "abc"[: len(contents)]]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return paths

    return files
