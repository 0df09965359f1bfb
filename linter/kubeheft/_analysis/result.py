"""What an analysis gives."""

from collections.abc import Iterable

from msgspec import Struct

from kubeheft._facts import Fact


class Skipped(Struct, frozen=True, order=True):
    """A file that may hold Kubernetes code and was not analysed."""

    path: str
    reason: str


class Analysis(Struct, frozen=True):
    facts: tuple[Fact, ...] = ()
    skipped: tuple[Skipped, ...] = ()


def combined(parts: Iterable[Analysis]) -> Analysis:
    """In an order that does not depend on that of the parts, as long as each file is in one of them."""
    parts = list(parts)
    facts = sorted((fact for part in parts for fact in part.facts), key=lambda fact: fact.place)
    return Analysis(tuple(facts), tuple(sorted(skipped for part in parts for skipped in part.skipped)))
