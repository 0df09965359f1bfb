"""The files that can refer to one another. They are searched as text, and lowered only when a search leads there."""

from __future__ import annotations

import os.path
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Protocol

from kubeheft._flow.scopes import Scope
from kubeheft._syntax.source import Source
from kubeheft._syntax.tree import Function, Import, Module, Statement

_SMALL_FOLDER = 6
_REACH = 200  # of a neighbourhood, in bytes

# Looks at the text around a word (the line before it, the rest of the line) to rule a place out unparsed.
Neighbourhood = Callable[[bytes, bytes], object]


class Lowerer(Protocol):
    def file(self, source: Source) -> Module: ...
    def body(self, source: Source, function: Function) -> list[Statement]: ...


class File:
    def __init__(self, source: Source, lowerer: Lowerer) -> None:
        self.source = source
        self.path = source.path
        self.folder = os.path.dirname(source.path)
        self._lowerer = lowerer
        self._places: dict[str, list[int]] = {}

    @cached_property
    def module(self) -> Module:
        return self._lowerer.file(self.source)

    @cached_property
    def top(self) -> Scope:
        return Scope(self, self.module.top, None)

    @cached_property
    def imports(self) -> dict[str, list[Import]]:
        by_alias = defaultdict(list)
        for entry in dict.fromkeys(self.module.imports):
            by_alias[entry.alias].append(entry)
        return dict(by_alias)

    def body(self, function: Function) -> list[Statement]:
        if function.body is None:
            function.body = self._lowerer.body(self.source, function)
        return function.body

    def places(self, word: str, around: Neighbourhood | None = None) -> list[int]:
        """Where a word stands."""
        if word not in self._places:
            self._places[word] = self.source.occurrences(word.encode())
        data, offsets = self.source.data, self._places[word]
        if not around or not offsets:
            return offsets
        width = len(word.encode())
        return [
            at for at in offsets if around(_line_before(data, at), data[at + width : at + _REACH].partition(b"\n")[0])
        ]

    def has_any(self, *texts: bytes) -> bool:
        """Many times quicker than a regular expression with alternatives."""
        return any(map(self.source.data.__contains__, texts))

    def mentions(self, word: str, around: Neighbourhood | None = None) -> bool:
        return bool(self.places(word, around))

    def scopes_at(self, offsets: Iterable[int]) -> Iterator[Scope]:
        """The innermost scope at each offset, and the one around it where a decorator or default could be meant."""
        found: dict[Scope, None] = {}
        for offset in offsets:
            scope = self.top
            while inner := next((f for f in scope.index.functions if f.start <= offset < f.end), None):
                scope = scope.inner[inner]
            found[scope] = None
            if scope.outer and not scope.is_go:
                found[scope.outer] = None
        return iter(found)


class Program:
    def __init__(self, sources: Iterable[Source], lowerer: Lowerer, scans: int) -> None:
        """The first `scans` words are searched for directly. Only then is it worth indexing all words."""
        self._scans = scans
        self.files = {source.path: File(source, lowerer) for source in sorted(sources, key=lambda s: s.path)}
        self.folders: dict[str, list[File]] = {}
        for file in self.files.values():
            self.folders.setdefault(file.folder, []).append(file)
        self._scanned: dict[str, list[File]] = {}

    def files_with(self, word: str) -> list[File]:
        if word not in self._scanned:
            if len(self._scanned) >= self._scans:
                return self._by_word.get(word.encode(), [])
            needle = word.encode()
            self._scanned[word] = [f for f in self.files.values() if needle in f.source.data and f.mentions(word)]
        return self._scanned[word]

    def in_folder(self, folder: str, word: str) -> list[File]:
        """At least those of its files that have the word."""
        files = self.folders.get(folder, [])
        if len(files) > _SMALL_FOLDER and "_by_word" in vars(self):
            return [file for file in self._by_word.get(word.encode(), ()) if file.folder == folder]
        return files

    def scopes_with(
        self, word: str, around: Neighbourhood | None = None, files: Iterable[File] | None = None
    ) -> Iterator[Scope]:
        for file in self.files_with(word) if files is None else files:
            yield from file.scopes_at(file.places(word, around))

    @cached_property
    def _by_word(self) -> dict[bytes, list[File]]:
        index = defaultdict(list)
        for file in self.files.values():
            for word in file.source.words():
                index[word].append(file)
        return index


def _line_before(data: bytes, at: int) -> bytes:
    return data[max(at - _REACH, 0) : at].rpartition(b"\n")[2]
