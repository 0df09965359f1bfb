"""Which files Git ignores: those that its patterns match, unless it tracks them."""

import os
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from kubeheft._project.git import tracked_below
from kubeheft._project.patterns import Patterns
from kubeheft._project.reading import Note, Unreadable, decode, read_bytes


class _Checkout:
    def __init__(self, top: str, note: Note) -> None:
        self.top, self.note = top, note

    @cached_property
    def tracked(self) -> frozenset[str] | None:
        self.note(os.path.join(self.top, ".git", "index"))
        return tracked_below(self.top)


class Ignores(NamedTuple):
    """What is ignored among the entries of one folder."""

    checkout: _Checkout
    patterns: tuple[Patterns, ...] = ()  # the file that takes precedence comes first

    @staticmethod
    def at_top(folder: str, note: Note) -> "Ignores":
        return Ignores(_Checkout(folder, note))._with(folder, ".git/info/exclude")._with(folder, ".gitignore")

    def inside(self, folder: str) -> "Ignores":
        """Those of a folder among the entries."""
        if os.access(f"{folder}/.git", os.F_OK):
            return Ignores.at_top(folder, self.checkout.note)
        if self._matches(folder, True):
            return self._replace(patterns=(Patterns(folder, ["*"]),))
        return self._with(folder, ".gitignore") if os.access(f"{folder}/.gitignore", os.F_OK) else self

    def hides(self, path: str, is_folder: bool) -> bool:
        """Where Git cannot say what it tracks, as in an unpacked archive, every file may be part of the project."""
        return (
            self._matches(path, is_folder) and self.checkout.tracked is not None and path not in self.checkout.tracked
        )

    def _matches(self, path: str, is_folder: bool) -> bool:
        for patterns in self.patterns:
            if (verdict := patterns.verdict(path, is_folder)) is not None:
                return verdict
        return False

    def _with(self, folder: str, name: str) -> "Ignores":
        self.checkout.note(path := os.path.join(folder, name))
        with suppress(Unreadable):  # nothing is hidden by it then
            lines = decode(read_bytes(path, within=self.checkout.top if name == ".gitignore" else None)).split("\n")
            return self._replace(patterns=(Patterns(folder, lines), *self.patterns))
        return self
