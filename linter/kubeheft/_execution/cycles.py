"""Tells what kind of repetition a loop is: by what it waits for, and by what its ways out depend on."""

import math

from kubeheft._execution import channels
from kubeheft._execution.contexts import Context
from kubeheft._execution.durations import NONE, Pause
from kubeheft._execution.effects import Cycle, Effect, Occasion
from kubeheft._execution.exits import reasons_to_end, ways_out
from kubeheft._execution.items import additions_to
from kubeheft._execution.lifetimes import is_soon_cancelled
from kubeheft._execution.pauses import round_through
from kubeheft._execution.rounds import count_of, rounds_to
from kubeheft._execution.triggers import lasts_with_its_object
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.dependence import inputs_of
from kubeheft._flow.control.gates import gate_of
from kubeheft._flow.control.loops import loops_around
from kubeheft._flow.control.state import emptied_by, helpers_of, is_cleared, is_same, made_at, writes_to
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref
from kubeheft._syntax.tree import (
    Attribute,
    Call,
    Emit,
    Loop,
    Name,
    is_operation,
    last_name,
    walk,
)


def cycle_of(context: Context, site: Ref, loop: Loop) -> Effect | None:
    """How a loop repeats the site. None when it does so once."""
    ref = site.to(loop)
    over = ref.to(loop.over) if loop.over else None
    arriving = channels.of_iterating(context, over) or _of_generator(context, over) if over else None
    is_counting = bool(over and over.name in ("range", "count") and type(over.node) is Call)
    count = None if arriving else count_of(context, ref)
    is_endless = count == math.inf or (is_counting and bool(over and over.name == "count"))
    if not arriving and not is_endless and (over or loop.counted or count):
        return _finite(context, site, ref, count, is_counting)
    if not over and _drains(site, loop):
        return Occasion()
    pause = round_through(context, site, loop)
    reasons = set(reasons_to_end(context, site, ref, not is_endless))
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
    if reasons - {"stop"} or is_soon_cancelled(context.flow, site):
        is_open = pause.is_timed and reasons - {"stop"} == {"goal"} and not pause.awaits
        return Cycle("wait", ref, pause if is_open else NONE, is_unbounded=is_open)
    if pause.awaits == "signal":
        return Occasion(is_apart=True)
    if pause.awaits == "end":
        return None
    if arriving and arriving.awaits:
        return Cycle("event", ref, Pause(channel=arriving.channel))
    if pause.awaits == "stream":
        return Cycle("timer" if pause.length else "forever", ref, pause, watches=True)
    if pause.awaits:
        return Cycle("event", ref, Pause(channel=None if pause.is_timed else pause.channel))
    return Cycle("timer" if pause.is_timed else "forever", ref, pause)


def _of_generator(context: Context, call: Ref) -> Pause | None:
    """How long each element takes to come from a generator of the program's own that never runs out."""
    for function in helpers_of(context.flow, call):
        inner = context.enter(function, Invocation((Arguments(call),), call.receiver))
        for emit in (Ref(each, function) for each in function.index.all(Emit)):
            cycles = (cycle_of(inner, emit, loop) for loop in loops_around(emit) if not loop.over)
            if clock := next((each for each in cycles if type(each) is Cycle and each.is_clock), None):
                return clock.pause if clock.kind == "timer" and not clock.watches else Pause(awaits="event")
    return None


def _finite(context: Context, site: Ref, ref: Ref, count: float | None, is_counting: bool) -> Effect | None:
    """A loop over a collection or a count. One that counts, and pauses or may end early, is made of attempts."""
    loop = ref.node
    assert isinstance(loop, Loop)
    bound = loop.over or loop.test
    is_counting |= not loop.over or (count is not None and not loop.targets and site.scope.language.has_channels)
    is_of_elements = not is_counting or any(type(each) is Call and each.name == "len" for each in walk(bound))
    if not _may_go_round(context, site, loop):
        return None if is_of_elements else Cycle("wait", ref, is_retry=True)
    if is_of_elements and loop.over and (_drains(site, loop) or _holds_only_news(context.flow, ref.to(loop.over))):
        return Occasion()
    if rounds := rounds_to(context, site, ref):
        count = rounds
    if is_of_elements:
        return Cycle("item", ref, rounds=1 if count and not rounds and _is_for_some_elements(site, loop) else count)
    reasons = set(reasons_to_end(context, site, ref, heeds_test=False)) - {"stop"}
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
    """Whether it is made of elements that a table has not seen yet, or gives up, so that it is empty at rest."""

    def is_new(added: Ref) -> bool:
        gates = (gate_of(flow, added.scope, each) for each in conditions(added))
        is_unseen = any(gate and gate.kind == "memo" for gate in gates)
        return is_unseen or any(_drains(added, loop) for loop in loops_around(added))

    additions = additions_to(flow, collection)
    return (bool(additions) and all(map(is_new, additions))) or _is_what_is_unseen(collection)


def _drains(site: Ref, loop: Loop) -> bool:
    """Whether a loop goes through a table that outlives its function, and takes out what it hands to the site."""
    scope, passed = site.scope, set(conditions(site))
    read = inputs_of(site.to(loop.over)) if loop.over else list(walk(loop.test))
    for table in (each for each in read if type(each) in (Name, Attribute) and made_at(scope, each) < 0):
        removals = [each for each in walk(*loop.body) if (own := emptied_by(each)) and is_same(own, table)]
        removals += [each.mention.node for each in writes_to(scope, table) if loop.over and is_cleared(each)]
        if any(each.start > table.start and passed.issuperset(conditions(site.to(each))) for each in removals):
            return True
    return False


def _is_what_is_unseen(collection: Ref) -> bool:
    """Whether it is `current - seen`, where the function goes on to add to `seen`."""
    seen = next((each.children()[-1] for each in inputs_of(collection)[:2] if is_operation(each, "-")), None)
    later = (each.mention for each in writes_to(collection.scope, seen)) if seen else ()
    return any(each.node.start > collection.node.start for each in later)


def _may_go_round(context: Context, site: Ref, loop: Loop) -> bool:
    """Only a loop that can be left is worth following path by path."""
    return (
        not any(ways_out(context.flow, site.to(loop))) or round_through(context, site, loop, is_timed=False) is not None
    )
