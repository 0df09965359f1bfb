"""Where the workers of a pool with no cache hand one another what they have built of one unit: a temporary file."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from kubeheft._analysis.records import Records

T = TypeVar("T")

_BLOCK = 1 << 16  # bytes


class Exchange:
    """The file that workers share for one unit.

    Whatever cannot be had from it, a worker builds for itself. It stays open, as it is used thousands of times.
    """

    def __init__(self, path: str, files: Sequence[str]) -> None:
        self._writer = open(path, "ab", buffering=0)  # noqa: SIM115
        self._reader = open(path, "rb", buffering=0)  # noqa: SIM115
        self._records = Records("exchange")
        self._files = {file: position for position, file in enumerate(files, 1)}

    def number(self, file: str, part: int) -> int:
        """The record number for a part of a file. Small numbers are left for what belongs to the whole unit."""
        return (self._files[file] << 32) + part

    def __contains__(self, part: int) -> bool:
        while part not in self._records and (added := self._reader.read(_BLOCK)):
            self._records.take_in(added)
        return part in self._records

    def read(self, part: int, shape: type[T]) -> T | None:
        return self._records.pop(part, shape) if part in self else None

    def add(self, part: int, value: object) -> None:
        with suppress(OSError):
            self._writer.write(self._records.pack(part, value))
