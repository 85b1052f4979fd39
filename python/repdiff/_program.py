"""Finds the program, spells its options, and runs it."""

from __future__ import annotations

import functools
import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from repdiff._report import Error, Report

# These would end the program without a comparison, or take the table's place.
_RESERVED = {"help", "version", "format"}


@functools.cache
def _installed_program() -> str:
    # An environment that is not activated is not on the PATH, where another version may be.
    folders = os.pathsep.join(str(folder / "bin") for folder in Path(__file__).parents)
    found = shutil.which("repdiff", path=folders)
    if found is None:
        raise Error(f"no bin/repdiff is installed above {__file__}; set REPDIFF to its path")
    return found


def _execute(arguments: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [os.environ.get("REPDIFF") or _installed_program(), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


@functools.cache
def _option_names(*command: str) -> frozenset[str]:
    names = re.findall(
        r"^  (?:-\w,)?--([\w-]+)", _execute([*command, "--help"]).stdout, re.MULTILINE
    )
    return frozenset(name.replace("-", "_") for name in names) - _RESERVED


def spell(options: Mapping[str, object]) -> list[str]:
    """Keyword arguments as the words of a command line."""
    words = []
    for name, value in options.items():
        # The program never sees an option that is off, so it cannot refuse a misspelt one.
        if name not in _option_names():
            known = ", ".join(sorted(_option_names()))
            raise TypeError(f"repdiff has no option {name!r} in Python; it has {known}")
        option = "--" + name.replace("_", "-")
        if value is True:
            words.append(option)
        elif isinstance(value, Mapping):
            words += [f"{option}={_text(key)}={_text(item)}" for key, item in value.items()]
        elif isinstance(value, (list, tuple)):
            items = [_text(item) for item in value]
            words += [f"{option}={x}" for x in ([",".join(items)] if name == "shape" else items)]
        elif value is not None and value is not False:
            words.append(f"{option}={_text(value)}")
    return words


def _text(value: object) -> str:
    if isinstance(value, (str, os.PathLike)):
        return str(os.fspath(value))
    if hasattr(value, "__float__") and not isinstance(value, bool):
        return str(value.item() if hasattr(value, "item") else value)
    # Its repr would make a pattern that matches nothing.
    raise TypeError(f"an option takes text, a path or a number, not {value!r}")


def run(words: list[str], a: Path, b: Path, scratch: Path) -> Report:
    """Compares two paths. The report names those in `scratch` without that folder."""
    document = scratch / "report.json"
    done = _execute([*words, f"--report={document}", "--", str(a), str(b)])
    folder = f"{scratch}/"
    table = (done.stdout + done.stderr).replace(folder, "").rstrip()
    # A program that fails to start can end with status 1 too, but leaves no report.
    if done.returncode not in (0, 1, 2) or not document.exists():
        raise Error(table or f"repdiff ended with status {done.returncode} and no report")
    report = Report(json.loads(document.read_text("utf-8").replace(folder, "")), table)
    if done.returncode == 2:
        raise Error(table, report)
    return report


def fingerprint(path: Path, output: Path, options: Mapping[str, object]) -> Path:
    """Takes those of a comparison's options that say what is read, and how."""
    reading = {key: value for key, value in options.items() if key in _option_names("fingerprint")}
    done = _execute(["fingerprint", *spell(reading), f"--output={output}", "--", str(path)])
    if done.returncode != 0:
        raise Error(done.stderr.rstrip())
    return output
