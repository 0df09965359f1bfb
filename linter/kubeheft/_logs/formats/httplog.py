"""The "HTTP" lines that kube-apiserver writes at -v=3, as text or as JSON. They have no user."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from kubeheft._logs.events import COMPLETE, go_seconds
from kubeheft._logs.shapes import verb_of

MARK = '"HTTP" verb='
_PAIR = re.compile(r'(?<= )([\w-]+)=("(?:\\.|[^"\\])*+"|[^\s"]*+)')
_HEADER = re.compile(r"\bI(\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d+)")
_MILLISECONDS = 1e11  # a Unix time above this is in milliseconds


def fields_of_text(line: str) -> dict[str, Any]:
    before, _, rest = line.partition(MARK)
    pairs = {key: _unquoted(value) for key, value in reversed(_PAIR.findall(f" verb={rest}"))}
    header = _HEADER.search(before)
    return _fields(pairs, _latest(*header.groups()) if header else None)


def fields_of(record: dict[str, Any]) -> dict[str, Any]:
    time = record["ts"]
    return _fields(record, datetime.fromtimestamp(time / 1000 if time > _MILLISECONDS else time, UTC))


def _fields(pairs: dict[str, Any], ended: datetime | None) -> dict[str, Any]:
    return {
        "auditID": pairs.get("audit-ID", ""),
        "stage": COMPLETE,
        "verb": "deletecollection" if _deletes_many(pairs) else pairs["verb"].lower(),
        "requestURI": pairs["URI"],
        "userAgent": pairs.get("userAgent", ""),
        "sourceIPs": [pairs["srcIP"].rpartition(":")[0]],
        "responseStatus": {"code": int(pairs.get("resp", 0))},
        "requestReceivedTimestamp": ended and ended - timedelta(seconds=go_seconds(pairs["latency"])),
        "stageTimestamp": ended,
    }


def _deletes_many(pairs: dict[str, Any]) -> bool:
    return bool(pairs["verb"] == "DELETE" and verb_of(pairs["URI"]) == "list")


def _latest(month: str, day: str, time: str) -> datetime:
    """The lines have neither year nor zone. They are taken for UTC, and for the last such day that has come."""
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    for year in range(tomorrow.year, tomorrow.year - 5, -1):
        with suppress(ValueError):
            if (moment := datetime.fromisoformat(f"{year}-{month}-{day}T{time}Z")) <= tomorrow:
                return moment
    raise ValueError("no such day")


def _unquoted(value: str) -> str:
    with suppress(ValueError):
        return str(json.loads(value)) if value.startswith('"') else value
    return value[1:-1]  # Go has escapes that JSON has not
