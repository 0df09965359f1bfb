"""The ways in which code changes a variable or a field, read off the nodes around a mention of it."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import AccessPath, Step, Wildcard
from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Call,
    Composite,
    Constant,
    Entry,
    Expr,
    Index,
    Loop,
    Name,
    Node,
    is_operation,
)

_ADDS_ELEMENT = {"append", "add", "insert", "put", "put_nowait"}
_SETS_KEY = {"setdefault", "Store", "LoadOrStore", "Set", "Add"}
_CHAIN = bytes(byte for byte in range(128) if chr(byte).isalnum()) + b"_.("
_WRITTEN_AFTER = re.compile(
    rb"(\.\w+|\[.*\])*(\s*(:[^=]+|,[\w\s.,*]+)?[-+|:]?=(?!=)|\.(%b)\()"
    % "|".join(sorted({*_ADDS_ELEMENT, *_SETS_KEY, "extend", "pop", "update"})).encode()
)


class Write(Struct, frozen=True, cache_hash=True):
    """One way in which a variable or field is changed. Its `kind` says how.

    assign: `target` gets `taken` of `value`, or its zero value. add: as assign, but may leave what was there.
    merge: gets whatever `value` has. pass: `value` is the call that it is handed to, which may change it.
    escape: its address is kept, so that it may be set out of sight.
    """

    kind: Literal["assign", "add", "merge", "pass", "escape"]
    mention: Ref
    target: AccessPath
    value: Expr | None
    taken: AccessPath = ()
    type: Expr | None = None


def step_of(key: Node | None) -> Step:
    return key.value if isinstance(key, Constant) and isinstance(key.value, str) else Wildcard.ITEM


def may_be_written(before: bytes, after: bytes) -> bool:
    """Whether the text on either side of a name looks like a write to it."""
    return before.rstrip(_CHAIN).endswith(b"&") or bool(_WRITTEN_AFTER.match(after))


def writes_at(mention: Ref) -> list[Write]:
    parents, language = mention.scope.index.parents, mention.scope.language
    node, parent = mention.node, parents[mention.node]
    target: AccessPath = ()
    while (type(parent) is Attribute or type(parent) is Index) and parent.base is node:
        outer = parents[parent]
        if type(outer) is Call and outer.callee is parent:
            return _by_method(mention, target, outer)
        target += (parent.name if isinstance(parent, Attribute) else step_of(parent.key),)
        node, parent = parent, outer
    inside: AccessPath = ()
    while type(parent) is Composite and mention.scope.index.binds(parent):
        inside, node, parent = (*_position(node, parent.items), *inside), parent, parents[parent]
    if type(parent) is Assign and node is not parent.value:
        kind: Literal["assign", "add"] = "add" if Wildcard.ITEM in target else "assign"
        taken = (*_position(node, parent.targets), *inside)
        return [Write(kind, mention, target, parent.value, taken, None if target else parent.type)]
    if type(parent) is Loop and node is parent.key:
        return [Write("assign", mention, target, parent.over, (Wildcard.KEY,))]
    if type(parent) is Loop and node in parent.targets:
        each = Wildcard.EACH if language.iterates_over_keys else Wildcard.ITEM
        return [Write("assign", mention, target, parent.over, (each, *_position(node, parent.targets), *inside))]
    is_address = is_operation(parent, "&")
    if is_address and language.has_pointers and _keeps_for_writing(parents[parent]):
        return [Write("escape", mention, target, None)]
    if is_address or (type(parent) is Entry and parent.key and language.has_keywords):
        node, parent = parent, parents[parent]
    if type(parent) is Call and node is not parent.callee and (is_address or not target):
        return [Write("pass", mention, target, parent)]
    return []


def _keeps_for_writing(holder: Node) -> bool:
    """Whether an address is kept to be written through: in a variable, or by a command-line flag of urfave/cli."""
    is_alias = type(holder) is Assign and type(holder.targets[0]) is Name
    return is_alias or (type(holder) is Entry and holder.label == "Destination")


def _position(node: Node, targets: Sequence[Node]) -> AccessPath:
    """The path to the part of a value that a target takes: its position if there are several, or else empty."""
    return (targets.index(node),) if len(targets) > 1 else ()


def passes_address(write: Write) -> bool:
    return is_operation(passed_argument(write), "&")


def passed_argument(write: Write) -> Node:
    """The argument or keyword entry of the call that holds the mention."""
    return next(child for node, child in write.mention.ancestors() if node is write.value)


def _by_method(mention: Ref, target: AccessPath, call: Call) -> list[Write]:
    name, items = call.name, call.items
    if name in _SETS_KEY and len(items) == 2:
        return [Write("assign" if name == "Set" else "add", mention, (*target, step_of(items[0])), items[1])]
    if not mention.scope.language.has_container_methods:
        return []
    if name in _ADDS_ELEMENT and items:
        return [Write("add", mention, (*target, Wildcard.ITEM), items[-1])]
    if name == "extend" and items:
        return [Write("add", mention, (*target, Wildcard.ITEM), items[0], (Wildcard.EACH,))]
    if name == "pop" and items and isinstance(step_of(items[0]), str):
        return [Write("assign", mention, (*target, step_of(items[0])), None)]
    if name == "update":
        merged = [
            Write("merge", mention, target, value) for value in (*items, *(e.value for e in call.entries if not e.key))
        ]
        return merged + [Write("assign", mention, (*target, e.label), e.value) for e in call.entries if e.label]
    return []


def may_overlap(written: AccessPath, wanted: AccessPath) -> bool:
    """Whether a write to `written` can change what stands at `wanted`."""
    return len(written) <= len(wanted) and all(map(steps_match, written, wanted))


def steps_match(one: Step, other: Step) -> bool:
    return one == other or isinstance(one, Wildcard) or isinstance(other, Wildcard)
