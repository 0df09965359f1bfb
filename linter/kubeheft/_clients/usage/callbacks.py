"""Tells how often a library or framework calls a function, by the tables of `frameworks.py`."""

import re

from kubeheft._clients.usage.frameworks import DECORATORS, HANDLER_FIELDS, SIGNATURES, TAKERS, Decorator, Handover
from kubeheft._clients.usage.loops import Rhythm
from kubeheft._clients.usage.pauses import scheduled_period
from kubeheft._flow.control.repetition import Level
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Opaque
from kubeheft._syntax.tree import Attribute, Call, Entry, Node, last_name


def of_handover(flow: Flow, level: Level) -> Rhythm | None:
    """How the field or call that a function is handed to repeats it, if it does."""
    if is_in_handler_field(level.ref):
        return Rhythm("event")
    if not (call := level.taker):
        return None
    handover, callee = Handover(flow, level, call), flow.callee(call)
    for row in TAKERS:
        if re.search(row.callee, callee) and re.search(row.name, call.name) and row.when(handover):
            return Rhythm(row.kind, row.period(handover))
    return None


def is_in_handler_field(function: Ref) -> bool:
    return isinstance(function.parent, Entry) and function.parent.label in HANDLER_FIELDS


def of_function(flow: Flow, scope: Scope) -> Rhythm | None:
    """How a function's signature or decorators show it to be repeated, if they do."""
    if rhythm := _by_signature(scope):
        return rhythm
    for decorator in (scope.definition.to(node) for node in scope.node.decorators):
        if row := next((row for row in DECORATORS if _fits(flow, row, decorator)), None):
            return Rhythm(row.kind, scheduled_period(flow, decorator) if row.kind == "timer" else None)
    return None


@remembered
def _by_signature(scope: Scope) -> Rhythm | None:
    function = scope.node
    parameters, results = (
        ",".join(_as_written(p.type) for p in each) for each in (function.parameters, function.results)
    )
    for row in (row for row in SIGNATURES if row.language == scope.language.name):
        pairs = (row.name, function.name), (row.parameters, parameters), (row.results, results)
        if (scope.receiver or not row.is_method) and all(re.fullmatch(*pair) for pair in pairs) and row.when(scope):
            return Rhythm(row.kind)
    return None


def _as_written(node: Node | None) -> str:
    return f"{last_name(node.base)}.{node.name}" if isinstance(node, Attribute) else last_name(node)


def _fits(flow: Flow, row: Decorator, decorator: Ref) -> bool:
    if not re.fullmatch(row.name, decorator.name):
        return False
    if row.package is None:
        return bool(decorator.receiver and all(isinstance(v, Opaque) for v in flow.values(decorator.receiver)))
    function = decorator.to(decorator.node.callee) if isinstance(decorator.node, Call) else decorator
    return not row.package or any(name.startswith(f"{row.package}.") for name in flow.kinds(function))
