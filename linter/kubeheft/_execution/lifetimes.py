"""Code that lasts as long as its program does, and tasks that are ended sooner."""

from kubeheft._execution import channels
from kubeheft._execution.exits import ASKS_TO_STOP, ways_out, writes_in
from kubeheft._execution.triggers import runs_until_stopped
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.state import helpers_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.memo import remembered
from kubeheft._syntax.tree import (
    Arm,
    Branch,
    Call,
    Emit,
    Evaluate,
    Loop,
    Name,
    Operation,
    Try,
    is_operation,
    split_block,
    walk,
)

_MAY_LAST = {Evaluate, Branch, Arm, Try, Loop}


@remembered
def is_after_lasting(flow: Flow, site: Ref) -> bool:
    """Whether it stands after a loop that may go on until the program is told to stop."""
    earlier = (each for node, child in site.ancestors() for each in split_block(node, child)[0])
    return bool(site.scope.outer) and any(_lasts(flow, site.to(each)) for each in earlier)


def _lasts(flow: Flow, statement: Ref) -> bool:
    """Whether a statement may run until the program is told to stop."""
    return type(statement.node) in _MAY_LAST and flow.questions.ask(("lasts", flow, statement), _is_lasting, False)


def _is_lasting(flow: Flow, statement: Ref) -> bool:
    node = statement.node
    if type(node) is Evaluate and type(node.value) is Call and not node.how:
        call = statement.to(node.value)
        inner = (Ref(each, function) for function in helpers_of(flow, call) for each in function.body)
        return any(_lasts(flow, each) for each in inner) or runs_until_stopped(flow, call)
    if type(node) is Loop and not node.counted and (not node.over or channels.is_clock(flow, statement.to(node.over))):
        guards = [
            [each.test for each in conditions(way_out)[:1] if each.branch.start > node.start]
            for way_out in ways_out(flow, statement)
        ]
        parts = [statement.to(each) for each in walk(node.test, *(test for tests in guards for test in tests))]
        if all(guards) and all(_only_asks_to_stop(flow, each, statement) for each in parts):
            return True
    children = node.children() if isinstance(node, Branch | Arm | Try | Loop) else ()
    return any(_lasts(flow, statement.to(each)) for each in children if each)


def _only_asks_to_stop(flow: Flow, part: Ref, loop: Ref) -> bool:
    if type(part.node) in (Call, Operation):
        return part.name in ASKS_TO_STOP or is_operation(part.node, "not", "<-", "==", "!=")
    return type(part.node) is not Name or not writes_in(flow, part, loop)


def is_soon_cancelled(flow: Flow, site: Ref) -> bool:
    """Whether every caller runs the function as an asyncio task, and cancels that after work that has an end."""
    callers = flow.uses.callers(site.scope) if site.scope.file.has_any(b"async def") else ()
    return bool(callers) and all(_is_cancelled(flow, caller.site) for caller in callers)


def _is_cancelled(flow: Flow, coroutine: Ref) -> bool:
    start = coroutine.passed_to
    if not start or start.name not in ("create_task", "ensure_future"):
        return False
    cancels = (use.ref for use in flow.uses.follow(start, nearby=True).ends if use.ref.member_taken == "cancel")
    blocks = (node for each in cancels for node, child in each.ancestors() if type(node) is Try and child in node.final)
    return any(not _may_last(flow, coroutine.to(block)) for block in blocks)


def _may_last(flow: Flow, block: Ref) -> bool:
    """Whether a block may run until the program ends: it loops, yields, or awaits what is not the project's own."""
    assert isinstance(block.node, Try)
    nodes = list(walk(*block.node.body))
    if any(isinstance(each, Emit) or (type(each) is Loop and not each.over) for each in nodes):
        return True
    awaited = (each.value for each in nodes if isinstance(each, Evaluate))
    return any(type(each) is not Call or flow.callee(block.to(each)).startswith(("asyncio.", "?")) for each in awaited)
