"""Tells which files hold a word. The index is cached, and the files that changed since are indexed beside it."""

import os.path
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from msgspec import Struct

from kubeheft._analysis.cache.store import Store, digest_of, digest_of_values
from kubeheft._syntax.source import Source, words_of

_MOST_CHANGED = 0.05  # of the files, before the index is made anew


class _Index(Struct, array_like=True):
    digests: list[str]  # of the files' contents
    words: dict[bytes, bytes]  # positions among the digests, packed, as few are ever looked at


class WordIndex:
    def __init__(self, sources: Sequence[Source], store: Store) -> None:
        self._sources = sources
        self._store = store

    def sources_with(self, word: str) -> Iterable[Source]:
        wanted = os.fsencode(word)
        digests = [index.digests[at] for index in self._indexes for at in array("I", index.words.get(wanted, b""))]
        return (source for digest in digests for source in self._by_digest.get(digest, ()))

    @cached_property
    def _by_digest(self) -> dict[str, list[Source]]:
        by_digest = defaultdict(list)
        for source in self._sources:
            by_digest[digest_of(source.data) if self._store.path else source.path].append(source)
        return by_digest

    @cached_property
    def _indexes(self) -> list[_Index]:
        # Any name would be safe, as an index says which contents it is of. This one lasts while files come and go.
        name = f"{os.path.commonpath([self._sources[0].path, self._sources[-1].path])} {self._sources[0].language}"
        key = f"words {digest_of_values(name)}"
        contents = self._by_digest
        if stored := self._store.get(key, 0, _Index):
            changed = contents.keys() - stored.digests
            if len(changed) <= _MOST_CHANGED * len(self._sources):
                return [stored, self._index(changed)]
        self._store.put(key, 0, whole := self._index(contents))
        self._store.flush()  # for the other workers
        return [whole]

    def _index(self, digests: Iterable[str]) -> _Index:
        indexed: list[str] = []
        words: defaultdict[bytes, array[int]] = defaultdict(partial(array, "I"))
        for at, digest in enumerate(digests):
            indexed.append(digest)
            for word in words_of(self._by_digest[digest][0].data):
                words[word].append(at)
        return _Index(indexed, {word: positions.tobytes() for word, positions in words.items()})
