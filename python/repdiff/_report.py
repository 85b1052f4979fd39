"""What a comparison gives back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any


class Report(Mapping[str, Any]):
    """The JSON report, by its keys. It prints as the table, and is true if the inputs agree."""

    def __init__(self, document: dict[str, Any], table: str) -> None:
        self._document = document
        self.table = table

    @property
    def verdict(self) -> str:
        """One of "identical", "close", "different" and "error"."""
        return str(self["verdict"])

    def __bool__(self) -> bool:
        return self.verdict in ("identical", "close")

    def __getitem__(self, key: str) -> Any:
        return self._document[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._document)

    def __len__(self) -> int:
        return len(self._document)

    def __repr__(self) -> str:
        return self.table


class Error(RuntimeError):
    """Something could not be compared. `report` has the rest, if the program got that far."""

    def __init__(self, message: str, report: Report | None = None) -> None:
        super().__init__(message)
        self.report = report
