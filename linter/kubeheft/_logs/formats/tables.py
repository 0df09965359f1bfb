"""Rows with named columns: the result of a query that counts requests, or AKS's table of audit events."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from kubeheft._logs.events import COMPLETE
from kubeheft._logs.shapes import verb_of

# The names that a column may have, in lower case and with letters only.
_COLUMNS = {
    "uri": ("uri", "requesturi", "url"),
    "name": ("resourcename",),  # GKE's, in place of a URI
    "user": ("user", "username", "userusername"),
    "agent": ("useragent", "agent"),
    "verb": ("verb",),
    "count": ("count", "requests", "n"),
    "senders": ("senders",),
    "id": ("auditid",),
    "stage": ("stage",),
    "addresses": ("sourceips",),
    "status": ("responsestatus", "responsestatuscode", "code", "status"),
    "received": ("requestreceivedtime", "requestreceivedtimeutc", "requestreceivedtimestamp"),
    "staged": ("stagereceivedtime", "stagereceivedtimeutc", "stagetimestamp"),
}
_MEANING = {name: meaning for meaning, names in _COLUMNS.items() for name in names}


def meaning_of(column: str) -> str | None:
    return _MEANING.get(re.sub("[^a-z]", "", column[:50].lower()))


def fields_of(record: dict[str, Any]) -> dict[str, Any] | None:
    row = {meaning_of(column): value for column, value in record.items() if value not in (None, "")}
    if "uri" not in row and "name" not in row:
        return None
    uri = row.get("uri") or re.sub("^/apis/core/", "/api/", f"/apis/{row['name']}")
    user, status = _nested(row.get("user", "")), _nested(row.get("status", 0))
    return {
        "auditID": row.get("id", ""),
        "stage": row.get("stage", COMPLETE),
        "verb": row.get("verb", "").lower().rpartition(".")[2] or verb_of(uri),
        "requestURI": uri,
        "user": user if isinstance(user, dict) else {"username": str(user)},
        "userAgent": row.get("agent", ""),
        "sourceIPs": _nested(row.get("addresses", [])),
        "responseStatus": status if isinstance(status, dict) else {"code": _number(status)},
        "requestReceivedTimestamp": _moment(row.get("received")),
        "stageTimestamp": _moment(row.get("staged")),
        "kubeheft.count": _number(row.get("count", 1)),
        "kubeheft.senders": _number(row.get("senders", 0)),
        "kubeheft.hasQuery": "uri" in row,
    }


def _nested(cell: Any) -> Any:
    """A cell's value, where an export has turned an object or a list into text."""
    return json.loads(cell) if isinstance(cell, str) and cell.startswith(("{", "[")) else cell


def _number(cell: Any) -> int:
    return int(float(str(cell).replace(",", "")))


def _moment(cell: str | None) -> datetime | None:
    with suppress(ValueError):  # a time in some country's own spelling is left out, and the report says so
        moment = datetime.fromisoformat(cell or "")
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
