"""Recognises code that waits for an occasion, so that neither a timer nor a whole fleet sets its pace."""

from kubeheft._clients.shared.own_node import OWN_NAME
from kubeheft._clients.usage import callbacks, guesses
from kubeheft._clients.usage.frameworks import LEADER_FIELDS
from kubeheft._facts import Pace
from kubeheft._flow.control.conditions import Condition, conditions, emptiness
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.memo import remembered
from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Call,
    Constant,
    Entry,
    Loop,
    Name,
    Node,
    Operation,
    is_operation,
    last_name,
)


def is_rare(ref: Ref) -> bool:
    """Whether it only runs on a signal, on a new configuration, or when its function sees something change."""
    return _is_rare(ref.scope, ref.node)


def pace_at(flow: Flow, ref: Ref) -> Pace:
    """Whether replicas run `ref` together, apart or on events, as far as its own function tells."""
    rhythm = callbacks.of_function(flow, ref.scope) if ref.scope.outer else None
    if (rhythm and rhythm.kind == "request") or is_rare(ref) or _takes_turns(ref):
        return "apart"
    is_handler = callbacks.is_in_handler_field(ref)
    return "on events" if is_handler or (rhythm and rhythm.kind in ("reconcile", "event")) else "together"


def _takes_turns(ref: Ref) -> bool:
    """Whether one replica gets here: the one that leads, holds a lock, or runs on the node of some object."""
    if any(isinstance(node, Entry) and node.label in LEADER_FIELDS for node, _ in ref.ancestors()):
        return True
    held = (subject for subject, is_empty in map(emptiness, conditions(ref)) if not is_empty)
    if any(guesses.HOLDS_A_LOCK.fullmatch(ref.to(subject).name) for subject in held):
        return True
    equal = (c.test for c in conditions(ref) if is_operation(c.test, "==" if c.holds else "!="))
    pairs = ([ref.to(side) for side in test.children() if side] for test in equal)
    return any(
        any(OWN_NAME.search(side.name) for side in pair) and not any(isinstance(side.node, Constant) for side in pair)
        for pair in pairs
    )


@remembered
def _is_rare(scope: Scope, node: Node) -> bool:
    ref = Ref(node, scope)
    tested = (_is_signal(ref, each) or _is_change(ref, each) for each in conditions(ref))
    return any(tested) or _is_signal_handler(ref)


def _is_signal(ref: Ref, condition: Condition) -> bool:
    return condition.holds and bool(guesses.SIGNAL.search(ref.to(condition.test).text))


def _is_signal_handler(ref: Ref) -> bool:
    for node, child in ref.ancestors():
        if isinstance(node, Call) and node.name in ("signal", "add_signal_handler") and child is not node.callee:
            return True
        if isinstance(node, Loop) and child in node.body and ref.scope.language.has_channels:
            first = node.body[0]
            awaited = node.over or getattr(first, "value", None)
            channel = awaited.operands[0] if isinstance(awaited, Operation) and awaited.operator == "<-" else node.over
            if channel and guesses.SIGNAL_CHANNEL.fullmatch(ref.to(channel).name):
                return True
    return False


def _is_change(ref: Ref, condition: Condition) -> bool:
    test, holds, _ = condition
    if isinstance(test, Operation) and is_operation(test, "==", "!=") and holds == (test.operator == "!="):
        sides = test.operands
    elif isinstance(test, Call) and test.name in guesses.COMPARES and not holds:
        sides = test.items
    else:
        return False
    if len(sides) != 2 or any(isinstance(side, Constant) for side in sides):
        return False
    return any(_remembers(ref, kept, fresh) for kept, fresh in (sides, sides[::-1]))


def _remembers(ref: Ref, kept: Node, fresh: Node) -> bool:
    """Whether the function goes on to store the one side of a comparison in the other."""
    if not isinstance(kept, Name | Attribute):
        return False
    stores = (each for each in ref.scope.index.all(Assign) if each.value and each.start > kept.start)
    name, kept_text, fresh_text = last_name(kept), ref.to(kept).text, ref.to(fresh).text
    return any(
        ref.to(each.targets[0]).text == kept_text and fresh_text in ref.to(each.value or each).text
        for each in stores
        if last_name(each.targets[0]) == name
    )
