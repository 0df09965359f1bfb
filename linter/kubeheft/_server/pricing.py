"""Prices what the checked code does, on every target version."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import islice, product

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import HOLE, Informer, Option, Options, Request
from kubeheft._server.cost import Cost, price
from kubeheft._server.query import Query
from kubeheft._server.target import Target
from kubeheft._server.versions import Server

_MOST_VARIANTS = 32


class Estimate(Struct, frozen=True, dict=True):
    costs: tuple[Cost, ...]  # one for each target version, oldest first
    queries: tuple[Query, ...]  # what is sent on each of them

    @cached_property
    def worst(self) -> Cost:
        """The dearest cost, and among equals the newest version's. It is a rejection only if they all are."""
        return max(reversed(self.costs), key=_dearness)

    @property
    def query(self) -> Query:
        """The query behind `worst`."""
        return self.queries[self.costs.index(self.worst)]

    def on(self, version: str) -> Cost:
        return next(cost for cost in self.costs if cost.kube_version == version)

    def versions_served_by(self, served_by: str) -> tuple[str, ...]:
        return tuple(cost.kube_version for cost in self.costs if cost.served_by == served_by)


def estimate(subject: Query | Request | Informer, target: Target) -> Estimate:
    """Where the code may send several queries, the dearest one that the server accepts stands for them."""
    queries = (subject,) if isinstance(subject, Query) else queries_of(subject)
    if isinstance(subject, Request) and subject.source == "cache":
        free = (
            Cost(version, "cache", reason="read from the program's own cache", pages=0) for version in target.versions
        )
        return Estimate(tuple(free), queries[:1] * len(target.servers))
    streams = isinstance(subject, Informer) and subject.watch_list is not None and subject.watch_list.enabled
    return _estimate(queries, bool(streams), target)


@lru_cache(maxsize=10_000)
def _estimate(queries: tuple[Query, ...], streams: bool, target: Target) -> Estimate:
    chosen = [
        _dearest(map(as_watch_list, queries) if streams and server.has("watch_list") else queries, server, target)
        for server in target.servers
    ]
    return Estimate(tuple(cost for cost, _ in chosen), tuple(query for _, query in chosen))


def queries_of(fact: Request | Informer) -> tuple[Query, ...]:
    """Each query that a call may send first; for an informer, its classic list.

    An option that could not be followed is priced as left out, and a namespace that could not as one namespace.
    """
    request = fact if isinstance(fact, Request) else None
    verb = request.verb if request else "list"
    paged = verb == "list" and (not request or request.source == "informer" or bool(request.paged))
    base = Query(
        verb=verb,
        resource=fact.resource,
        name=HOLE if verb == "get" else "",
        encoding=fact.encoding,
        metadata_only=fact.metadata_only,
        paged=paged,
        from_code=True,
    )
    if fact.scope != "cluster" and (not base.built_in or base.built_in.namespaced):
        base = replace(base, namespace=fact.namespace or HOLE)
    names = [name for name in Options.__struct_fields__ if not (paged and name == "continue_token")]
    choices = product(*(_choices(name, getattr(fact.options, name)) for name in names))
    return tuple(replace(base, **dict(zip(names, values, strict=True))) for values in islice(choices, _MOST_VARIANTS))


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


def _dearest(queries: Iterable[Query], server: Server, target: Target) -> tuple[Cost, Query]:
    priced = [(price(query, server, target.cluster), query) for query in queries]
    return max(priced, key=lambda pair: _dearness(pair[0])) if priced[1:] else priced[0]


def _dearness(cost: Cost) -> tuple[bool, int, int]:
    return cost.served_by != "rejected", cost.weight, cost.memory_bytes.expected
