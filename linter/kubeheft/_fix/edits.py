"""Byte edits to UTF-8 source, and the ones that Go and Python share."""

import re
from collections.abc import Iterable

from msgspec import Struct

PAGE_SIZE = 500  # as kubectl and informers ask for

_LINE = re.compile(rb"(?P<indent>[ \t]*)[^\r\n]*(?P<newline>\r?\n?)")
_COMMA = re.compile(rb"[ \t]*,[ \t]*|[ \t]*")


class Edit(Struct, frozen=True, order=True):
    start: int
    end: int
    text: bytes = b""

    def overlaps(self, other: "Edit") -> bool:
        return self.start < other.end and other.start < self.end


def apply(text: bytes, edits: Iterable[Edit]) -> bytes:
    for edit in sorted(edits, reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def shifted(start: int, end: int, edits: Iterable[Edit]) -> tuple[int, int]:
    """Where a span stands once `edits` are made."""
    growth = [(edit, len(edit.text) - (edit.end - edit.start)) for edit in edits]
    before, inside = (by for edit, by in growth if edit.end <= start), (by for edit, by in growth if edit.start < end)
    return start + sum(before), end + sum(inside)


class Line(Struct, frozen=True):
    start: int
    end: int  # before the line end
    newline: bytes
    indent: bytes

    @property
    def next(self) -> int:
        return self.end + len(self.newline)

    def opens_with(self, offset: int) -> bool:
        return self.start + len(self.indent) == offset

    @property
    def blank(self) -> bool:
        return self.opens_with(self.end)


def line_at(text: bytes, offset: int) -> Line:
    start = max(text.rfind(b"\n", 0, offset), text.rfind(b"\r", 0, offset)) + 1
    line = _LINE.match(text, start)
    assert line  # it matches the empty string too
    return Line(start, line.start("newline"), line["newline"], line["indent"])


def line_before(text: bytes, line: Line) -> Line:
    return line_at(text, max(0, line.start - (2 if text[: line.start].endswith(b"\r\n") else 1)))


def add_line_after(text: bytes, start: int, end: int, item: bytes) -> Edit:
    """Puts `item` on a new line below the item at `start:end`, indented like it."""
    last = line_at(text, end)
    return Edit(last.next, last.next, line_at(text, start).indent + item + last.newline)


def remove_statement(text: bytes, start: int, end: int, comment: bytes) -> Edit | None:
    """Removes what stands alone on its line. A comment beside it stays."""
    first, last = line_at(text, start), line_at(text, end)
    rest = text[end : last.end].lstrip()
    if not first.opens_with(start):
        return None
    if rest:
        return Edit(start, last.end - len(rest)) if rest.startswith(comment) else None
    above, below = line_before(text, first), line_at(text, last.next)
    if below.blank and (above.blank or text[above.start : above.end].endswith(b"{")):
        return Edit(first.start, below.next)
    if above.blank and text[below.start : below.end].lstrip().startswith(b"}"):
        return Edit(above.start, last.next)
    return Edit(first.start, last.next)


def remove_item(text: bytes, start: int, end: int, comment: bytes) -> Edit | None:
    """Removes one item of a bracketed list, with one comma."""
    gap = _COMMA.match(text, end)
    assert gap  # it matches the empty string too
    if alone := remove_statement(text, start, gap.end(), comment):
        return alone
    has_comma = b"," in gap[0]
    ends_line = gap.end() == line_at(text, end).end or text.startswith(comment, gap.end())
    if has_comma and not ends_line:
        return Edit(start, gap.end())
    before = text[:start].rstrip()
    previous = line_at(text, len(before))
    if previous.start != line_at(text, start).start and comment in text[previous.start : previous.end]:
        return None  # the comma that seems to precede it may be a comment's
    if before.endswith(b","):
        return Edit(len(before) - 1, end)
    return Edit(start, end + len(gap[0].rstrip())) if before.endswith((b"(", b"{")) else None
