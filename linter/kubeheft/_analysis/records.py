"""Plain data in a file to which any process may append. Each record has a number and a checksum."""

import struct
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TypeVar, cast

from msgspec import MsgspecError, msgpack

T = TypeVar("T")

_HEADER = struct.Struct("<qII")  # its number, its length, its checksum
_decoder: Callable[[object], "msgpack.Decoder[object]"] = cache(msgpack.Decoder)


class Records:
    """The records read from one file and not yet asked for.

    They are only valid under the `name` that they were made for.
    """

    def __init__(self, name: str) -> None:
        self.unfinished = bytearray()  # the start of a record that is spoilt, or still being written
        self._name = name
        self._found: dict[int, tuple[int, bytearray]] = {}

    def __contains__(self, number: int) -> bool:
        return number in self._found

    def pack(self, number: int, value: object) -> bytes:
        record = msgpack.encode(value)
        return _HEADER.pack(number, len(record), self._checksum(number, record)) + record

    def take_in(self, added: bytes) -> None:
        self.unfinished += added
        while len(self.unfinished) >= _HEADER.size:
            number, length, checksum = _HEADER.unpack_from(self.unfinished)
            if len(self.unfinished) < (end := _HEADER.size + length):
                break
            self._found[number] = checksum, self.unfinished[_HEADER.size : end]
            del self.unfinished[:end]

    def pop(self, number: int, shape: type[T]) -> T | None:
        """Removes a record and returns its value, or None when it is spoilt."""
        checksum, record = self._found.pop(number)
        with suppress(MsgspecError):
            if checksum == self._checksum(number, record):
                return cast("T", _decoder(shape).decode(record))
        return None

    def _checksum(self, number: int, record: bytes | bytearray) -> int:
        return zlib.crc32(record, zlib.crc32(f"{self._name} {number}".encode()))
