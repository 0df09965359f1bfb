"""How a run gets to some code, and how often."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._execution.durations import Pause
from kubeheft._execution.effects import DEAD, ON, Cycle, Effect, Miss, Occasion, Queued, Requeue, Sometimes, Switch
from kubeheft._execution.graph import Step
from kubeheft._facts import TIMINGS, When
from kubeheft._flow.index.scopes import Ref
from kubeheft._syntax.tree import Function

MOST_WAYS = 12  # to one function. The least frequent are dropped.
_MOST_LOOPS = 3
_MOST_CHAINS = 10**9
_PRIORITY = ("timer", "forever", "reconcile", "event", "request", "item", "wait")
TOGETHER, ON_EVENTS, APART = range(len(TIMINGS))


class Turn(NamedTuple):
    cycle: Cycle
    step: int  # the position in its way's chain of the function that it stands in
    doubts: int = 0  # that its way had before it


class Way(Struct, frozen=True):
    chain: tuple[Step, ...] = ()
    turns: tuple[Turn, ...] = ()  # the nearest clock, if any, and then the loops inside it
    times: float = 1  # in each round of the clock, or else in all
    chains: int = 1  # that it stands for
    one_in: float = 1  # by counters, which `times` allows for
    is_throttled: bool = False  # by a test of the clock
    doubts: int = 0  # the tests since the clock that nothing decides
    may_compare: bool = False  # one of those may be a test for change
    is_counted: bool = True  # False if the rate goes by state that could not be followed
    occasion: When = "start"  # what gets it there if no clock does
    is_retrying: bool = False  # a round of a timer has failed, so a loop from here on only lasts until one succeeds
    is_queued: bool = False  # its timer feeds a work queue or a channel
    channel: Ref | None = None  # that it has just sent on, until the loop that receives from it is entered
    timing: int = TOGETHER
    state: int = ON
    switch: Switch | None = None
    option: Ref | None = None  # a switch on the way that nothing shows to be on
    fork: Ref | None = None  # a choice between roles on the way that nothing decides
    miss: Miss | None = None  # in the last function
    is_of_a_command: bool = False  # it goes through a sub-command that is registered with a framework
    is_cut_short: bool = False  # other ways were dropped

    @property
    def clock(self) -> Cycle | None:
        return self.turns[0].cycle if self.turns and self.turns[0].cycle.is_clock else None

    @property
    def rank(self) -> tuple[object, ...]:
        """The least is the one to show: the most in step with other replicas, then the shortest."""
        return self.state, self.timing, len(self.chain), self.chain and self.chain[-1].site.order

    def through(self, step: Step, effects: Iterable[Effect]) -> "Way":
        way = replace(self, chain=(*self.chain, step), miss=None)
        for effect in effects:
            way = _apply(way, effect, len(self.chain))
        return replace(way, state=DEAD) if self.channel and way.channel == self.channel else way


def _apply(way: Way, effect: Effect, position: int) -> Way:
    if type(effect) is Cycle:
        return _round(way, effect, position)
    if type(effect) is Occasion:
        way = replace(way, timing=APART) if effect.is_apart else way
        if effect.keeps_repeats:
            return replace(way, occasion="unknown") if effect.when == "unknown" and way.occasion == "start" else way
        if effect.when == "error" and way.clock and way.clock.kind == "timer":
            way = replace(way, is_retrying=True)
        is_rarer = effect.when != "start" or (
            way.occasion == "start" and way.clock and way.clock.kind not in _PRIORITY[:2]
        )
        occasion = (effect.when if effect.when != "start" else "event") if is_rarer else way.occasion
        return replace(way, turns=(), times=1, doubts=0, may_compare=False, is_counted=True, occasion=occasion)
    if type(effect) is Sometimes:
        if effect.at_most_every:
            return _throttled(way, effect.at_most_every)
        if way.clock and way.clock.objects and effect.doubts and effect.may_compare:
            # A resync finds most objects as they were, so only a change gets past a test of their state.
            woken = way.turns[0]._replace(cycle=Cycle("event", way.clock.at))
            way = replace(way, state=DEAD) if way.is_queued else replace(way, turns=(woken, *way.turns[1:]))
        is_counted = way.is_counted and not effect.is_own_state
        is_starting = way.occasion in ("start", "unknown") and all(each.cycle.kind == "wait" for each in way.turns)
        return replace(
            way,
            times=way.times / effect.one_in,
            one_in=way.one_in * effect.one_in,
            doubts=way.doubts + effect.doubts,
            may_compare=way.may_compare or (effect.may_compare and effect.one_in == 1),
            is_counted=is_counted,
            option=way.option or (effect.option if is_starting else None),
            fork=way.fork or (effect.fork if is_starting else None),
        )
    if type(effect) is Requeue:
        return _requeued(way, effect)
    if type(effect) is Queued:
        return _queued(way, effect)
    if type(effect) is Switch:
        way = replace(way, option=way.option or effect.test) if effect.is_an_option else way
        return replace(way, state=effect.state, switch=effect) if effect.state > way.state else way
    assert type(effect) is Miss
    return replace(way, miss=effect)


def _requeued(way: Way, requeue: Requeue) -> Way:
    """Of several pauses, the shortest ends first."""
    clock, woken_as = way.clock, "event" if requeue.objects else "reconcile"
    if not clock or (clock.woken_as or clock.kind) != woken_as or way.is_throttled:
        return way
    if clock.woken_as and not 0 < requeue.pause.length < clock.pause.length:
        return way
    timer = clock._replace(
        kind="timer", pause=requeue.pause, woken_as=clock.woken_as or clock.kind, objects=requeue.objects
    )
    return replace(way, turns=(way.turns[0]._replace(cycle=timer), *way.turns[1:]))


def _queued(way: Way, put: Queued) -> Way:
    """Only a timer says more of how often a worker runs than its own loop does."""
    if not way.clock or way.clock.kind != "timer" or way.clock.watches or way.may_compare:
        return replace(way, state=DEAD)
    timer = way.clock._replace(woken_as=None, objects=way.clock.objects or put.objects)
    is_counted = way.is_counted and len(way.turns) <= 1 + bool(put.objects)
    turns = (way.turns[0]._replace(cycle=timer),)
    return replace(way, turns=turns, is_counted=is_counted, is_queued=True, channel=put.channel)


def _round(way: Way, cycle: Cycle, position: int) -> Way:
    if way.channel and cycle.is_clock:
        return replace(way, channel=None) if cycle.pause.channel == way.channel else replace(way, state=DEAD)
    if way.is_queued and cycle.kind == "reconcile":
        return way
    if way.is_retrying and cycle.kind in _PRIORITY[:2]:
        cycle = Cycle("wait", cycle.at, is_retry=True)
    turn = Turn(cycle, position, way.doubts)
    if not cycle.is_clock:
        clock, loops = way.turns[: bool(way.clock)], way.turns[bool(way.clock) :]
        is_counted = way.is_counted and (cycle.kind == "item" or cycle.is_retry or bool(cycle.rounds))
        turns = (*clock, *(*loops, turn)[-_MOST_LOOPS:])
        return replace(way, turns=turns, times=way.times * (cycle.rounds or 1), is_counted=is_counted)
    # A timer that is started twice runs twice. A library calls a handler as often however many times it is named.
    is_timer = cycle.kind in _PRIORITY[:2]
    times = way.times if is_timer and not way.clock and way.occasion == "start" else 1
    timing = way.timing if is_timer else max(way.timing, APART if cycle.kind == "request" else ON_EVENTS)
    return replace(
        way,
        turns=(turn,),
        times=times,
        one_in=1,
        is_throttled=False,
        doubts=0,
        may_compare=False,
        is_counted=True,
        timing=timing,
    )


def _throttled(way: Way, least: Pause) -> Way:
    """A test of the clock lets through the first sending after its time, and no other."""
    clock = way.clock
    if not clock or (not least.length and clock.kind not in _PRIORITY[:2]):
        return replace(way, turns=(), times=1, occasion="event" if clock else way.occasion)
    period = clock.pause.length if clock.pause.is_exact else 0
    between = period * way.one_in
    seconds = math.ceil(least.length / between) * between if between else least.length
    kind = "timer" if clock.kind == "forever" else clock.kind
    # How the sendings of an inner loop are spread over a round is not known.
    is_even = not way.turns[1:] or least.length >= between
    is_exact = least.is_exact and kind == "timer" and clock.pause.is_exact and is_even and not way.is_throttled
    pause = Pause(seconds, 0, is_exact, "", (*least.written_at, *clock.pause.written_at), clock.pause.sometimes)
    # Each doubt halves the rounds that get here, which makes no difference while those outrun the test.
    spare = int(math.log2(seconds / between)) if between and seconds else 0
    doubts = max(way.doubts - spare, 0) + (kind != "timer")
    return replace(
        way,
        turns=(way.turns[0]._replace(cycle=clock._replace(kind=kind, pause=pause)),),
        times=1,
        one_in=1,
        doubts=doubts,
        is_throttled=True,
    )


def merged(ways: list[Way]) -> list[Way]:
    """One way for those that the same loops repeat. Sendings that are sure add up."""
    if len(ways) < 2:
        return ways
    alike: dict[object, Way] = {}
    for way in sorted(ways, key=lambda each: (each.doubts, each.rank)):
        cycles = tuple((each.at, each.kind, each.pause.length) for each, *_ in way.turns)
        key = (
            cycles,
            way.occasion if not way.clock else "",
            way.timing,
            way.state,
            way.switch and way.switch.setting,
            way.miss,
            way.channel,
        )
        if first := alike.get(key):
            times = first.times + way.times if _adds_up(first, way) else max(first.times, way.times)
            chains = min(first.chains + way.chains, _MOST_CHAINS)
            way = replace(
                first,
                times=times,
                chains=chains,
                is_cut_short=first.is_cut_short or way.is_cut_short,
                is_of_a_command=first.is_of_a_command or way.is_of_a_command,
                option=way.option and first.option,
                fork=way.fork and first.fork,
            )
        alike[key] = way
    kept = list(alike.values())
    if len(kept) > MOST_WAYS:
        shown = min(kept, key=lambda each: each.rank)
        kept.sort(key=lambda each: (each is not shown, each.state, _priority(each)))
        is_lost = any(each.clock and each.clock.kind in _PRIORITY[:2] and each.state == ON for each in kept[MOST_WAYS:])
        kept = [replace(each, is_cut_short=each.is_cut_short or is_lost) for each in kept[:MOST_WAYS]]
    return kept


def _adds_up(first: Way, way: Way) -> bool:
    """Whether both are surely taken. One that begins with an unseen caller may be the other, found once more.

    So may a second way to a function that a decorator makes a timer of.
    """
    if way.doubts or (way.clock and type(timer := way.clock.at.node) is Function and timer.decorators):
        return False
    up_to_clock = way.turns[0].step if way.clock else 0
    return way.occasion == first.occasion == "start" or (
        bool(way.clock) and way.chain[:up_to_clock] == first.chain[:up_to_clock]
    )


def _priority(way: Way) -> tuple[float, ...]:
    first = way.turns[0].cycle if way.turns else None
    return (_PRIORITY.index(first.kind), way.doubts, first.pause.length or math.inf) if first else (len(_PRIORITY),)
