"""Colour, wrapping, tables, and keeping text from driving the terminal."""

import os
import re
import textwrap
from collections.abc import Collection, Sequence
from typing import TextIO

from msgspec import Struct

_CODES = {"bold": "1", "dim": "2", "error": "1;31", "good": "1;32", "warning": "1;33", "frame": "1;34", "note": "1;36"}
_ESCAPE = re.compile("\x1b\\[[0-9;]*m")
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=[kMGT]?B\b)")
_LOG_COMMAND = re.compile(r"(##(?:vso|teamcity)?)\[")  # runners obey these anywhere in a line
_WIDEST = 120
_NARROWEST = 50
# Control characters, line separators, bidirectional overrides, and the bytes of a file name that are not UTF-8.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """The text as one line that cannot drive a terminal or a CI log, whatever the checked code holds."""
    text = _LOG_COMMAND.sub(r"\1\\[", text) if "##" in text else text
    return text if text.isprintable() else re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


class Terminal(Struct, frozen=True):
    colour: bool = False
    width: int = _WIDEST

    @classmethod
    def of(cls, stream: TextIO) -> "Terminal":
        if not stream.isatty():
            return cls()
        colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        try:
            columns = os.get_terminal_size(stream.fileno()).columns or _WIDEST
        except OSError:
            columns = _WIDEST
        return cls(colour, max(_NARROWEST, min(columns, _WIDEST)))

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.colour and text else text

    def wrap(self, text: str, indent: int = 0) -> list[str]:
        """Lines that fit beside `indent` columns."""
        width = max(self.width - indent, 20)
        glued = _BEFORE_UNIT.sub("\0", text)
        lines = textwrap.wrap(glued, width, break_long_words=False, break_on_hyphens=False) or [""]
        lines = [line.replace("\0", " ") for line in lines]
        return [re.sub("^::", "\\\\::", line) for line in lines]  # in a CI log, "::" starts a command

    def hang(self, lead: str, text: str, style: str | None = None) -> list[str]:
        """`text` after `lead`, with later lines set under its first."""
        indent = _length(lead)
        lines = [self.paint(line, style) if style else line for line in self.wrap(text, indent)]
        return [lead + lines[0], *(" " * indent + line for line in lines[1:])]

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[str]:
        table = [[self.paint(title, "bold") for title in header], *rows]
        widths = [max(map(_length, column)) for column in zip(*table, strict=True)]

        def padded(index: int, cell: str) -> str:
            gap = " " * (widths[index] - _length(cell))
            return gap + cell if index in right else cell + gap

        return ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in table]


def _length(text: str) -> int:
    return len(_ESCAPE.sub("", text))
