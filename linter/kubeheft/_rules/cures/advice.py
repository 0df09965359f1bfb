"""Chooses among the cures that a rule proposes, and puts the best into words."""

from collections.abc import Callable, Iterator
from itertools import islice

from msgspec.structs import replace

from kubeheft._facts import Fact
from kubeheft._findings import Finding, Severity, rank
from kubeheft._rules.cures.cure import Cure
from kubeheft._rules.cures.savings import saving
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis

# The gravest severity that the rules would give a fact, if any.
Trial = Callable[[Fact], Severity | None]


def with_advice(facts: PricedFacts, trial: Trial, diagnosis: Diagnosis) -> Finding | None:
    """The finding with its first cure, and for a grave one a second. None when no cure is worth offering."""
    finding = diagnosis.finding
    cures = _worthwhile(facts, trial, diagnosis)
    if not (first := next(cures, None)):
        return None
    # One that changes what the program gets is no match for one that does not.
    rivals = (each for each in cures if first.condition or not each.condition)
    others = islice(rivals, int(finding.severity != "note"))
    lines = [_step(first), _terms(first), *(f"{_step(each, 'or ')} {_terms(each)}".strip() for each in others)]
    return replace(finding, advice="\n".join(filter(None, lines)), recipe=first.recipe)


def with_no_cure(finding: Finding) -> Finding:
    comment = "//" if finding.place.path.endswith(".go") else "#"
    advice = (
        "kubeheft knows no tested change to this call that would end the finding. The program has to ask for less,"
        " less often, or from fewer replicas.\n"
        f"If it is needed as it is, say why with `{comment} kubeheft: ignore[{finding.code}] reason`."
    )
    return replace(finding, advice=advice)


def _worthwhile(facts: PricedFacts, trial: Trial, diagnosis: Diagnosis) -> Iterator[Cure]:
    """The cures that are tested, save a good deal, and lead to no finding as grave. Each kind comes once."""
    severity, offered = diagnosis.finding.severity, set[str]()
    for cure in diagnosis.cures:
        # A note is too light to be worth changing what the program gets.
        if not cure.is_tested or (cure.name and cure.name in offered) or (cure.condition and severity == "note"):
            continue
        if cure.after and diagnosis.priced:
            saved = cure.saving or saving(facts, facts.price(diagnosis.priced.fact), facts.price(cure.after))
            if not saved or rank(trial(cure.after) or "note") >= max(rank(severity), rank("warning")):
                continue
            cure = replace(cure, saving=saved)
        offered.add(cure.name)
        yield cure


def _step(cure: Cure, opening: str = "") -> str:
    words = opening + (f"if {cure.condition}, " if cure.condition else "") + cure.step
    return words[0].upper() + words[1:] + (f": {cure.saving}." if cure.saving else ".")


def _terms(cure: Cure) -> str:
    return " ".join(filter(None, [cure.needs and f"It needs {cure.needs}.", cure.changes]))
