"""Tells which files hold a word. The index is cached, and the files that changed since are indexed beside it."""

import os.path
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import takewhile

from msgspec import Struct

from kubeheft._analysis.cache import Entry, digest_of
from kubeheft._analysis.exchange import Exchange
from kubeheft._syntax.source import Source, words_of

_MOST_CHANGED = 0.05  # of the files, before the index is made anew
_STARTED = 2  # in an exchange, beside the halves 0 and 1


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
        entry = Entry(self._cache, digest_of(os.fsencode(name)), "words")
        if stored := entry.read(0, _Index):
            changed = self._by_digest.keys() - stored.digests
            if len(changed) <= _MOST_CHANGED * len(self._sources):
                return [stored, self._index(changed)]
        if self._exchange:
            return self._in_halves(self._exchange)
        entry.clear()
        entry.add(0, whole := self._index(self._by_digest))
        return [whole]

    def _in_halves(self, exchange: Exchange) -> list[_Index]:
        """The first worker starts on one half and later ones on the other. Each drops a half when another has it."""
        first = int(_STARTED in exchange)
        exchange.add(_STARTED, None)
        return [self._half(exchange, half) for half in (first, 1 - first)]

    def _half(self, exchange: Exchange, half: int) -> _Index:
        digests = list(self._by_digest)[half::2]
        own = self._index(takewhile(lambda _: half not in exchange, digests))
        if len(own.digests) < len(digests):
            return exchange.read(half, _Index) or self._index(digests)
        exchange.add(half, own)
        return own

    def _index(self, digests: Iterable[str]) -> _Index:
        indexed: list[str] = []
        words: defaultdict[bytes, array[int]] = defaultdict(partial(array, "I"))
        for at, digest in enumerate(digests):
            indexed.append(digest)
            for word in words_of(self._by_digest[digest][0].data):
                words[word].append(at)
        return _Index(indexed, {word: positions.tobytes() for word, positions in words.items()})
