"""What one call asks of the server, from all the replicas that make it."""

import math
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import Informer, Repeat, Request
from kubeheft._load.factors import Factor, largest, shown
from kubeheft._load.fleet import SELECTED_NODES, Fleet, is_sent_by_all
from kubeheft._load.rates import START_MINUTES, Rate, covers_every_namespace, rate_of
from kubeheft._load.sizes import size_of_kind
from kubeheft._server import Cost, Estimate, Query, Target, cpu, guesses, reads_one_object

# A streamed reply holds little in the server, but the client holds all of it and it has a minute to arrive.
REPLY_SHARE = 3
LEAST_SELECTED = 0.001  # of the objects, by a selector that could not be read
A_CPU_SECOND = 15_000_000  # bytes of weight, so that a ninth of a core is a warning by default


class PricedCall(Struct, frozen=True):
    estimate: Estimate
    fact: Request | Informer
    fleet: Fleet
    target: Target
    if_everywhere: Estimate | None = None  # where its scope is unknown

    @property
    def replicas(self) -> int:
        return self.fleet.in_step(self.fact)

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
    def size(self) -> Factor:
        """What to multiply a price by, for the parts of it that are assumed."""
        if self.rejected or reads_one_object(self.estimate.query):
            return shown(1)
        is_narrow = self.cost.least_share < 1 and not covers_every_namespace(self.fact.repeats)
        made = guesses(self.estimate, self.fact.scope)
        made += ["a namespace of average size"] * bool(is_narrow and self.fact.scope == "namespace")
        share = Factor(1, self.cost.least_share if is_narrow else 1, tuple(made))
        if self._may_select and (self.cost.served_by == "cache" or self.fact.options.limit.unknown):
            share *= Factor(1, LEAST_SELECTED, ("that no selector is sent",))
        return size_of_kind(self.fact.resource, self.target.cluster) * share

    def rate(self, repeats: Iterable[Repeat] | None = None) -> Rate:
        """How often one replica sends it, by all that repeats it or by some of that."""
        return rate_of(self.fact.repeats if repeats is None else repeats, self.target)

    def weight(self, rate: Rate | None = None) -> Factor:
        """The bytes that severity goes by: those in flight at once, or the work of a minute at this rate."""
        a_minute, in_a_row, _ = rate or Rate()

        def of(replicas: int) -> Factor:
            at_once = self.fleet.level.at_once(self.cost.seats, replicas)
            work, starts = self._work, replicas / START_MINUTES
            burst = self.size * (at_once * in_flight(self.estimate))
            return largest([burst, work * a_minute * replicas, work * in_a_row * max(starts, 1), work * starts])

        weight = of(self.replicas)
        if self.replicas > 1 and not is_sent_by_all(self.fact):
            return Factor(weight.expected, of(1).low, (*weight.assumes, "that every replica gets to the call"))
        if self.replicas > 1 and self.fleet.is_on_some_nodes:
            fewest = math.ceil(SELECTED_NODES * self.replicas)
            return Factor(
                weight.expected, of(fewest).low, (*weight.assumes, "that its node selector matches all nodes")
            )
        return weight

    def on(self, versions: Iterable[str]) -> "PricedCall":
        pairs = zip(self.estimate.costs, self.estimate.queries, strict=True)
        costs, queries = zip(*(pair for pair in pairs if pair[0].kube_version in versions), strict=True)
        return replace(self, estimate=Estimate(costs, queries))

    @property
    def _may_select(self) -> bool:
        """Whether it is priced with no selector, though some path sets one that could not be read."""
        options, query = self.fact.options, self.estimate.query
        is_open = options.field_selector.unknown or options.label_selector.unknown
        return is_open and not (query.field_selector or query.label_selector)

    @property
    def _work(self) -> Factor:
        """However few the objects are, a request costs as much as a get."""
        work = self.size * work_of(self.estimate)
        return replace(work, low=max(work.low, min(work.expected, cpu.LIVE_GET * A_CPU_SECOND)))


def work_of(estimate: Estimate) -> float:
    """One sending, as the bytes that it moves or as its processor time, whichever is more."""
    return max(max(cost.traffic, cost.cpu_seconds * A_CPU_SECOND) for cost in estimate.costs)


@lru_cache(maxsize=4096)
def in_flight(estimate: Estimate) -> int:
    """The bytes that one sending takes up at one time."""
    return max(map(_in_flight, estimate.costs, estimate.queries))


def _in_flight(cost: Cost, query: Query) -> int:
    if query.verb == "watch":
        return cost.weight
    # Pages bound what is in flight, however much of etcd the whole walk reads.
    held = cost.held_bytes if cost.limit_honoured else cost.weight
    return max(held, cost.returned_bytes // max(cost.pages, 1) // REPLY_SHARE)
