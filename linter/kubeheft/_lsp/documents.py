"""Turns kubeheft's places into the editor's, which count from 0 and in code units."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec

from kubeheft._facts import Place
from kubeheft._fix.text_edits import alike_at_ends
from kubeheft._run.sources import Sources
from kubeheft._run.survey import Survey


class Buffer(NamedTuple):
    uri: str
    version: int | None
    text: bytes


class Document:
    """One open file, with the analysis that is known of it."""

    def __init__(self, path: str, buffers: Mapping[str, Buffer], run: Survey, codec: PositionCodec) -> None:
        self.path, self.buffer, self.run = path, buffers[path], run
        self._buffers, self._codec = buffers, codec

    @property
    def is_half_typed(self) -> bool:
        """If so, the analysis is of an earlier text."""
        return self.run.workspace.read(self.path) != self.buffer.text

    @cached_property
    def lines(self) -> list[str]:
        """As they were analysed."""
        return self.run.sources.lines(self.path)

    def other(self, path: str) -> "Document":
        """A file of the same analysis, which need not be open."""
        saved = Buffer(Path(path).as_uri(), None, self.run.workspace.read(path))
        return Document(path, {path: saved, **self._buffers}, self.run, self._codec)

    def location(self, place: Place) -> types.Location:
        uri = self._buffers[place.path].uri if place.path in self._buffers else Path(place.path).as_uri()
        return types.Location(uri, self.range(place))

    def range(self, place: Place) -> types.Range:
        """The name at a place, or all of the line for one in a manifest."""
        first, last = place.column, place.end_column
        if first >= last:
            line = self._line(place.path, place.line)
            first, last = len(line) - len(line.lstrip()) + 1, len(line) + 1
        return types.Range(self.position(place.line, first, place.path), self.position(place.line, last, place.path))

    def position(self, line: int, column: int | None = None, path: str | None = None) -> types.Position:
        """With no column, the end of the line."""
        before = self._line(path or self.path, line)[: column and column - 1]
        return types.Position(line - 1, self._codec.client_num_units(before))

    def as_typed(self, position: types.Position) -> types.Position | None:
        """Where a position of the analysed text stands in the buffer, unless its line is being changed."""
        above, below, added = self._unchanged
        if position.line < above:
            return position
        is_below = position.line >= len(self.lines) - below
        return types.Position(position.line + added, position.character) if is_below else None

    @cached_property
    def _unchanged(self) -> tuple[int, int, int]:
        """How many lines are as they were at the top and at the bottom, and how many have been added."""
        typed = Sources(self.run.workspace.with_unsaved({Path(self.path): self.buffer.text})).lines(self.path)
        return *alike_at_ends(self.lines, typed), len(typed) - len(self.lines)

    def _line(self, path: str, number: int) -> str:
        return "".join(self.run.sources.lines(path)[number - 1 : number])
