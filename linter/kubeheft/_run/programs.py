"""The load of each program, as each kind of workload runs it."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import OF_COLLECTIONS, Informer, Program, Request, Workload
from kubeheft._load.fleet import Fleet
from kubeheft._load.programs import Load, adds_load
from kubeheft._run.inventory import Inventory, Item
from kubeheft._settings.replicas import added_up, fleet_of, side_by_side
from kubeheft._settings.resolver import Component, Settings


class Row(Struct, frozen=True):
    """One program under one kind of workload, or code that no program reaches under one `replicas` setting."""

    program: Program | None
    component: Component | None
    workloads: tuple[Workload, ...]  # the first is the one that is priced; the others ship the same program
    load: Load
    items: tuple[Item, ...]  # the greatest load first
    settings: Settings
    pods: tuple[Load, ...] = ()  # of each workload that runs it, with the other programs of that workload

    @property
    def is_counted(self) -> bool:
        """Whether a manifest, a setting or the code shows how many replicas run."""
        return bool(self.workloads or self.load.fleet.is_stated or self.load.fleet.per_node)

    @property
    def weight(self) -> float:
        """The load of its first request."""
        return self.items[0].weight_in(self.load.fleet).expected

    @property
    def may_start_together(self) -> int | None:
        """None with no memory to go by, or where only calls that may be cached could add to a start."""
        memory = self.settings.apiserver_memory
        is_unknown = not self.load.sent and any(
            item.source == "unknown" and item.verb in OF_COLLECTIONS for item in self.items
        )
        return None if memory is None or is_unknown else self.load.starts_that_fit(memory)


def price_programs(inventory: Inventory) -> list[Row]:
    """A row for each program and kind of workload, the greatest load first."""
    resolver = inventory.survey.resolver
    groups: dict[object, dict[Fleet, dict[Item, list[int]]]] = defaultdict(lambda: defaultdict(dict))
    in_pod: dict[Workload, list[Request | Informer]] = defaultdict(list)
    for item in inventory.items:
        settings = resolver.for_file(item.fact.place.path)
        for position, fact in enumerate(item.facts):
            for sender in fact.senders or [None]:
                fleet = fleet_of(settings, sender).whole
                key = fleet.program or settings.component, fleet.workload and fleet.workload.kind, fleet.per_node
                members = groups[key, fleet.replicas * fleet.is_stated][fleet]
                members[item] = [*members.get(item, ()), position]
                if fleet.workload and adds_load(fact):
                    in_pod[fleet.workload].append(fact)

    rows = []
    for fleets in groups.values():
        options = [_row(inventory, fleet, members) for fleet, members in fleets.items()]
        options.sort(key=_heaviest_first)
        by_name = {each.name: each for row in reversed(options) for each in row.workloads}
        items = {item for row in options for item in row.items}
        whole = (
            _row(inventory, added_up(each), _joined(fleets[fleet] for fleet in each))
            for each in side_by_side(fleets)
            if each[1:]
        )
        first = min((options[0], *whole), key=_heaviest_first)
        others = sorted((each for each in by_name.values() if each not in first.workloads), key=lambda each: each.name)
        own = (item for item in inventory.items if item in items)
        ordered = tuple(sorted(own, key=lambda item: -item.weight_in(first.load.fleet).expected))
        pods = tuple(
            Load(in_pod[workload], row.load.fleet, row.load.target, row.settings.apiservers)
            for row in options
            for workload in row.workloads
        )
        rows.append(replace(first, workloads=(*first.workloads, *others), items=ordered, pods=pods))
    return sorted(
        rows, key=lambda row: (-row.weight, -row.load.all_at_once.peak_bytes, row.program.name if row.program else "")
    )


def _row(inventory: Inventory, fleet: Fleet, members: dict[Item, list[int]]) -> Row:
    # One program runs in one cluster: where overrides disagree, its costliest request says which.
    settings = inventory.survey.resolver.for_file(next(iter(members)).fact.place.path)
    facts = (item.facts[position] for item, positions in members.items() for position in positions)
    load = Load(filter(adds_load, facts), fleet, settings.target.current, settings.apiservers)
    workloads = (fleet.workload,) if fleet.workload else ()
    return Row(fleet.program, None if fleet.program else settings.component, workloads, load, tuple(members), settings)


def _joined(parts: Iterable[dict[Item, list[int]]]) -> dict[Item, list[int]]:
    return {item: positions for members in parts for item, positions in members.items()}


def _heaviest_first(row: Row) -> tuple[int, ...]:
    path = row.workloads[0].place.path if row.workloads else ""
    return -row.load.all_at_once.peak_bytes, -row.load.at_a_time, -row.load.fleet.workloads, len(path)
