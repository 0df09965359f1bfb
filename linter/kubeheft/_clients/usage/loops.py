"""Tells what kind of repetition a loop is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kubeheft._clients.usage import guesses
from kubeheft._clients.usage.pauses import Period, pauses, period, takes_from_queue, timer_of
from kubeheft._clients.usage.tasks import is_brief_task
from kubeheft._facts import RepeatKind
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.repetition import ends_loop, exclusive, loops_around
from kubeheft._flow.evaluate.startup import startup_values
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Built, FunctionValue, Mode
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Branch,
    Call,
    Composite,
    Jump,
    Loop,
    Name,
    Node,
    Return,
    is_operation,
    walk,
)

_FEW = 8


class Rhythm(NamedTuple):
    kind: RepeatKind
    period: Period | None = None
    unbounded: bool = False


def is_paging(ref: Ref, loop: Loop) -> bool:
    is_bounded_count = isinstance(loop.over, Call) and loop.over.name in ("range", "count")
    inner = next(loops_around(ref), None)
    return loop is inner and (not loop.over or is_bounded_count) and bool(guesses.PAGING.search(ref.to(loop).text))


def rhythm_of(flow: Flow, ref: Ref, loop: Loop, is_watch: bool) -> Rhythm | None:
    """How the loop repeats `ref`. None when it does so a few times at most."""
    if loop.over and not (isinstance(loop.over, Call) and loop.over.name == "count"):
        return _over(flow, ref, ref.to(loop.over), loop)
    if loop.counted and loop.test:
        return _counted(flow, ref, ref.to(loop.test), loop)
    calls = [ref.to(node) for node in walk(loop) if isinstance(node, Call)]
    if any(takes_from_queue(call) or guesses.WORKS_OFF_A_QUEUE.search(call.name) for call in calls):
        return Rhythm("reconcile")
    if ends_loop(ref, loop):
        return None if is_watch else Rhythm("wait")
    if is_brief_task(flow, ref.scope):
        return Rhythm("wait")
    if _has_an_end(flow, ref, loop):
        paced = _paced(flow, ref, loop, calls)
        is_unbounded = (
            paced.kind == "timer" and not _is_bounded(ref, loop) and not any(_watches(flow, c, 0) for c in calls)
        )
        return Rhythm("wait", paced.period, True) if is_unbounded else Rhythm("wait")
    if _is_debounced(ref, loop):
        return Rhythm("event")
    if arm := _select_arm(ref, loop):
        return _ticking(flow, arm) or Rhythm("event")
    if not is_watch and any(
        _watches(flow, call) and not exclusive(ref, call) for call in calls if call.node.start > ref.node.end
    ):
        return Rhythm("wait")
    return _paced(flow, ref, loop, calls)


def _over(flow: Flow, ref: Ref, over: Ref, loop: Loop) -> Rhythm | None:
    values = flow.values(over)
    if flow.language.has_channels and (ticking := _ticking(flow, over)):
        return Rhythm("wait") if _has_an_end(flow, ref, loop) else ticking
    if any(value.at.name in guesses.STREAMS for value in values):
        return Rhythm("wait" if ends_loop(ref, loop) else "event")
    counts = over.name == "range" or (flow.language.name == "go" and not loop.targets and period(flow, over))
    if counts:
        return _counted(flow, ref, over, loop)
    literals = [v.at.node for v in values if isinstance(v, Built) and isinstance(v.at.node, Composite)]
    is_short = len(literals) == len(values) and all(0 < len(n.items) + len(n.entries) <= _FEW for n in literals)
    is_fixed = is_short and (
        isinstance(over.node, Composite) or f"{over.name}.append" not in ref.to(ref.scope.node).text
    )
    return None if is_fixed or ends_loop(ref, loop) else Rhythm("item")


def _counted(flow: Flow, ref: Ref, bound: Ref, loop: Loop) -> Rhythm | None:
    """The rhythm of a counting loop: a wait made of attempts, unless it counts elements or runs every round."""
    if "len(" in bound.text:
        return None if ends_loop(ref, loop) else Rhythm("item")
    tries = ends_loop(ref, loop) or any(map(_is_goal, _exits(ref, loop))) or pauses(flow, ref, loop, depth=0)
    return Rhythm("wait" if tries else "item")


def _ticking(flow: Flow, channel: Ref) -> Rhythm | None:
    timer = timer_of(flow, channel)
    return Rhythm("timer", period(flow, timer.items[0]) if timer.items else None) if timer else None


def _is_debounced(ref: Ref, loop: Loop) -> bool:
    """Whether `ref` waits for a flag that the loop raises or lowers, so that a timer only sets its highest rate."""
    changes = (
        node for node in walk(loop) if isinstance(node, Assign) and isinstance(getattr(node.value, "value", None), bool)
    )
    flags = {ref.to(change.targets[0]).text for change in changes}
    return any(c.holds and ref.to(c.test).text in flags for c in conditions(ref))


def _select_arm(ref: Ref, loop: Loop) -> Ref | None:
    for node, child in ref.ancestors():
        if node is loop:
            break
        if isinstance(node, Branch) and node.select and isinstance(child, Arm) and child.test:
            return ref.to(child.test)
    return None


def _paced(flow: Flow, ref: Ref, loop: Loop, calls: list[Ref]) -> Rhythm:
    selects = [node for node in walk(loop) if isinstance(node, Branch) and node.select]
    receives = [ref.to(node) for node in walk(loop) if is_operation(node, "<-")]
    if ticking := next(filter(None, (_ticking(flow, receive) for receive in receives)), None):
        return ticking
    sleeps = [call for call in calls if call.name in guesses.SLEEPS and call.items]
    usual = [call for call in sleeps if not _follows_failure(call, loop)]
    if usual:
        return Rhythm("timer", period(flow, usual[-1].items[0]))
    if any(select.arms and select.arms[-1].test for select in selects):
        return Rhythm("event")
    return Rhythm("timer" if not sleeps and pauses(flow, ref, loop, depth=1) else "forever")


def _follows_failure(ref: Ref, loop: Loop) -> bool:
    inside = [(node, child) for node, child in ref.ancestors() if node.start >= loop.start]
    in_handler = any(child in getattr(node, "handlers", ()) for node, child in inside)
    return in_handler or any(
        c.holds and "err" in ref.to(c.test).text for c in conditions(ref) if c.branch.start > loop.start
    )


def _has_an_end(flow: Flow, ref: Ref, loop: Loop) -> bool:
    """Whether the loop ends for a reason other than an error or a request to stop."""
    if bounds := [node for node in walk(loop.test) if is_operation(node, "<", "<=", ">", ">=")]:
        limits = (value for node in bounds for side in node.children() if side for value in flow.values(ref.to(side)))
        return not any(
            guesses.INFINITY.fullmatch(getattr(each, "name", "").strip("?") or each.at.text) for each in limits
        )
    assigned = {
        t.id for node in walk(*loop.body) if isinstance(node, Assign) for t in node.targets if isinstance(t, Name)
    }
    if any(isinstance(node, Name) and node.id in assigned for node in walk(loop.test)):
        return True
    if loop.test and ref.node in walk(loop.test):
        return True
    return any(_is_goal(way_out) and not _is_chosen_at_start(flow, *way_out) for way_out in _exits(ref, loop))


def _is_chosen_at_start(flow: Flow, way_out: Ref, loop: Loop) -> bool:
    """Whether only a flag or a variable leads there, as with `--once`. A loop that goes round at all never takes it."""
    tests = [c.test for c in conditions(way_out) if c.branch.start > loop.start and _encloses(c.branch, way_out.node)]
    subjects = (test.operands if is_operation(test, "==", "!=") else [test] for test in tests)  # type: ignore[union-attr]
    values = [value for operands in subjects for value in flow.values(way_out.to(operands[0]))]
    return bool(values) and all(startup_values(flow, value) for value in values)


def _is_bounded(ref: Ref, loop: Loop) -> bool:
    """Whether a loop is bounded by a deadline, a context, a count of attempts, or the first success."""
    tests = [loop.test, *(arm.test for arm in walk(loop) if isinstance(arm, Arm))]
    compares = any(
        is_operation(node, "<", "<=", ">", ">=") and "len(" not in ref.to(node).text for node in walk(*tests)
    )
    is_wrapped = ref.scope.outer is not None and any(
        guesses.BOUNDED.search(p) for p in ref.scope.parameters if not p.startswith("ctx")
    )
    return compares or is_wrapped or bool(guesses.BOUNDED.search(ref.to(loop).text))


def _exits(ref: Ref, loop: Loop) -> Iterator[tuple[Ref, Loop]]:
    for node in walk(*loop.body):
        leaves = isinstance(node, Return) or (isinstance(node, Jump) and node.kind == "raise")
        if isinstance(node, Jump) and node.kind == "break":
            leaves = list(loops_around(ref.to(node)))[node.levels - 1 : node.levels] == [loop]
        if leaves:
            yield ref.to(node), loop


def _is_goal(way_out: tuple[Ref, Loop]) -> bool:
    ref, loop = way_out
    around = (c for c in conditions(ref) if c.branch.start > loop.start and _encloses(c.branch, ref.node))
    # The `else` of a test for an error is a success.
    tests = " ".join(
        ref.to(c.test).text if c.holds else ref.to(c.test).text.replace("err != nil", "err == nil") for c in around
    )
    if guesses.TIME_LIMIT.search(tests) and not _follows_failure(ref, loop):
        return True
    raises = (isinstance(ref.node, Jump) and ref.node.kind == "raise") or guesses.RETURNS_ERROR.search(ref.text)
    return not (raises or _follows_failure(ref, loop) or guesses.STOP_OR_ERROR.search(tests)) or "err == nil" in tests


def _encloses(outer: Node, inner: Node) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _watches(flow: Flow, call: Ref, depth: int = 2) -> bool:
    if (
        call.name in guesses.STREAMS
        or "watch" in call.name.lower()
        or re.search(r"watch\s*=\s*(True|true|1)", call.text)
    ):
        return True
    helpers = [t.scope for t in flow.calls.targets(call, Mode.CLASSES) if isinstance(t, FunctionValue)] if depth else []
    return any(_watches(flow, Ref(inner, scope), depth - 1) for scope in helpers for inner in scope.index.calls)
