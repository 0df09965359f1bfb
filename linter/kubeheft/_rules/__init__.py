"""The rules: pure functions from facts and the server model to findings."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache, partial

from msgspec.structs import replace

from kubeheft._facts import Fact, Located, Place
from kubeheft._findings import Finding, Severity, rank
from kubeheft._load.fleet import Fleet
from kubeheft._load.severity import Thresholds
from kubeheft._rules.causes import with_causes
from kubeheft._rules.context import Context
from kubeheft._rules.example import Example
from kubeheft._rules.overlap import Slot, settle
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.registry import RULES
from kubeheft._rules.rule import Rule
from kubeheft._rules.suggestions.advice import with_advice
from kubeheft._rules.support import supported_first, with_missing_version
from kubeheft._server import Target

__all__ = ["RULES", "Context", "Example", "Rule", "run_rules"]


def run_rules(facts: Sequence[Fact], context: Context, codes: Collection[str]) -> list[Finding]:
    """The findings of the rules in `codes`, one to a call."""
    off = [fact for fact in facts if isinstance(fact, Located) and fact.when == "off"]
    on = [fact for fact in facts if not (isinstance(fact, Located) and fact.when == "off")]

    def standing_on(target: Target) -> dict[Slot, Finding]:
        on_target = replace(context, target=target)
        notes = _standing(off, on_target, codes) if off else {}
        found = {slot: _as_note(finding, off) for slot, finding in notes.items()} | _standing(on, on_target, codes)
        return {slot: with_missing_version(finding, context.target) for slot, finding in found.items()}

    on_all = standing_on(context.target)
    if supported := context.target.supported:
        findings = supported_first(standing_on(supported), on_all, context.target)
    else:
        findings = [on_all[slot] for slot in sorted(on_all)]
    facts_at: dict[Place, list[Located]] = defaultdict(list)
    for fact in facts:
        facts_at[fact.place] += [fact] if isinstance(fact, Located) else []

    def completed(finding: Finding) -> Finding:
        senders = finding.senders or tuple(sender for fact in facts_at[finding.place] for sender in fact.senders)
        per_node = context.fleet_of(finding.place.path, senders).per_node
        own = finding.facts or tuple(facts_at[finding.home])
        return with_causes(replace(finding, senders=senders, per_node=per_node, facts=own))

    return list(map(completed, findings))


def _standing(facts: Sequence[Fact], context: Context, codes: Collection[str]) -> dict[Slot, Finding]:
    priced = PricedFacts(facts, context)
    diagnoses = ((rule, each) for rule in RULES if rule.code in codes for each in rule.diagnose(priced))
    return settle(diagnoses, partial(with_advice, priced, partial(_trial, context)))


def _as_note(finding: Finding, off: Sequence[Fact]) -> Finding:
    """A finding in code that does not run as it is shipped."""
    own = (
        fact
        for fact in (*finding.facts, *off)
        if isinstance(fact, Located) and fact.place in (finding.place, finding.home)
    )
    cause = next((fact.off_by for fact in own if fact.off_by), None)
    reason = f"That would be so if it ran, but {cause.note if cause else 'it is off as shipped'}"
    via = (*finding.via, cause) if cause else finding.via
    return replace(finding, severity="note", message=f"{finding.message}. {reason}", via=via)


def _trial(context: Context, fact: Fact) -> Severity | None:
    """The worst that the default rules would say of one call, as a suggestion leaves it."""
    fleet = context.fleet_of(fact.place.path, fact.senders if isinstance(fact, Located) else ())
    return _worst_alone(fact, fleet, context.target, context.thresholds)


@lru_cache(maxsize=1024)  # an editor tries much the same suggestions after each edit
def _worst_alone(fact: Fact, fleet: Fleet, target: Target, thresholds: Thresholds) -> Severity | None:
    alone = PricedFacts([fact], Context(target, thresholds, lambda *_: fleet))
    diagnoses = (each for rule in RULES if rule.default and not rule.stands_beside for each in rule.diagnose(alone))
    return max(
        (each.finding.severity for each in diagnoses if each.finding.place == fact.place), key=rank, default=None
    )
