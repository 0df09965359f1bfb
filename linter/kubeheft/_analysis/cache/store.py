"""Plain data in an SQLite file that several processes may share. Failing to read or write it is no error."""

import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from typing import Any, TypeVar, cast

from msgspec import MsgspecError, msgpack

T = TypeVar("T")

_SET_UP = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entries (key, part, written, checksum, value, UNIQUE (key, part));
"""
_SPOILT = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_PATIENCE = 1  # seconds to wait for another process
_HELD_BACK = 24  # entries, before they are written together
_decoder: Callable[[object], "msgpack.Decoder[object]"] = cache(msgpack.Decoder)


class Store:
    """Values by a key and the number of a part. SQLite does not notice a changed value, so each has a checksum."""

    def __init__(self, path: str | None) -> None:
        """With no path, it holds nothing."""
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._unwritten: list[tuple[str, int, float, int, bytes]] = []

    def get(self, key: str, part: int, shape: type[T]) -> T | None:
        query = "SELECT checksum, value FROM entries WHERE key = ? AND part = ?"
        for checksum, value in self._run(query, [(key, part)]):
            with suppress(MsgspecError, TypeError):
                if checksum == _checksum(key, part, value):
                    return cast("T", _decoder(shape).decode(value))
        return None

    def put(self, key: str, part: int, value: object) -> None:
        """It can be read after the next `flush` at the latest."""
        if not self.path:
            return
        with suppress(UnicodeError, OverflowError):  # a path that is not UTF-8, or a huge number
            packed = msgpack.encode(value)
            self._unwritten.append((key, part, time.time(), _checksum(key, part, packed), packed))
        if len(self._unwritten) >= _HELD_BACK:
            self.flush()

    def flush(self) -> None:
        rows, self._unwritten = self._unwritten, []
        self._run("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", rows)

    def remove_older_than(self, moment: float) -> None:
        self._run("DELETE FROM entries WHERE written < ?", [(moment,)])

    def close(self) -> None:
        """It opens again when it is next used. A connection must not be carried into another process."""
        self.flush()
        if self._connection:
            self._connection.close()
        self._connection = None

    def _run(self, statement: str, rows: Sequence[Sequence[object]]) -> list[Any]:
        """Runs the statement for each row, in one transaction, and gives the result of the last."""
        if not self.path or not rows:
            return []
        try:
            if not self._connection:
                self._connection = sqlite3.connect(self.path, _PATIENCE, check_same_thread=False)
                self._connection.executescript(_SET_UP)
            with self._connection as database:
                return [database.execute(statement, row) for row in rows][-1].fetchall()
        except (sqlite3.Error, UnicodeError) as error:
            # The next run starts a spoilt file anew. This one does without it, and waits for it no more.
            for suffix in ("", "-wal", "-shm") if getattr(error, "sqlite_errorcode", 0) in _SPOILT else ():
                with suppress(OSError):
                    os.unlink(self.path + suffix)
            self.path = None
            return []


def digest_of(data: bytes) -> str:
    return sha256(data).hexdigest()[:40]


def digest_of_values(*values: object) -> str:
    return digest_of(ascii(values).encode())


def _checksum(key: str, part: int, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(f"{key} {part}".encode()))
