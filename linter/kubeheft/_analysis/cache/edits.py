"""What an edit to a file changed, and where everything else in it now stands."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from kubeheft._analysis.lowerer import Lowerer
from kubeheft._facts import Place
from kubeheft._flow.evidence import Item
from kubeheft._syntax.source import Source, words_of
from kubeheft._syntax.tree import Class, Function, Module, Node, Statement

_BLANK = {"go": re.compile(rb"//[^\r\n]*|/\*.*?\*/|\s+", re.S), "python": re.compile(rb"#[^\r\n]*|\s+")}


class _Piece(NamedTuple):
    """A declaration, the header of a function or class, or the body of a function."""

    start: int
    end: int
    body_of: str | None = None


class Edit:
    """It is exact if it changed only bodies of functions, and comments and spaces between declarations."""

    def __init__(self, old: Source, new: Source, lowerer: Lowerer) -> None:
        self.path = new.path
        self._old, self._new = old, new
        trees = lowerer.file(old), lowerer.file(new)
        self._before, self._after = (list(_pieces(*each)) for each in zip((old, new), trees, strict=True))
        self._is_exact = (
            all(broken not in (old, new) for broken, _ in lowerer.problems)
            and trees[0].imports == trees[1].imports
            and _outline(old, self._before) == _outline(new, self._after)
        )

    def changes(self, item: Item) -> bool:
        kind, path, name = item
        if kind == "holders":
            return self._flips(name)
        if kind == "word":
            return name.encode() in self._words_gained_or_lost
        return path == self.path and (not self._is_exact or kind == "source" or name in self._bodies)

    def is_outline(self, item: Item) -> bool:
        return item[:2] == ("outline", self.path)

    def changes_search(self, item: Item) -> bool:
        """Whether a search of this file may now find something else."""
        kind, _, sought = item
        if kind == "pattern":
            return _matches(sought, self._old.data) != _matches(sought, self._new.data)
        if kind == "word":
            return sought.encode() in self._words_of_changed_lines
        return kind == "text" and self._flips(sought)

    def _flips(self, text: bytes) -> bool:
        return (text in self._old.data) != (text in self._new.data)

    @cached_property
    def _words_of_changed_lines(self) -> set[bytes]:
        pairs = zip(_cut(self._old, self._before), _cut(self._new, self._after), strict=True) if self._is_exact else ()
        counts = ((Counter(old.splitlines()), Counter(new.splitlines())) for old, new in pairs if old != new)
        lines = (line for old, new in counts for line in (old - new) + (new - old))
        return words_of(b" ".join(lines))

    def moved(self, place: Place) -> Place | None:
        """Where a place now stands, unless it was inside something that changed."""
        start, end = self._offset(place.start, is_end=False), self._offset(place.end, is_end=True)
        if start is None or end is None or place.start == place.end:
            return None
        first, last = self._new.line_of(start), self._new.line_of(end - 1)
        line = place.line + first - place.first_line
        return replace(place, line=line, first_line=first, last_line=last, start=start, end=end)

    def _offset(self, offset: int, is_end: bool) -> int | None:
        at = bisect_right(self._before, offset - is_end, key=lambda piece: piece.start) - 1
        if not self._is_exact or at < 0 or offset > self._before[at].end:
            return None
        old, new = self._before[at], self._after[at]
        if is_end and offset == old.end:
            return new.end
        return None if old.body_of in self._bodies else offset - old.start + new.start

    @cached_property
    def _bodies(self) -> set[str]:
        """The names of the functions whose bodies changed."""
        pairs = zip(self._before, self._after, strict=True)
        return {a.body_of for a, b in pairs if a.body_of and _text(self._old, a) != _text(self._new, b)}

    @cached_property
    def _words_gained_or_lost(self) -> set[bytes]:
        return words_of(self._old.data) ^ words_of(self._new.data)


def _pieces(source: Source, tree: Module) -> Iterator[_Piece]:
    """The pieces of a file in their order. Statements that were lowered from one, and so overlap, make one piece."""
    last = _Piece(0, 0)
    for piece in sorted(_pieces_of(source, tree.top.body or ()), key=lambda each: each[:2]):
        if piece.start < last.end:
            last = _Piece(last.start, max(last.end, piece.end))
        else:
            yield last
            last = piece
    yield last


def _pieces_of(source: Source, statements: Sequence[Statement]) -> Iterator[_Piece]:
    for statement in statements:
        value = getattr(statement, "value", None)
        if type(value) is Class and source.language == "python":
            yield _header(source, value, [*value.body.decorators, *value.bases])
            yield from _pieces_of(source, value.body.body or ())
        elif type(value) is Function and value.name:
            parameters = filter(None, (value.receiver, *value.parameters, *value.results))
            parts = (part for each in parameters for part in (each, each.type, each.default) if part)
            yield (header := _header(source, value, [*value.decorators, *parts]))
            yield from [_Piece(header.end, value.end, value.name)] * (header.end < value.end)
        else:
            yield _Piece(statement.start, statement.end)


def _header(source: Source, definition: Node, parts: Sequence[Node]) -> _Piece:
    """It takes whole lines, so that a change to the body changes no line of it."""
    starts, line = source.line_starts, source.line_of(max([definition.start, *(part.end - 1 for part in parts)]))
    end = starts[line] if line < len(starts) else len(source.data)
    return _Piece(min(each.start for each in (definition, *parts)), min(end, definition.end))


def _outline(source: Source, pieces: Sequence[_Piece]) -> list[object]:
    """All of a file but its bodies, comments between pieces, and the lines on which the pieces stand."""
    gaps = [_BLANK[source.language].sub(b"", gap) for gap in list(_cut(source, pieces))[1::2]]
    return [*gaps, *(each.body_of or (source.position(each.start)[1], _text(source, each)) for each in pieces)]


def _cut(source: Source, pieces: Sequence[_Piece]) -> Iterator[bytes]:
    """Each piece, and then what stands between it and the next."""
    for piece, following in zip(pieces, [*(each.start for each in pieces[1:]), len(source.data)], strict=True):
        yield _text(source, piece)
        yield source.data[piece.end : following]


def _text(source: Source, piece: _Piece) -> bytes:
    return source.data[piece.start : piece.end]


def _matches(pattern: bytes, data: bytes) -> list[tuple[bytes, ...]]:
    return [(found[0], *found.groups()) for found in re.finditer(pattern, data)]
