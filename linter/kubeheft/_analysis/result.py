"""What an analysis gives."""

from collections.abc import Iterable

from msgspec import Struct

from kubeheft._facts import Fact


class Skipped(Struct, frozen=True, order=True):
    """A file that may bear on the result and was not analysed."""

    path: str
    reason: str


class Analysis(Struct, frozen=True):
    facts: tuple[Fact, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    depends_on_order: bool = False  # on that in which the files of its unit were read


def combined(parts: Iterable[Analysis]) -> Analysis:
    """One analysis, in an order that does not depend on how the work was shared out. A skipped file keeps no facts."""
    parts = list(parts)
    skipped = {each.path: each for each in sorted((each for part in parts for each in part.skipped), reverse=True)}
    kept = (fact for part in parts for fact in part.facts if fact.place.path not in skipped)
    in_order = sorted(kept, key=lambda fact: (fact.place, type(fact).__name__))
    return Analysis(tuple(in_order), tuple(sorted(skipped.values())))
