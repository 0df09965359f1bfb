"""The rules: pure functions from facts and the server model to findings."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from kubeheft._facts import Fact, Located, Place, Sender
from kubeheft._findings import Finding
from kubeheft._rules.context import Context, Fleet, Thresholds
from kubeheft._rules.example import Example
from kubeheft._rules.loads import Load, adds_load, identity
from kubeheft._rules.overlap import settle
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.registry import RULES
from kubeheft._rules.rule import Rule

__all__ = ["RULES", "Context", "Example", "Fleet", "Load", "Rule", "Thresholds", "adds_load", "identity", "run_rules"]


def run_rules(facts: Sequence[Fact], context: Context, codes: Collection[str]) -> list[Finding]:
    """The findings of the rules in `codes`, one to a call."""
    priced = PricedFacts(facts, context)
    # A finding that asks for nothing is left to `cost`.
    findings = settle(
        (rule, finding) for rule in RULES if rule.code in codes for finding in rule.check(priced) if finding.advice
    )
    senders_at: dict[Place, tuple[Sender, ...]] = defaultdict(tuple)
    for fact in facts:
        senders_at[fact.place] += fact.senders if isinstance(fact, Located) else ()

    def with_senders(finding: Finding) -> Finding:
        senders = finding.senders or senders_at[finding.place]
        return replace(finding, senders=senders, per_node=context.fleet_of(finding.place.path, senders).per_node)

    return list(map(with_senders, findings))
