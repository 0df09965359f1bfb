"""Recognises code that keeps only the objects that a selector could have asked for."""

from collections.abc import Iterable

from kubeheft._clients.reader import place_of
from kubeheft._clients.usage.elements import Element
from kubeheft._facts import Waste
from kubeheft._flow.control.conditions import Condition, split
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import FunctionValue
from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Composite,
    Constant,
    Emit,
    Jump,
    Loop,
    Name,
    Operation,
    Return,
    Statement,
    is_operation,
    walk,
)

# Library functions that take a collection and a test, and only care for the elements that pass.
SEARCHES = {"filter", "ContainsFunc", "IndexFunc", "Filter", "Find", "ContainsBy"}


def filter_of(flow: Flow, at: Ref) -> Waste | None:
    """The filter that a selector could replace in a loop over the items, or in a call of one of SEARCHES."""
    loop = at.node
    if not isinstance(loop, Loop):
        tests = (value for item in at.items for value in flow.values(item) if isinstance(value, FunctionValue))
        return next((_of_predicate(flow, test, 0, True) for test in tests), None)
    names = [target.id for target in loop.targets if isinstance(target, Name)]
    element = Element(flow, at, names, loop.key.id if isinstance(loop.key, Name) else None)
    body = element.after_aliases(loop.body)
    if len(body) == 1 and isinstance(body[0], Emit) and at.parent:
        return _of_comprehension(flow, element, body[0], at.to(at.parent))
    return _of_conditions(flow, element, _kept(body))


def _kept(body: list[Statement]) -> list[Condition]:
    """What holds for every element that the loop does anything with."""
    found: list[Condition] = []
    for position, statement in enumerate(body):
        if not isinstance(statement, Branch) or len(statement.arms) != 1:
            break
        arm = statement.arms[0]
        if len(arm.body) == 1 and isinstance(arm.body[0], Jump) and arm.body[0].kind == "continue":
            found += split(arm.test, False, statement)
            continue
        if position == len(body) - 1:
            found += [*split(arm.test, True, statement), *_kept(arm.body)]
        break
    return found


def _of_comprehension(flow: Flow, element: Element, emit: Emit, whole: Ref) -> Waste | None:
    """The filter in a comprehension that has no `if`, but is itself only asked one question."""
    uses = [use.ref for use in flow.uses.follow(whole, nearby=True).ends]
    uses = [use for use in uses if not (isinstance(use.parent, Call) and use.parent.name in ("list", "set"))]
    asker = uses[0].parent if len(uses) == 1 else None
    if not asker or any(isinstance(node, Loop) and node.start > whole.node.start for node, _ in uses[0].ancestors()):
        return None
    if isinstance(asker, Call) and asker.name == "any":
        return _of_conditions(flow, element, split(emit.value, True, emit))
    keys = [node.value for node in walk(whole.node) if isinstance(node, Assign) and node.value]
    is_lookup = is_operation(asker, "in", "not in") or (keys and isinstance(asker, Attribute) and asker.name == "get")
    return _waste(uses[0].to(asker), element.path(keys[-1] if keys else emit.value), True) if is_lookup else None


def _of_predicate(flow: Flow, predicate: FunctionValue, position: int, holds: bool) -> Waste | None:
    scope = predicate.scope
    parameters = [parameter.name for parameter in scope.node.parameters if parameter is not scope.receiver]
    element = Element(flow, Ref(scope.node, scope), parameters[position : position + 1])
    body = element.after_aliases(scope.body)
    if len(body) == 1 and isinstance(body[0], Return):
        return _of_conditions(flow, element, split(body[0].value, holds, body[0]), into_helpers=False)
    return None


def _of_conditions(flow: Flow, element: Element, kept: Iterable[Condition], into_helpers: bool = True) -> Waste | None:
    found = (_of_condition(flow, element, element.at.to(test), holds, into_helpers) for test, holds, _ in kept)
    return next(filter(None, found), None)


def _of_condition(flow: Flow, element: Element, ref: Ref, holds: bool, into_helpers: bool) -> Waste | None:
    match test := ref.node:
        case Name() if holds:
            return _waste(ref, element.labels_present.get(test.id, []), True)
        case Call() if test.name == "Matches" and holds and element.is_fixed(test.callee):
            on_labels = any(element.path(node) == ["metadata", "labels"] for node in walk(*test.items))
            return Waste("label", place_of(ref)) if on_labels else None
        case Call() if into_helpers and all(element.is_whole(item) or element.is_fixed(item) for item in test.items):
            positions = [position for position, item in enumerate(test.items) if element.is_whole(item)]
            helpers = [target for target in flow.calls.targets(ref) if isinstance(target, FunctionValue)]
            return _of_predicate(flow, helpers[0], positions[0], holds) if positions and len(helpers) == 1 else None
        case Operation(operator="in" | "not in", operands=[subject, Composite() as choices]) if element.is_fixed(
            choices
        ):
            # A field selector can rule several values out, but only one in.
            is_member, path = holds == (test.operator == "in"), element.path(subject)
            return (
                _waste(ref, path, is_member) if not is_member or len(choices.items) == 1 or "labels" in path else None
            )
        case Operation(operator="==" | "!=", operands=[left, right]):
            subject, other = (left, right) if element.path(left) else (right, left)
            equal = holds == (test.operator == "==")
            # To skip the objects that lack a value is a check, which nearly all of them pass.
            is_a_check = isinstance(other, Constant) and (other.value is None or (other.value == "" and not equal))
            if element.is_fixed(other) and not is_a_check:
                return _waste(ref, element.path(subject), equal)
    return None


def _waste(test: Ref, path: list[str], equal: bool) -> Waste | None:
    match path:
        case ["metadata", "name"]:
            return Waste("name", place_of(test)) if equal else None
        case ["metadata", "namespace"]:
            return Waste("namespace", place_of(test)) if equal else None
        case ["metadata", "labels", key]:
            return Waste("label", place_of(test), key, not equal)
    return Waste("field", place_of(test), ".".join(path), not equal) if path and path[0] != "metadata" else None
