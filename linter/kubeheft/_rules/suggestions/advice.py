"""Chooses among the suggestions that a rule proposes, and puts the best into words."""

from collections.abc import Callable, Iterator
from itertools import islice

from msgspec.structs import replace

from kubeheft._facts import Fact, Informer, Request
from kubeheft._findings import Finding, Fix, Severity, rank
from kubeheft._rules.fixes import page, uncache
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis
from kubeheft._rules.suggestions.savings import saving
from kubeheft._rules.suggestions.suggestion import Suggestion

# The worst severity that the rules would give a fact, if any.
Trial = Callable[[Fact], Severity | None]


def with_advice(facts: PricedFacts, trial: Trial, diagnosis: Diagnosis) -> Finding | None:
    """The finding with its first suggestion, and for a severe one a second. None when none is worth offering."""
    finding = diagnosis.finding
    suggestions = _worthwhile(facts, trial, diagnosis)
    if not (first := next(suggestions, None)):
        return None
    # One that changes what the program gets is no match for one that does not.
    rivals = (each for each in suggestions if first.condition or first.is_partial or not each.condition)
    others = islice(rivals, int(finding.severity != "note"))
    lines = [_step(first), _terms(first), *(f"{_step(each, 'or ')} {_terms(each)}".strip() for each in others)]
    if first.condition:
        lines[0] = f"The code does not show which change is safe, so look at how the objects are used. {lines[0]}"
    if first.is_partial:
        lines[0] = f"No safe change to this call ends the finding, but one helps. {lines[0]}"
    fix = _fix_for(trial, diagnosis, first) if finding.severity != "note" else None
    fix = replace(fix, otherwise=finding.fix) if fix else finding.fix
    return replace(finding, advice="\n".join(filter(None, lines)), recipe=first.recipe, fix=fix)


def with_no_suggestion(finding: Finding) -> Finding:
    comment = "//" if finding.place.path.endswith(".go") else "#"
    partly = ", though its automatic fix helps" * bool(finding.fix)
    advice = (
        f"kubeheft knows no tested change to this call that would end the finding{partly}. The program has to ask for"
        " less, less often, or from fewer replicas.\n"
        f"If it is needed as it is, say why with `{comment} kubeheft: ignore[{finding.code}] reason`."
    )
    return replace(finding, advice=advice)


def _worthwhile(facts: PricedFacts, trial: Trial, diagnosis: Diagnosis) -> Iterator[Suggestion]:
    """The suggestions that end the finding, or else one that only helps, and then those that have a condition.

    Each kind comes once. They are priced as they are asked for, as the first is mostly enough.
    """
    offered, conditional, partial = set[str](), [], []

    def judged(each: Suggestion) -> Suggestion | None:
        return _judged(facts, trial, diagnosis, each) if not each.name or each.name not in offered else None

    for each in diagnosis.suggestions:
        if each.condition:
            conditional.append(each)
        elif (found := judged(each)) and found.is_partial:
            partial.append(found)
        elif found:
            offered.add(found.name)
            yield found
    yield from () if offered else partial[:1]
    # A slight note is too light to be worth changing what the program gets.
    for found in map(judged, () if diagnosis.is_slight else conditional):
        if found and not found.is_partial:
            offered.add(found.name)
            yield found


def _judged(facts: PricedFacts, trial: Trial, diagnosis: Diagnosis, suggestion: Suggestion) -> Suggestion | None:
    """The suggestion with what it saves. None if it is untested, saves little, or makes for a more severe finding."""
    if not suggestion.is_tested:
        return None
    if not (suggestion.after and diagnosis.priced):
        return suggestion
    saved = suggestion.saving or saving(facts, facts.price(diagnosis.priced.fact), facts.price(suggestion.after))
    before, after = rank(diagnosis.finding.severity), rank((saved and trial(suggestion.after)) or "note")
    if not saved or after > before:
        return None
    return replace(suggestion, saving=saved, is_partial=after == before > rank("note"))


def _fix_for(trial: Trial, diagnosis: Diagnosis, first: Suggestion) -> Fix | None:
    """The fix that takes the leading suggestion, if that leaves no warning. A note is not worth reshaping code for."""
    fact = diagnosis.priced and diagnosis.priced.fact
    if first.name == "uncached" and isinstance(fact, Informer):
        return uncache(fact)
    if first.name == "page" and isinstance(fact, Request) and first.after:
        return page(fact) if trial(first.after) in (None, "note") else None
    return None


def _step(suggestion: Suggestion, opening: str = "") -> str:
    words = opening + (f"if {suggestion.condition}, " if suggestion.condition else "") + suggestion.step
    return words[0].upper() + words[1:] + (f": {suggestion.saving}." if suggestion.saving else ".")


def _terms(suggestion: Suggestion) -> str:
    return " ".join(filter(None, [suggestion.needs and f"It needs {suggestion.needs}.", suggestion.changes]))
