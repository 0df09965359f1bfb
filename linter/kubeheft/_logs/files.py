"""Opens a log, and cuts it into blocks of whole records."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

import webencodings

from kubeheft._errors import InputError
from kubeheft._logs.budget import RECORD, STATED, Budget
from kubeheft._logs.omissions import Omissions

STANDARD_INPUT = "-"
BLOCK = 1 << 18
LONGEST_RECORD = 16 << 20


class _Counted:
    """A stream that knows how much was read of it, as a pipe does not."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.position = stream, 0
        self.opening = self._unread = stream.read(2)

    def read(self, size: int) -> bytes:
        data, self._unread = self._unread + self._stream.read(max(size - len(self._unread), 0)), b""
        self.position += len(data)
        return data


class LogFile:
    def __init__(self, name: str, stream: IO[bytes], budget: Budget) -> None:
        self.name, self._budget = name, budget
        self.stored = _Counted(stream)
        is_gzip = self.stored.opening == b"\x1f\x8b"
        # In small steps, so that what lies before a break in a compressed file is not lost with it.
        self._step = gzip.GzipFile(fileobj=self.stored, mode="rb").read1 if is_gzip else self.stored.read  # type: ignore[call-overload]
        self._decoder = webencodings.IncrementalDecoder("utf-8")
        self._line_ends = io.IncrementalNewlineDecoder(None, translate=True)
        self.left_out = Omissions()
        self.doubts: dict[str, str] = {}  # a sentence for each column that could not be used
        self.delimiter, self.line = "", 0  # of a table, and of the row that is being read
        self.has_counts: set[bool] = set()  # what its rows have answered
        self.too_long = 0  # records
        self.is_cut = False
        self.signature = self._read()
        self.head = self._recoded(self.signature)

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self.name}{f':{self.line}' if self.line else ''}: {cause}")

    def spend(self, records: int, size: int = 0, on: str = "") -> None:
        if not self._budget.spend(RECORD * records + size):
            raise self.refusal(f"{on or 'it expands'} past the limit for a log: {STATED}")

    def blocks(self, end: bytes) -> Iterator[bytes]:
        """The text in pieces that each close with `end`, but for the last. A record that is too long is left out."""
        rest, data, is_skipping = b"", self.head, False
        while data:
            if is_skipping:
                _, found, after = (rest + data).partition(end)
                data, rest, is_skipping = (after, b"", False) if found else (b"", data[-len(end) :], True)
            rest += data
            if not is_skipping and (cut := rest.rfind(end, max(len(rest) - len(data) - len(end), 0))) >= 0:
                yield rest[: cut + len(end)]
                rest = rest[cut + len(end) :]
            elif len(rest) > LONGEST_RECORD:
                self.too_long, rest, is_skipping = self.too_long + 1, b"", True
            data = self._recoded(self._read(is_skipping))
        if rest and not is_skipping:
            yield rest

    def _read(self, is_skipping: bool = False) -> bytes:
        data, before = b"", self.stored.position
        try:
            while len(data) < BLOCK and not self.is_cut and (more := self._step(BLOCK)):
                data += more
        except (EOFError, zlib.error, gzip.BadGzipFile):
            self.is_cut = True
        self._budget.earn(0 if is_skipping else self.stored.position - before)
        self.spend(0, len(data), "text with no end of a record goes on" if is_skipping else "")
        return data

    def _recoded(self, data: bytes) -> bytes:
        """As UTF-8 with plain line ends."""
        return self._line_ends.decode(self._decoder.decode(data, final=not data), final=not data).encode()


@contextmanager
def opened(name: str, budget: Budget) -> Iterator[LogFile]:
    shown = "standard input" if name == STANDARD_INPUT else name
    if name == STANDARD_INPUT and sys.stdin is None:
        raise InputError("standard input is closed")
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if name == STANDARD_INPUT else stack.enter_context(open(name, "rb"))
            yield LogFile(shown, stream, budget)
    except OSError as error:
        raise InputError(f"{shown}: {(error.strerror or 'unreadable').lower()}") from None


def log_files(names: list[str]) -> list[str]:
    """The files that the names stand for. A folder stands for those in and below it, as rotation leaves them."""
    files: list[str] = []
    for name in names:
        below = sorted(os.path.join(top, each) for top, _, own in os.walk(name) for each in own if each[0] != ".")
        if name != STANDARD_INPUT and os.path.isdir(name) and not any(map(os.path.isfile, below)):
            raise InputError(f"{name}: this folder holds no file")
        files += [name] if name == STANDARD_INPUT or not below else filter(os.path.isfile, below)
    return list({os.path.realpath(each): each for each in files}.values())
