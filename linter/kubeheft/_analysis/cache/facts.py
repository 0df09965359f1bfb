"""Keeps the facts of a unit, and gives back those that the edits since then cannot have changed."""

import os
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from kubeheft._analysis.cache.store import digest_of, digest_of_values
from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Answer, CallAnswer, Found, Reading, Untraced
from kubeheft._analysis.units import Unit, sources_of
from kubeheft._facts import Fact
from kubeheft._flow.evidence import Item
from kubeheft._syntax.source import Source

if TYPE_CHECKING:
    from kubeheft._analysis.cache.edits import Edit

_STATE, _FACTS, _WORKINGS = -1, -2, -3  # parts of the entry; the text of a file goes by its position in the unit
_MOST_EDITS = 40  # after which little is left to keep


class _State(Struct):
    """What was analysed. The other parts repeat its name, as another process may write them in between."""

    name: str
    setting: str  # a digest of what no answer outlasts: the list of files, go.mod and the declared programs
    contents: list[str]  # a digest for each file
    shipped: str


class _Facts(Struct):
    """Only read if nothing has changed."""

    name: str
    facts: tuple[Fact, ...]


class _Workings(Struct):
    """Only read after an edit."""

    name: str
    items: dict[str, tuple[Item, ...]]
    found: dict[str, Found]
    traced: dict[str, list[Answer]]  # one for each fact that was found


class Held(NamedTuple):
    """An entry as it stays in memory."""

    state: _State
    facts: _Facts
    workings: _Workings | None
    sources: Sequence[Source]


class KeptFacts:
    def __init__(self, job: Job, unit: Unit) -> None:
        self._job, self._unit = job, unit
        self._sources, unreadable = sources_of(unit, job.workspace)
        self._contents = [digest_of(source.data) for source in self._sources]
        paths = [source.path for source in self._sources]
        self._setting = digest_of_values(paths, unreadable, unit.wanted, unit.go_mods, job.declared)
        self._key = "facts " + digest_of_values(unit.root, unit.language, os.path.commonpath(unit.wanted), job.gets)
        self._texts_kept: Sequence[str] = ()
        self._held = job.resident.records.get(self._key) if job.resident else None
        self._state = self._held.state if self._held else job.store.get(self._key, _STATE, _State)

    def unchanged(self) -> tuple[Fact, ...] | None:
        """The facts, if nothing that they depend on has changed."""
        state = self._state
        is_current = state and (state.setting, state.contents) == (self._setting, self._contents)
        if not state or not is_current or (state.shipped and state.shipped != self._shipped()):
            return None
        kept = self._held.facts if self._held else self._job.store.get(self._key, _FACTS, _Facts)
        return kept.facts if kept and kept.name == state.name else None

    def recall(self) -> Reading:
        """The answers that still hold after a change."""
        if not (state := self._state) or state.setting != self._setting:
            return Reading()
        kept = self._held.workings if self._held else self._job.store.get(self._key, _WORKINGS, _Workings)
        if not kept or kept.name != state.name or (edits := self._edits_since(state)) is None:
            return Reading()
        from kubeheft._analysis.cache.spoiling import Spoiling

        self._texts_kept, after = state.contents, Spoiling(edits, kept.items)
        found: dict[str, Found] = {}
        spared: dict[str, tuple[CallAnswer, ...]] = {}
        for path, each in kept.found.items():
            if isinstance(left := after.found(each), Found):
                found[path] = left
            elif left:
                spared[path] = left
        traced: dict[Untraced, Answer] = {}
        for path, traces in kept.traced.items() if state.shipped and state.shipped == self._shipped() else ():
            # A file that has to be read again will mostly give the same facts, so their traces are kept too.
            facts = found[path].facts if path in found else map(after.moved, kept.found[path].facts)
            pairs = ((fact, after.answer(trace)) for fact, trace in zip(facts, traces, strict=True) if fact)
            traced |= {(path, fact): answer for fact, answer in pairs if answer}
        return Reading(found, spared, traced, kept.items)

    def keep(self, parts: Sequence[Reading], facts: tuple[Fact, ...]) -> None:
        if any(part.skipped for part in parts):  # a crash may not happen again
            return
        workings = _workings(name := os.urandom(8).hex(), parts)
        state = _State(name, self._setting, self._contents, self._shipped() if workings.traced else "")
        is_divisible = not any(part.depends_on_order or part.met_broken_file for part in parts)
        entry = Held(state, _Facts(name, facts), workings if is_divisible else None, self._sources)
        if self._job.resident:
            self._job.resident.records[self._key] = entry
        if not self._held:
            self._write(entry)

    def _write(self, entry: Held) -> None:
        for part, value in zip((_STATE, _FACTS, _WORKINGS), entry, strict=False):
            self._job.store.put(self._key, part, value)
        for position, source in enumerate(self._sources if entry.workings else ()):
            if not self._texts_kept or self._texts_kept[position] != self._contents[position]:
                self._job.store.put(self._key, position, source.data)

    def _shipped(self) -> str:
        return self._job.shipping.digest(self._unit.root)

    def _edits_since(self, state: _State) -> "list[Edit] | None":
        from kubeheft._analysis.cache.edits import Edit
        from kubeheft._analysis.lowerer import Lowerer, key_of_tree

        store, edits = self._job.store, []
        edited = [at for at, digest in enumerate(self._contents) if digest != state.contents[at]]
        for at in edited if len(edited) <= _MOST_EDITS else ():
            text = self._held.sources[at].data if self._held else store.get(self._key, at, bytes)
            if text is not None and digest_of(text) == state.contents[at]:
                edits.append(Edit(old := self._sources[at].as_it_was(text), self._sources[at], Lowerer(store)))
                store.flush()
                store.remove([key_of_tree(old)])  # or the cache would grow with each keystroke in an editor
        return edits if len(edits) == len(edited) else None


def _workings(name: str, parts: Sequence[Reading]) -> _Workings:
    found = {path: each for part in parts for path, each in part.found.items()}
    known = {untraced: answer for part in parts for untraced, answer in part.traced.items()}
    traced = {path: answers for path, each in found.items() if (answers := [known[path, fact] for fact in each.facts])}
    readers = {answer.reader for answer in chain(*(each.answers for each in found.values()), *traced.values())}
    items = {reader: own for part in parts for reader, own in part.items.items() if reader in readers}
    return _Workings(name, items, found, traced)
