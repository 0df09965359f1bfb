"""What a literal struct, map, list or comprehension holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import (
    AccessPath,
    Built,
    Instance,
    Known,
    Missing,
    Mode,
    Opaque,
    TypeValue,
    Value,
    Values,
    Wildcard,
)
from kubeheft._syntax.tree import Composite, Entry, Operation, is_operation

if TYPE_CHECKING:
    from kubeheft._flow.flow import Flow

# Go promotes these out of the ObjectMeta that every API object embeds, whose type is out of sight in a library.
_OBJECT_META_FIELDS = ("Name", "Namespace", "Labels", "Annotations", "ResourceVersion")


class Containers:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow

    def literal(self, ref: Ref, path: AccessPath, mode: Mode) -> Values:
        node = ref.node
        assert isinstance(node, Composite)
        if node.type and mode.is_types and (declared := self._flow.types.declared(ref.to(node.type), path)):
            return declared
        named = self._flow.evaluate(Ref(node.type, ref.scope), (), Mode.CLASSES) if node.type else ()
        if own := [
            Instance(ref, v.scope, True)
            for v in named
            if isinstance(v, TypeValue) and self._flow.types.is_concrete(v.scope)
        ]:
            return self._flow.members.select(own, path, mode)
        if not path:
            return (Built(ref, next((v.name for v in named if isinstance(v, Opaque) and v.name != "?"), "")),)
        if node.items:
            return self.elements([ref.to(item) for item in node.items], ref, path, mode)
        found = self.entries(ref, node.entries, path, mode)
        if path[0] in _OBJECT_META_FIELDS and all(isinstance(value, Missing) for value in found):
            embedded = [ref.to(entry.value) for entry in node.entries if entry.label == "ObjectMeta"]
            return self._flow.evaluate(embedded[0], path, mode) if embedded else found
        return found

    def elements(self, items: Sequence[Ref], at: Ref, path: AccessPath, mode: Mode) -> Values:
        if not path:
            return (Built(at),)
        step, rest = path[0], path[1:]
        if isinstance(step, str) or step is Wildcard.KEY:
            return (Opaque(at),)
        if isinstance(step, int) and not any(is_operation(item.node, "...") for item in items):
            return self._flow.evaluate(items[step], rest, mode) if step < len(items) else (Missing(at),)
        found: list[Value] = []
        for item in items:
            if isinstance(item.node, Operation) and item.node.operator == "...":
                found += self._flow.evaluate(item.to(item.node.operands[0]), (Wildcard.EACH, *rest), mode)
            else:
                found += self._flow.evaluate(item, rest, mode)
        return tuple(found)

    def entries(self, ref: Ref, entries: Sequence[Entry], path: AccessPath, mode: Mode) -> Values:
        step, rest = path[0], path[1:]
        wants_keys = step is Wildcard.KEY or (step is Wildcard.EACH and ref.scope.language.iterates_over_keys)
        found: list[Value] = []
        for entry in reversed(entries) if isinstance(step, str) else entries:
            if not entry.key:
                merged = self._flow.evaluate(ref.to(entry.value), path, mode)
                found += [value for value in merged if not isinstance(value, Missing)]
                if isinstance(step, str) and not any(isinstance(value, Missing) for value in merged):
                    return tuple(found)
            elif wants_keys:
                found += self._flow.evaluate(ref.to(entry.key), rest, mode)
            elif not isinstance(step, str):
                found += self._flow.evaluate(ref.to(entry.value), rest, mode)
            else:
                keys = [
                    v.value if isinstance(v, Known) else None
                    for v in self._flow.evaluate(ref.to(entry.key), (), mode.for_parts)
                ]
                if step in keys or None in keys:
                    found += self._flow.evaluate(ref.to(entry.value), rest, mode)
                if keys == [step]:
                    return tuple(found)
        return tuple(found) if isinstance(step, Wildcard) else (*found, Missing(ref))
