"""Tells which files hold a word. The index is cached, and the files that changed since are indexed beside it."""

import os.path
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from msgspec import Struct

from kubeheft._analysis.cache import CacheEntry, digest_of
from kubeheft._analysis.exchange import Exchange
from kubeheft._syntax.source import Source, words_of

_MOST_CHANGED = 0.05  # of the files, before the index is made anew


class _Index(Struct, array_like=True):
    digests: list[str]  # of the files' contents; with no cache, their paths will do
    words: dict[bytes, bytes]  # positions among the digests, packed, as few are ever looked at


class WordIndex:
    def __init__(self, sources: Sequence[Source], cache: str | None, exchange: Exchange | None) -> None:
        self._sources = sources
        self._cache = cache
        self._exchange = exchange

    def sources_with(self, word: str) -> Iterable[Source]:
        wanted = word.encode()
        digests = [index.digests[at] for index in self._indexes for at in array("I", index.words.get(wanted, b""))]
        return (source for digest in digests for source in self._by_digest.get(digest, ()))

    @cached_property
    def _by_digest(self) -> dict[str, list[Source]]:
        by_digest = defaultdict(list)
        for source in self._sources:
            by_digest[digest_of(source.data) if self._cache else source.path].append(source)
        return by_digest

    @cached_property
    def _indexes(self) -> list[_Index]:
        # Any name would be safe, as an index says which contents it is of. This one lasts while files come and go.
        name = f"{os.path.commonpath([self._sources[0].path, self._sources[-1].path])} {self._sources[0].language}"
        entry = CacheEntry(self._cache, digest_of(os.fsencode(name)), "words")
        if stored := entry.read(0, _Index):
            changed = self._by_digest.keys() - stored.digests
            if len(changed) <= _MOST_CHANGED * len(self._sources):
                return [stored, self._index(changed)]
        if self._exchange and (handed := self._exchange.read(0, _Index)):
            return [handed]
        entry.clear()
        (self._exchange or entry).add(0, whole := self._index(self._by_digest))
        return [whole]

    def _index(self, digests: Iterable[str]) -> _Index:
        indexed: list[str] = []
        words: defaultdict[bytes, array[int]] = defaultdict(partial(array, "I"))
        for at, digest in enumerate(digests):
            indexed.append(digest)
            for word in words_of(self._by_digest[digest][0].data):
                words[word].append(at)
        return _Index(indexed, {word: positions.tobytes() for word, positions in words.items()})
