"""Gives flow its trees: from the cache or another worker, or else from a parser, which is only imported then."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import TypeVar

from kubeheft._analysis.cache import CacheEntry, digest_of
from kubeheft._analysis.exchange import Exchange
from kubeheft._syntax.source import Source, UnreadableSource
from kubeheft._syntax.tree import Function, Module, Statement

T = TypeVar("T")

_OUTLINE, _WHOLE = -1, -2  # parts of an entry; a body goes by the offset of its function
_LARGEST_PARSED = 5 << 20  # a tree takes over a hundred times the memory of its text
_BODY = list[Statement]


class Lowerer:
    def __init__(self, cache: str | None, exchange: Exchange | None, is_parsed_whole: Callable[[Source], bool]) -> None:
        self._is_parsed_whole = is_parsed_whole
        self.problems: list[tuple[Source, str]] = []  # why a file reads as empty, in whole or in part
        self._cache = cache
        self._exchange = exchange
        self._entries: dict[Source, CacheEntry] = {}

    def file(self, source: Source) -> Module:
        if len(source.data) > _LARGEST_PARSED:
            self.problems.append((source, f"too large to parse: the limit is {_LARGEST_PARSED >> 20} MiB"))
            return _nothing()
        whole = self._is_parsed_whole(source)
        part = _WHOLE if whole else _OUTLINE
        module = self._part(source, part, Module, lambda language: language.lower_file(source, whole))
        return module or _nothing()

    def body(self, source: Source, function: Function) -> list[Statement]:
        return self._part(source, function.start, _BODY, lambda language: language.lower_body(source, function)) or []

    def _part(self, source: Source, part: int, shape: type[T], lower: Callable[[ModuleType], T]) -> T | None:
        store, number = self._place(source, part)
        if (lowered := store.read(number, shape)) is not None:
            return lowered
        try:
            lowered = lower(import_module(f"kubeheft._syntax.{source.language}"))
        except UnreadableSource as error:
            self.problems.append((source, str(error)))
            return None
        store.add(number, lowered)
        return lowered

    def _place(self, source: Source, part: int) -> tuple[CacheEntry | Exchange, int]:
        if self._exchange:
            return self._exchange, self._exchange.number(source.path, part)
        if source not in self._entries:
            self._entries[source] = CacheEntry(self._cache, digest_of(source.data), source.language)
        return self._entries[source], part


def _nothing() -> Module:
    return Module(Function(0, 0, "", []), [])
