"""What an analysis gives."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from kubeheft._facts import Fact
from kubeheft._flow.evidence import Item


class Skipped(Struct, frozen=True, order=True):
    """A file that may hold Kubernetes code and was not analysed."""

    path: str
    reason: str


class Analysis(Struct, frozen=True):
    facts: tuple[Fact, ...] = ()
    skipped: tuple[Skipped, ...] = ()


class Answer(Struct, frozen=True):
    """The facts of one file, as they were found or as they were traced, and what they rest on."""

    facts: tuple[Fact, ...]
    reader: str = ""  # the name of the reader that gave it
    evidence: int = 0  # a bit for each of that reader's items


class Reading(Struct, frozen=True):
    """What came of reading some files of one unit."""

    found: Mapping[str, Answer] = {}
    traced: Mapping[str, Answer] = {}
    items: Mapping[str, tuple[Item, ...]] = {}  # by the name of the reader
    skipped: tuple[Skipped, ...] = ()
    depends_on_order: bool = False  # on that in which the files of its unit were read
    met_broken_file: bool = False  # whether that spoils the run depends on all that is read of the unit


def combined(parts: Iterable[Reading]) -> Analysis:
    """The parts as one analysis, in an order that does not depend on how the work was shared out.

    A skipped file keeps no facts.
    """
    parts = list(parts)
    skipped = {each.path: each for each in sorted((each for part in parts for each in part.skipped), reverse=True)}
    facts = (fact for part in parts for path, own in part.traced.items() if path not in skipped for fact in own.facts)
    in_order = sorted(facts, key=lambda fact: (fact.place, type(fact).__name__))
    return Analysis(tuple(in_order), tuple(sorted(skipped.values())))
