"""Turns the ways to a call into what the rules read: when it is sent, and what repeats it."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from os.path import basename

from msgspec.structs import replace

from kubeheft._clients.reader import Site, place_of
from kubeheft._clients.shared.callers import as_reached
from kubeheft._execution.effects import Cycle
from kubeheft._execution.graph import levels_of
from kubeheft._execution.items import listed_for
from kubeheft._execution.lifetimes import is_after_lasting
from kubeheft._execution.per_object import kind_that_wakes, watches_behind
from kubeheft._execution.rounds import FEW
from kubeheft._execution.ways import Turn, Way
from kubeheft._facts import BUSIEST_FIRST, OF_COLLECTIONS, WRITES, Repeat, Via, When
from kubeheft._flow.control.callers import Level
from kubeheft._flow.control.conditions import Condition, conditions, emptiness
from kubeheft._flow.control.dependence import depends_on, loop_variables
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import FunctionValue
from kubeheft._syntax.tree import Attribute, Call, Constant, Loop, Name, Node, Operation, is_operation, last_name

_WHEN: dict[str, When] = {
    "timer": "timer",
    "forever": "timer",
    "reconcile": "event",
    "event": "event",
    "request": "event",
}


def when_of(flow: Flow, ways: Sequence[Way], verb: str) -> When:
    def when(way: Way) -> When:
        clock = None if _is_spared(way, verb) else way.clock
        if clock and _lasts_for_good(clock):
            return way.occasion
        if not clock and any(turn.cycle.is_unbounded for turn in way.turns):
            return "unknown"
        return _WHEN[clock.kind] if clock else "event" if way.miss and way.clock else way.occasion

    found: set[When] = set()
    for own, way in sorted(((when(way), way) for way in ways), key=lambda pair: BUSIEST_FIRST.index(pair[0])):
        is_late = own not in ("event", "unknown") and any(is_after_lasting(flow, step.site) for step in way.chain)
        found.add("unknown" if is_late else own)
        if found & {"timer", "event"}:
            break  # no other way can be busier
    return "start" if found == {"start", "unknown"} else min(found, key=BUSIEST_FIRST.index, default="unknown")


def _lasts_for_good(cycle: Cycle) -> bool:
    """Whether a round only ends with a watch that has no timeout."""
    return cycle.watches and not cycle.pause.is_exact


def off_by(way: Way) -> Via | None:
    """What keeps a run from going a way."""
    setting = way.switch.setting if way.switch else None
    if setting and setting.label:
        return Via(place_of(setting.at), f"{setting.spelling} turns it off as shipped")
    if way.switch:
        return Via(place_of(way.switch.test), "no program gets past this test")
    return Via(place_of(way.chain[0].site), "nothing calls this function") if way.chain else None


def supposed(way: Way) -> str:
    """What must hold for a run to go a way at all, where nothing shows that it does."""
    if way.option:
        place = place_of(way.option)
        return f"that the test at {basename(place.path)}:{place.line} turns this part of the program on"
    return "that some caller takes this branch" if way.switch and way.switch.is_on_an_argument else ""


def of_role(way: Way) -> str:
    place = place_of(way.fork or way.chain[0].site)
    return f"that the test at {basename(place.path)}:{place.line} gives this part of the program to its DaemonSet"


def _is_spared(way: Way, verb: str) -> bool:
    """Whether the call only stands in for a cache that did not have the answer."""
    return bool(way.miss and (way.miss.is_of_list or verb == "get"))


def repeats_of(flow: Flow, site: Site, ways: Sequence[Way], verb: str) -> Iterator[Repeat]:
    """The loops, timers and handlers of each way, nearest first."""
    for way in (way for way in ways if not _is_spared(way, verb)):
        found = [_repeat(flow, site, way, turn, verb) for turn in reversed(way.turns)]
        found = [each and replace(each, supposes=supposed(way)) for each in found] if way.option else found
        yield from filter(None, found)
        if way.clock and way.clock.woken_as and (timer := found[-1]):
            woken = Repeat(way.clock.woken_as, timer.place, timer.through, count=timer.count, doubts=timer.doubts)
            yield replace(woken, may_compare=timer.may_compare, supposes=timer.supposes, woken_by=timer.woken_by)


def _repeat(flow: Flow, site: Site, way: Way, turn: Turn, verb: str) -> Repeat | None:
    cycle, steps = turn.cycle, way.chain[turn.step :]
    through = tuple(place_of(step.site) for step in steps[not isinstance(cycle.at.node, Loop) : -1])
    repeat = Repeat("wait" if _lasts_for_good(cycle) and verb != "watch" else cycle.kind, place_of(cycle.at), through)
    if cycle.is_retry and verb == "watch":
        return None
    if cycle.kind == "item":
        return _of_items(flow, site, way, turn, repeat, verb) if (cycle.rounds or FEW + 1) > FEW else None
    pause = cycle.pause
    period = pause.length if pause.length and repeat.kind == cycle.kind and not _lasts_for_good(cycle) else None
    places = tuple(dict.fromkeys(map(place_of, pause.written_at)))
    if not cycle.is_clock:
        return Repeat(
            repeat.kind,
            repeat.place,
            through,
            period,
            unbounded=cycle.is_unbounded,
            period_at=places,
            doubts=way.doubts,
        )
    loops = (each for each in way.turns[1:] if each.cycle.kind == "item" and (each.cycle.rounds or 1) > 1)
    # A helper may pick one element, as the loop's own function may.
    picked = (
        each.cycle.rounds or 1 for each in loops if way.chain[each.step + 1 :] and _is_singled_out(flow, way, each)
    )
    times = way.times / math.prod(picked)
    tested = (_must_be_named(each) for step in steps[1:2] for each in conditions(step.site))
    is_for_one = any(last_name(each).lower() == "name" for each in tested)
    is_for_each = cycle.kind in ("timer", "forever") and not (way.is_throttled or is_for_one)
    watches = watches_behind(flow, way, turn) if is_for_each else ()
    is_even = pause.sometimes < pause.length  # so the rate is off by less than a factor of two
    is_exact = pause.is_exact and is_even and way.is_counted and bool(period) and cycle.kind == "timer"
    return Repeat(
        repeat.kind,
        repeat.place,
        through,
        period and period / min(times, 1),
        listed_at=watches,
        is_for_each=bool(watches),
        period_at=places,
        count=max(times, 1),
        is_exact=is_exact,
        is_throttled=way.is_throttled,
        set_by=pause.setting.spelling if pause.setting else "",
        doubts=way.doubts,
        may_compare=way.may_compare or (way.is_throttled and cycle.kind != "timer"),
        woken_by=kind_that_wakes(flow, way, turn) if verb in WRITES else None,
    )


def _of_items(flow: Flow, site: Site, way: Way, turn: Turn, repeat: Repeat, verb: str) -> Repeat | None:
    """A loop over a collection, with what the call takes from each element."""
    if _is_singled_out(flow, way, turn):
        return None
    level, at, element = levels_of(way.chain[turn.step :])[-1], turn.cycle.at, _element_of(way, turn)
    identity = [each.unframed for each in site.identity]
    disjoint = depends_on(flow, level, element, lambda at: () if at.inner else identity, _is_shared)
    is_own = (
        disjoint
        or verb not in OF_COLLECTIONS
        or depends_on(flow, level, element, lambda at: () if at.inner else [at.ref])
    )
    listed = listed_for(flow, at)
    if listed.places and (caller := way.chain[turn.step - 1].call if turn.step else None):
        listed = listed_for(flow, as_reached(flow, at, (caller,)) or at)  # other callers may pass something else
    return Repeat(
        "item",
        repeat.place,
        repeat.through,
        None,
        disjoint,
        not is_own,
        listed.places,
        is_for_each=listed.is_whole and way.doubts == turn.doubts,
        is_unclocked=not way.clock,
        count=turn.cycle.rounds or 0,
        doubts=way.doubts,
    )


def _element_of(way: Way, loop: Turn) -> list[Variable]:
    at, handed = loop.cycle.at, way.chain[loop.step].enters
    if isinstance(at.node, Loop):
        return loop_variables(at.scope, at.node)
    return (
        [Variable(handed, each.name) for each in handed.node.parameters if each is not handed.receiver]
        if handed
        else []
    )


def _is_singled_out(flow: Flow, way: Way, loop: Turn) -> bool:
    level = levels_of(way.chain[loop.step :])[-1]
    return depends_on(flow, level, _element_of(way, loop), partial(_singled_out, flow))


def _singled_out(flow: Flow, level: Level) -> Iterator[Ref]:
    """Expressions that, if they come from a loop's element, mean that at most one round gets here."""
    ref = level.ref
    if level.inner and isinstance(ref.node, Call) and not level.handed:
        # The element decides which function runs, as in a loop over plug-ins.
        targets = [each for each in flow.calls.targets(ref.unframed) if isinstance(each, FunctionValue)]
        if targets[1:] or isinstance(ref.node.callee, Name) or not all(each.bound for each in targets):
            yield ref.to(ref.node.callee)
    for condition in conditions(ref):
        subject, is_empty = emptiness(condition)
        if is_empty and isinstance(subject, Name) and subject.id in ref.scope.parameters:
            yield ref.to(subject)
        elif named := _must_be_named(condition):
            yield ref.to(named)


def _must_be_named(condition: Condition) -> Node | None:
    """What a condition requires to equal one name or have one type, as a `switch` does."""
    test = condition.test
    if is_operation(test, "is of type"):
        return test.children()[0] if condition.holds else None
    test = test.operands[0] if isinstance(test, Operation) and test.operator == "or" else test
    if (
        not isinstance(test, Operation)
        or test.operator != ("==" if condition.holds else "!=")
        or len(test.operands) != 2
    ):
        return None
    subject, other = test.operands
    is_text = isinstance(other, Constant) and isinstance(other.value, str) and other.value != ""
    is_case = isinstance(subject, Name) and (is_text or isinstance(other, Attribute))
    return subject if is_case or last_name(subject).lower() == "name" else None


def _is_shared(node: Node) -> bool:
    """Whether a node reads a namespace, which many objects share."""
    is_of_an_object = isinstance(node, Attribute) and not isinstance(node.base, Call)
    return is_of_an_object and last_name(node) in ("Namespace", "GetNamespace", "namespace")
