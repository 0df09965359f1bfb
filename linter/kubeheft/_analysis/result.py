"""What an analysis gives."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from kubeheft._facts import Fact
from kubeheft._flow.evidence import Item

Untraced = tuple[str, Fact]  # with the file that it was found in


class Skipped(Struct, frozen=True, order=True):
    """A file that may hold Kubernetes code and was not analysed."""

    path: str
    reason: str


class Analysis(Struct, frozen=True):
    facts: tuple[Fact, ...] = ()
    skipped: tuple[Skipped, ...] = ()


class Answer(Struct, frozen=True):
    """The facts that were found in one file, or that one of those was split into, and what they rest on."""

    facts: tuple[Fact, ...]
    reader: str = ""  # the name of the reader that gave it
    evidence: int = 0  # a bit for each of that reader's items


class Reading(Struct, frozen=True):
    """What came of reading some files of one unit."""

    found: Mapping[str, Answer] = {}
    traced: Mapping[Untraced, Answer] = {}
    items: Mapping[str, tuple[Item, ...]] = {}  # by the name of the reader
    skipped: tuple[Skipped, ...] = ()
    depends_on_order: bool = False  # on that in which the files of its unit were read
    met_broken_file: bool = False  # whether that spoils the run depends on all that is read of the unit


def facts_of(parts: Sequence[Reading]) -> tuple[Fact, ...]:
    """The traced facts of one unit. Those of a file come in the order in which they were found."""
    traced = {untraced: answer for part in parts for untraced, answer in part.traced.items()}
    found = ((path, fact) for part in parts for path, answer in part.found.items() for fact in answer.facts)
    return tuple(dict.fromkeys(own for each in found if each in traced for own in traced[each].facts))


def combined(facts: Iterable[Fact], problems: Iterable[Skipped]) -> Analysis:
    """One analysis, in an order that does not depend on how the work was shared out. A skipped file keeps no facts."""
    skipped = {each.path: each for each in sorted(problems, reverse=True)}
    kept = (fact for fact in facts if fact.place.path not in skipped)
    in_order = sorted(kept, key=lambda fact: (fact.place, type(fact).__name__))
    return Analysis(tuple(in_order), tuple(sorted(skipped.values())))
