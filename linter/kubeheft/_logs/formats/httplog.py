"""The "HTTP" lines that kube-apiserver writes at -v=3, as text or as JSON. They have no user."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from kubeheft._logs.events import COMPLETE, go_seconds, moment_of

MARK = '"HTTP" verb='
_PAIR = re.compile(r'(?<= )([\w-]+)=("(?:\\.|[^"\\])*+"|[^\s"]*+)')
_MOST_PAIRS = 30  # the server writes about half as many
_HEADER = re.compile(r"\bI(\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d+)")


def fields_of_text(line: str, time: object) -> dict[str, Any]:
    """`time` is that of the export's entry around it. GKE moves the line's header there."""
    before, _, rest = line.partition(MARK)
    found = list(islice(_PAIR.finditer(f" verb={rest}"), _MOST_PAIRS))
    pairs = {each[1]: _unquoted(each[2]) for each in reversed(found)}
    header = _HEADER.search(before)
    return _fields(pairs, _latest(*header.groups()) if header else moment_of(time or before.strip().partition(" ")[0]))


def fields_of(record: dict[str, Any], time: object) -> dict[str, Any]:
    return _fields(record, moment_of(record.get("ts", time)))


def _fields(pairs: dict[str, Any], ended: datetime | None) -> dict[str, Any]:
    ran = pairs.get("apf_execution_time")
    return {
        "auditID": pairs.get("audit-ID", ""),
        "stage": COMPLETE,
        "verb": pairs["verb"],
        "requestURI": pairs["URI"],
        "userAgent": pairs.get("userAgent", ""),
        "sourceIPs": [pairs["srcIP"].rpartition(":")[0]],
        "responseStatus": {"code": int(pairs.get("resp", 0))},
        "requestReceivedTimestamp": ended and ended - timedelta(seconds=go_seconds(pairs["latency"])),
        "stageTimestamp": ended,
        "kubeheft.ran": go_seconds(ran) if ran else None,
    }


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
