"""What it costs when many replicas start at once against one kube-apiserver."""

from bisect import bisect_right
from collections.abc import Sequence

from msgspec import Struct

from kubeheft._server.cluster import Cluster, resource_of
from kubeheft._server.cost import Cost
from kubeheft._server.memory import at_rest, constants, heap_bytes
from kubeheft._server.pricing import Estimate
from kubeheft._server.routes import has_watch_cache, is_proxied
from kubeheft._server.target import Target

MOST_STARTS = 1_000_000


class Surge(Struct, frozen=True):
    kube_version: str  # the target version on which the peak is highest
    peak_bytes: int  # the server's whole heap
    resting_bytes: int  # the part of it that is there with no requests: the watch caches
    etcd_bytes: int


def surge(start: Sequence[Estimate], replicas: int, target: Target) -> Surge:
    """The cost of `replicas` programs that each send all of `start` at the same moment."""
    resting = resting_heap(target.cluster)
    surges = []
    for version in reversed(target.versions):
        costs = [each.on(version) for each in start]
        peak = resting + extra_heap(costs, replicas, resting)
        surges.append(Surge(version, peak, resting, replicas * sum(cost.etcd_bytes for cost in costs)))
    return max(surges, key=lambda each: (each.peak_bytes, each.etcd_bytes))


def starts_that_fit(start: Sequence[Estimate], memory_bytes: int, target: Target) -> int:
    """How many may start together before the heap passes `memory_bytes`, up to MOST_STARTS."""
    return bisect_right(
        range(1, MOST_STARTS + 1), memory_bytes, key=lambda count: surge(start, count, target).peak_bytes
    )


def extra_heap(costs: Sequence[Cost], replicas: int, resting: int) -> int:
    """Go's collector lets the heap reach twice what is live, if that much is allocated at all."""
    allocated = replicas * sum(cost.memory_bytes.expected for cost in costs)
    held = replicas * sum(cost.held_bytes for cost in costs)
    return min(allocated, resting + 2 * held)


def resting_heap(cluster: Cluster) -> int:
    caches = (
        at_rest(resource, each)
        for key, each in cluster.collections.items()
        if has_watch_cache(resource := resource_of(key)) and not is_proxied(resource)
    )
    return constants().idle_heap_bytes + round(heap_bytes(caches))
