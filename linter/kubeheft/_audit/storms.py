"""Many first syncs or relists of one client in a short time."""

from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from kubeheft._audit.matching import is_reflector
from kubeheft._logs.flights import Flight
from kubeheft._logs.groups import Client, Group

WINDOW = 60  # seconds
_FEWEST_SYNCS = 10
Kind = Literal["restart", "relist"]


class Storm(NamedTuple):
    kind: Kind
    group: Group  # that shows it best
    start: float
    end: float
    syncs: int
    senders: int


class StormWatch:
    """Looks at the flights on their way to the timeline."""

    def __init__(self, groups: Iterable[Group], watched: Collection[Group], merged: Mapping[int, Group]) -> None:
        self._same_as = {number: group.number for number, group in merged.items()}
        kinds = ((group, _kind_of(group, group in watched)) for group in groups if group.walks >= _FEWEST_SYNCS)
        self._syncs = {group.number: (group, kind) for group, kind in kinds if kind}
        self._recent: dict[int, deque[tuple[float, int]]] = {number: deque() for number in self._syncs}
        self._senders: dict[int, Counter[int]] = {number: Counter() for number in self._syncs}
        self._worst: dict[int, tuple[int, float, float, int]] = dict.fromkeys(self._syncs, (0, 0, 0, 0))

    def passing(self, flights: Iterable[Flight]) -> Iterator[Flight]:
        for flight in flights:
            start, _, number, sender = flight
            if (number := self._same_as.get(number, number)) in self._syncs:
                recent, senders = self._recent[number], self._senders[number]
                recent.append((start, sender))
                senders[sender] += 1
                while recent[0][0] < start - WINDOW:
                    gone = recent.popleft()[1]
                    senders[gone] -= 1
                    if not senders[gone]:
                        del senders[gone]
                if len(recent) > self._worst[number][0]:
                    self._worst[number] = len(recent), recent[0][0], start, len(senders)
            yield flight

    def storms(self) -> list[Storm]:
        """For each client and kind, the storm of its first group, in the order in which the groups were given."""
        found: dict[tuple[Client, Kind], Storm] = {}
        for number, (group, kind) in self._syncs.items():
            syncs, start, end, senders = self._worst[number]
            if syncs >= _FEWEST_SYNCS:
                found.setdefault((group.client, kind), Storm(kind, group, start, end, syncs, senders))
        return list(found.values())


def _kind_of(group: Group, is_watched: bool) -> Kind | None:
    """A kubelet follows each Secret that a pod mounts, and an operator may each namespace. Those are not restarts."""
    shape = group.shape
    if "metadata.name=" in shape.field_selector or (shape.namespace and not group.namespace) or not group.has_query:
        return None
    if group.verb == "watch":
        return ("relist" if shape.resource_version else "restart") if shape.send_initial_events == "true" else None
    if group.verb != "list" or not (is_watched or (is_reflector(shape) and shape.limit)):
        return None
    return "restart" if shape.resource_version == "0" or (group.rounds < 2 and not is_reflector(shape)) else "relist"
