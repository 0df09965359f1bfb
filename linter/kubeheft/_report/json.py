"""The JSON formats. Their keys are public, so each is spelt out here."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kubeheft._facts import Option, Place, Via
from kubeheft._report.words import component_name, relative
from kubeheft._server import Cost, Surge

if TYPE_CHECKING:
    from kubeheft._run.check import Outcome
    from kubeheft._run.fleet import Start
    from kubeheft._run.inventory import Inventory, Item
    from kubeheft._run.survey import Survey

SCHEMA = 1
Json = dict[str, object]


def dumped(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"


def check_json(outcome: "Outcome") -> str:
    findings = [
        {
            "code": finding.code,
            "name": finding.name,
            "severity": finding.severity,
            **_place(finding.place),
            "message": finding.message,
            "advice": finding.advice,
            "cost": _cost(finding.cost),
            "via": _via(finding.via),
            "versions": finding.versions,
            "fix": finding.fix and {"title": finding.fix.title, "safe": finding.fix.safe},
        }
        for finding in outcome.findings
    ]
    notices = [
        {"path": relative(notice.path), "line": notice.line, "column": notice.column, "message": notice.message}
        for notice in outcome.notices
    ]
    counts = {"suppressed": outcome.suppressed, "baselined": outcome.baselined}
    return dumped({**_header(outcome.survey), "findings": findings, **counts, "suppression_notes": notices})


def cost_json(inventory: "Inventory", starts: Sequence["Start"]) -> str:
    return dumped(
        {
            **_header(inventory.survey),
            "requests": [_request(item) for item in inventory.items],
            "components": [_component(start) for start in starts],
            "unresolved": [_place(place) for place in inventory.unresolved],
        }
    )


def estimate_json(costs: Sequence[Cost]) -> str:
    return dumped({"schema": SCHEMA, "estimates": [_cost(cost) for cost in costs]})


def _header(survey: "Survey") -> Json:
    skipped = [{"path": relative(each.path), "reason": each.reason} for each in survey.skipped]
    return {"schema": SCHEMA, "files_checked": len(survey.files), "skipped": skipped}


def _request(item: "Item") -> Json:
    fact, options = item.fact, item.fact.options
    return {
        **_place(fact.place),
        "via": _via(fact.via),
        "source": item.source,
        "verb": item.verb,
        "resource": item.resource,
        "scope": fact.scope,
        "options": {
            "resource_version": _option(options.resource_version),
            "limit": _option(options.limit),
            "field_selector": _option(options.field_selector),
            "label_selector": _option(options.label_selector),
        },
        "url": item.url,
        "cost": _cost(item.cost),
    }


def _component(start: "Start") -> Json:
    return {
        "name": component_name(start.component),
        "replicas": start.replicas,
        "one_start": _surge(start.one),
        "all_at_once": _surge(start.all),
        "may_start_together": start.together,
    }


def _surge(surge: Surge) -> Json:
    return {
        "kube_version": surge.kube_version,
        "peak_bytes": surge.peak_bytes,
        "resting_bytes": surge.resting_bytes,
        "etcd_bytes": surge.etcd_bytes,
    }


def _place(place: Place) -> Json:
    return {"path": relative(place.path), "line": place.line, "column": place.column}


def _via(via: Sequence[Via]) -> list[Json]:
    return [{"path": relative(step.place.path), "line": step.place.line, "note": step.note} for step in via]


def _option(option: Option) -> Json:
    return {"state": option.state, "value": option.value}


def _cost(cost: Cost | None) -> Json | None:
    if cost is None:
        return None
    memory = cost.memory_bytes
    return {
        "kube_version": cost.kube_version,
        "served_by": cost.served_by,
        "limit_honoured": cost.limit_honoured,
        "etcd_bytes": cost.etcd_bytes,
        "returned_bytes": cost.returned_bytes,
        "memory_bytes": {"low": memory.low, "expected": memory.expected, "high": memory.high},
        "held_bytes": cost.held_bytes,
        "reason": cost.reason,
    }
