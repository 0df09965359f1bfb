"""Every request and informer in the code, each with its price."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from kubeheft._facts import Informer, Place, Request, Unresolved
from kubeheft._run.settings import Flags
from kubeheft._run.survey import Progress, Survey, survey
from kubeheft._server import Cost, Estimate, estimate


class Item(Struct, frozen=True):
    fact: Request | Informer
    estimate: Estimate

    @property
    def source(self) -> str:
        return self.fact.source if isinstance(self.fact, Request) else "informer"

    @property
    def verb(self) -> str:
        """For an informer, how its first sync goes on the version where that is dearest."""
        return self.estimate.query.verb

    @property
    def resource(self) -> str | None:
        return self.fact.resource.plural if self.fact.resource else None

    @property
    def url(self) -> str:
        return self.estimate.query.url

    @property
    def cost(self) -> Cost | None:
        """None for a read of the program's own cache, which sends nothing."""
        return None if self.source == "cache" else self.estimate.worst

    @property
    def counts(self) -> bool:
        """Whether it adds to totals. A call inside a ListWatch does not: its informer stands for it."""
        return isinstance(self.fact, Informer) or self.source == "live"


class Inventory(Struct, frozen=True):
    survey: Survey
    items: tuple[Item, ...]  # dearest first
    unresolved: tuple[Place, ...]


def take_inventory(paths: Sequence[Path], flags: Flags, *, progress: Progress | None = None) -> Inventory:
    run = survey(paths, flags, None, progress, gets="listed")
    items = [
        Item(fact, estimate(fact, run.resolver.for_file(fact.place.path).target))
        for fact in run.facts
        if isinstance(fact, Request | Informer)
    ]
    items.sort(
        key=lambda item: (-item.estimate.worst.weight, item.cost is None, item.fact.place, item.url, item.source)
    )
    unresolved = {fact.place for fact in run.facts if isinstance(fact, Unresolved)}
    unresolved |= {item.fact.place for item in items if item.source == "unknown"}
    return Inventory(run, tuple(items), tuple(sorted(unresolved)))
