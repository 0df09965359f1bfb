"""The files that can refer to one another. They are searched as text, and lowered only when a search leads there."""

from __future__ import annotations

import os.path
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Protocol

from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.languages.language import Language
from kubeheft._flow.memo import remembered
from kubeheft._syntax.source import Source, words_of
from kubeheft._syntax.tree import Function, Import, Module, Statement

_REACH = 200  # of a neighbourhood, in bytes

# Looks at the text around a word (the line before it, the rest of the line) to rule a place out unparsed.
Neighbourhood = Callable[[bytes, bytes], object]


class TreeSupplier(Protocol):
    def file(self, source: Source) -> Module: ...
    def body(self, source: Source, function: Function) -> list[Statement]: ...


class File:
    """One file. All that it remembers follows from its own text."""

    def __init__(self, source: Source, sources: SourceSet) -> None:
        self.language = sources.language
        self.source = source
        self.path = source.path
        self.folder = os.path.dirname(source.path)
        self._sources = sources

    @cached_property
    def module(self) -> Module:
        return self._sources.lowerer.file(self.source)

    @cached_property
    def top(self) -> Scope:
        return Scope(self, self.module.top, None)

    @cached_property
    def imports(self) -> dict[str, list[Import]]:
        by_alias = defaultdict(list)
        for entry in dict.fromkeys(self.module.imports):
            by_alias[entry.alias].append(entry)
        return dict(by_alias)

    def lower(self, function: Function) -> list[Statement]:
        if function.body is None:
            function.body = self._sources.lowerer.body(self.source, function)
        return function.body

    def places(self, word: str, around: Neighbourhood | None = None) -> list[int]:
        """The byte offsets at which a word stands. A word is one name, with no dots or spaces."""
        words = self._sources.words
        return [] if words.is_indexed and self not in words.files_with(word) else self._places(word, around)

    @remembered
    def _places(self, word: str, around: Neighbourhood | None) -> list[int]:
        data, spelt = self.source.data, os.fsencode(word)
        if not around:
            return self.source.occurrences(spelt)
        return [
            at
            for at in self._places(word, None)
            if around(
                data[at - _REACH if at > _REACH else 0 : at].rpartition(b"\n")[2],
                data[at + len(spelt) : at + _REACH].partition(b"\n")[0],
            )
        ]

    @remembered
    def scopes_with(self, word: str, around: Neighbourhood | None) -> list[Scope]:
        return list(self.scopes_at(self.places(word, around)))

    def words(self) -> set[bytes]:
        return words_of(self.source.data)

    def has_any(self, *texts: bytes) -> bool:
        """Whether the file holds any of the texts. Many times quicker than a regular expression with alternatives."""
        return any(map(self._holds, texts))

    @remembered
    def _holds(self, text: bytes) -> bool:
        return text in self.source.data

    @remembered
    def matches(self, pattern: re.Pattern[bytes]) -> list[re.Match[bytes]]:
        return list(pattern.finditer(self.source.data))

    def mentions(self, word: str, around: Neighbourhood | None = None) -> bool:
        if self._sources.words.is_indexed and not around:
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


class _Searches:
    """Which files hold a word or a text."""

    def __init__(self, files: dict[str, File], sources_with: Callable[[str], Iterable[Source]]) -> None:
        self._files, self._sources_with = files, sources_with
        # Until then files are searched one by one, as a program with no client code never needs the index of words.
        self.is_indexed = False

    @remembered
    def files_with(self, word: str) -> Collection[File]:
        self.is_indexed = True
        return dict.fromkeys(map(self._files.__getitem__, sorted(source.path for source in self._sources_with(word))))

    @remembered
    def holding(self, text: bytes, word: str) -> Collection[File]:
        return dict.fromkeys(
            file for file in (self.files_with(word) if word else self._files.values()) if text in file.source.data
        )


class SourceSet:
    def __init__(
        self, language: Language, lowerer: TreeSupplier, sources_with: Callable[[str], Iterable[Source]]
    ) -> None:
        self.language = language
        self.lowerer = lowerer
        self.files: dict[str, File] = {}
        self._sources_with = sources_with

    def load(self, sources: Sequence[Source]) -> None:
        """Takes these texts in place of any earlier ones. A file that is unchanged keeps its trees."""
        earlier, self.files = self.files, {}
        self.folders: dict[str, list[File]] = {}
        for source in sorted(sources, key=lambda each: each.path):
            kept = earlier.get(source.path)
            file = self.files[source.path] = kept if kept and kept.source.data == source.data else File(source, self)
            self.folders.setdefault(file.folder, []).append(file)
        self.words = _Searches(self.files, self._sources_with)
        self.files_with = self.words.files_with

    def files_holding(self, *texts: bytes, word: str = "") -> Collection[File]:
        """The files in which any of the texts stands. With a `word`, only the files that have it are searched."""
        found = [self.words.holding(text, word) for text in texts]
        return found[0] if len(found) == 1 else dict.fromkeys(sorted(chain(*found), key=lambda file: file.path))

    def in_folder(self, folder: str, word: str) -> list[File]:
        """The files of a folder that may have the word: all that do, and perhaps others."""
        files = self.folders.get(folder, [])
        return list(filter(self.files_with(word).__contains__, files)) if self.words.is_indexed else files

    def scopes_with(
        self, word: str, around: Neighbourhood | None = None, files: Iterable[File] | None = None
    ) -> Iterator[Scope]:
        for file in self.files_with(word) if files is None else files:
            yield from file.scopes_with(word, around)
