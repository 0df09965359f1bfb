"""Findings counted by rule."""

from collections import Counter, defaultdict

from kubeheft._findings import SEVERITIES, Finding
from kubeheft._report.json import around_findings, dumped
from kubeheft._report.terminal import Terminal
from kubeheft._report.words import counted
from kubeheft._run.check import Outcome


def statistics_text(outcome: Outcome, terminal: Terminal) -> list[str]:
    """Lines that start with the count and the code, with no header, so that `sort` and `awk` can take them."""
    rules = _by_rule(outcome)
    count_width = len(str(max([len(outcome.notices), *map(len, rules)])))
    name_width = max((len(findings[0].name) for findings in rules), default=0)
    lines = []
    for findings in rules:
        code, name = terminal.paint(findings[0].code, "bold"), findings[0].name
        kinds = [counted(count, severity) for severity, count in _severities(findings).items() if count]
        fixable = f" ({count:,} fixable)" if (count := _fixable(findings)) else ""
        lines.append(f"{len(findings):{count_width}}  {code}  {name:{name_width}}  {', '.join(kinds)}{fixable}")
    if outcome.notices:
        lines.append(f"{len(outcome.notices):{count_width}}  -      notes on suppression comments")
    return lines


def statistics_json(outcome: Outcome) -> str:
    rules = [
        {
            "code": findings[0].code,
            "name": findings[0].name,
            "count": len(findings),
            "severities": _severities(findings),
            "fixable": _fixable(findings),
        }
        for findings in _by_rule(outcome)
    ]
    return dumped(around_findings(outcome, statistics=rules))


def _by_rule(outcome: Outcome) -> list[list[Finding]]:
    """The findings of each rule, commonest first."""
    by_code: dict[str, list[Finding]] = defaultdict(list)
    for finding in outcome.findings:
        by_code[finding.code].append(finding)
    return sorted(by_code.values(), key=lambda findings: (-len(findings), findings[0].code))


def _severities(findings: list[Finding]) -> dict[str, int]:
    counts = Counter(finding.severity for finding in findings)
    return {severity: counts[severity] for severity in reversed(SEVERITIES)}


def _fixable(findings: list[Finding]) -> int:
    return sum(finding.fix is not None for finding in findings)
