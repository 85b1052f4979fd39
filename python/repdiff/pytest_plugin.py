"""The fixture `repdiff_reference`, which compares a result with a stored one."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from repdiff import _inputs, _program, assert_close

_UPDATED = "repdiff updated"


class Reference:
    """Call it with a result, and with options as for `assert_close`.

    With `fingerprint=True`, only a fingerprint of the result is stored.
    """

    def __init__(self, test: pytest.Item) -> None:
        self._test = test
        self._names: set[str | None] = set()

    def __call__(
        self,
        result: object,
        /,
        name: str | None = None,
        fingerprint: bool = False,
        **options: object,
    ) -> None:
        __tracebackhide__ = True
        _program.spell(options)
        if name in self._names:
            raise ValueError("each result in one test needs a `name` of its own")
        self._names.add(name)
        with tempfile.TemporaryDirectory(prefix="repdiff-") as scratch:
            stem = Path(scratch, "result")
            actual = _inputs.path_for(result, stem, _inputs.holds_paths(result))
            suffix = ".fingerprint" if fingerprint else "" if actual.is_dir() else actual.suffix
            stored = self._stored_path(name, suffix)
            if self._test.config.getoption("repdiff_update"):
                if fingerprint:
                    actual = _program.fingerprint(actual, Path(scratch, "fingerprint"), options)
                _replace(stored, actual)
                self._test.user_properties.append((_UPDATED, str(stored)))
            elif not stored.exists():
                pytest.fail(f"there is no reference {stored}; --repdiff-update writes it")
            else:
                assert_close(stored, actual, **options)

    def _stored_path(self, name: str | None, suffix: str) -> Path:
        test = self._test
        # An escaped name has no "@", so no two tests share a file.
        parts = [*test.nodeid.split("::")[1:], *([] if name is None else [name])]
        stem = "@".join(map(_inputs.file_name, parts))
        return test.path.parent / "references" / test.path.stem / (stem + suffix)


def _replace(stored: Path, actual: Path) -> None:
    """Copies first, so that a failure leaves the old reference whole."""
    stored.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".repdiff-", dir=stored.parent) as scratch:
        draft = Path(scratch, "new")
        if actual.is_dir():
            shutil.copytree(actual, draft)
        else:
            shutil.copyfile(actual, draft)
        if os.path.lexists(stored):
            stored.rename(Path(scratch, "old"))
        draft.rename(stored)


@pytest.fixture
def repdiff_reference(request: pytest.FixtureRequest) -> Reference:
    """Compares a result with this test's file under references/, beside the test's module."""
    return Reference(request.node)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("repdiff").addoption(
        "--repdiff-update",
        action="store_true",
        help="store the results given to repdiff_reference, instead of comparing them",
    )


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    for outcome in ("passed", "failed"):
        for report in terminalreporter.getreports(outcome):
            for key, path in report.user_properties:
                if key == _UPDATED:
                    terminalreporter.write_line(f"{_UPDATED} {path}")
