"""Opens a log, and cuts it into blocks of whole records."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

from kubeheft._errors import InputError

STANDARD_INPUT = "-"
BLOCK = 1 << 18
LONGEST_RECORD = 16 << 20
_LONGEST_SKIP = 16 * LONGEST_RECORD


class LogFile:
    def __init__(self, name: str, stream: IO[bytes], raw: IO[bytes]) -> None:
        self.name = name
        self._stream, self._raw = stream, raw
        self.too_long = 0  # records
        self.is_cut = False
        self.head = self._read().removeprefix(codecs.BOM_UTF8)

    def position(self) -> int:
        """The bytes that have been read from the disk, or 0 for a pipe."""
        return self._raw.tell() if self._raw.seekable() else 0

    def blocks(self, end: bytes) -> Iterator[bytes]:
        """The text in pieces that each close with `end`, but for the last. A record that is too long is left out."""
        rest, data, skipped = b"", self.head, 0
        while data:
            if skipped:
                _, found, rest = (rest + data).partition(end)
                data, rest, skipped = (rest, b"", 0) if found else (b"", data[-len(end) :], skipped + len(data))
            if skipped > _LONGEST_SKIP:
                raise InputError(f"{self.name}: {_LONGEST_SKIP >> 20} MiB with no end of a record: it is not a log")
            rest += data
            if not skipped and (cut := rest.rfind(end, max(len(rest) - len(data) - len(end), 0))) >= 0:
                yield rest[: cut + len(end)]
                rest = rest[cut + len(end) :]
            elif len(rest) > LONGEST_RECORD:
                self.too_long, rest, skipped = self.too_long + 1, b"", len(rest)
            data = self._read()
        if rest and not skipped:
            yield rest

    def _read(self) -> bytes:
        data = b""
        try:
            # In small steps, so that what lies before a break in a compressed file is not lost with it.
            while (
                len(data) < BLOCK
                and not self.is_cut
                and (more := getattr(self._stream, "read1", self._stream.read)(BLOCK))
            ):
                data += more
        except (EOFError, zlib.error, gzip.BadGzipFile):
            self.is_cut = True
        return data


@contextmanager
def opened(name: str) -> Iterator[LogFile]:
    shown = "standard input" if name == STANDARD_INPUT else name
    if name == STANDARD_INPUT and sys.stdin is None:
        raise InputError("standard input is closed")
    try:
        with ExitStack() as stack:
            raw = sys.stdin.buffer if name == STANDARD_INPUT else stack.enter_context(open(name, "rb"))
            buffered = raw if isinstance(raw, io.BufferedReader) else io.BufferedReader(raw)  # type: ignore[type-var]
            stream: IO[bytes] = buffered
            if buffered.peek(2).startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.GzipFile(fileobj=buffered))  # type: ignore[arg-type]
            elif buffered.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                stream = _Recoded(buffered)  # type: ignore[assignment]
            yield LogFile(shown, stream, raw)
    except OSError as error:
        raise InputError(f"{shown}: {(error.strerror or 'unreadable').lower()}") from None


class _Recoded:
    """UTF-16, as PowerShell writes what it redirects, read as UTF-8."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._text = codecs.getreader("utf-16")(stream, "replace")

    def read(self, size: int) -> bytes:
        return self._text.read(size).encode(errors="replace")


def log_files(names: list[str]) -> list[str]:
    """The files that the names stand for. A folder stands for those in and below it, as rotation leaves them."""
    files: list[str] = []
    for name in names:
        below = sorted(os.path.join(top, each) for top, _, own in os.walk(name) for each in own if each[0] != ".")
        if name != STANDARD_INPUT and os.path.isdir(name) and not any(map(os.path.isfile, below)):
            raise InputError(f"{name}: this folder holds no file")
        files += [name] if name == STANDARD_INPUT or not below else filter(os.path.isfile, below)
    return list({os.path.realpath(each): each for each in files}.values())
