"""What an analysis gives."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from kubeheft._facts import Fact, Place
from kubeheft._flow.evidence import Item

Untraced = tuple[str, Fact]  # with the file that it was found in
Question = tuple[str, Place]  # the name of a function that reads calls, and the place of a call


class Skipped(Struct, frozen=True, order=True):
    """A file that may hold Kubernetes code and was not analysed."""

    path: str
    reason: str


class Analysis(Struct, frozen=True):
    facts: tuple[Fact, ...] = ()
    skipped: tuple[Skipped, ...] = ()


class Answer(Struct, frozen=True, array_like=True):
    """Some facts of one file, or those that one of them was split into, and what they rest on."""

    facts: tuple[Fact, ...]
    reader: str = ""  # the name of the reader that gave it
    evidence: bytes = b""  # a bit for each of that reader's items


class CallAnswer(Struct, frozen=True, array_like=True):
    """What came of one `CallToRead`."""

    question: Question
    answer: Answer


class Found(Struct, frozen=True, array_like=True):
    """The facts of one file. The calls stand apart, so that an edit elsewhere in the file does not spoil them."""

    rest: Answer
    calls: tuple[CallAnswer, ...] = ()

    @property
    def answers(self) -> list[Answer]:
        return [*(each.answer for each in self.calls), self.rest]

    @property
    def facts(self) -> tuple[Fact, ...]:
        return tuple(dict.fromkeys(fact for answer in self.answers for fact in answer.facts))


class Reading(Struct, frozen=True):
    """What came of reading some files of one unit."""

    found: Mapping[str, Found] = {}
    spared: Mapping[str, tuple[CallAnswer, ...]] = {}  # what an edit left of the files that must be read again
    traced: Mapping[Untraced, Answer] = {}
    items: Mapping[str, tuple[Item, ...]] = {}  # by the name of the reader
    skipped: tuple[Skipped, ...] = ()
    depends_on_order: bool = False  # on that in which the files of its unit were read
    met_broken_file: bool = False  # whether that spoils the run depends on all that is read of the unit


def facts_of(parts: Sequence[Reading]) -> tuple[Fact, ...]:
    """The traced facts of one unit. Those of a file come in the order in which they were found."""
    traced = {untraced: answer for part in parts for untraced, answer in part.traced.items()}
    found = ((path, fact) for part in parts for path, each in part.found.items() for fact in each.facts)
    return tuple(dict.fromkeys(own for each in found if each in traced for own in traced[each].facts))


def combined(facts: Iterable[Fact], problems: Iterable[Skipped]) -> Analysis:
    """One analysis, in an order that does not depend on how the work was shared out. A skipped file keeps no facts."""
    skipped = {each.path: each for each in sorted(problems, reverse=True)}
    kept = (fact for fact in facts if fact.place.path not in skipped)
    in_order = sorted(kept, key=lambda fact: (fact.place, type(fact).__name__))
    return Analysis(tuple(in_order), tuple(sorted(skipped.values())))
