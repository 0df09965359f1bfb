"""A log for people: at a terminal, and in an incident's notes."""

from collections.abc import Iterator

from kubeheft._report.audit import wording
from kubeheft._report.audit.wording import HEADER, cells, request, who
from kubeheft._report.markdown import code_span, escaped, markdown_table
from kubeheft._report.terminal import Terminal, printable
from kubeheft._report.words import counted, line_of
from kubeheft._run.audit import Audit, Observed
from kubeheft._server import format_bytes

_ROWS, _EXPLAINED, _IN_FLIGHT, _STORMS, _MARKDOWN_ROWS = 15, 5, 5, 5, 40
_VERBATIM = ("agent", "set", "code")
_FLYING = ("In flight", "Adds", "Client", "Request")


def text(audit: Audit, terminal: Terminal, unfolded: bool) -> list[str]:
    lines = [line for said in wording.verdict(audit, printable) for line in (*terminal.wrap(said), "")]
    flying = [
        [f"{count:,}", format_bytes(size), printable(who(each.group.client)), printable(request(each))]
        for each, count, size in wording.in_flight(audit)[:_IN_FLIGHT]
    ]
    lines += [*terminal.table(_FLYING, flying, (0, 1)), ""] if flying else []
    for storm in audit.storms if unfolded else audit.storms[:_STORMS]:
        lines += [*terminal.wrap(wording.storm(storm, printable)), ""]
    shown = audit.observed if unfolded else audit.observed[:_ROWS]
    if shown:
        rows = [
            [str(number), *cells(each, audit), printable(who(each.group.client)), printable(request(each))]
            for number, each in enumerate(shown, 1)
        ]
        lines += terminal.table(("#", *HEADER, "Client", "Request"), rows, range(len(HEADER) + 1))
        left = len(audit.observed) - len(shown)
        lines += [f"And {counted(left, 'cheaper group')}; --all shows them.", ""] if left else [""]
    for number, each in _worth_explaining(shown, unfolded):
        lines += [terminal.paint(printable(f"{number}. {who(each.group.client)}: {request(each)}"), "bold")]
        for title, said in _details(each):
            lead = f"   {terminal.paint(f'{title}:', title if title in ('error', 'warning', 'note') else 'bold')} "
            lines += terminal.hang(lead, printable(said))
        lines.append("")
    return lines + [
        line for said in (*wording.remarks(audit), wording.LEGEND) for line in terminal.wrap(printable(said))
    ]


def markdown(audit: Audit) -> list[str]:
    lines = ["### Who loads the Kubernetes API", ""]
    said = [*wording.verdict(audit, code_span), *(wording.storm(each, code_span) for each in audit.storms[:_STORMS])]
    lines += [line for each in said for line in (each, "")]
    flying = [
        [f"{count:,}", format_bytes(size), code_span(who(each.group.client)), code_span(request(each))]
        for each, count, size in wording.in_flight(audit)[:_IN_FLIGHT]
    ]
    lines += markdown_table(_FLYING, flying, range(2)) if flying else []
    shown = audit.observed[:_MARKDOWN_ROWS]
    rows = [
        [str(number), *cells(each, audit), code_span(who(each.group.client)), code_span(request(each))]
        for number, each in enumerate(shown, 1)
    ]
    lines += markdown_table(("#", *HEADER, "Client", "Request"), rows, range(len(HEADER) + 1)) if rows else []
    lines += [f"{counted(left, 'cheaper group')} not shown.", ""] if (left := len(audit.observed) - len(shown)) else []
    for number, each in _worth_explaining(shown, False):
        lines += [f"#### {number}. {code_span(who(each.group.client))}", ""]
        lines += [
            *(
                f"- **{title}:** {code_span(said) if title in _VERBATIM else escaped(said)}"
                for title, said in _details(each)
            ),
            "",
        ]
    return lines + [f"- {escaped(each)}" for each in wording.remarks(audit)] + [f"- {wording.LEGEND}"]


def _worth_explaining(shown: list[Observed], unfolded: bool) -> list[tuple[int, Observed]]:
    numbered = [(number, each) for number, each in enumerate(shown, 1) if each.finding or each.trace]
    return numbered if unfolded else numbered[:_EXPLAINED]


def _details(each: Observed) -> Iterator[tuple[str, str]]:
    yield from [("agent", each.group.client.agent)] if each.group.client.agent else ()
    if each.trace:
        for source in each.trace.sources[:1]:
            yield source.confidence, f"{line_of(source.item.fact.place)}, as {'; '.join(source.reasons)}"
        if others := each.trace.sources[1:]:
            yield "or", ", ".join(line_of(source.item.fact.place) for source in others)
        yield from [("source", each.trace.why_none)] if each.trace.why_none else ()
    if finding := each.finding:
        yield finding.severity, f"{finding.code} {finding.message}"
        yield "help", " ".join(finding.advice.split("\n")[:2])
        yield from [("code", f"kubeheft explain {finding.recipe}")] if finding.recipe else ()
    for found in each.contradictions:
        yield "differs", found.message
        yield from (("set", line) for line in (found.setting or "").splitlines())
