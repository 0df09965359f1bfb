"""A log as JSON."""

from datetime import UTC, datetime

from kubeheft._audit.audit import Audit, PricedGroup
from kubeheft._logs.log import FileRead
from kubeheft._report.audit import wording
from kubeheft._report.json import SCHEMA, Json, cost_record, dumped, hidden_records
from kubeheft._report.words import relative
from kubeheft._run.hidden import hidden_files


def audit_json(audit: Audit) -> str:
    position = {each.group: number for number, each in enumerate(audit.observed)}
    storms = [
        {
            "kind": storm.kind,
            "user": storm.group.client.user,
            "group": position[storm.group],
            "start": _time(storm.start),
            "end": _time(storm.end),
            "syncs": storm.syncs,
            "senders": storm.senders,
        }
        for storm in audit.storms
    ]
    flying = [
        {"group": position[each.group], "user": each.group.client.user, "count": count, "bytes": round(size)}
        for each, count, size in wording.in_flight(audit)
    ]
    timeline = audit.timeline
    worst = timeline and {
        "time": _time(timeline.worst.time),
        "peak_bytes": timeline.resting_bytes + timeline.worst.added_bytes,
        "resting_bytes": timeline.resting_bytes,
        "in_flight": flying,
    }
    skipped = audit.inventory.survey.skipped if audit.inventory else ()
    left_out = +audit.left_out.counts
    return dumped(
        {
            "schema": SCHEMA,
            "files": list(map(_file, audit.files)),
            "skipped": [{"path": relative(each.path), "reason": each.reason} for each in skipped],
            "start": audit.span and _time(audit.span[0]),
            "end": audit.span and _time(audit.span[1]),
            "other_requests": sum(left_out[cause] for cause in left_out.keys() - {"not_selected", "repeated"}),
            "left_out": dict(sorted(left_out.items())),
            "lacks": list(wording.lacks(audit)),
            "worst_moment": worst if flying else None,
            "storms": storms,
            "groups": list(map(_group, audit.observed)),
            "hidden": _hidden(audit),
        }
    )


def _hidden(audit: Audit) -> list[Json]:
    files = hidden_records(hidden_files(audit.inventory.survey) if audit.inventory else ())
    in_groups = [
        record | {"path": None, "line": None, "group": number}
        for number, each in enumerate(audit.observed)
        for record in hidden_records([each.hidden] if each.hidden else ())
    ]
    return [record | {"group": None} for record in files] + in_groups


def _file(file: FileRead) -> Json:
    return {
        "path": file.name,
        "unreadable": file.left_out.counts.total(),
        "problem": file.problem,
        "warnings": [*file.omissions, *file.doubts],
    }


def _group(each: PricedGroup) -> Json:
    group, finding = each.group, each.finding
    sources = [
        {
            "path": relative(source.item.fact.place.path),
            "line": source.item.fact.place.line,
            "confidence": source.confidence,
            "reason": "; ".join(source.reasons),
            "programs": sorted({sender.program.name for sender in source.item.senders}),
        }
        for source in (each.trace.sources if each.trace else ())
    ]
    return {
        "user": group.client.user,
        "user_agent": group.client.agent,
        "verb": group.verb,
        "resource": each.query.resource and each.query.resource.plural,
        "url": each.query.url,
        "count": group.count,
        "walks": group.walks,
        "served": group.served,
        "example": group.example or None,
        "senders": group.senders,
        "period_seconds": group.period and round(group.period, 3),
        "latency_seconds": {"mean": round(group.seconds / group.timed, 6), "max": round(group.slowest, 6)}
        if group.timed
        else None,
        "refused": {str(code): group.statuses[code] for code in sorted({*wording.REFUSALS, *group.statuses})},
        "unanswered": group.unfinished,
        "cost": cost_record(each.cost),
        "least_cost": cost_record(each.least),
        "load_bytes": each.load,
        "finding": finding
        and {
            "code": finding.code,
            "name": finding.name,
            "severity": finding.severity,
            "message": finding.message,
            "advice": finding.advice,
            "recipe": finding.recipe,
        },
        "sources": sources,
        "no_source_because": each.trace and each.trace.why_none,
        "contradictions": [found._asdict() for found in each.contradictions],
    }


def _time(time: float) -> str:
    return (
        datetime.fromtimestamp(min(max(time, 0), 1e11), UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    )
