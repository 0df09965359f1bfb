"""Formats that code review shows beside the diff: GitHub annotations and GitLab code quality."""

import hashlib
import json
from collections.abc import Iterator

from kubeheft._findings import Finding, rank
from kubeheft._report.json import dumped
from kubeheft._report.terminal import printable
from kubeheft._report.words import relative, weight
from kubeheft._run.check import Outcome, Reported

_GITHUB_LEVELS = {"note": "notice", "warning": "warning", "error": "error"}
_GITLAB_LEVELS = {"note": "info", "warning": "major", "error": "critical"}


def fingerprint(entry: Reported) -> str:
    """A hash of a finding that stays the same while the baseline would still know it."""
    known = entry.identity
    parts = json.dumps([known.path, known.code, known.function, known.call, entry.ordinal])
    return hashlib.sha256(parts.encode()).hexdigest()[:32]


def paragraphs(finding: Finding) -> Iterator[str]:
    yield printable(finding.message)
    if finding.cost:
        yield f"Estimate on Kubernetes {finding.cost.kube_version}: {weight(finding.cost)}."
    yield from map(printable, finding.advice.split("\n"))
    if finding.recipe:
        yield f"For code to paste, run `kubeheft explain {finding.recipe}`."


def github(outcome: Outcome) -> str:
    commands = []
    # GitHub shows only the first few annotations of a step.
    for finding in sorted(outcome.findings, key=lambda finding: -rank(finding.severity)):
        place = finding.place
        via = [printable(f"Via {relative(step.place.path)}:{step.place.line}: {step.note}") for step in finding.via]
        commands.append(
            workflow_command(
                _GITHUB_LEVELS[finding.severity],
                "\n".join([*paragraphs(finding), *via]),
                file=relative(place.path),
                line=place.line,
                endLine=place.line,
                col=place.column,
                endColumn=place.end_column,
                title=f"kubeheft {finding.code} {finding.name}",
            )
        )
    for notice in outcome.notices:
        file = relative(notice.path)
        commands.append(
            workflow_command("notice", printable(notice.message), file=file, line=notice.line, title="kubeheft")
        )
    for skipped in outcome.survey.skipped:
        message = printable(f"Not checked: {skipped.reason}")
        commands.append(workflow_command("error", message, file=relative(skipped.path), title="kubeheft"))
    return "".join(commands)


def workflow_command(level: str, message: str, **properties: object) -> str:
    def escaped(value: object) -> str:
        return printable(str(value)).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")

    listed = ",".join(f"{name}={escaped(value)}" for name, value in properties.items())
    return f"::{level} {listed}::" + message.replace("%", "%25").replace("\n", "%0A") + "\n"


def gitlab(outcome: Outcome) -> str:
    return dumped(
        [
            {
                "type": "issue",
                "check_name": entry.finding.code,
                "description": f"{entry.finding.code} {entry.finding.name}: {' '.join(paragraphs(entry.finding))}",
                "categories": ["Performance"],
                "severity": _GITLAB_LEVELS[entry.finding.severity],
                "fingerprint": fingerprint(entry),
                "location": {"path": relative(entry.finding.place.path), "lines": {"begin": entry.finding.place.line}},
            }
            for entry in outcome.entries
        ]
    )
