"""Turns a cost into a severity."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import MANY_DOUBTS, Informer, Located, Repeat, Request
from kubeheft._findings import Severity, rank
from kubeheft._rules.context import Fleet, Thresholds
from kubeheft._server import Cost, Estimate, Query, reads_one_object

# A streamed reply holds little in the server, but the client holds all of it and it has a minute to arrive.
REPLY_SHARE = 3
# What is assumed where the code does not say: items in a loop, and runs of a handler in a minute.
ITEMS = 10
RUNS_A_MINUTE = 10
ONE_ROUND_IN = 10  # of those that are taken to get past many tests that cannot be decided
# Fewer replicas than this are taken for one and its standbys, unless a setting states them.
FEWEST_IN_A_FLEET = 4
# A request that moves less than this share of the warning threshold is small: a fleet may send it once and do no harm.
SMALL_SHARE = 0.01
STEADY = ("timer", "forever")


class PricedCall(Struct, frozen=True):
    """What one call costs on some target versions, in all the replicas that make it."""

    estimate: Estimate
    fact: Request | Informer
    fleet: Fleet
    thresholds: Thresholds
    is_guess: bool = False  # nothing is known of the size of its resource
    if_everywhere: Estimate | None = None  # where its scope is unknown

    @property
    def replicas(self) -> int:
        """How many sendings count as coming at the same moment."""
        return 1 if self._is_small else self._in_step

    @property
    def pollers(self) -> int:
        """How many replicas count as repeating it. A small list adds up only on a clock whose period is known."""
        is_timed = any(repeat.kind == "timer" and repeat.period and is_sure(repeat) for repeat in self.fact.repeats)
        is_list = isinstance(self.fact, Request) and self.fact.verb == "list" and not self.rejected
        return self._in_step if is_timed and is_list and not reads_one_object(self.estimate.query) else self.replicas

    @property
    def _in_step(self) -> int:
        return in_step(self.fact, self.fleet)

    @property
    def _is_small(self) -> bool:
        return self.traffic < SMALL_SHARE * self.thresholds.warning

    @property
    def _is_doubtful(self) -> bool:
        """Whether the number of replicas alone should make a warning at most."""
        if self.fleet.is_stated:
            return self._is_small
        # The size of one namespace is as much a guess as that of an unknown resource.
        kinds = {repeat.kind for repeat in self.fact.repeats} - {"item", "wait"}
        follows_events = self.fact.timing == "on events" or (kinds and kinds.isdisjoint(STEADY))
        return bool(self._is_small or self.is_guess or self.estimate.query.namespace or follows_events)

    @property
    def versions(self) -> tuple[str, ...]:
        return tuple(cost.kube_version for cost in self.estimate.costs)

    @property
    def etcd_versions(self) -> tuple[str, ...]:
        return self.estimate.versions_served_by("etcd")

    @property
    def rejected(self) -> bool:
        return self.estimate.worst.served_by == "rejected"

    @property
    def cost(self) -> Cost:
        return self.estimate.worst

    @property
    def weight(self) -> int:
        """The bytes that severity goes by, for sending it once from each replica that counts."""
        return self.replicas * weight_of(self.estimate)

    @property
    def traffic(self) -> int:
        return self.estimate.traffic

    def severity(self, times: float = 0) -> Severity:
        """The severity of its weight. With `times`, the traffic of that many sendings counts too."""
        repeated = self.thresholds.severity(self.pollers * self.traffic * times)
        if repeated == "error" and self.cost.pages > 1:
            repeated = "warning"  # a steady load, but not one that can exhaust memory
        severity = highest(self.thresholds.severity(self.weight), repeated)
        if severity == "error" and self.pollers > 1 and self._is_doubtful:
            return highest("warning", replace(self, fleet=Fleet()).severity(times))
        return severity

    def on(self, versions: Iterable[str]) -> "PricedCall":
        pairs = zip(self.estimate.costs, self.estimate.queries, strict=True)
        costs, queries = zip(*(pair for pair in pairs if pair[0].kube_version in versions), strict=True)
        return replace(self, estimate=Estimate(costs, queries))


def in_step(fact: Located, fleet: Fleet) -> int:
    """How many replicas get to a fact at the same moment."""
    is_fleet = fleet.is_stated or fleet.replicas >= FEWEST_IN_A_FLEET
    return fleet.replicas if is_fleet and fact.timing != "apart" else 1


@lru_cache(maxsize=4096)
def weight_of(estimate: Estimate) -> int:
    return max(map(_weight, estimate.costs, estimate.queries))


def _weight(cost: Cost, query: Query) -> int:
    if query.verb == "watch":
        return cost.weight
    # Pages bound what is in flight, however much of etcd the whole walk reads.
    in_flight = cost.held_bytes if cost.limit_honoured else cost.weight
    return max(in_flight, cost.returned_bytes // max(cost.pages, 1) // REPLY_SHARE)


def is_sure(repeat: Repeat) -> bool:
    """Whether the same work is done again, and in most rounds."""
    return repeat.kind != "wait" and not repeat.disjoint and repeat.doubts < MANY_DOUBTS


def times(repeats: Iterable[Repeat]) -> float:
    """How often a call is taken to be sent: in one run of its loop, or in a minute. 0 if it is not repeated."""
    counted = [repeat for repeat in repeats if repeat.kind != "wait" and not repeat.disjoint]
    loops = [repeat for repeat in counted if repeat.kind == "item" and is_sure(repeat)]
    clocks = [repeat for repeat in counted if repeat.kind != "item"]

    def sendings(clock: Repeat) -> float:
        items = ITEMS if any(drives(clock, loop) for loop in loops if not loop.count) else 1
        return _rate(clock) * clock.count * items / (1 if is_sure(clock) else ONE_ROUND_IN)

    idle = [loop.count or ITEMS for loop in loops if not any(drives(clock, loop) for clock in clocks)]
    return max([*map(sendings, clocks), *idle], default=0)


def per_minute(fact: Located) -> float | None:
    """How often timers send it from one replica, if the code says so. A loop of unknown size counts once."""
    clocks = [repeat for repeat in fact.repeats if repeat.kind in STEADY]
    if fact.when != "timer" or not clocks or not all(clock.is_exact for clock in clocks):
        return None
    return sum(_rate(clock) * clock.count for clock in clocks)


def guessed_rate(repeats: Iterable[Repeat]) -> list[str]:
    """A phrase for each factor of `times` that the code does not give."""
    unknown = (
        repeat
        for repeat in repeats
        if is_sure(repeat) and not (repeat.count if repeat.kind == "item" else repeat.period)
    )
    rates = {0 if repeat.kind == "item" else _rate(repeat) for repeat in unknown}
    clock = [f"{max(rates):g} run{'s' * (max(rates) > 1)} a minute"] if any(rates) else []
    return clock + [f"{ITEMS} items in a loop"] * (0 in rates)


def drives(clock: Repeat, loop: Repeat) -> bool:
    """Whether the clock reaches the call by way of the loop, and not along another chain of calls."""
    return clock.through[len(clock.through) - len(loop.through) :] == loop.through


def _rate(repeat: Repeat) -> float:
    if repeat.period:
        return 60 / repeat.period
    return 1 if repeat.kind == "timer" else RUNS_A_MINUTE  # a period that is a setting is seldom short


def highest(*severities: Severity) -> Severity:
    return max(severities, key=rank)
