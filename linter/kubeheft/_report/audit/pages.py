"""A log for people: at a terminal, and in an incident's notes."""

from collections.abc import Iterator

from kubeheft._audit.audit import Audit, PricedGroup
from kubeheft._report.audit import wording
from kubeheft._report.audit.wording import HEADER, cells, request, who
from kubeheft._report.markdown import code_span, escaped, markdown_table
from kubeheft._report.programs import Quote
from kubeheft._report.terminal import Terminal, printable
from kubeheft._report.words import counted, line_of
from kubeheft._server import format_bytes

_ROWS, _EXPLAINED, _IN_FLIGHT, _STORMS, _MARKDOWN_ROWS = 15, 5, 5, 5, 40
_VERBATIM = ("agent", "set", "code")
_FLYING = ("In flight", "Adds", "Client", "Request")
_GROUPS = ("#", *HEADER, "Client", "Request")


def text(audit: Audit, terminal: Terminal, unfolded: bool) -> list[str]:
    lines = [line for said in wording.verdict(audit, printable) for line in (*terminal.wrap(said), "")]
    flying = _flying(audit, printable)
    lines += [*terminal.table(_FLYING, flying, (0, 1)), ""] if flying else []
    lines += [line for said in _storms(audit, printable, unfolded) for line in (*terminal.wrap(said), "")]
    shown = audit.observed if unfolded else audit.top_rows(_ROWS)
    if shown:
        lines += terminal.table(_GROUPS, _rows(audit, shown, printable), range(len(HEADER) + 1))
        is_whole = len(shown) == len(audit.observed)
        lines += [""] if is_whole else [f"And {wording.not_shown(audit, shown)}; --all shows them.", ""]
    for number, each in _worth_explaining(audit, shown, unfolded):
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
    said = [*wording.verdict(audit, code_span), *_storms(audit, code_span, False)]
    lines += [line for each in said for line in (each, "")]
    flying = _flying(audit, code_span)
    lines += markdown_table(_FLYING, flying, range(2)) if flying else []
    shown = audit.top_rows(_MARKDOWN_ROWS)
    lines += markdown_table(_GROUPS, _rows(audit, shown, code_span), range(len(HEADER) + 1)) if shown else []
    lines += [f"Not shown: {wording.not_shown(audit, shown)}.", ""] if len(shown) < len(audit.observed) else []
    for number, each in _worth_explaining(audit, shown, False):
        lines += [f"#### {number}. {code_span(who(each.group.client))}", ""]
        lines += [
            *(
                f"- **{title}:** {code_span(said) if title in _VERBATIM else escaped(said)}"
                for title, said in _details(each)
            ),
            "",
        ]
    return lines + [f"- {escaped(each)}" for each in wording.remarks(audit)] + [f"- {wording.LEGEND}"]


def _flying(audit: Audit, quote: Quote) -> list[list[str]]:
    flying = wording.in_flight(audit)
    rows = [
        [f"{count:,}", format_bytes(size), quote(who(each.group.client)), quote(request(each))]
        for each, count, size in flying[:_IN_FLIGHT]
    ]
    if rest := flying[_IN_FLIGHT:]:
        _, counts, sizes = zip(*rest, strict=True)
        rows.append([f"{sum(counts):,}", format_bytes(sum(sizes)), counted(len(rest), "more group"), "-"])
    return rows


def _storms(audit: Audit, quote: Quote, unfolded: bool) -> list[str]:
    shown = audit.storms if unfolded else audit.storms[:_STORMS]
    left = len(audit.storms) - len(shown)
    return [wording.storm(each, quote) for each in shown] + [f"And {counted(left, 'more storm')}."] * bool(left)


def _rows(audit: Audit, shown: list[PricedGroup], quote: Quote) -> list[list[str]]:
    return [
        [str(number), *cells(each, audit), quote(who(each.group.client)), quote(request(each))]
        for number, each in _numbered(audit, shown)
    ]


def _worth_explaining(audit: Audit, shown: list[PricedGroup], unfolded: bool) -> list[tuple[int, PricedGroup]]:
    worthy = [each for each in shown if each.finding or each.trace]
    return _numbered(audit, worthy if unfolded else audit.top_rows(_EXPLAINED, worthy))


def _numbered(audit: Audit, some: list[PricedGroup]) -> list[tuple[int, PricedGroup]]:
    """Each with its rank among all."""
    kept = set(some)
    return [(number, each) for number, each in enumerate(audit.observed, 1) if each in kept]


def _details(each: PricedGroup) -> Iterator[tuple[str, str]]:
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
