"""Prices what the checked code does, on every target version."""

from functools import cached_property, lru_cache
from itertools import groupby, islice, product, repeat

from msgspec import Struct
from msgspec.structs import asdict, replace

from kubeheft._facts import OF_COLLECTIONS, UNSET, Informer, Option, Options, Request
from kubeheft._holes import HOLE
from kubeheft._server.cost import Cost, prices
from kubeheft._server.query import Query
from kubeheft._server.target import Target

Sending = tuple[tuple[Query, ...], bool]  # the queries that a call may send, and whether it streams them where it can

_MOST_VARIANTS = 32
_MOST_PRICES = 10_000


class Estimate(Struct, frozen=True, dict=True, cache_hash=True):
    costs: tuple[Cost, ...]  # one for each target version, oldest first
    queries: tuple[Query, ...]  # what is sent on each of them

    @cached_property
    def worst(self) -> Cost:
        """The costliest cost, and among equals the newest version's. It is a rejection only if they all are."""
        return max(reversed(self.costs), key=_costliness)

    @cached_property
    def traffic(self) -> int:
        """The bytes that one sending moves, on the version where they are most."""
        return max(cost.traffic for cost in self.costs)

    @cached_property
    def query(self) -> Query:
        """The query behind `worst`."""
        return self.queries[self.costs.index(self.worst)]

    @property
    def heavy_on_etcd(self) -> tuple[str, ...]:
        """The versions on which it reads about as much from etcd as it ever does."""
        most = max(cost.etcd_bytes for cost in self.costs)
        return tuple(
            each.kube_version for each in self.costs if each.served_by == "etcd" and 2 * each.etcd_bytes >= most
        )

    def on(self, version: str) -> Cost:
        return next(cost for cost in self.costs if cost.kube_version == version)

    def versions_served_by(self, served_by: str) -> tuple[str, ...]:
        return tuple(cost.kube_version for cost in self.costs if cost.served_by == served_by)


def estimate(subject: Query | Request | Informer, target: Target) -> Estimate:
    """What a query, request or informer costs on each target version.

    Where the code may send several queries, the costliest one that the server accepts stands for them.
    """
    queries = (subject,) if isinstance(subject, Query) else queries_of(subject)
    if isinstance(subject, Request) and subject.source == "cache":
        free = (
            Cost(version, "cache", reason="read from the program's own cache", pages=0) for version in target.versions
        )
        return Estimate(tuple(free), queries[:1] * len(target.servers))
    streams = isinstance(subject, Informer) and subject.watch_list is not None and subject.watch_list.enabled
    return _estimate(queries, bool(streams), target)


def estimate_query(query: Query, target: Target, streams: bool) -> Estimate:
    """What a query costs. With `streams`, it is an informer's list, which gives way to a watch where it can."""
    return _estimate((query,), streams, target)


def estimate_if_everywhere(fact: Request | Informer, target: Target) -> Estimate | None:
    """The other price of a list or watch whose scope is unknown, which `estimate` takes for one namespace."""
    if fact.scope != "unknown" or (query := queries_of(fact)[0]).verb not in OF_COLLECTIONS or not query.namespace:
        return None
    everywhere = estimate(replace(fact, scope="cluster"), target)
    return None if everywhere.worst.served_by == "rejected" else everywhere


@lru_cache(maxsize=32)
def price_list(_target: Target) -> dict[Sending, Estimate]:
    """The estimates that have been worked out for a target. A run may add those of an earlier one."""
    return {}


def _estimate(queries: tuple[Query, ...], streams: bool, target: Target) -> Estimate:
    known = price_list(target)
    if len(known) > _MOST_PRICES:
        known.clear()
    return known.get((queries, streams)) or known.setdefault((queries, streams), _work_out(queries, streams, target))


def _work_out(queries: tuple[Query, ...], streams: bool, target: Target) -> Estimate:
    chosen: list[tuple[Cost, Query]] = []
    for streaming, alike in groupby(target.servers, lambda server: streams and server.has("watch_list")):
        servers, sent = tuple(alike), list(map(as_watch_list, queries)) if streaming else queries
        offers = [zip(prices(query, servers, target.cluster), repeat(query)) for query in sent]
        chosen += map(_costliest, *offers) if offers[1:] else offers[0]
    costs, costliest = zip(*chosen, strict=True)
    return Estimate(costs, costliest)


def queries_of(fact: Request | Informer) -> tuple[Query, ...]:
    """Each query that a call may send first; for an informer, its classic list.

    An option that could not be followed is priced as left out, and a namespace that could not as one namespace.
    """
    request = fact if isinstance(fact, Request) else None
    verb = request.verb if request else "list"
    paged = verb == "list" and (not request or request.source == "informer" or bool(request.paged))
    names_one = verb not in (*OF_COLLECTIONS, "create", "discovery") or bool(request and request.is_of_one_group)
    base = Query(
        verb=verb,
        resource=fact.resource,
        name=HOLE if names_one else "",
        encoding=fact.encoding,
        metadata_only=fact.metadata_only,
        paged=paged,
        from_code=True,
    )
    if fact.scope != "cluster" and (not base.built_in or base.built_in.namespaced):
        base = replace(base, namespace=fact.namespace or HOLE)
    return _variants(base, replace(fact.options, continue_token=UNSET) if paged else fact.options)


@lru_cache(maxsize=10_000)
def _variants(base: Query, options: Options) -> tuple[Query, ...]:
    varied = {name: _choices(name, option) for name, option in asdict(options).items() if option != UNSET}
    variants = islice(product(*varied.values()), _MOST_VARIANTS)
    return tuple(replace(base, **dict(zip(varied, values, strict=True))) for values in variants)


def as_watch_list(query: Query) -> Query:
    """The watch that a reflector sends in place of a list when WatchListClient is on."""
    return replace(
        query,
        verb="watch",
        resource_version="",
        resource_version_match="NotOlderThan",
        limit="",
        continue_token="",
        allow_watch_bookmarks="true",
        send_initial_events="true",
        paged=False,
    )


def _choices(name: str, option: Option) -> tuple[str, ...]:
    if option.unknown and name.startswith("resource_version"):
        return "", *option.values, HOLE  # other options may be valid only beside these
    return ("", *option.values) if option.unset or option.unknown or not option.values else option.values


def _costliest(*offers: tuple[Cost, Query]) -> tuple[Cost, Query]:
    return max(offers, key=lambda offer: _costliness(offer[0]))


def _costliness(cost: Cost) -> tuple[bool, int, int]:
    return cost.served_by != "rejected", cost.weight, cost.memory_bytes.expected
