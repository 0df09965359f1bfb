"""Keeps the facts of a unit, and gives back those that the edits since then cannot have changed."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Raw, Struct, msgpack
from msgspec.structs import astuple, replace

from kubeheft._analysis.cache.store import digest_of, digest_of_values
from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Answer, Reading, Untraced
from kubeheft._analysis.units import Unit, sources_of
from kubeheft._facts import Fact, Place
from kubeheft._flow.evidence import Item

if TYPE_CHECKING:
    from kubeheft._analysis.cache.edits import Edit

T = TypeVar("T")

_RECORD = -1  # a part of the entry; the text of a file goes by its position in the unit
_MOST_EDITS = 40  # after which little is left to keep
_Packed = tuple[tuple[Fact, ...], str, bytes]  # an answer, whose evidence is too long for a number


class _Record(Struct):
    setting: str  # a digest of what no answer outlasts: the list of files, go.mod and the declared programs
    contents: list[str]  # a digest for each file
    shipped: str
    facts: Raw  # only read if nothing has changed
    workings: Raw  # only read after an edit


class _Workings(Struct):
    items: dict[str, tuple[Item, ...]]
    found: dict[str, _Packed]
    traced: dict[str, list[_Packed]]  # one for each fact that was found


class KeptFacts:
    def __init__(self, job: Job, unit: Unit) -> None:
        self._job, self._unit = job, unit
        self._sources, unreadable = sources_of(unit, job.workspace)
        self._contents = [digest_of(source.data) for source in self._sources]
        paths = [source.path for source in self._sources]
        self._setting = digest_of_values(paths, unreadable, unit.wanted, unit.go_mods, job.declared)
        self._key = "facts " + digest_of_values(unit.root, unit.language, os.path.commonpath(unit.wanted), job.gets)
        self._texts_kept: Sequence[str] = ()
        self._record = job.store.get(self._key, _RECORD, _Record)

    def unchanged(self) -> tuple[Fact, ...] | None:
        """The facts, if nothing that they depend on has changed."""
        record = self._record
        is_current = record and (record.setting, record.contents) == (self._setting, self._contents)
        if record and is_current and (not record.shipped or record.shipped == self._shipped()):
            return msgpack.decode(record.facts, type=tuple[Fact, ...])
        return None

    def recall(self) -> Reading:
        """The answers that still hold after a change."""
        if not (record := self._record) or record.setting != self._setting:
            return Reading()
        workings = msgpack.decode(record.workings, type=_Workings | None)
        if not workings or (edits := self._edits_since(record)) is None:
            return Reading()
        self._texts_kept = record.contents
        holding = partial(_if_it_holds, edits, {name: _spoiler(edits, own) for name, own in workings.items.items()})
        found = {path: answer for path, packed in workings.found.items() if (answer := holding(packed))}
        traced: dict[Untraced, Answer] = {}
        for path, traces in workings.traced.items() if record.shipped and record.shipped == self._shipped() else ():
            # A file that has to be read again will mostly give the same facts, so their traces are kept too.
            facts = found[path].facts if path in found else map(partial(_after, edits), workings.found[path][0])
            pairs = ((fact, holding(packed)) for fact, packed in zip(facts, traces, strict=True) if fact)
            traced |= {(path, fact): answer for fact, answer in pairs if answer}
        return Reading(found, traced, workings.items)

    def keep(self, parts: Sequence[Reading], facts: tuple[Fact, ...]) -> None:
        if any(part.skipped for part in parts):  # a crash may not happen again
            return
        store = self._job.store
        found = {path: answer for part in parts for path, answer in part.found.items()}
        known = {untraced: answer for part in parts for untraced, answer in part.traced.items()}
        traced = {path: [known[path, fact] for fact in each.facts] for path, each in found.items() if each.facts}
        readers = {answer.reader for answer in chain(found.values(), *traced.values())}
        workings = _Workings(
            {name: items for part in parts for name, items in part.items.items() if name in readers},
            {path: _packed(answer) for path, answer in found.items()},
            {path: list(map(_packed, answers)) for path, answers in traced.items()},
        )
        is_divisible = not any(part.depends_on_order or part.met_broken_file for part in parts)
        with suppress(UnicodeError):  # a path that is not UTF-8
            encoded = (Raw(msgpack.encode(each)) for each in (facts, workings if is_divisible else None))
            shipped = self._shipped() if traced else ""
            store.put(self._key, _RECORD, _Record(self._setting, self._contents, shipped, *encoded))
        for position, source in enumerate(self._sources if is_divisible else ()):
            if not self._texts_kept or self._texts_kept[position] != self._contents[position]:
                store.put(self._key, position, source.data)

    def _shipped(self) -> str:
        return digest_of_values(self._job.shipping.of(self._unit.root))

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


def _if_it_holds(
    edits: Sequence["Edit"], spoilers: Mapping[str, Callable[[int], bool]], packed: _Packed
) -> Answer | None:
    facts, reader, evidence = packed
    moved = None if spoilers[reader](used := int.from_bytes(evidence)) else _after(edits, facts)
    return None if moved is None else Answer(moved, reader, used)


def _after(edits: Sequence["Edit"], value: T) -> T | None:
    """The value with its places where they now stand, unless one was inside what changed."""
    with suppress(_Gone):
        return reduce(_moved, edits, value)
    return None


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


def _packed(answer: Answer) -> _Packed:
    return answer.facts, answer.reader, answer.evidence.to_bytes(answer.evidence.bit_length() // 8 + 1)
