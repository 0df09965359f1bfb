"""Which lines differ between two revisions. Changes of white space do not count."""

from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from kubeheft._changes.sites import Side


class Line(NamedTuple):
    path: str  # from the top of the repository
    number: int


class Hunk(NamedTuple):
    old: range
    new: range
    path: str  # in the later revision

    def line_for(self, span: range, is_old: bool) -> Line | None:
        """The first of its lines in the later revision, if it touches a span of lines."""
        own = self.old if is_old else self.new
        if own and own.start < span.stop and span.start < own.stop:
            return Line(self.path, self.new.start if is_old else max(own.start, span.start))
        return Line(self.path, self.new.start) if not own and span.start < own.start < span.stop else None


class Edits:
    def __init__(self, base: Side, head: Side, renamed: dict[str, str]) -> None:
        """`renamed` gives the later path of each file that is known to have moved."""
        self._base, self._head = base, head
        self._later, self._earlier = renamed, {new: old for old, new in renamed.items()}
        self._hunks = cache(self._compare)

    def of(self, path: str, is_old: bool = False) -> list[Hunk]:
        """The hunks of a file, by its path in the later revision or else in the earlier one."""
        return (
            self._hunks(path, self._later.get(path, path))
            if is_old
            else self._hunks(self._earlier.get(path, path), path)
        )

    def _compare(self, old_path: str, new_path: str) -> list[Hunk]:
        old, new = (
            ["".join(line.split()) for line in side.survey.sources.lines(str(side.top / path))]
            for side, path in ((self._base, old_path), (self._head, new_path))
        )
        steps = SequenceMatcher(None, old, new).get_opcodes() if new and old != new else []
        return [Hunk(range(a + 1, b + 1), range(c + 1, d + 1), new_path) for tag, a, b, c, d in steps if tag != "equal"]
