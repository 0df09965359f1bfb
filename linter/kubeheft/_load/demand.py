"""What the code asks of the server, with no price on it, so that two states of the code can be priced alike."""

import math
from collections.abc import Collection
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from kubeheft._facts import READS, Encoding, Informer, Located, Place, Repeat, Request, Resource, Verb
from kubeheft._holes import HOLE
from kubeheft._load.calls import in_flight
from kubeheft._load.fleet import Fleet
from kubeheft._load.programs import replaced_at_a_time
from kubeheft._load.rates import STEADY, rate_of
from kubeheft._load.severity import Thresholds
from kubeheft._options import at_their_best
from kubeheft._server import Estimate, Query, Target, describe_versions, estimate, estimate_query, parse_url

_LEAST = 1000  # bytes: what anything counts for, so that a request that grows from nothing has a ratio
_Step = Annotated[str, Meta(pattern=r"^[0-9]{1,9}%?$")]


class Demand(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A baseline stores these, so the fields are part of its format."""

    url: str = ""  # empty for what is no request, such as the building of a client
    verb: Verb | None = None  # where it is no read, which the URL would show
    encoding: Encoding = "json"
    metadata_only: bool = False
    paged: bool = False
    streamed: bool = False  # an informer that syncs by a watch where the server can
    a_minute: Annotated[float, Meta(ge=0, le=1e15)] = 0  # sendings by a clock or a handler
    in_a_row: Annotated[int, Meta(ge=1, le=10**9)] = 1  # sendings by a loop that runs once
    replicas: Annotated[int, Meta(ge=1, le=10**12)] | Literal["per-node"] = 1
    a_node: Annotated[int, Meta(ge=1, le=10**6)] = 1  # DaemonSets, where it is sent on every node
    rollout: tuple[_Step, _Step] | None = None  # maxUnavailable and maxSurge
    is_off: bool = False  # as it is shipped, or by the default values of its chart

    @property
    def request(self) -> "Demand":
        """What one sending is."""
        return replace(self, a_minute=0, in_a_row=1, replicas=1, a_node=1, rollout=None)

    @property
    def query(self) -> Query:
        if self.verb == "discovery":
            return Query(verb=self.verb, name=self.url.removeprefix("/apis").lstrip("/"))
        query = parse_url(self.url, self.encoding, self.metadata_only)
        named = query.resource
        assert named
        plural, group, version = (None if part == HOLE else part for part in (named.plural, named.group, named.version))
        resource = Resource(plural, group, version) if plural else None
        return replace(query, verb=self.verb or query.verb, resource=resource, paged=self.paged, from_code=True)


class Price(NamedTuple):
    """The price of a demand, in bytes, for all its replicas."""

    at_once: float  # the weight of one sending
    at_start: float  # the traffic of what is sent once
    a_minute: float  # the traffic of what is sent again and again
    releases: str = ""  # that it is priced on
    priced: Estimate | None = None  # of one sending
    in_rollout: float = 0  # the weight of the pods that a rollout starts together, if that is known
    is_off: bool = False

    @property
    def first_hour(self) -> float:
        return max(self.at_start, 60 * self.a_minute)

    def over(self, other: "Price") -> float:
        """How many times the other it is, by the measure that has grown most."""
        if self.is_off != other.is_off:
            return 0 if self.is_off else math.inf
        return max(self.over_in_flight(other), self.first_hour / other.first_hour)

    def over_in_flight(self, other: "Price") -> float:
        """A rollout only counts from the size at which it could do harm."""
        own, others = (max(each.in_rollout, Thresholds().warning) for each in (self, other))
        return max(self.at_once / other.at_once, own / others if self.in_rollout and other.in_rollout else 0)


def demand_of(fact: Located, fleet: Fleet, target: Target) -> Demand:
    repeated = rate_of(fact.repeats)
    is_clocked = bool(repeated.a_minute)
    sendings = max(repeated.most.expected, _by_timers(fact.repeats)) or fact.at_start
    workload, replicas = fleet.workload, fleet.in_step(fact)
    schedule, is_per_node = workload and workload.period, fleet.per_node and replicas > 1
    rate = sendings if is_clocked else 60 * sendings / schedule if schedule else 0
    demand = Demand(
        a_minute=rate and float(f"{rate:.4g}"),
        in_a_row=1 if is_clocked else round(sendings),
        replicas="per-node" if is_per_node else replicas,
        a_node=fleet.workloads if is_per_node else 1,
        rollout=(workload.max_unavailable, workload.max_surge) if workload and replicas > 1 else None,
        is_off=fact.when == "off" or bool(workload and workload.is_optional),
    )
    if not isinstance(fact, Request | Informer):
        return demand
    listed = replace(fact, watch_list=None) if isinstance(fact, Informer) else fact
    query = estimate(replace(listed, options=at_their_best(fact.options)), target.current).query
    whole = query.resource and replace(query.resource, subresource="")  # a part is priced as its object
    return replace(
        demand,
        url=replace(query, resource=whole, namespace=query.namespace and HOLE).url,
        verb=None if query.verb in READS else query.verb,
        encoding=query.encoding,
        metadata_only=query.metadata_only,
        paged=query.paged,
        streamed=bool(isinstance(fact, Informer) and fact.watch_list and fact.watch_list.enabled),
    )


def _by_timers(repeats: Collection[Repeat]) -> float:
    """The sendings of all its timers in a minute."""
    loops, timers = [each for each in repeats if each.kind == "item"], dict[Place, list[Repeat]]()
    for timer in (each for each in repeats if each.kind in STEADY):
        timers.setdefault(timer.place, []).append(timer)
    return sum(rate_of([*own, *loops]).a_minute.expected for own in timers.values())


def price_of(demand: Demand, target: Target) -> Price:
    weight = traffic = _LEAST
    priced = None
    if demand.url:
        priced = estimate_query(demand.query, target.current, demand.streamed)
        weight, traffic = max(in_flight(priced), _LEAST), max(priced.traffic, _LEAST)
    replicas = target.cluster.nodes * demand.a_node if demand.replicas == "per-node" else demand.replicas
    moved, releases = replicas * traffic, describe_versions(target.current.versions)
    in_rollout = weight * replaced_at_a_time(*demand.rollout, replicas) if demand.rollout else 0
    once, repeated = moved * demand.in_a_row, moved * demand.a_minute
    return Price(replicas * weight, once, repeated, releases, priced, in_rollout, demand.is_off)


def growth(olds: Collection[Demand], news: Collection[Demand], target: Target) -> float:
    """How many times costlier the costliest new demand is than the old one that comes nearest to it."""
    before = [price_of(each, target) for each in olds]
    ratios = (min((price_of(new, target).over(old) for old in before), default=1) for new in news)
    return max(ratios, default=1)
