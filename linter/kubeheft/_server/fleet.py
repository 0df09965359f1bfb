"""What it costs when many replicas start at once against one kube-apiserver."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache

from msgspec import Struct

from kubeheft._server.cluster import Cluster
from kubeheft._server.cost import Cost
from kubeheft._server.memory import at_rest, constants, heap_bytes
from kubeheft._server.pricing import Estimate
from kubeheft._server.resources import resource_of
from kubeheft._server.routes import has_watch_cache, is_proxied
from kubeheft._server.target import Target

MOST_STARTS = 1_000_000


class Surge(Struct, frozen=True):
    kube_version: str  # the target version on which the peak is highest
    peak_bytes: int  # the server's whole heap
    resting_bytes: int  # the part of it that is there with no requests: the watch caches
    etcd_bytes: int

    @property
    def added_bytes(self) -> int:
        return self.peak_bytes - self.resting_bytes


def surge(
    start: Sequence[Estimate], replicas: int, target: Target, once: Sequence[Estimate] = (), apiservers: int = 1
) -> Surge:
    """The cost of `replicas` programs that each send all of `start` at the same moment, while one also sends `once`.

    The peak is that of the busiest apiserver, with the programs spread evenly. They all share one etcd.
    """
    resting, crowd = resting_heap(target.cluster), math.ceil(replicas / apiservers)
    surges = []
    for version in reversed(target.versions):
        costs, single = ([each.on(version) for each in part] for part in (start, once))
        etcd = replicas * sum(cost.etcd_bytes for cost in costs) + sum(cost.etcd_bytes for cost in single)
        surges.append(Surge(version, resting + extra_heap(costs, crowd, resting, single), resting, etcd))
    return max(surges, key=lambda each: (each.peak_bytes, each.etcd_bytes))


def starts_that_fit(surge_of: Callable[[int], Surge], memory_bytes: int) -> int:
    """How many may start together before the heap passes `memory_bytes`, up to MOST_STARTS."""
    return bisect_right(range(1, MOST_STARTS + 1), memory_bytes, key=lambda count: surge_of(count).peak_bytes)


def extra_heap(costs: Sequence[Cost], replicas: int, resting: int, single: Sequence[Cost] = ()) -> int:
    """The heap that the requests add to a resting server."""
    copies = [*((cost, replicas) for cost in costs), *((cost, 1) for cost in single)]
    allocated = sum(count * cost.memory_bytes.expected for cost, count in copies)
    held = sum(count * cost.held_bytes for cost, count in copies)
    return added_heap(held, allocated, resting)


def added_heap(held: int, allocated: int, resting: int) -> int:
    """Go's collector lets the heap reach twice what is live, if that much is allocated at all."""
    return min(allocated, resting + 2 * held)


@cache
def resting_heap(cluster: Cluster) -> int:
    caches = (
        at_rest(resource, each)
        for key, each in cluster.collections.items()
        if has_watch_cache(resource := resource_of(key)) and not is_proxied(resource)
    )
    return constants().idle_heap_bytes + round(heap_bytes(caches))
