"""Why a loop may end while all is well."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

from kubeheft._clients.usage.results import names_token
from kubeheft._execution import channels
from kubeheft._execution.constants import held, truth
from kubeheft._execution.contexts import Context
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.dependence import inputs_of
from kubeheft._flow.control.failures import follows_failure, gives_up, is_error
from kubeheft._flow.control.gates import reads_clock
from kubeheft._flow.control.loops import loop_of
from kubeheft._flow.control.state import helpers_of, is_same
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.writes import writes_at
from kubeheft._flow.memo import remembered
from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Constant,
    Jump,
    Loop,
    Name,
    Node,
    Operation,
    Return,
    is_operation,
    last_name,
    walk,
)

# Methods of contexts, events and atomic flags. They tell a loop to stop, and say nothing of its work.
ASKS_TO_STOP = {"Done", "Err", "is_set", "isSet", "wait", "Load", "done", "cancelled"}

# stop: something outside asks for it. limit: a clock or a counter has run out. goal: the work has got somewhere.
Reason = Literal["stop", "limit", "goal", "page"]


@remembered
def ways_out(flow: Flow, loop: Ref) -> list[Ref]:
    found = []
    for each in map(loop.to, walk(loop.node)):
        jump = each.node
        is_break = type(jump) is Jump and jump.kind != "raise" and _leaves(each, loop)
        is_raise = type(jump) is Jump and jump.kind == "raise"
        is_last = is_break or is_raise or type(jump) is Return or _stops_its_ticker(each, loop)
        if is_last and not follows_failure(flow, each, loop.node):
            found.append(each)
    return found


def _stops_its_ticker(call: Ref, loop: Ref) -> bool:
    ticks = loop.node.over if type(loop.node) is Loop and type(call.node) is Call and call.name == "Stop" else None
    return type(ticks) is Attribute and call.receiver is not None and is_same(call.receiver.node, ticks.base)


def _leaves(jump: Ref, loop: Ref) -> bool:
    assert isinstance(jump.node, Jump)
    own = loop_of(jump)
    return jump.node.kind == "break" if own is loop.node else bool(own and own.start < loop.node.start)


def reasons_to_end(context: Context, site: Ref, loop: Ref, heeds_test: bool) -> Iterator[Reason]:
    """Why the loop may end while all is well."""
    node = loop.node
    assert isinstance(node, Loop)
    if node.test and heeds_test and truth(context, loop.to(node.test)).truth is not True:
        yield _reason(context, site, loop, [node.test])
    for way_out in ways_out(context.flow, loop):
        around = [
            each
            for each in conditions(way_out)
            if node.start <= each.branch.start and each.branch.end >= way_out.node.end
        ]
        around = [each for each in around if each.holds or not (type(each.branch) is Branch and each.branch.select)]
        tests = [(truth(context, loop.to(each.test)), each.holds) for each in around]
        if not any(found.truth is (not holds) and found.is_sure for found, holds in tests):
            earlier = [each for each in conditions(way_out) if node.start <= each.branch.start]
            reason = _reason(context, site, loop, [each.test for each in around or earlier])
            # To give up with an error is not what a loop is for, unless its time has run out.
            yield "stop" if reason == "goal" and gives_up(way_out) else reason


def _reason(context: Context, site: Ref, loop: Ref, tests: Sequence[Node]) -> Reason:
    flow = context.flow
    read = [loop.to(each) for test in tests for each in inputs_of(loop.to(test), within=loop.node)]
    if any(names_token(each.node) for each in read):
        return "page"
    changing = [each for each in read if _changes_in(flow, each, loop)]
    if any(reads_clock(flow, each) or _is_deadline(context, each) for each in read):
        return "limit"
    if any(is_operation(each.node, "<", "<=", ">", ">=") and _is_counted(context, each, changing) for each in read):
        return "limit"
    calls = (each for each in read if type(each.node) is Call and not _is_about_something_else(each, site, loop))
    is_working = not all(_asks_to_stop(flow, each) for each in calls)
    return "goal" if is_working or any(_is_set_by_work(context, each, loop) for each in changing) else "stop"


def _is_about_something_else(call: Ref, site: Ref, loop: Ref) -> bool:
    """Whether a call asks an object that the loop does nothing else with, so that no reply changes its answer."""
    asked = call.receiver
    if call.items or call.entries or not asked or type(asked.node) is not Name or call.node is site.node:
        return False
    mentions = (call.to(each) for each in call.scope.index.names[asked.node.id])
    return all(
        each.member_taken == call.name for each in mentions if loop.node.start <= each.node.start < loop.node.end
    )


def writes_in(flow: Flow, ref: Ref, loop: Ref) -> list[Ref]:
    """The places in the loop where a variable or a field is set while all is well."""
    index, node = ref.scope.index, ref.node
    mentions = index.names.get(node.id, ()) if type(node) is Name else index.attributes.get(last_name(node), ())
    inside = (ref.to(each) for each in mentions if loop.node.start <= each.start < loop.node.end)
    return [
        each
        for each in inside
        if any(w.kind != "pass" for w in writes_at(each)) and not follows_failure(flow, each, loop.node)
    ]


def _changes_in(flow: Flow, ref: Ref, loop: Ref) -> bool:
    return type(ref.node) in (Name, Attribute) and not is_error(flow, ref) and bool(writes_in(flow, ref, loop))


def _is_counted(context: Context, comparison: Ref, changing: list[Ref]) -> bool:
    assert isinstance(comparison.node, Operation)
    sides = comparison.node.operands
    counters = [each for each in changing if each.node in sides]
    steps = (
        write.value
        for each in counters
        for at in writes_in(context.flow, each, each.to(each.scope.node))
        for write in writes_at(at)
    )
    is_unlimited = any(math.inf in held(context, comparison.to(each)).numbers for each in sides)
    return not is_unlimited and any(is_operation(each, "+", "-") for each in steps)


def _is_set_by_work(context: Context, variable: Ref, loop: Ref) -> bool:
    """Whether a flag is set under a test of the work. What it is computed from has been looked at already."""
    for write in writes_in(context.flow, variable, loop):
        if isinstance(holder := write.parent, Assign) and type(holder.value) is Constant:
            tests = [each.test for each in conditions(write) if each.branch.start >= loop.node.start]
            read = [loop.to(each) for test in tests for each in inputs_of(loop.to(test), within=loop.node)]
            if not tests or any(type(each.node) is Call and not _asks_to_stop(context.flow, each) for each in read):
                return True
    return False


def _is_deadline(context: Context, ref: Ref) -> bool:
    if is_operation(ref.node, "<-"):
        return channels.of_channel(context, ref).is_timed and not channels.of_channel(context, ref).tick
    return (
        ref.name in ("Done", "Err") and ref.receiver is not None and channels.has_deadline(context.flow, ref.receiver)
    )


def _asks_to_stop(flow: Flow, call: Ref, depth: int = 3) -> bool:
    """Whether a call only looks at a flag: it is one of a library's, or a function that does nothing else."""
    own = helpers_of(flow, call)
    if not own:
        return call.name in ASKS_TO_STOP or (
            not call.items
            and type(call.parent) is not Assign
            and bool(call.receiver)
            and flow.callee(call).startswith("?")
        )
    inner = (Ref(each, function) for function in own for each in function.index.calls)
    asking = (each for each in inner if not flow.callee(each).startswith("time."))  # it may sleep meanwhile
    is_sleep = any(type(each) is Branch and each.select for function in own for each in function.body)
    return (
        bool(depth)
        and (is_sleep or not call.items[1:])
        and all(_asks_to_stop(flow, each, depth - 1) for each in asking)
    )
