"""Findings as an editor shows them."""

from functools import cache

from lsprotocol import types

from kubeheft._facts import Via
from kubeheft._findings import Finding
from kubeheft._lsp.documents import Document
from kubeheft._package_data import package_data
from kubeheft._report.review import paragraphs
from kubeheft._report.terminal import printable
from kubeheft._run.check import Outcome

_SOURCE = "kubeheft"
_LEVELS = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
_TOP = types.Range(types.Position(0, 0), types.Position(0, 0))


def diagnostics(document: Document, outcome: Outcome) -> list[types.Diagnostic]:
    found = [diagnostic(document, finding) for finding in findings_in(document, outcome)]
    for notice in (each for each in outcome.notices if each.path == document.path):
        span = types.Range(document.position(notice.line, notice.column), document.position(notice.line))
        found.append(types.Diagnostic(span, printable(notice.message), _LEVELS["note"], source=_SOURCE))
    run = outcome.survey
    for each in run.skipped if document.path in run.found.files else ():
        what = "this file" if each.path == document.path else f"{each.path}, which this project needs"
        found.append(failure(f"did not check {what}: {each.reason}"))
    unread = (each for each in run.unread_manifests() if each.path == document.path)
    return found + [failure(f"did not read this manifest: {each.reason}") for each in unread]


def findings_in(document: Document, outcome: Outcome) -> list[Finding]:
    return [finding for finding in outcome.findings if finding.place.path == document.path]


def failure(problem: str) -> types.Diagnostic:
    """It takes the place of findings, so that their absence is not taken for a pass."""
    return types.Diagnostic(_TOP, printable(f"kubeheft {problem}"), _LEVELS["warning"], source=_SOURCE)


def diagnostic(document: Document, finding: Finding) -> types.Diagnostic:
    return types.Diagnostic(
        range=document.range(finding.place),
        message="\n".join(filter(None, paragraphs(finding))),
        severity=_LEVELS[finding.severity],
        code=finding.code,
        code_description=types.CodeDescription(_link_to(finding.code)),
        source=_SOURCE,
        related_information=[
            types.DiagnosticRelatedInformation(document.location(step.place), printable(step.note))
            for step in _related(finding)
        ],
    )


def _related(finding: Finding) -> list[Via]:
    """The steps that explain it, and the workloads that run it where those do not name them."""
    workloads = {
        sender.workload.place: f"{sender.workload.kind} {sender.workload.name} runs {sender.program.name}"
        for sender in finding.senders
        if sender.workload
    }
    named = {finding.place, *(step.place for step in finding.via)}
    return [*finding.via, *(Via(place, note) for place, note in workloads.items() if place not in named)]


@cache
def _link_to(code: str) -> str:
    """The rule's section in the copy of the manual that is installed."""
    manual = package_data("docs/rules.md")
    lines = manual.read_text(encoding="utf-8").splitlines()
    section = next((at for at, line in enumerate(lines, 1) if line.startswith(f"## {code} ")), 1)
    return f"{manual.as_uri()}#L{section}"
