"""A comparison for people: at a terminal, and in a job summary or a review comment."""

from collections.abc import Iterator

from kubeheft._changes.diff import Change, Comparison
from kubeheft._report.diff import wording
from kubeheft._report.diff.wording import KINDS, call_of, headline, is_small, path_of, program_cells, verdict, where
from kubeheft._report.markdown import code_span, escaped, markdown_table
from kubeheft._report.remarks import assumptions, hidden_remarks
from kubeheft._report.terminal import Terminal, printable
from kubeheft._report.words import counted

_MOST_ROWS, _MOST_SUGGESTIONS = 50, 10  # GitHub refuses a comment of more than 65,536 characters


def text(comparison: Comparison, terminal: Terminal, unfolded: bool) -> list[str]:
    """The worst comes last, next to the verdict, so that it stays on the screen."""
    shown = [change for change in comparison.changes if unfolded or not is_small(change)]
    lines = [line for change in reversed(shown) for line in (*_in_full(comparison, change, terminal), "")]
    if folded := len(comparison.changes) - len(shown):
        lines += [f"{counted(folded, 'small change')} not shown; --all shows them.", ""]
    if comparison.programs:
        rows = [[printable(row.name or wording.OTHER_CODE), *program_cells(row)] for row in comparison.programs]
        lines += [*terminal.table(wording.PROGRAM_HEADER, rows, range(1, 4)), ""]
    remarks = [verdict(comparison), *(assumptions(comparison.head.survey) if comparison.changes else ())]
    return lines + [line for remark in remarks for line in terminal.wrap(remark)]


def _in_full(comparison: Comparison, change: Change, terminal: Terminal) -> Iterator[str]:
    difference, fault = change.difference, change.difference.fault
    style = "good" if difference.kind in ("cheaper", "removed") else difference.severity
    kind = KINDS[difference.kind]
    label = terminal.paint(f"{kind}, {fault.severity}[{fault.code}]" if fault else kind, style)
    yield f"{where(comparison, call_of(comparison, difference))}: {label}: {headline(comparison, change)}"
    for cause in change.causes if fault else ():
        source = comparison.head.survey.sources.quotable(str(comparison.head.top / cause.path))[cause.number - 1 :]
        if line := (next(iter(source), None) or "").strip():
            yield f"  {where(comparison, cause)} | {printable(line[:100].expandtabs(1))}"
    if fault:
        yield from terminal.hang("  = why: ", printable(fault.message))
        yield from terminal.hang("  = help: ", printable(" ".join(fault.advice.split("\n")[:2])))
        yield from [f"  = code: kubeheft explain {fault.recipe}"] if fault.recipe else ()


def markdown(comparison: Comparison) -> list[str]:
    lines = ["### What this change costs the Kubernetes API", "", verdict(comparison), ""]
    shown = [change for change in comparison.changes if not is_small(change)][:_MOST_ROWS]
    if shown:
        header = "Change", "Finding", "Request", "Sent at", "Because of"
        lines += markdown_table(header, [_cells(comparison, change) for change in shown], range(0))
    if left := len(comparison.changes) - len(shown):
        lines += [f"{counted(left, 'smaller change')} not shown.", ""]
    if comparison.programs:
        rows = [
            [code_span(row.name) if row.name else wording.OTHER_CODE, *program_cells(row)]
            for row in comparison.programs[:_MOST_ROWS]
        ]
        lines += markdown_table(wording.PROGRAM_HEADER, rows, range(1, 4))
    for change in [change for change in shown if change.fails][:_MOST_SUGGESTIONS]:
        if fault := change.difference.fault:
            suggestion = " ".join(fault.advice.split("\n")[:2])
            lines += [
                f"- {code_span(where(comparison, change.causes[0]))}: {escaped(f'{fault.message}. {suggestion}')}"
            ]
    remarks = [*wording.not_checked(comparison), *comparison.doubts]
    remarks += hidden_remarks(comparison.hidden, lambda path: path_of(comparison, comparison.head.inside(path)))
    remarks += assumptions(comparison.head.survey) if comparison.changes else []
    return lines + [f"- {escaped(remark)}" for remark in remarks]


def _cells(comparison: Comparison, change: Change) -> list[str]:
    difference, fault = change.difference, change.difference.fault
    return [
        f"**{KINDS[difference.kind]}**" if change.fails else KINDS[difference.kind],
        f"{fault.severity} {fault.code}" if fault else "",
        escaped(wording.summary(difference) + wording.earlier_finding(difference)),
        code_span(where(comparison, call_of(comparison, difference))),
        ", ".join(code_span(where(comparison, line)) for line in change.causes),
    ]
