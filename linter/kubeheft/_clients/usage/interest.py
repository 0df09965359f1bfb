"""Which objects a handler or predicate does anything with."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Literal, cast

from msgspec.structs import replace

from kubeheft._clients.reader import place_of
from kubeheft._clients.shared.options import only_text
from kubeheft._clients.shared.own_node import own_node_source, seems_own_node
from kubeheft._clients.usage import guesses
from kubeheft._facts import Interest
from kubeheft._flow.control.conditions import Condition, emptiness, leaves, split
from kubeheft._flow.control.state import helpers_of, looked_up, writes_to
from kubeheft._flow.evaluate.startup import startup_values
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import FunctionValue, Mode, Opaque, Value
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Attribute,
    Branch,
    Call,
    Evaluate,
    Expr,
    Index,
    Name,
    Operation,
    Return,
    Statement,
    last_name,
)

_NODE_FIELDS = {"nodename": "nodeName", "node_name": "nodeName", "node": "node", "host": "host"}


def interest_of(flow: Flow, function: Value, depth: int = 2) -> Interest | None:
    """The objects that a function acts on, or None when it may act on any."""
    if not isinstance(function, FunctionValue) or not depth:
        return None
    at = Ref(function.scope.node, function.scope, function.closure)
    acting = next((each.start for each in at.scope.body if _acts_by_a_method(flow, at.to(each))), at.node.end)
    gates = takewhile(lambda each: each.test.start < acting, _gates(at.scope.body))
    found = (_of_condition(flow, at.to(test), holds, depth) for test, holds, _ in gates)
    return min(filter(None, found), key=lambda each: each.value == "", default=None)  # a value says more than a key


def lets_none_through(predicate: Value) -> bool:
    body = predicate.scope.body if type(predicate) is FunctionValue else []
    return len(body) == 1 and type(body[0]) is Return and getattr(body[0].value, "value", None) is False


def _acts_by_a_method(flow: Flow, statement: Ref) -> bool:
    """Whether it takes the error of one of the program's own methods, which may have done anything."""
    call = statement.to(statement.node.value) if type(statement.node) is Assign and statement.node.value else None
    methods = (each.node for each in (helpers_of(flow, call) if call else ()) if each.receiver)
    return any(each.results and last_name(each.results[-1].type) == "error" for each in methods)


def shared_interest(interests: Iterable[Interest | None]) -> Interest | None:
    """The interest that all of them have, or None if they differ."""
    first = next(others := iter(interests), None)
    is_shared = first and all(each and replace(each, place=first.place) == first for each in others)
    return first if is_shared else None


def compared_with(flow: Flow, kind: Literal["name", "label", "field"], key: str, value: Ref) -> Interest | None:
    """An interest in the objects whose name, label or field is `value`, if that is fixed for the whole process."""
    if own_node_source(flow, value, may_be_hostname=kind == "field"):
        return Interest(kind, place_of(value), key, is_own_node=True)
    values = flow.values(value)
    is_fixed = (
        (text := only_text(values))
        or all(startup_values(flow, each) or _is_constant_of_the_api(each) for each in values)
        or seems_own_node(flow, value)
    )
    return Interest(kind, place_of(value), key, text) if is_fixed else None


def _is_constant_of_the_api(value: Value) -> bool:
    return type(value) is Opaque and value.name.startswith("k8s.io/api/") and "(" not in value.name


def of_comparison(flow: Flow, test: Ref) -> Interest | None:
    operands = [test.to(each) for each in test.node.operands] if isinstance(test.node, Operation) else []
    for part, value in (operands, operands[::-1]) if len(operands) == 2 else ():
        *_, holder, last = "", "", *_steps(flow, part)
        holder = holder.lower().removeprefix("get")
        if holder in ("spec", "status") and last.lower() in _NODE_FIELDS:
            found = compared_with(flow, "field", f"{holder}.{_NODE_FIELDS[last.lower()]}", value)
        elif not holder and last in ("Type", "Reason"):  # of a Secret or an Event
            found = compared_with(flow, "field", last.lower(), value)
        elif holder == "labels":
            found = compared_with(flow, "label", last, value)
        else:
            is_name = last in ("Name", "GetName") or (last == "name" and holder in ("", "metadata", "meta"))
            found = compared_with(flow, "name", "", value) if is_name else None
        if found:
            return found
    return None


def _steps(flow: Flow, part: Ref) -> list[str]:
    """The fields, getters and keys by which a part is taken out of an object, also by way of a local variable."""
    node, receiver = part.node, part.receiver
    if type(node) is Attribute:
        return [*_steps(flow, part.to(node.base)), node.name]
    if type(node) is Index or (receiver and part.name == "get" and part.items):
        table, key = (part.to(node.base), part.to(node.key)) if type(node) is Index else (receiver, part.items[0])
        return [*_steps(flow, table or part), only_text(flow.values(key)) or key.text]
    if receiver and not part.items:
        return [*_steps(flow, receiver), part.name]
    given = [each.value for each in writes_to(part.scope, node) if each.value] if type(node) is Name else []
    is_alias = len(given) == 1 and given[0].end <= node.start
    is_named_by_kopf = part.name == "name" and part.name in part.scope.parameters
    return _steps(flow, part.to(given[0])) if is_alias else [part.name] * is_named_by_kopf


def acts_on_others(compared: Ref) -> bool:
    """Whether the branch that compares objects with this value also does work for those that differ."""
    test, arm, branch, *_ = [*(node for node, _ in compared.ancestors()), None, None, None]
    if not (isinstance(branch, Branch) and isinstance(arm, Arm) and isinstance(test, Operation)):
        return False
    others = [arm] if test.operator == "!=" else branch.arms[branch.arms.index(arm) + 1 :]
    return any(
        isinstance(statement, Evaluate) and not _is_idle(statement) for each in others for statement in each.body
    )


def _gates(body: list[Statement]) -> Iterator[Condition]:
    """What must hold for the function to act, or to return true."""
    for position, statement in enumerate(body):
        rest = body[position + 1 :]
        is_last = not rest or (len(rest) == 1 and isinstance(rest[0], Return) and not _may_be_true(rest[0]))
        if isinstance(statement, Branch) and len(statement.arms) == 1:
            arm = statement.arms[0]
            gives_up = leaves(arm.body) and not _may_be_true(arm.body[-1]) and all(map(_is_idle, arm.body[:-1]))
            if not gives_up and not is_last:
                return
            yield from split(arm.test, not gives_up, statement)
            yield from () if gives_up else _gates(arm.body)
        elif isinstance(statement, Return | Evaluate) and not rest:
            yield from split(statement.value, True, statement)
        elif not _is_idle(statement):
            return


def _may_be_true(statement: Statement) -> bool:
    return isinstance(statement, Return) and getattr(statement.value, "value", False) is True


def _is_idle(statement: Statement) -> bool:
    logs = (
        isinstance(statement, Evaluate)
        and isinstance(statement.value, Call)
        and guesses.LOGS_LOOSELY.search(statement.value.name)
    )
    return isinstance(statement, Assign) or bool(logs)


def _of_condition(flow: Flow, test: Ref, holds: bool, depth: int) -> Interest | None:
    if isinstance(test.node, Call) and holds:
        return shared_interest(interest_of(flow, each, depth - 1) for each in flow.calls.targets(test, Mode.CLASSES))
    if present := _has_label(flow, test, holds):
        return present
    is_equal = isinstance(test.node, Operation) and test.node.operator == ("==" if holds else "!=")
    return of_comparison(flow, test) if is_equal else None


def _has_label(flow: Flow, test: Ref, holds: bool) -> Interest | None:
    """The interest of a test that a label is there, whatever its value."""
    subject, is_absent = emptiness(Condition(cast("Expr", test.node), holds, test.node))
    lookups = looked_up(test.scope, subject) if type(subject) is Name else [subject]
    for lookup in (each for each in lookups if type(each) is Index and not is_absent):
        *_, table = "", *_steps(flow, test.to(lookup.base))
        key = only_text(flow.values(test.to(lookup.key))) if table.lower().removeprefix("get") == "labels" else None
        if key:
            return Interest("label", place_of(test), key, "")
    return None
