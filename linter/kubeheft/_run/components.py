"""What the code under each `replicas` setting costs as it starts, whichever programs it belongs to."""

from collections import defaultdict

from msgspec import Struct

from kubeheft._run.inventory import Inventory, Item
from kubeheft._server import Crowd, Surge, estimate, starts_that_fit, surge
from kubeheft._settings.resolver import Component


class ComponentStart(Struct, frozen=True):
    """What one component costs as it starts.

    A start is taken to send each live request and each informer's first sync once, all at the same moment.
    """

    component: Component | None  # None is the code that no `replicas` setting covers
    replicas: int
    one: Surge
    all: Surge
    together: int | None  # how many starts fit in the apiserver's memory, if that was given


def price_starts(inventory: Inventory) -> list[ComponentStart]:
    """The cost of starting each component, costliest first."""
    members: dict[Component | None, list[Item]] = defaultdict(list)
    for item in inventory.items:
        if item.counts:
            members[inventory.survey.resolver.for_file(item.fact.place.path).component].append(item)
    starts = [_start(component, items, inventory) for component, items in members.items()]
    return sorted(starts, key=lambda start: -start.all.peak_bytes)


def _start(component: Component | None, items: list[Item], inventory: Inventory) -> ComponentStart:
    # One program runs in one cluster: where overrides disagree, its costliest request says which.
    settings = inventory.survey.resolver.for_file(items[0].fact.place.path)
    target, memory = settings.target.current, settings.apiserver_memory
    estimates = [estimate(item.fact, target) for item in items]
    replicas = component.replicas if component else 1

    def surge_of(starts: int) -> Surge:
        return surge([Crowd(each, starts) for each in estimates], target, settings.apiservers)

    together = None if memory is None else starts_that_fit(surge_of, memory)
    return ComponentStart(component, replicas, surge_of(1), surge_of(replicas), together)
