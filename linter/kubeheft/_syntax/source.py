"""A file's text, as the UTF-8 bytes that all spans refer to."""

import codecs
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from io import BytesIO
from itertools import accumulate
from typing import Literal

MAX_DEPTH = 400
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"

_WORD_BYTES = frozenset(b"_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" + bytes(range(128, 256)))
_SPACE_BETWEEN_WORDS = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))


class UnreadableSource(Exception):
    """The text cannot be lowered. The message says why."""


class Source:
    def __init__(self, path: str, raw: bytes) -> None:
        if b"\0" in raw:
            raise UnreadableSource("holds NUL bytes: it is binary, or UTF-16 text")
        self.path = path
        self.language: Literal["go", "python"] = "go" if path.endswith(".go") else "python"
        self.data = raw.removeprefix(codecs.BOM_UTF8) if self.language == "go" else _python_as_utf8(raw)

    def occurrences(self, word: bytes) -> list[int]:
        """The byte offsets at which `word` stands, other than inside a longer word."""
        data, at = self.data, self.data.find(word) if word else -1
        found = []
        while at >= 0:
            end = at + len(word)
            if (at == 0 or data[at - 1] not in _WORD_BYTES) and (end == len(data) or data[end] not in _WORD_BYTES):
                found.append(at)
            at = data.find(word, end)
        return found

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1, with the column in characters."""
        line = self.line_of(offset)
        return line, len(self.data[self.line_starts[line - 1] : offset].decode(errors="replace")) + 1

    @cached_property
    def line_starts(self) -> Sequence[int]:
        return line_starts(self.data)


def words_of(data: bytes) -> set[bytes]:
    return set(data.translate(_SPACE_BETWEEN_WORDS).split())


def line_starts(data: bytes) -> Sequence[int]:
    starts = array("I", accumulate(map(len, data.splitlines(keepends=True)), initial=0))
    return starts[:-1] if data and not data.endswith((b"\n", b"\r")) else starts


def _python_as_utf8(raw: bytes) -> bytes:
    if raw.isascii():
        return raw
    from tokenize import detect_encoding

    try:
        return raw.decode(detect_encoding(BytesIO(raw).readline)[0]).encode()
    except (SyntaxError, UnicodeError, LookupError):
        # Only a file that is parsed needs to be valid, so the parser reports it.
        return raw
