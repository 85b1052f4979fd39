"""Hands two inputs to the program, as files."""

from __future__ import annotations

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from repdiff import _inputs, _program
from repdiff._report import Report


def compare(a: object, b: object, /, **options: object) -> Report:
    """Compares `b` with the reference `a`, and returns the report.

    Each is a path, an array or tensor, or a mapping, list or tuple of those. The options are the
    program's, as in `atol=1e-6, only=["h.*"], fail_on_nan=True`. Raises `Error` if anything could
    not be compared.
    """
    words = _program.spell(options)
    as_folder = _inputs.holds_paths(a) or _inputs.holds_paths(b)
    # The order of keys is taken for that of the computation only if both sides have the same.
    with_order = [name for name, _ in _inputs.leaves(a)] == [name for name, _ in _inputs.leaves(b)]
    # Each side is written on a thread of its own, since that takes most of the time.
    with tempfile.TemporaryDirectory(prefix="repdiff-") as name, ThreadPoolExecutor(1) as pool:
        scratch = Path(name).absolute()
        saving_b = pool.submit(_inputs.path_for, b, scratch / "b", as_folder, with_order)
        path_a = _inputs.path_for(a, scratch / "a", as_folder, with_order)
        return _program.run(words, path_a, saving_b.result(), scratch)


def assert_close(a: object, b: object, /, **options: object) -> None:
    """Like `compare`, but raises `AssertionError` with the table if `a` and `b` differ."""
    __tracebackhide__ = True
    report = compare(a, b, **options)
    if not report:
        raise AssertionError(f"repdiff found differences\n{report}")
