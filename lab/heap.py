"""Reads kube-apiserver's heap through its own profiling endpoint and its collector's trace."""

import re
import time
from collections.abc import Callable

from msgspec import Struct

from lab.cluster import Cluster, wait_until


class Heap(Struct, frozen=True):
    live: int
    allocated: int  # since the start


def collect(cluster: Cluster) -> Heap:
    """Collect twice, as buffers in a sync.Pool survive one collection."""
    for _ in range(2):
        statistics = cluster.http.get("/debug/pprof/heap?gc=1&debug=1").text
    values = dict(re.findall(r"^# (\w+) = (\d+)$", statistics, re.MULTILINE))
    return Heap(int(values["HeapAlloc"]), int(values["TotalAlloc"]))


def settle(cluster: Cluster) -> int:
    """Wait for the server's own informers to catch up with what was written. Gives what one `collect` allocates."""

    def allocated_over(seconds: float) -> int:
        before = collect(cluster).allocated
        time.sleep(seconds)
        return collect(cluster).allocated - before

    wait_until(lambda: allocated_over(1) < 7_000_000, "the server to fall idle")
    return min(allocated_over(0) for _ in range(2))


def peak_during(cluster: Cluster, action: Callable[[], object]) -> tuple[int, int]:
    """The heap at rest, and its largest size while `action` runs. It is largest when a collection ends its marking."""
    resting = collect(cluster).live
    start = cluster.log.stat().st_size
    action()
    collect(cluster)
    sizes = re.findall(rb"\d+->(\d+)->\d+ MB", cluster.log.read_bytes()[start:])
    return resting, max(map(int, sizes)) << 20
