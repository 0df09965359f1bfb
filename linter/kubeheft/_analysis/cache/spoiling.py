"""Which of the kept answers outlast some edits, and where their places then stand."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, TypeVar

from msgspec import Struct, msgpack
from msgspec.structs import astuple, replace

from kubeheft._analysis.cache.edits import Edit
from kubeheft._analysis.result import Answer, CallAnswer, Found
from kubeheft._facts import Place
from kubeheft._flow.evidence import Item

T = TypeVar("T")


class Spoiling:
    def __init__(self, edits: Sequence[Edit], items: Mapping[str, Sequence[Item]]) -> None:
        """`items` are those of each reader that gave an answer."""
        self._edits = edits
        self._spoilers = {name: _spoiler(edits, own) for name, own in items.items()}

    def answer(self, kept: Answer) -> Answer | None:
        """The answer as it now stands, unless the edits may have changed it."""
        if self._spoilers[kept.reader](int.from_bytes(kept.evidence)):
            return None
        facts = kept.facts and self.moved(kept.facts)
        return kept if facts is kept.facts else None if facts is None else replace(kept, facts=facts)

    def found(self, kept: Found) -> Found | tuple[CallAnswer, ...]:
        """The facts of a file as they now stand, or else those of its calls that outlast the edits."""
        is_spoilt = (self._spoilers[each.reader](int.from_bytes(each.evidence)) for each in kept.answers)
        if not any(is_spoilt) and not any(_names(kept, edit) for edit in self._edits):
            return kept
        pairs = ((self.moved(each.question), self.answer(each.answer)) for each in kept.calls)
        calls = tuple(CallAnswer(question, answer) for question, answer in pairs if question and answer)
        rest = self.answer(kept.rest) if len(calls) == len(kept.calls) else None
        return Found(rest, calls) if rest else calls

    def moved(self, value: T) -> T | None:
        """The value with its places where they now stand, unless one was inside what changed."""
        with suppress(_Gone):
            return reduce(_moved, self._edits, value)
        return None


def _spoiler(edits: Sequence[Edit], items: Sequence[Item]) -> Callable[[int], bool]:
    """A test of whether the edits change an answer that rests on some of the items."""
    changed, searches = 0, []
    for edit in edits:
        own = {position: item for position, item in enumerate(items) if item[1] == edit.path}
        general = {position: item for position, item in enumerate(items) if not item[1]}
        changed |= _bits(edit.changes, own | general)
        if sought := _bits(edit.changes_search, general):
            searches.append((_bits(edit.is_outline, own), sought))
    return lambda used: bool(used & changed) or any(used & file and used & sought for file, sought in searches)


def _bits(holds: Callable[[Item], bool], items: Mapping[int, Item]) -> int:
    return sum(1 << position for position, item in items.items() if holds(item))


class _Gone(Exception):
    """A place was inside what an edit changed."""


def _moved(value: Any, edit: Edit) -> Any:
    """Some facts, or a part of one, with their places where they stand after the edit."""
    if type(value) is Place:
        if not (place := edit.moved(value) if value.path == edit.path else value):
            raise _Gone
        return place
    if not isinstance(value, tuple | Struct) or not _names(value, edit):
        return value
    if isinstance(value, tuple):
        return tuple(_moved(each, edit) for each in value)
    parts = zip(value.__struct_fields__, astuple(value), strict=True)
    return replace(value, **{name: _moved(part, edit) for name, part in parts})


def _names(value: object, edit: Edit) -> bool:
    return edit.path.encode() in msgpack.encode(value)
