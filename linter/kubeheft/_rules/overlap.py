"""Settles which finding stands where several rules match one call."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from kubeheft._findings import Finding, rank
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.advice import with_no_suggestion

Slot = tuple[str, int, int, str]  # a call, and the code of a rule that stands beside the others there


def settle(
    diagnoses: Iterable[tuple[Rule, Diagnosis]], advise: Callable[[Diagnosis], Finding | None]
) -> dict[Slot, Finding]:
    """The finding that stands at each call: of the worst, the first that has a suggestion.

    A slight note with no suggestion asks for nothing, and is left to `cost`.
    """
    rivals: dict[Slot, list[Diagnosis]] = defaultdict(list)
    for rule, diagnosis in sorted(diagnoses, key=lambda pair: _standing(pair[0], pair[1].finding)):
        place = diagnosis.finding.place
        rivals[place.path, place.line, place.column, rule.code if rule.stands_beside else ""].append(diagnosis)
    kept = {}
    for slot, alike in rivals.items():
        first = alike[0].finding
        worst = (each for each in alike if each.finding.severity == first.severity)
        if chosen := next(filter(None, map(advise, worst)), None if alike[0].is_slight else with_no_suggestion(first)):
            # The same fault may stand in several programs.
            others = (sender for each in alike if each.finding.code == chosen.code for sender in each.finding.senders)
            as_severe = (each.finding for each in alike if each.finding.severity == chosen.severity)
            facts = dict.fromkeys((*chosen.facts, *(fact for each in as_severe for fact in each.facts)))
            kept[slot] = replace(chosen, senders=tuple(dict.fromkeys((*chosen.senders, *others))), facts=tuple(facts))
    return kept


def _standing(rule: Rule, finding: Finding) -> tuple[int, int, float, str]:
    return -rank(finding.severity), -rule.precedence, -finding.weight, finding.message
