"""Tells which files hold a word. The index is cached, and the files that changed since are indexed beside it."""

import os.path
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec import Struct

from kubeheft._analysis.cache.store import Store, digest_of, digest_of_values
from kubeheft._syntax.source import Source, words_of

_MOST_CHANGED = 0.05  # of the files, before the index is made anew


class _Index(Struct, array_like=True):
    digests: list[str]  # of the files' contents
    words: dict[bytes, bytes]  # positions among the digests, packed, as few are ever looked at


class WordIndex:
    def __init__(self) -> None:
        self._whole: _Index | None = None

    def load(self, sources: Sequence[Source], store: Store) -> None:
        """Takes these files in place of any earlier ones. Nothing is indexed before the first word is sought."""
        self._sources, self._store = sources, store
        self._by_digest: dict[str, list[Source]] = defaultdict(list)
        self._indexes: list[_Index] = []

    def sources_with(self, word: str) -> Iterable[Source]:
        wanted, self._indexes = os.fsencode(word), self._indexes or self._open()
        digests = [index.digests[at] for index in self._indexes for at in array("I", index.words.get(wanted, b""))]
        return (source for digest in digests for source in self._by_digest.get(digest, ()))

    def _open(self) -> list[_Index]:
        for source in self._sources:
            self._by_digest[digest_of(source.data) if self._store.path else source.path].append(source)
        # Any name would be safe, as an index says which contents it is of. This one lasts while files come and go.
        name = f"{os.path.commonpath([self._sources[0].path, self._sources[-1].path])} {self._sources[0].language}"
        key = f"words {digest_of_values(name)}"
        self._whole = (self._whole or self._store.get(key, 0, _Index)) if self._store.path else None
        if self._whole:
            changed = self._by_digest.keys() - self._whole.digests
            if len(changed) <= _MOST_CHANGED * len(self._sources):
                return [self._whole, self._index(changed)]
        self._whole = self._index(self._by_digest)
        self._store.put(key, 0, self._whole)
        self._store.flush()  # for the other workers
        return [self._whole]

    def _index(self, digests: Iterable[str]) -> _Index:
        indexed: list[str] = []
        words: defaultdict[bytes, array[int]] = defaultdict(partial(array, "I"))
        for at, digest in enumerate(digests):
            indexed.append(digest)
            for word in words_of(self._by_digest[digest][0].data):
                words[word].append(at)
        return _Index(indexed, {word: positions.tobytes() for word, positions in words.items()})
