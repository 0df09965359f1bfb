"""Settles which finding stands where several rules match one call."""

from collections.abc import Iterable

from msgspec.structs import replace

from kubeheft._findings import Finding, rank
from kubeheft._rules.rule import Rule


def settle(findings: Iterable[tuple[Rule, Finding]]) -> list[Finding]:
    """The finding that stands at each call, in the order of the calls."""
    kept: dict[tuple[str, int, int, str], Finding] = {}
    for rule, finding in sorted(findings, key=lambda pair: _standing(*pair)):
        place = finding.place
        key = place.path, place.line, place.column, rule.code if rule.stands_beside else ""
        first = kept.setdefault(key, finding)
        if first is not finding and first.code == finding.code:  # the same fault, in another program
            kept[key] = replace(first, senders=tuple(dict.fromkeys((*first.senders, *finding.senders))))
    return [kept[key] for key in sorted(kept)]


def _standing(rule: Rule, finding: Finding) -> tuple[int, int, int, str]:
    weight = finding.replicas * (finding.cost.weight if finding.cost else 1)
    return -rank(finding.severity), -rule.precedence, -weight, finding.message
