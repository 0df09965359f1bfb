"""Finds the events in a record of any known kind, inside whatever a cloud's export has put around them."""

from collections.abc import Iterator
from typing import Any

import msgspec

from kubeheft._logs.events import Event
from kubeheft._logs.formats import gke, httplog, tables

_LISTS = ("items", "logEvents", "events", "records", "results", "entries")
TEXTS = ("message", "@message", "log", "log_s", "textPayload")
_FAULTS = (
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
    OverflowError,
    OSError,
    RecursionError,
    msgspec.MsgspecError,
)
_DEEPEST = 8


def events_in(record: Any, depth: int = 0) -> Iterator[Event | None]:
    """The events in a line of text or a JSON value, and None for each part that holds none."""
    try:
        parts = _parts(record) if depth < _DEEPEST else None
        event = msgspec.convert(_fields(record), Event) if parts is None else None
    except _FAULTS:
        parts, event = None, None
    if parts is None:
        yield event
    else:
        for part in parts:
            yield from events_in(part, depth + 1)


def _parts(record: Any) -> list[Any] | None:
    """What a wrapper holds. None for anything else."""
    if isinstance(record, str):  # a timestamp or a stream's name may stand before the JSON
        is_text = httplog.MARK in record.partition("{")[0]
        start = 0 if record.lstrip().startswith(("[{", "[[", "[]")) else record.find("{")
        return None if is_text or start < 0 else [msgspec.json.decode(record[start:])]
    if isinstance(record, list):
        is_row = bool(record) and all(isinstance(each, dict) and each.keys() == {"field", "value"} for each in record)
        return [{each["field"]: each["value"] for each in record}] if is_row else record
    if "requestURI" in record or "protoPayload" in record:
        return None
    lists = (record[key] for key in _LISTS if isinstance(record.get(key), list))
    texts = ([record[key]] for key in (*TEXTS, "properties") if record.get(key))
    return next(lists, next(texts, None))


def _fields(record: Any) -> dict[str, Any] | None:
    if isinstance(record, str):
        return httplog.fields_of_text(record)
    if "protoPayload" in record:
        return gke.fields_of(record)
    if record.get("msg") == "HTTP":
        return httplog.fields_of(record)
    if isinstance(record.get("user"), dict) and "auditID" in record:
        return {key: value for key, value in record.items() if value is not None}
    return tables.fields_of(record)
