"""Gives flow its trees: from the cache or another worker, or else from a parser, which is only imported then."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TypeVar
from weakref import WeakKeyDictionary

from kubeheft._analysis.cache.store import Store, digest_of
from kubeheft._clients.registry import client_packages
from kubeheft._flow.memo import remembered
from kubeheft._prefilter import may_matter, may_matter_in_go, seems_to_call
from kubeheft._syntax.source import Source, UnreadableSource
from kubeheft._syntax.tree import Function, Module, Statement

T = TypeVar("T")

_OUTLINE, _WHOLE = -1, -2  # parts of an entry; a body goes by the offset of its function
_SMALL = 4096  # bytes
_LARGEST_PARSED = 5 << 20  # a tree takes over a hundred times the memory of its text
_BODY = list[Statement]


class Lowerer:
    def __init__(self, store: Store, stores_trees: bool) -> None:
        """An editor stores none, as it would add one with each keystroke."""
        self.problems = WeakKeyDictionary[Source, str]()  # why a file reads as empty, in whole or in part
        self._store, self._stores_trees = store, stores_trees

    def file(self, source: Source) -> Module:
        if len(source.data) > _LARGEST_PARSED:
            self.problems[source] = f"too large to parse: the limit is {_LARGEST_PARSED >> 20} MiB"
            return _nothing()
        whole = _is_parsed_whole(source)
        part = _WHOLE if whole else _OUTLINE
        module = self._part(source, part, Module, lambda language: language.lower_file(source, whole))
        return module or _nothing()

    def body(self, source: Source, function: Function) -> list[Statement]:
        return self._part(source, function.start, _BODY, lambda language: language.lower_body(source, function)) or []

    def _part(self, source: Source, part: int, shape: type[T], lower: Callable[[ModuleType], T]) -> T | None:
        key = _key_of(source) if self._store.path else ""
        if (lowered := self._store.get(key, part, shape)) is not None:
            return lowered
        try:
            lowered = lower(import_module(f"kubeheft._syntax.{source.language}"))
        except UnreadableSource as error:
            self.problems.setdefault(source, str(error))
            return None
        if self._stores_trees:
            self._store.put(key, part, lowered)
        return lowered


def parses(path: str, text: bytes) -> bool:
    """Whether all of a Go or Python file is free of syntax errors."""
    try:
        source = Source(path, text)
        if len(text) <= _LARGEST_PARSED:
            import_module(f"kubeheft._syntax.{source.language}").lower_file(source, whole=True)
    except UnreadableSource:
        return False
    return True


@remembered
def _key_of(source: Source) -> str:
    return f"{source.language} {digest_of(source.data)}"


def may_hold_client_code(source: Source) -> bool:
    return (may_matter_in_go if source.language == "go" else may_matter)(source.data)


def imports_client(source: Source) -> bool:
    return any(pattern.search(source.data) for pattern in _imports(source.language))


@cache
def _imports(language: str) -> list[re.Pattern[bytes]]:
    packages = "|".join(map(re.escape, client_packages(language)))
    openings = ('"',) if language == "go" else ("import ", "from ")
    return [re.compile(f"{opening}(?:{packages})".encode()) for opening in openings]


def _is_parsed_whole(source: Source) -> bool:
    """Whether to parse a file's function bodies at once.

    In other files, a syntax error inside a function is only noticed if the analysis needs that function.
    """
    if len(source.data) <= _SMALL:
        return may_hold_client_code(source)
    return source.language == "python" and (imports_client(source) or seems_to_call(source.data))


def _nothing() -> Module:
    return Module(Function(0, 0, "", []), [])
