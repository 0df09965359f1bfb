"""How often one replica sends a request: its trigger, times the sizes of its loops, times the tests on the way."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from kubeheft._facts import MANY_DOUBTS, Located, Repeat, Resource
from kubeheft._load.factors import Factor, if_so, largest, shown
from kubeheft._load.sizes import count_of, size_of_kind
from kubeheft._server import Query, Target, changes_per_second

STEADY = ("timer", "forever")
# What is assumed where the code does not say.
ITEMS = Factor(10, 3, ("10 items in a loop",))
HANDLER_RUNS = Factor(10, 3, ("10 runs a minute",))
TIMER_RUNS = Factor(1, 0.2, ("1 run a minute",))  # a period that is a setting is seldom short
ONE_ROUND_IN = 10  # of those that are taken to get past many tests that cannot be decided
LEAST_SHARE = 0.01  # of the rounds, that find an object changed
START_MINUTES = 60  # over which something that happens once is spread, to compare it with a steady load
MOST_A_MINUTE = 6000  # for one object after another, at 10 ms each


class Rate(NamedTuple):
    a_minute: Factor = shown(0)  # by timers and handlers
    in_a_row: Factor = shown(0)  # by loops that run once
    is_slow: bool = False  # nothing starts a round more often than once a minute

    @property
    def most(self) -> Factor:
        return largest([self.a_minute, self.in_a_row])


ONCE = Rate(in_a_row=shown(1))


def rate_of(repeats: Iterable[Repeat], target: Target | None = None) -> Rate:
    """With no target, the rate that the code alone gives: no loop or timer takes its size from a cluster."""
    counted = [repeat for repeat in repeats if repeat.kind != "wait"]
    loops = [repeat for repeat in counted if repeat.kind == "item" and (repeat.over or repeat.doubts < MANY_DOUBTS)]
    clocks = [repeat for repeat in counted if repeat.kind != "item"]

    def objects(repeat: Repeat) -> Factor:
        if repeat.over and target:
            return count_of(repeat.over, target)
        # Rounds that each ask for something else may each ask another cluster.
        return ITEMS if repeat.kind == "item" and not repeat.disjoint else shown(1)

    def sendings(clock: Repeat) -> Factor:
        rounds = _rounds(clock) * clock.count * _share(clock) * if_so(clock.supposes)
        items = largest([shown(1), *(objects(loop) for loop in loops if not loop.count and drives(clock, loop))])
        return _at_most(rounds * objects(clock) * items, max(MOST_A_MINUTE, rounds.expected * ITEMS.expected))

    def in_a_row(loop: Repeat) -> Factor:
        if loop.over:  # no test stands inside it
            return _at_most(objects(loop), MOST_A_MINUTE) * if_so(loop.supposes)
        return (shown(loop.count) or ITEMS) * _share(loop) * if_so(loop.supposes)

    idle = (each for each in loops if (each.over or not each.disjoint) and not any(drives(c, each) for c in clocks))
    is_slow = all(_rounds(clock).expected < 1 for clock in clocks)
    return Rate(largest(map(sendings, clocks)), largest(map(in_a_row, idle)), is_slow)


def rate_of_changes(resource: Resource, target: Target) -> Rate:
    """The rate of a handler that deals with one object of a kind, and so runs the more often, the more these change."""
    changes = 60 * changes_per_second(Query(resource=resource, from_code=True), target)
    said = f"a run for one in {ONE_ROUND_IN} changes to {resource.plural}"
    return Rate(Factor(1 / ONE_ROUND_IN, LEAST_SHARE, (said,)) * changes * size_of_kind(resource, target.cluster))


def per_minute(fact: Located, target: Target) -> float | None:
    """How often timers send it from one replica, if the code says so. A loop of unknown size counts once."""
    clocks = [repeat for repeat in fact.repeats if repeat.kind in STEADY]
    if fact.when != "timer" or not clocks or not all(clock.is_exact for clock in clocks):
        return None
    sized = [repeat for repeat in fact.repeats if repeat.kind == "item" and repeat.over]
    return sum(rate_of([clock, *sized], target).a_minute.expected / _share(clock).expected for clock in clocks)


def is_sure(repeat: Repeat) -> bool:
    """Whether the same work is done again, and in most rounds."""
    return repeat.kind != "wait" and not repeat.disjoint and repeat.doubts < MANY_DOUBTS


def drives(clock: Repeat, loop: Repeat) -> bool:
    """Whether the clock reaches the call by way of the loop, and not along another chain of calls."""
    return not loop.is_unclocked and clock.through[len(clock.through) - len(loop.through) :] == loop.through


def covers_every_namespace(repeats: Collection[Repeat]) -> bool:
    kinds = (repeat.over.resource for repeat in repeats if repeat.over and repeat.disjoint and repeat.over.is_whole)
    return any(kind and kind.plural == "namespaces" for kind in kinds)


def _rounds(clock: Repeat) -> Factor:
    if clock.period:
        return shown(60 / clock.period)
    return TIMER_RUNS if clock.kind == "timer" else HANDLER_RUNS


def _share(repeat: Repeat) -> Factor:
    """The share of the rounds that get to the call. At the low end, each doubt halves it."""
    if not repeat.doubts:
        return shown(1)
    # A timer for each object finds most of them as it left them, so a test of their state seldom passes.
    is_of_state = repeat.over and repeat.kind != "item" and repeat.may_compare
    low = min(0.5**repeat.doubts, LEAST_SHARE if is_of_state else 1)
    if repeat.doubts < MANY_DOUBTS:
        return Factor(1, low, ("that every round gets to the call",))
    return Factor(1 / ONE_ROUND_IN, low, (f"that one round in {ONE_ROUND_IN} gets to the call",))


def _at_most(factor: Factor, most: float) -> Factor:
    return Factor(min(factor.expected, most), min(factor.low, most), factor.assumes)
