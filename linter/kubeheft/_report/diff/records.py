"""A comparison for programs: JSON, and the findings that code review shows on the changed lines."""

from msgspec.structs import replace

from kubeheft._changes.comparison import State
from kubeheft._changes.diff import Change, Comparison
from kubeheft._changes.edits import Line
from kubeheft._changes.sites import Side
from kubeheft._changes.totals import Total
from kubeheft._changes.trees import WORKING_TREE
from kubeheft._facts import Via, whole_line
from kubeheft._report.diff.wording import KINDS, call_of, headline, is_small, path_of
from kubeheft._report.json import SCHEMA, Json, dumped, hidden_records
from kubeheft._report.review import github, workflow_command
from kubeheft._run.check import Outcome, Reported
from kubeheft._run.identity import identify


def diff_json(comparison: Comparison) -> str:
    head = comparison.head
    programs = [
        {"name": row.name or None, "before": _total(row.before), "after": _total(row.after)}
        for row in comparison.programs
    ]
    return dumped(
        {
            "schema": SCHEMA,
            "base": comparison.base.label,
            "head": head.label if head.label != WORKING_TREE else None,
            "skipped": [
                {"path": path_of(comparison, head.inside(each.path)), "reason": each.reason}
                for each in head.survey.skipped
            ],
            "changes": [_change(comparison, change) for change in comparison.changes],
            "programs": programs,
            "hidden": hidden_records(comparison.hidden, lambda path: path_of(comparison, head.inside(path))),
        }
    )


def _change(comparison: Comparison, change: Change) -> Json:
    difference = change.difference
    return {
        "kind": difference.kind,
        "severity": difference.severity,
        "fails": change.fails,
        **_line(comparison, call_of(comparison, difference)),
        "message": headline(comparison, change),
        "cause": [_line(comparison, line) for line in change.causes],
        "before": difference.before and _state(comparison, comparison.base, difference.before),
        "after": difference.after and _state(comparison, comparison.head, difference.after),
    }


def _state(comparison: Comparison, side: Side, state: State) -> Json:
    site, sending, finding = state
    request = sending if site.is_request else None
    return {
        **_line(comparison, Line(side.inside(site.place.path), site.place.line)),
        "url": request and request.demand.url,
        "programs": sorted(site.programs),
        "replicas": sending and sending.fleet.replicas,
        "per_node": sending and sending.fleet.per_node,
        "bytes_in_flight": request and round(request.price.at_once),
        "bytes_at_start": request and round(request.price.at_start),
        "bytes_a_minute": request and round(request.price.a_minute),
        "finding": finding
        and {"code": finding.code, "severity": finding.severity, "message": finding.message, "advice": finding.advice},
    }


def _line(comparison: Comparison, line: Line) -> Json:
    return {"path": path_of(comparison, line.path), "line": line.number}


def as_findings(comparison: Comparison) -> Outcome:
    """The findings that the change adds or makes worse, each at its first changed line, as `check` would give them."""
    head, entries = comparison.head, list[Reported]()

    def in_checkout(path: str) -> str:
        return str(comparison.top / head.inside(path))

    for change in comparison.changes:
        if fault := change.difference.fault:
            steps = Via(fault.place, "the finding stands here"), *fault.via
            moved = replace(
                fault,
                place=whole_line(str(comparison.top / change.causes[0].path), change.causes[0].number),
                message=f"{_title(comparison, change)}. {fault.message}",
                via=tuple(Via(replace(each.place, path=in_checkout(each.place.path)), each.note) for each in steps),
                fix=None,  # its place may be in a copy of another revision
            )
            identity = identify(head.survey.workspace, fault, head.survey.sources)
            entries.append(Reported(moved, identity, sum(each.identity == identity for each in entries), change.fails))
    skipped = tuple(replace(each, path=in_checkout(each.path)) for each in head.survey.skipped)
    return Outcome(replace(head.survey, skipped=skipped), tuple(entries), ())


def diff_github(comparison: Comparison) -> str:
    others = (change for change in comparison.changes if not change.difference.fault and not is_small(change))
    notices = (
        workflow_command(
            "notice",
            _title(comparison, change),
            file=path_of(comparison, change.causes[0].path),
            line=change.causes[0].number,
            title="kubeheft",
        )
        for change in others
    )
    return github(as_findings(comparison)) + "".join(notices)


def _total(total: Total) -> Json:
    return {"replicas": total.replicas, "bytes_at_start": total.at_start, "bytes_a_minute": total.a_minute}


def _title(comparison: Comparison, change: Change) -> str:
    return f"{KINDS[change.difference.kind].capitalize()}: {headline(comparison, change)}"
