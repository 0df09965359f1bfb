"""Tells the code that runs after a failure from the code that runs when all is well."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import TYPE_CHECKING

from kubeheft._flow.control.conditions import Condition, conditions, emptiness, leaves
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.index.writes import Write, writes_at
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import FunctionValue, Mode
from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Composite,
    Constant,
    Entry,
    Index,
    Jump,
    Loop,
    Name,
    Node,
    Operation,
    Return,
    Try,
    is_operation,
    last_name,
    walk,
)

if TYPE_CHECKING:
    from kubeheft._flow.flow import Flow

_MAKES_AN_ERROR = ("Error", "New", "Wrap", "With", "Join")  # in fmt, errors and their kin
_MAY_GIVE_NIL = ("ParseIP", "GetAnnotations", "GetLabels", "GetControllerOf")  # of net and metav1, and are no errors
_TYPE_OF_A_FAILURE = re.compile(r"(?i)error|^Status$|^Aggregate$")
_CLASSIFIERS = {"Is", "As", "IsNotFound", "IsAlreadyExists", "IsConflict", "IsGone", "IsResourceExpired", "IsForbidden"}


def on_success(flow: Flow, test: Ref, heeds_flags: bool = True) -> bool | None:
    """What a simple test gives while no call fails. None if it is not about an error."""
    node = test.node
    if type(node) is Name:
        return _flag_on_success(flow, test.scope, node.id) if heeds_flags else None
    if not test.scope.language.returns_errors:
        return None
    if isinstance(node, Operation) and node.operator in ("==", "!=") and len(node.operands) == 2:
        subject, other = sorted(node.operands, key=lambda each: not is_error(flow, test.to(each)))
        is_nil = isinstance(other, Constant) and other.value is None
        return (node.operator == "==") == is_nil if is_error(flow, test.to(subject)) else None
    # As `IsNotFound(err)` and `errors.Is(err, ...)` do.
    return False if test.items and is_error(flow, test.items[0]) else None


@remembered
def _flag_on_success(flow: Flow, scope: Scope, name: str) -> bool | None:
    """The value of a local flag that only a failure changes."""
    writes = _assignments(scope, name) if name in scope.variables and name not in scope.parameters else []
    if len(writes) < 2 or not all(each.value is None or type(each.value) is Constant for each in writes):
        return None
    healthy = [each.value for each in writes if not follows_failure(flow, each.mention, heeds_flags=False)]
    truths = {type(each) is Constant and bool(each.value) for each in healthy}
    return truths.pop() if len(truths) == 1 and len(healthy) < len(writes) else None


def _assignments(scope: Scope, name: str) -> list[Write]:
    return [write for each in scope.index.names[name] for write in writes_at(Ref(each, scope)) if write.kind != "pass"]


def shows_failure(flow: Flow, ref: Ref, condition: Condition, heeds_flags: bool = True) -> bool:
    return if_successful(flow, ref.to(condition.test), heeds_flags) is (not condition.holds)


def if_successful(flow: Flow, test: Ref, heeds_flags: bool = True) -> bool | None:
    return _if_successful(flow, test.scope, test.node, heeds_flags)


@remembered
def _if_successful(flow: Flow, scope: Scope, node: Node, heeds_flags: bool) -> bool | None:
    if not isinstance(node, Operation) or node.operator not in ("not", "and", "or"):
        return on_success(flow, Ref(node, scope), heeds_flags)
    parts = [_if_successful(flow, scope, each, heeds_flags) for each in node.operands]
    if node.operator == "not":
        return None if parts[0] is None else not parts[0]
    settling = node.operator == "or"
    return settling if settling in parts else None if None in parts else not settling


def follows_failure(flow: Flow, ref: Ref, within: Node | None = None, heeds_flags: bool = True) -> bool:
    """Whether it only runs after something in its function, or in a part of that, has failed."""
    start = within.start if within else -1
    if any(type(node) is Try and child in node.handlers and node.start >= start for node, child in ref.ancestors()):
        return True
    return any(each.branch.start >= start and shows_failure(flow, ref, each, heeds_flags) for each in conditions(ref))


def branches_around(ref: Ref) -> list[tuple[Ref, Condition]]:
    """The tests that some code, or the closure that it is in, stands behind. Checks for errors are left out."""
    return _branches_around(ref.scope, ref)


@remembered
def _branches_around(_: Scope, ref: Ref) -> list[tuple[Ref, Condition]]:
    closures = takewhile(lambda scope: scope.outer and not scope.node.name, ref.scope.enclosing())
    places = (ref, *(Ref(scope.node, scope.outer or scope, ref.frame) for scope in closures))
    found = ((place, each) for place in places for each in conditions(place))
    return [(place, each) for place, each in found if not _finds_no_error(place, each)]


def _finds_no_error(place: Ref, condition: Condition) -> bool:
    subject, is_empty = emptiness(condition)
    return is_empty and any(_may_be_an_error(place.to(each)) for each in walk(subject))


def is_a_check(flow: Flow, site: Ref, condition: Condition) -> bool:
    """Whether a test is passed while all is well: it is for an error, or what fails it gives up with one."""
    if (healthy := if_successful(flow, site.to(condition.test))) is not None:
        return healthy == condition.holds
    branch = condition.branch
    arms = branch.arms if type(branch) is Branch and branch.end <= site.node.start else ()
    ends = [arm.body[-1] for arm in arms if leaves(arm.body)]
    return bool(ends) and all(gives_up(site.to(each)) for each in ends)


def gives_up(way_out: Ref) -> bool:
    """Whether a statement raises, or returns an error."""
    node, results = way_out.node, way_out.scope.node.results
    if not isinstance(node, Return):
        return isinstance(node, Jump) and node.kind == "raise" and not node.is_success
    last = node.value.items[-1] if isinstance(node.value, Composite) and node.value.items else node.value
    is_made = type(last) is Call and type(last.callee) is Attribute and last.name.startswith(_MAKES_AN_ERROR)
    return bool(results) and last_name(results[-1].type) == "error" and (is_made or type(last) in (Name, Attribute))


def is_error(flow: Flow, ref: Ref) -> bool:
    return type(ref.node) is Name and _may_be_an_error(ref) and not _holds_a_value(flow, ref.scope, ref.node.id)


@remembered
def _holds_a_value(flow: Flow, scope: Scope, name: str) -> bool:
    """Whether a variable is only given the result of a function that is known to return no error."""
    writes = _assignments(scope, name)
    if len(writes) != 1 or type(call := writes[0].value) is not Call:
        return False
    own = (
        each.scope.node for each in flow.calls.callees(Ref(call, scope), Mode.CLASSES) if type(each) is FunctionValue
    )
    results = [last_name(each.results[-1].type) for each in own if each.results]
    return call.name in _MAY_GIVE_NIL or (bool(results) and not any(map(_TYPE_OF_A_FAILURE.search, results)))


def _may_be_an_error(ref: Ref) -> bool:
    return (
        type(ref.node) is Name
        and ref.scope.language.returns_errors
        and any(_holds_error(scope, ref.node.id) for scope in ref.scope.enclosing() if scope.outer)
    )


@remembered
def _holds_error(scope: Scope, name: str) -> bool:
    """A Go variable does if it is declared so, or gets a call's last result and is only compared or passed on."""
    if parameter := scope.parameters.get(name):
        return last_name(parameter.type) == "error"
    if name not in scope.variables:
        return False
    uses = [(each, scope.index.parents[each]) for each in scope.index.names[name]]
    writes = [parent for each, parent in uses if isinstance(parent, Assign) and each in parent.targets]
    if declared := next((each.type for each in writes if each.type), None):
        return last_name(declared) == "error"
    results = [each for each in writes if isinstance(each.value, Call) or is_operation(each.value, "<-")]
    if not results or any(type(last := each.targets[-1]) is not Name or last.id != name for each in results):
        return False
    is_compared = any(_compares_with_nil(parent) or _classifies(parent) for _, parent in uses)
    is_second = any(len(each.targets) > 1 for each in results)
    return is_compared and not any(_takes_apart(parent, each, is_second) for each, parent in uses)


def _compares_with_nil(node: Node) -> bool:
    return is_operation(node, "==", "!=") and any(
        type(each) is Constant and each.value is None for each in node.children()
    )


def _classifies(node: Node) -> bool:
    """Whether it is a call such as `errors.Is` or `apierrors.IsNotFound`."""
    return type(node) is Call and type(node.callee) is Attribute and node.name in _CLASSIFIERS


def _takes_apart(use: Node, variable: Node, is_second: bool) -> bool:
    is_stored = isinstance(use, Entry) or (isinstance(use, Assign) and isinstance(use.targets[0], Attribute))
    return (
        (isinstance(use, Attribute) and use.name != "Error")
        or isinstance(use, Index | Loop)
        or (isinstance(use, Call) and use.callee is variable)
        or (is_stored and not is_second)
    )
