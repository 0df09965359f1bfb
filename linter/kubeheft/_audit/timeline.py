"""The memory that the requests in flight add up to, over time and at the worst moment."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kubeheft._logs.flights import Flight
from kubeheft._logs.groups import Group
from kubeheft._server import Cost, added_heap

_STEPS = 240
_REQUEST_TIMEOUT = 60  # seconds: the server's default, after which a list with no answer is over


class Moment(NamedTuple):
    time: float
    added_bytes: int  # to the heap of one apiserver
    in_flight: Counter[Group]


class Timeline(NamedTuple):
    start: float
    step: float  # seconds
    moments: list[Moment]  # the worst of each step
    resting_bytes: int
    held: Mapping[Group, float]  # by one request

    @property
    def worst(self) -> Moment:
        return max(self.moments, key=lambda moment: moment.added_bytes)

    def shares(self, moment: Moment) -> dict[Group, float]:
        """The bytes of a moment by group, most first."""
        held = {group: count * self.held[group] for group, count in moment.in_flight.items()}
        whole = sum(held.values()) or 1
        return {group: moment.added_bytes * held[group] / whole for group in sorted(held, key=lambda g: -held[g])}


def timeline_of(
    flights: Iterable[Flight],
    owners: Mapping[int, Group],
    costs: Mapping[Group, Cost],
    span: tuple[float, float],
    resting: int,
    apiservers: int,
) -> Timeline:
    """`flights` come by their start, and `owners` gives the group of each."""
    first, last = span
    step = max(last - first, 1) / _STEPS
    sizes = {
        n: (costs[g].held_bytes, costs[g].memory_bytes.expected // max(costs[g].pages, 1)) for n, g in owners.items()
    }
    worst: list[tuple[float, int, dict[int, int]]] = []
    flying: dict[int, int] = {}
    ends: list[tuple[float, int]] = []
    held = allocated = 0

    def land(until: float) -> None:
        nonlocal held, allocated
        while ends and ends[0][0] <= until:
            number = heapq.heappop(ends)[1]
            held, allocated = held - sizes[number][0], allocated - sizes[number][1]
            flying[number] -= 1
            if not flying[number]:
                del flying[number]

    def added() -> int:
        servers = max(min(apiservers, len(ends)), 1)
        return added_heap(held // servers, allocated // servers, resting)

    def open_steps(until: float) -> float:
        """Starts the steps up to a time, each with what is in flight as it begins, and returns when the next does."""
        while len(worst) < _STEPS and (opening := first + len(worst) * step) <= until:
            land(opening)
            worst.append((opening, added(), flying.copy()))
        return first + len(worst) * step if len(worst) < _STEPS else math.inf

    following = open_steps(first)
    for start, end, number, _ in flights:
        if start >= following:
            following = open_steps(start)
        land(start)
        heapq.heappush(ends, (start + _REQUEST_TIMEOUT if end is None else end, number))
        flying[number] = flying.get(number, 0) + 1
        held, allocated = held + sizes[number][0], allocated + sizes[number][1]
        if allocated > worst[-1][1] and (now := added()) > worst[-1][1]:
            worst[-1] = start, now, flying.copy()
    open_steps(math.inf)

    def by_group(numbers: dict[int, int]) -> Counter[Group]:
        counts: Counter[Group] = Counter()
        for number, count in numbers.items():
            counts[owners[number]] += count
        return counts

    moments = [Moment(time, size, by_group(numbers)) for time, size, numbers in worst]
    return Timeline(first, step, moments, resting, {group: cost.held_bytes for group, cost in costs.items()})
