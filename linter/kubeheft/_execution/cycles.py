"""Tells what kind of repetition a loop is: by what it waits for, and by what its ways out depend on."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

from kubeheft._clients.usage.results import names_token
from kubeheft._execution import blocking
from kubeheft._execution.blocking import NONE
from kubeheft._execution.constants import held, truth
from kubeheft._execution.contexts import Context
from kubeheft._execution.effects import Cycle, Effect, Occasion
from kubeheft._execution.pauses import count_of, round_through
from kubeheft._execution.triggers import lasts_with_its_object
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.dependence import inputs_of
from kubeheft._flow.control.failures import follows_failure, gives_up, is_error
from kubeheft._flow.control.gates import gate_of, reads_clock
from kubeheft._flow.control.loops import loop_of, loops_around
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.writes import writes_at
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import FunctionValue, Mode, Opaque
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Attribute,
    Branch,
    Call,
    Comprehension,
    Constant,
    Emit,
    Evaluate,
    Jump,
    Loop,
    Name,
    Node,
    Operation,
    Return,
    Try,
    is_operation,
    last_name,
    split_block,
    walk,
)

# Methods of contexts, events and atomic flags. They tell a loop to stop, and say nothing of its work.
_ASKS_TO_STOP = {"Done", "Err", "is_set", "isSet", "wait", "Load", "done", "cancelled"}
_DEADLINES = {"WithTimeout", "WithDeadline"}

# stop: something outside asks for it. limit: a clock or a counter has run out. goal: the work has got somewhere.
Reason = Literal["stop", "limit", "goal", "page"]


def cycle_of(context: Context, site: Ref, loop: Loop) -> Effect | None:
    """How a loop repeats the site. None when it does so once."""
    ref = site.to(loop)
    over = ref.to(loop.over) if loop.over else None
    arriving = blocking.of_iterating(context, over) if over else None
    is_counting = bool(over and over.name in ("range", "count") and type(over.node) is Call)
    count = None if arriving else count_of(context, ref)
    is_endless = count == math.inf or (is_counting and bool(over and over.name == "count"))
    if not arriving and not is_endless and (over or loop.counted or count):
        return _finite(context, site, ref, count, is_counting)
    pause = round_through(context, site, loop)
    reasons = set(_reasons(context, site, ref, not is_endless))
    if "page" in reasons and loop is next(loops_around(site)):
        return None
    if pause is None:
        return Cycle("wait", ref, is_retry=True)
    pause = (arriving or NONE).then(pause)
    pause = pause._replace(awaits="") if pause.awaits == "work" and pause.is_timed else pause
    if pause.awaits == "queue":
        return Cycle("reconcile", ref)
    if lasts_with_its_object(context.flow, site.scope):
        reasons.discard("goal")
    if reasons - {"stop"} or _is_soon_cancelled(context.flow, site):
        is_open = pause.is_timed and reasons - {"stop"} == {"goal"} and not pause.awaits
        return Cycle("wait", ref, pause if is_open else NONE, is_unbounded=is_open)
    if pause.awaits == "signal":
        return Occasion(is_apart=True)
    if arriving and arriving.awaits:
        return Cycle("event", ref)
    if pause.awaits == "stream":
        return Cycle("timer" if pause.length else "forever", ref, pause, watches=True)
    if pause.awaits:
        return Cycle("event", ref)
    return Cycle("timer" if pause.is_timed else "forever", ref, pause)


def _finite(context: Context, site: Ref, ref: Ref, count: float | None, is_counting: bool) -> Effect | None:
    """A loop over a collection or a count. One that counts, and pauses or may end early, is made of attempts."""
    loop = ref.node
    assert isinstance(loop, Loop)
    bound = loop.over or loop.test
    is_counting |= not loop.over or (count is not None and not loop.targets and site.scope.language.has_channels)
    is_of_elements = not is_counting or any(type(each) is Call and each.name == "len" for each in walk(bound))
    if not _may_go_round(context, site, loop):
        return None if is_of_elements else Cycle("wait", ref, is_retry=True)
    if is_of_elements and loop.over and _holds_only_news(context.flow, ref.to(loop.over)):
        return Occasion()
    if is_of_elements:
        return Cycle("item", ref, rounds=1 if count and _is_for_some_elements(site, loop) else count)
    reasons = set(_reasons(context, site, ref, heeds_test=False)) - {"stop"}
    if "page" in reasons:
        return None
    is_paced = (round_through(context, site, loop) or NONE).is_timed
    return Cycle("wait" if reasons or is_paced else "item", ref, rounds=None if reasons else count)


def _is_for_some_elements(site: Ref, loop: Loop) -> bool:
    """Whether the element decides if the site is reached: it is tested, or its own method is called."""
    inside = (each for each in conditions(site) if each.branch.start > loop.start and each.branch.end > site.node.start)
    deciding = [
        *(part for each in inside for part in inputs_of(site.to(each.test), loop)),
        site.receiver.node if site.receiver else None,
    ]
    return not set(map(last_name, loop.targets)).isdisjoint(filter(None, map(last_name, deciding)))


def _holds_only_news(flow: Flow, collection: Ref) -> bool:
    """Whether it is made of the elements that some table has not seen yet, so that it is empty at rest."""
    made = [each.at for each in flow.evaluate(collection, (), Mode.CALLERS)]
    emits = (at.to(each) for at in made if type(at.node) is Comprehension for each in walk(at.node))
    added = [each for each in (*made, *emits) if type(each.node) is Emit or each.name == "append"]
    gates = ([gate_of(flow, at.scope, each) for each in conditions(at)] for at in added)
    return bool(added) and all(any(gate and gate.kind == "memo" for gate in own) for own in gates)


def _may_go_round(context: Context, site: Ref, loop: Loop) -> bool:
    """Only a loop that can be left is worth following path by path."""
    return not any(_ways_out(site.to(loop))) or round_through(context, site, loop, is_timed=False) is not None


def _ways_out(loop: Ref) -> Iterator[Ref]:
    for each in map(loop.to, walk(loop.node)):
        jump = each.node
        is_break = type(jump) is Jump and jump.kind != "raise" and _leaves(each, loop)
        is_raise = type(jump) is Jump and jump.kind == "raise"
        if (is_break or is_raise or type(jump) is Return) and not follows_failure(each, loop.node):
            yield each


def _leaves(jump: Ref, loop: Ref) -> bool:
    assert isinstance(jump.node, Jump)
    own = loop_of(jump)
    return jump.node.kind == "break" if own is loop.node else bool(own and own.start < loop.node.start)


def _reasons(context: Context, site: Ref, loop: Ref, heeds_test: bool) -> Iterator[Reason]:
    """Why the loop may end while all is well."""
    node = loop.node
    assert isinstance(node, Loop)
    if node.test and heeds_test and truth(context, loop.to(node.test)).truth is not True:
        yield _reason(context, site, loop, [node.test])
    for way_out in _ways_out(loop):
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
    changing = [each for each in read if _changes_in(context, each, loop)]
    if any(reads_clock(flow, each) or _is_deadline(context, each) for each in read):
        return "limit"
    if any(is_operation(each.node, "<", "<=", ">", ">=") and _is_counted(context, each, changing) for each in read):
        return "limit"
    is_working = any(type(each.node) is Call and not _asks_to_stop(flow, each) for each in read)
    return "goal" if is_working or any(_is_set_by_work(context, each, site, loop) for each in changing) else "stop"


def _writes_in(ref: Ref, loop: Ref) -> list[Ref]:
    """The places in the loop where a variable or a field is set while all is well."""
    index, node = ref.scope.index, ref.node
    mentions = index.names.get(node.id, ()) if type(node) is Name else index.attributes.get(last_name(node), ())
    inside = (ref.to(each) for each in mentions if loop.node.start <= each.start < loop.node.end)
    return [
        each
        for each in inside
        if any(w.kind != "pass" for w in writes_at(each)) and not follows_failure(each, loop.node)
    ]


def _changes_in(context: Context, ref: Ref, loop: Ref) -> bool:
    return type(ref.node) in (Name, Attribute) and not is_error(ref) and bool(_writes_in(ref, loop))


def _is_counted(context: Context, comparison: Ref, changing: list[Ref]) -> bool:
    assert isinstance(comparison.node, Operation)
    sides = comparison.node.operands
    counters = [each for each in changing if each.node in sides]
    steps = (
        write.value for each in counters for at in _writes_in(each, each.to(each.scope.node)) for write in writes_at(at)
    )
    is_unlimited = any(math.inf in held(context, comparison.to(each)).numbers for each in sides)
    return not is_unlimited and any(is_operation(each, "+", "-") for each in steps)


def _is_set_by_work(context: Context, variable: Ref, site: Ref, loop: Ref) -> bool:
    """Whether a flag is set under a test of the work. What it is computed from has been looked at already."""
    for write in _writes_in(variable, loop):
        if isinstance(holder := write.parent, Assign) and type(holder.value) is Constant:
            tests = [each.test for each in conditions(write) if each.branch.start >= loop.node.start]
            read = [loop.to(each) for test in tests for each in inputs_of(loop.to(test), within=loop.node)]
            if not tests or any(type(each.node) is Call and not _asks_to_stop(context.flow, each) for each in read):
                return True
    return False


def _is_deadline(context: Context, ref: Ref) -> bool:
    if is_operation(ref.node, "<-"):
        return blocking.of_channel(context, ref).is_timed and not blocking.of_channel(context, ref).tick
    contexts = (
        context.flow.evaluate(ref.receiver, (), Mode.NEARBY) if ref.name in ("Done", "Err") and ref.receiver else ()
    )
    return any(isinstance(each, Opaque) and each.at.name in _DEADLINES for each in contexts)


def _asks_to_stop(flow: Flow, call: Ref, depth: int = 3) -> bool:
    """Whether a call only looks at a flag: it is one of a library's, or a function that does nothing else."""
    own = [each.scope for each in flow.calls.targets(call, Mode.CLASSES) if type(each) is FunctionValue]
    if not own:
        return call.name in _ASKS_TO_STOP or (
            not call.items
            and type(call.parent) is not Assign
            and bool(call.receiver)
            and flow.callee(call).startswith("?")
        )
    inner = (Ref(each, function) for function in own for each in function.index.calls)
    return bool(depth) and not call.items[1:] and all(_asks_to_stop(flow, each, depth - 1) for each in inner)


@remembered
def is_after_lasting(flow: Flow, site: Ref) -> bool:
    """Whether it stands after a loop that may go on until the program is told to stop."""
    earlier = (each for node, child in site.ancestors() for each in split_block(node, child)[0])
    return bool(site.scope.outer) and any(_lasts(flow, site.to(each)) for each in earlier)


def _lasts(flow: Flow, statement: Ref) -> bool:
    """Whether a statement may run until the program is told to stop."""
    return flow.questions.ask(("lasts", flow, statement), _is_lasting, False)


def _is_lasting(flow: Flow, statement: Ref) -> bool:
    node = statement.node
    if type(node) is Evaluate and type(node.value) is Call and not node.how:
        call = statement.to(node.value)
        if call.name.startswith(("Until", "Forever")):
            return flow.callee(call).startswith("k8s.io/apimachinery/pkg/util/wait.")
        own = (each.scope for each in flow.calls.targets(call, Mode.CLASSES) if type(each) is FunctionValue)
        return any(_lasts(flow, Ref(each, function)) for function in own for each in function.body)
    if type(node) is Loop and not node.counted and (not node.over or blocking.is_clock(flow, statement.to(node.over))):
        guards = [
            [each.test for each in conditions(way_out)[:1] if each.branch.start > node.start]
            for way_out in _ways_out(statement)
        ]
        parts = [statement.to(each) for each in walk(node.test, *(test for tests in guards for test in tests))]
        if all(guards) and all(_only_asks_to_stop(each, statement) for each in parts):
            return True
    inner = (each for each in node.children() if each) if isinstance(node, Branch | Arm | Try | Loop) else ()
    return any(_lasts(flow, statement.to(each)) for each in inner)


def _only_asks_to_stop(part: Ref, loop: Ref) -> bool:
    if type(part.node) in (Call, Operation):
        return part.name in _ASKS_TO_STOP or is_operation(part.node, "not", "<-")
    return type(part.node) is not Name or not _writes_in(part, loop)


def _is_soon_cancelled(flow: Flow, site: Ref) -> bool:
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
    statements = (getattr(each, "value", None) for each in nodes if isinstance(each, Evaluate))
    foreign = (
        each
        for each in statements
        if type(each) is not Call or flow.callee(block.to(each)).startswith(("asyncio.", "?"))
    )
    return any(isinstance(each, Emit) or (type(each) is Loop and not each.over) for each in nodes) or any(
        True for _ in foreign
    )
