"""The files that can refer to one another. They are searched as text, and lowered only when a search leads there."""

from __future__ import annotations

import os.path
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Protocol

from kubeheft._flow.evidence import Evidence, Item, noted_property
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
    """One file. Each way of looking at it notes its own evidence, and `source` is the least exact of them."""

    def __init__(self, source: Source, sources: SourceSet) -> None:
        self.language = sources.language
        self.path = source.path
        self.folder = os.path.dirname(source.path)
        self.evidence = sources.evidence
        self.bit = sources.evidence.bit_for("outline", source.path)
        self._sources = sources
        self._source = source
        self._texts: dict[bytes, bool] = {}
        self._places: dict[tuple[str, Neighbourhood | None], list[int]] = {}
        self._matches: dict[re.Pattern[bytes], list[re.Match[bytes]]] = {}

    def take(self, source: Source) -> None:
        """Takes a new text, and forgets all that was worked out from the old. It stays the same object."""
        old, new = self._source.data, source.data
        words = words_of(old) ^ words_of(new)

        def is_changed(item: Item) -> bool:
            kind, path, name = item
            if kind == "holders":
                return (name in old) != (name in new)
            return os.fsencode(name) in words if kind == "word" else path == self.path

        self.evidence.forget(is_changed)
        self.__dict__ = vars(File(source, self._sources))

    @property
    def source(self) -> Source:
        self.evidence.note("source", self.path)
        return self._source

    @property
    def layout(self) -> Source:
        """The source, for reading only positions, and the text of nodes that were reached by other means."""
        return self._source

    @noted_property
    def module(self) -> Module:
        return self._sources.lowerer.file(self._source)

    @noted_property
    def top(self) -> Scope:
        return Scope(self, self.module.top, None)

    @noted_property
    def imports(self) -> dict[str, list[Import]]:
        by_alias = defaultdict(list)
        for entry in dict.fromkeys(self.module.imports):
            by_alias[entry.alias].append(entry)
        return dict(by_alias)

    def lower(self, function: Function) -> list[Statement]:
        if function.body is None:
            function.body = self._sources.lowerer.body(self._source, function)
        return function.body

    def places(self, word: str, around: Neighbourhood | None = None) -> list[int]:
        """The byte offsets at which a word stands. A word is one name, with no dots or spaces."""
        if not self._sources.is_indexed:
            self.evidence.note("word", name=word)
        elif self not in self._sources.files_with(word):
            return []
        self.evidence.used |= self.bit
        if (found := self._places.get((word, around))) is None:
            found = self._filtered(word, around) if around else self._source.occurrences(os.fsencode(word))
            self._places[word, around] = found
        return found

    def _filtered(self, word: str, around: Neighbourhood) -> list[int]:
        data, width = self._source.data, len(os.fsencode(word))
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
        self.evidence.used |= self.bit
        for text in texts if self.bit else ():
            self.evidence.note("text", name=text)
        return any(map(self._holds, texts))

    def _holds(self, text: bytes) -> bool:
        if (found := self._texts.get(text)) is None:
            found = self._texts[text] = text in self._source.data
        return found

    def matches(self, pattern: re.Pattern[bytes]) -> list[re.Match[bytes]]:
        """The matches of a pattern. Its flags must be written in it."""
        self.evidence.note("pattern", name=pattern.pattern)
        self.evidence.used |= self.bit
        if pattern not in self._matches:
            self._matches[pattern] = list(pattern.finditer(self._source.data))
        return self._matches[pattern]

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
    def __init__(self, language: Language, evidence: Evidence) -> None:
        self.language = language
        self.evidence = evidence
        self.files: dict[str, File] = {}

    def load(
        self, sources: Sequence[Source], lowerer: TreeSupplier, sources_with: Callable[[str], Iterable[Source]]
    ) -> int:
        """Takes these texts in place of any earlier ones, and says how many were edited.

        A file that is unchanged keeps its trees and searches. If files came or went, `start_over` must follow.
        """
        self.lowerer = lowerer
        self._sources_with = sources_with
        earlier, in_order = self.files, sorted(sources, key=lambda each: each.path)
        self.files = {source.path: earlier.get(source.path) or File(source, self) for source in in_order}
        edited = [source for source in sources if source.data != self.files[source.path].layout.data]
        for source in edited:
            self.files[source.path].take(source)
        return len(edited)

    def start_over(self) -> None:
        """Lets go of every answer that rests on more than one function."""
        self.evidence.start_over()
        self.folders: dict[str, list[File]] = {}
        for file in self.files.values():
            self.folders.setdefault(file.folder, []).append(file)
        self.files_with = self.evidence.remember(self._with_word)
        self._holding = self.evidence.remember(self._with_text)
        # Until then files are searched one by one, as a program with no client code never needs the index of words.
        self.is_indexed = False

    def _with_word(self, word: str) -> Collection[File]:
        self.evidence.note("word", name=word)
        self.is_indexed = True
        return dict.fromkeys(map(self.files.__getitem__, sorted(source.path for source in self._sources_with(word))))

    def files_holding(self, *texts: bytes, word: str = "") -> Collection[File]:
        """The files in which any of the texts stands. With a `word`, only the files that have it are searched."""
        found = [self._holding(text, word) for text in texts]
        return found[0] if len(found) == 1 else dict.fromkeys(sorted(chain(*found), key=lambda file: file.path))

    def _with_text(self, text: bytes, word: str) -> Collection[File]:
        self.evidence.note("holders", name=text)
        files = self.files_with(word) if word else self.files.values()
        return dict.fromkeys(file for file in files if file._holds(text))

    def in_folder(self, folder: str, word: str) -> list[File]:
        """The files of a folder that may have the word: all that do, and perhaps others."""
        files = self.folders.get(folder, [])
        return list(filter(self.files_with(word).__contains__, files)) if self.is_indexed else files

    def scopes_with(
        self, word: str, around: Neighbourhood | None = None, files: Iterable[File] | None = None
    ) -> Iterator[Scope]:
        for file in self.files_with(word) if files is None else files:
            yield from file.scopes_at(file.places(word, around))
