"""What an analysis gives."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from kubeheft._facts import Fact


class Skipped(Struct, frozen=True, order=True):
    """A file that may hold Kubernetes code and was not analysed."""

    path: str
    reason: str


class Analysis(Struct, frozen=True):
    facts: tuple[Fact, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    depends_on_order: bool = False  # on that in which the files of its unit were read
    untraced: Mapping[str, tuple[Fact, ...]] = {}  # by the file that they were found in


def combined(parts: Iterable[Analysis]) -> Analysis:
    """The parts as one analysis, in an order that does not depend on how the work was shared out.

    A skipped file keeps no facts.
    """
    parts = list(parts)
    skipped = {each.path: each for each in sorted((each for part in parts for each in part.skipped), reverse=True)}
    facts = (fact for part in parts for fact in part.facts if fact.place.path not in skipped)
    in_order = sorted(facts, key=lambda fact: (fact.place, type(fact).__name__))
    return Analysis(tuple(in_order), tuple(sorted(skipped.values())))
