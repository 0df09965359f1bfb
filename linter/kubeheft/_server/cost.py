"""The price of one query on each server."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from kubeheft._facts import READS
from kubeheft._holes import HOLE
from kubeheft._server.cluster import Cluster
from kubeheft._server.cpu import cpu_seconds
from kubeheft._server.flow_control import seats_of
from kubeheft._server.memory import constants, heap_bytes
from kubeheft._server.query import Query
from kubeheft._server.reach import DENSE, EVEN, SPARSE, labelled_share
from kubeheft._server.rejections import rejection
from kubeheft._server.routes import asked_limit, is_proxied
from kubeheft._server.selectors import SelectorError
from kubeheft._server.versions import Feature, Server, features_of
from kubeheft._server.work import Work, work_of
from kubeheft._server.writes import flat_price

_REQUEST_OVERHEAD = 30_000  # authentication, filters and logging, whatever the response
_COPIES_HELD = 4  # of an object that is written: as sent, as stored, and each of those decoded


class Range(Struct, frozen=True, array_like=True):
    low: int = 0
    expected: int = 0
    high: int = 0


class Cost(Struct, frozen=True, array_like=True):
    kube_version: str
    served_by: Literal["etcd", "cache", "rejected"]
    limit_honoured: bool | None = None  # None when there is no limit
    etcd_bytes: int = 0
    returned_bytes: int = 0
    memory_bytes: Range = Range()  # allocated in all
    held_bytes: int = 0  # live at one time
    reason: str = ""  # why it is served this way, or rejected
    pages: int = 1
    objects_read: int = 0  # from etcd
    objects_returned: int = 0
    cpu_seconds: float = 0  # of kube-apiserver and etcd together
    seats: int = 1  # that flow control asks for it, or for its later pages
    least_share: float = 1  # of these figures, in a small namespace or with a selector that matches little

    @property
    def weight(self) -> int:
        """The one figure that severity and "costliest" go by."""
        return max(self.held_bytes, self.etcd_bytes)

    @property
    def traffic(self) -> int:
        """The bytes that it moves: out of etcd or out of the server, whichever are more."""
        return max(self.etcd_bytes, self.returned_bytes)


def prices(query: Query, servers: Iterable[Server], cluster: Cluster) -> list[Cost]:
    # Most of a run's queries are alike, and most releases differ only in what a query never asks about.
    plain = _anonymous(query, cluster)
    known = _known_costs(plain, cluster)

    def on(server: Server) -> Cost:
        if query.verb not in READS:
            return _flat(query, server, cluster)
        if reason := rejection(query, server, cluster):
            return Cost(server.version, "rejected", reason=reason)
        features = features_of(server)
        for asked, present, cost in known:
            if features & asked == present:
                return replace(cost, kube_version=server.version)
        watched = _WatchedServer(server.minor, server.patch, server.etcd, features)
        cost = _accepted(plain, watched, cluster)
        known.append((watched.asked, features & watched.asked, cost))
        return cost

    priced = _priced(query, cluster)
    return [priced.get(server) or priced.setdefault(server, on(server)) for server in servers]


@lru_cache(maxsize=10_000)
def _priced(_query: Query, _cluster: Cluster) -> dict[Server, Cost]:
    """A table that `prices` adds to, as a run asks for all releases, for the supported ones and for the newest."""
    return {}


class _WatchedServer(Server, frozen=True):
    """A server that notes the features it is asked about. Pricing must tell releases apart by nothing else."""

    features: frozenset[Feature] = frozenset()
    asked: set[Feature] = field(default_factory=set)

    def has(self, feature: Feature) -> bool:
        self.asked.add(feature)
        return feature in self.features


@lru_cache(maxsize=10_000)
def _known_costs(_query: Query, _cluster: Cluster) -> list[tuple[set[Feature], frozenset[Feature], Cost]]:
    """A list that `prices` adds to: each cost with the features that it depends on, and those that its server had."""
    return []


def _anonymous(query: Query, cluster: Cluster) -> Query:
    """The query without the names that make no difference to its price."""
    resource = query.resource
    is_plain = not query.built_in and cluster.collection(resource) is cluster.other_custom and not is_proxied(resource)
    query = replace(query, resource=None if is_plain else resource, namespace=query.namespace and HOLE)
    with suppress(SelectorError):
        if labelled_share(query.label_selector) == labelled_share(HOLE):
            return replace(query, label_selector=HOLE)
    return query


def _flat(query: Query, server: Server, cluster: Cluster) -> Cost:
    price, (below, above) = flat_price(query, server, cluster), constants().error
    allocated = price.allocated_bytes
    return Cost(
        kube_version=server.version,
        served_by="etcd" if price.stored_bytes else "cache",
        etcd_bytes=price.stored_bytes,
        returned_bytes=price.returned_bytes,
        memory_bytes=Range(round(allocated * below), allocated, round(allocated * above)),
        held_bytes=min(_COPIES_HELD * price.returned_bytes, allocated) // price.requests,
        reason=price.reason,
        pages=price.requests,
        cpu_seconds=price.cpu_seconds,
    )


def _accepted(query: Query, server: Server, cluster: Cluster) -> Cost:
    work = work_of(query, server, cluster, EVEN)
    sparse, dense = work, work
    is_narrowed = query.verb != "get" and (query.namespace or query.field_selector or query.label_selector)
    if is_narrowed or query.metadata_only:
        sparse, dense = (work_of(query, server, cluster, skew) for skew in (SPARSE, DENSE))
    # A rare match makes a limited scan longer, so either skew can be the costlier one.
    expected = _allocated(work)
    outcomes = expected, _allocated(sparse), _allocated(dense)
    below, above = constants().error
    return Cost(
        kube_version=server.version,
        served_by=work.route.served_by,
        limit_honoured=bool(work.route.limit) if asked_limit(query) else None,
        etcd_bytes=round(work.etcd_bytes),
        returned_bytes=round(work.returned_bytes),
        memory_bytes=Range(round(min(outcomes) * below), round(expected), round(max(outcomes) * above)),
        held_bytes=round(min(_held(work), expected)),
        reason=work.route.reason,
        pages=work.pages,
        objects_read=round(work.objects_read),
        objects_returned=round(work.objects_returned),
        cpu_seconds=cpu_seconds(query, work),
        seats=seats_of(replace(query, continue_token="next") if work.pages > 1 else query, server, cluster),
        least_share=min(_moved(sparse) / _moved(work), 1),
    )


def _moved(work: Work) -> float:
    return max(work.etcd_bytes, work.returned_bytes, 1)


def _allocated(work: Work) -> float:
    return _REQUEST_OVERHEAD * work.pages + heap_bytes(work.allocated)


def _held(work: Work) -> float:
    """The most bytes that are live in any phase of the work."""
    receiving = 2 * work.held_reading  # the gRPC message, and the values copied out of it
    decoding = work.held_reading + heap_bytes(load for load in work.held if load.stage == "decoded")
    return max(receiving, decoding, heap_bytes(work.held + work.held_encoding))
