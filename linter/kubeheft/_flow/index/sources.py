"""The files that can refer to one another. They are searched as text, and lowered only when a search leads there."""

from __future__ import annotations

import os.path
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import Protocol

from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.languages.language import Language
from kubeheft._syntax.source import Source, words_of
from kubeheft._syntax.tree import Function, Import, Module, Statement

_REACH = 200  # of a neighbourhood, in bytes

# Looks at the text around a word (the line before it, the rest of the line) to rule a place out unparsed.
Neighbourhood = Callable[[bytes, bytes], object]


class TreeSupplier(Protocol):
    def file(self, source: Source) -> Module: ...
    def body(self, source: Source, function: Function) -> list[Statement]: ...


class File:
    def __init__(self, source: Source, lowerer: TreeSupplier, sources: SourceSet) -> None:
        self.source = source
        self.language = sources.language
        self.path = source.path
        self.folder = os.path.dirname(source.path)
        self._lowerer = lowerer
        self._sources = sources
        self._places: dict[tuple[str, Neighbourhood | None], list[int]] = {}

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
        """The byte offsets at which a word stands. A word is one name, with no dots or spaces."""
        if self._sources.is_indexed and self not in self._sources.files_with(word):
            return []
        if (found := self._places.get((word, around))) is None:
            found = self._filtered(word, around) if around else self.source.occurrences(word.encode())
            self._places[word, around] = found
        return found

    def _filtered(self, word: str, around: Neighbourhood) -> list[int]:
        data, width = self.source.data, len(word.encode())
        return [
            at
            for at in self.places(word)
            if around(
                data[at - _REACH if at > _REACH else 0 : at].rpartition(b"\n")[2],
                data[at + width : at + _REACH].partition(b"\n")[0],
            )
        ]

    def words(self) -> set[bytes]:
        return words_of(self.source.data)

    def has_any(self, *texts: bytes) -> bool:
        """Whether the file holds any of the texts. Many times quicker than a regular expression with alternatives."""
        return any(map(self.source.data.__contains__, texts))

    def mentions(self, word: str, around: Neighbourhood | None = None) -> bool:
        if self._sources.is_indexed and not around:
            return self in self._sources.files_with(word)
        return bool(self.places(word, around))

    def ref_at(self, start: int, end: int) -> Ref:
        """The node with this span, or else the function or file that holds it."""
        scopes = list(self.scopes_at([start]))
        for scope in (*scopes, *filter(None, [scopes[0].outer])):
            for nodes in (scope.index.calls, scope.index.parents):
                if node := next((each for each in nodes if each.start == start and each.end == end), None):
                    return Ref(node, scope)
        return Ref(scopes[0].node, scopes[0])

    def scopes_at(self, offsets: Iterable[int]) -> Iterator[Scope]:
        """The innermost scope at each offset, and the one around it where a decorator or default could be meant."""
        found: dict[Scope, None] = {}
        for offset in offsets:
            scope = self.top
            while inner := scope.inner_at(offset):
                scope = inner
            found[scope] = None
            if scope.outer and self.language.runs_definitions:
                found[scope.outer] = None
        return iter(found)


class SourceSet:
    def __init__(
        self,
        language: Language,
        sources: Iterable[Source],
        lowerer: TreeSupplier,
        sources_with: Callable[[str], Iterable[Source]],
    ) -> None:
        self.language = language
        self._sources_with = sources_with
        self.files = {source.path: File(source, lowerer, self) for source in sorted(sources, key=lambda s: s.path)}
        self.folders: dict[str, list[File]] = {}
        for file in self.files.values():
            self.folders.setdefault(file.folder, []).append(file)
        self._by_word: dict[str, dict[File, None]] = {}
        # Until then files are searched one by one, as a program with no client code never needs the index of words.
        self.is_indexed = False

    def files_with(self, word: str) -> Collection[File]:
        if word not in self._by_word:
            paths = sorted(source.path for source in self._sources_with(word))
            self._by_word[word] = dict.fromkeys(map(self.files.__getitem__, paths))
            self.is_indexed = True
        return self._by_word[word]

    def in_folder(self, folder: str, word: str) -> list[File]:
        """The files of a folder that may have the word: all that do, and perhaps others."""
        files = self.folders.get(folder, [])
        return list(filter(self.files_with(word).__contains__, files)) if self.is_indexed else files

    def scopes_with(
        self, word: str, around: Neighbourhood | None = None, files: Iterable[File] | None = None
    ) -> Iterator[Scope]:
        for file in self.files_with(word) if files is None else files:
            yield from file.scopes_at(file.places(word, around))
