"""A change to a text, by line and column, as editors take it."""

import re
from itertools import takewhile

from msgspec import Struct

_CHARACTER = re.compile(r"\r\n|.", re.S)  # no position lies inside a CRLF
_LINE_END = re.compile(r"\r\n|\r|\n")


class TextEdit(Struct, frozen=True):
    """Lines and columns start at 1, and the end is exclusive. Columns count characters, of which a BOM is none."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


def edit_between(before: str, after: str) -> TextEdit:
    """The shortest edit that turns one text into the other."""
    old, new = _CHARACTER.findall(before), _CHARACTER.findall(after)
    head, tail = alike_at_ends(old, new)
    start, end = _position_after(old[:head]), _position_after(old[: len(old) - tail])
    return TextEdit(*start, *end, "".join(new[head : len(new) - tail]))


def alike_at_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many items are the same at the start, and how many of the rest at the end."""
    head = _count_alike(old, new)
    return head, _count_alike(old[head:][::-1], new[head:][::-1])


def _count_alike(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _position_after(characters: list[str]) -> tuple[int, int]:
    lines = _LINE_END.split("".join(characters))
    return len(lines), len(lines[-1]) + 1
