"""Compares files, arrays and tensors with the repdiff program, which makes every verdict."""

from repdiff._compare import assert_close, compare
from repdiff._record import record
from repdiff._report import Error, Report

__all__ = ["Error", "Report", "assert_close", "compare", "record"]
