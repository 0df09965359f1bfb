"""Keeps the facts of a unit, and gives back those that the edits since then cannot have changed."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec import Raw, Struct, msgpack
from msgspec.structs import astuple, replace

from kubeheft._analysis.cache.store import digest_of, digest_of_values
from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Answer, Reading
from kubeheft._analysis.units import Unit, sources_of
from kubeheft._facts import Fact, Place
from kubeheft._flow.evidence import Item

if TYPE_CHECKING:
    from kubeheft._analysis.cache.edits import Edit

_RECORD = -1  # a part of the entry; the text of a file goes by its position in the unit
_MOST_EDITS = 40  # after which little is left to keep
_Packed = dict[str, tuple[tuple[Fact, ...], str, bytes]]  # an answer's evidence is too long for a number


class _Record(Struct):
    setting: str  # a digest of what no answer outlasts: the list of files, go.mod and the declared programs
    contents: list[str]  # a digest for each file
    shipped: str
    facts: dict[str, tuple[Fact, ...]]
    workings: Raw  # only read after an edit


class _Workings(Struct):
    items: dict[str, tuple[Item, ...]]
    found: _Packed
    traced: dict[str, tuple[str, bytes]]


class KeptFacts:
    def __init__(self, job: Job, unit: Unit) -> None:
        self._job, self._unit = job, unit
        self._sources, unreadable = sources_of(unit, job.workspace)
        self._contents = [digest_of(source.data) for source in self._sources]
        paths = [source.path for source in self._sources]
        self._setting = digest_of_values(paths, unreadable, unit.wanted, unit.go_mods, job.declared)
        self._key = "facts " + digest_of_values(unit.root, unit.language, os.path.commonpath(unit.wanted), job.gets)
        self._texts_kept: Sequence[str] = ()
        self._is_current = False

    def recall(self) -> Reading:
        """The answers that still hold."""
        record = self._job.store.get(self._key, _RECORD, _Record)
        if not record or record.setting != self._setting:
            return Reading()
        is_shipped_alike = record.shipped == self._shipped(record.facts)
        if record.contents == self._contents and is_shipped_alike:
            self._is_current = True
            traced = {path: Answer(facts) for path, facts in record.facts.items()}
            return Reading(dict.fromkeys(self._unit.wanted, Answer(())), traced)
        workings = msgpack.decode(record.workings, type=_Workings | None)
        if not workings or (edits := self._edits_since(record)) is None:
            return Reading()
        self._texts_kept = record.contents
        holding = partial(_holding, edits, {name: _spoiler(edits, own) for name, own in workings.items.items()})
        found = holding(workings.found)
        traced = holding({p: (record.facts[p], *own) for p, own in workings.traced.items() if p in found})
        return Reading(found, traced if is_shipped_alike else {}, workings.items)

    def keep(self, parts: Sequence[Reading]) -> None:
        if self._is_current or any(part.skipped for part in parts):  # a crash may not happen again
            return
        store = self._job.store
        found = {path: answer for part in parts for path, answer in part.found.items()}
        traced = {path: answer for part in parts for path, answer in part.traced.items()}
        readers = {answer.reader for answer in (*found.values(), *traced.values())}
        workings = _Workings(
            {name: items for part in parts for name, items in part.items.items() if name in readers},
            {path: (each.facts, *_evidence(each)) for path, each in found.items()},
            {path: _evidence(each) for path, each in traced.items()},
        )
        is_divisible = not any(part.depends_on_order or part.met_broken_file for part in parts)
        with suppress(UnicodeError):  # a path that is not UTF-8
            packed = Raw(msgpack.encode(workings if is_divisible else None))
            facts = {path: answer.facts for path, answer in traced.items()}
            store.put(self._key, _RECORD, _Record(self._setting, self._contents, self._shipped(facts), facts, packed))
        for position, source in enumerate(self._sources if is_divisible else ()):
            if not self._texts_kept or self._texts_kept[position] != self._contents[position]:
                store.put(self._key, position, source.data)

    def _shipped(self, facts: Mapping[str, object]) -> str:
        return digest_of_values(self._job.shipping.of(self._unit.root)) if facts else ""

    def _edits_since(self, record: _Record) -> "list[Edit] | None":
        from kubeheft._analysis.cache.edits import Edit
        from kubeheft._analysis.lowerer import Lowerer, key_of_tree

        store, edits = self._job.store, []
        edited = [at for at, digest in enumerate(self._contents) if digest != record.contents[at]]
        for at in edited if len(edited) <= _MOST_EDITS else ():
            if (text := store.get(self._key, at, bytes)) is not None and digest_of(text) == record.contents[at]:
                edits.append(Edit(old := self._sources[at].as_it_was(text), self._sources[at], Lowerer(store)))
                store.flush()
                store.remove([key_of_tree(old)])  # or the cache would grow with each keystroke in an editor
        return edits if len(edits) == len(edited) else None


def _spoiler(edits: Sequence["Edit"], items: Sequence[Item]) -> Callable[[int], bool]:
    """A test of whether the edits change an answer that rests on some of the items."""

    def bits(is_meant: Callable[[Item], bool]) -> int:
        return sum(1 << position for position, item in enumerate(items) if is_meant(item))

    changed = bits(lambda item: any(edit.changes(item) for edit in edits))
    searches = [(bits(edit.is_outline), bits(edit.changes_search)) for edit in edits]
    return lambda used: bool(used & changed) or any(used & file and used & sought for file, sought in searches)


def _holding(
    edits: Sequence["Edit"], spoilers: Mapping[str, Callable[[int], bool]], kept: _Packed
) -> dict[str, Answer]:
    answers = {}
    for path, (facts, reader, evidence) in kept.items():
        if not spoilers[reader](used := int.from_bytes(evidence)):
            with suppress(_Gone):
                for edit in edits:
                    facts = _moved(facts, edit)
                answers[path] = Answer(facts, reader, used)
    return answers


class _Gone(Exception):
    """A place was inside what an edit changed."""


def _moved(value: Any, edit: "Edit") -> Any:
    """Some facts, or a part of one, with their places where they stand after the edit."""
    if type(value) is Place:
        if not (place := edit.moved(value) if value.path == edit.path else value):
            raise _Gone
        return place
    if not isinstance(value, tuple | Struct) or edit.path.encode() not in msgpack.encode(value):
        return value
    if isinstance(value, tuple):
        return tuple(_moved(each, edit) for each in value)
    parts = zip(value.__struct_fields__, astuple(value), strict=True)
    return replace(value, **{name: _moved(part, edit) for name, part in parts})


def _evidence(answer: Answer) -> tuple[str, bytes]:
    return answer.reader, answer.evidence.to_bytes(answer.evidence.bit_length() // 8 + 1)
