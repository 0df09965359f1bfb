"""Lines up keyed values and trailing comments around an edit as gofmt does, since no Go toolchain is at hand."""

from collections.abc import Callable, Iterator
from itertools import accumulate

from msgspec import Struct
from tree_sitter import Node

from kubeheft._fix.edits import Edit

_LONGEST_PLAIN_KEY = 40  # gofmt aligns longer keys by a rule of ratios; no option's name is that long


class _Gap(Struct, frozen=True):
    """The spaces before an aligned column."""

    start: int
    end: int
    width: int  # of the line up to `start`, in characters


class _Rows:
    def __init__(self, text: bytes, root: Node) -> None:
        self._root = root
        self._lines = text.split(b"\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def value_gap(self, row: int) -> _Gap | None:
        """The gap after the key of a one-line `Key: value` that opens the row, if there is one."""
        field = next((node for node in self._opening(row) if node.type == "keyed_element"), None)
        if field is None or field.end_point[0] != row:
            return None
        key, colon, value = field.children[:3]
        if colon.type != ":" or key.end_byte - key.start_byte > _LONGEST_PLAIN_KEY:
            return None
        return self._gap(row, colon.end_byte, value.start_byte)

    def comment_gap(self, row: int) -> _Gap | None:
        """The gap before a comment that follows code and ends the row, if there is one."""
        comment = self._last_token(row)
        if comment is None or comment.type != "comment" or comment.start_point[0] != row:
            return None
        code = self._lines[row][: comment.start_byte - self._starts[row]].rstrip()
        return self._gap(row, self._starts[row] + len(code), comment.start_byte) if code else None

    def share_value_column(self, row: int) -> bool:
        """Whether `row` and the next stand in one section. A row of several fields ends its section."""
        after = (node.next_named_sibling for node in self._opening(row) if node.type == "keyed_element")
        crowded = any(node and node.type == "keyed_element" and node.start_point[0] == row for node in after)
        return self._indent(row) == self._indent(row + 1) and not crowded

    def share_comment_column(self, row: int) -> bool:
        """Whether the comments of `row` and the next line up: as for values, but what spans lines is also set apart."""
        closes = self._lines[row].lstrip().startswith((b"}", b")"))
        opens = any(node.type == "keyed_element" and node.end_point[0] > row + 1 for node in self._opening(row + 1))
        return self.share_value_column(row) and not closes and not opens

    def _indent(self, row: int) -> int:
        return len(self._lines[row]) - len(self._lines[row].lstrip())

    def _gap(self, row: int, start: int, end: int) -> _Gap:
        return _Gap(start, end, len(self._lines[row][: start - self._starts[row]].decode(errors="replace")))

    def _has_text(self, row: int) -> bool:
        return 0 <= row < len(self._lines) and bool(self._lines[row].strip())

    def _opening(self, row: int) -> Iterator[Node]:
        if self._has_text(row):
            start = self._starts[row] + self._indent(row)
            node = self._root.descendant_for_byte_range(start, start + 1)
            while node and node.start_byte == start:
                yield node
                node = node.parent

    def _last_token(self, row: int) -> Node | None:
        if not self._has_text(row):
            return None
        end = self._starts[row] + len(self._lines[row].rstrip())
        return self._root.descendant_for_byte_range(end - 1, end)


def align_values(text: bytes, root: Node, near: set[int]) -> tuple[list[Edit], set[int]]:
    """The edits that align the keyed values around the rows `near`, and the rows that they stand on."""
    rows = _Rows(text, root)
    return _align(near, rows.value_gap, rows.share_value_column)


def align_comments(text: bytes, root: Node, near: set[int]) -> list[Edit]:
    rows = _Rows(text, root)
    return _align(near, rows.comment_gap, rows.share_comment_column)[0]


def _align(
    near: set[int], gap_at: Callable[[int], _Gap | None], joins_next: Callable[[int], bool]
) -> tuple[list[Edit], set[int]]:
    edits: list[Edit] = []
    done: set[int] = set()
    for first in sorted(near):
        if first in done or not gap_at(first):
            continue
        last = first
        while gap_at(first - 1) and joins_next(first - 1):
            first -= 1
        while gap_at(last + 1) and joins_next(last):
            last += 1
        section = range(first, last + 1)
        gaps = [gap for row in section if (gap := gap_at(row))]
        column = max(gap.width for gap in gaps) + 1
        edits += [Edit(gap.start, gap.end, b" " * (column - gap.width)) for gap in gaps]
        done.update(section)
    return edits, done
