"""Rows with named columns: the result of a query that counts requests, or an export with a row for each event."""

import json
import re
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from kubeheft._logs.events import COMPLETE, QUEUE_WAIT, RECEIVED, STARTED, moment_of
from kubeheft._logs.files import LogFile
from kubeheft._logs.formats import gke
from kubeheft._logs.formats.columns import meaning_of
from kubeheft._logs.formats.counts import count_of
from kubeheft._logs.omissions import Unreadable

_STAGES = {stage.lower(): stage for stage in (RECEIVED, STARTED, COMPLETE, "Panic")}
_FIGURE = re.compile(r"\d[\d\s.,']*[kKM]?")
_REQUEST_LINE = re.compile(r"(?:([A-Z]+) +)?(.*?)(?: HTTP/[\d.]+)?", re.S)
_ESCAPES = {r"\u0026": "&", "&amp;": "&", r"\/": "/"}  # left by tools that cut a URI out of JSON or HTML


def fields_of(record: dict[str, Any], file: LogFile) -> dict[str, Any]:
    row = _Row(record, file)
    method, uri = row.request()
    # Rows that count requests have no one id or time, whatever a column says.
    is_counted = "count" in row.columns
    identity = "" if is_counted else str(row.get("id"))
    file.has_counts.add(is_counted)
    if len(file.has_counts) > 1:
        file.doubts["count"] = "only some rows have a count, and each of the others counts as one request"
    elif not is_counted and not identity:
        row.doubt_figures()
    user, annotations = row.nested("user"), row.nested("annotations") or {QUEUE_WAIT: row.get("queued")}
    addresses = row.nested("addresses") or []
    return {
        "auditID": identity,
        **row.stage(bool(identity)),
        "verb": method or row.get("verb") or ("(empty)" if "verb" in row.columns else ""),
        "requestURI": uri,
        "user": user if isinstance(user, dict) else {"username": str(user)},
        "userAgent": str(row.get("agent")),
        "sourceIPs": addresses if isinstance(addresses, list) else [addresses],
        "responseStatus": {"code": row.status()},
        "annotations": annotations if isinstance(annotations, dict) else None,
        "requestReceivedTimestamp": None if is_counted else row.moment("received"),
        "stageTimestamp": None if is_counted else row.moment("staged"),
        "kubeheft.count": row.count("count") if is_counted else 1,
        "kubeheft.senders": row.count("senders") if row.get("senders") else 0,
        "kubeheft.hasQuery": bool(row.get("uri")) or "?" in uri or "query" in row.columns,
    }


class _Row:
    def __init__(self, record: dict[str, Any], file: LogFile) -> None:
        self._record, self._file = record, file
        self.columns: dict[str, list[str]] = {}  # by meaning, the best first
        for (_, meaning), column in sorted((found, each) for each in record if (found := meaning_of(each))):
            self.columns.setdefault(meaning, []).append(column)

    def get(self, meaning: str) -> Any:
        for column in self.columns.get(meaning, ()):
            cell = self._record[column]
            if (cell := cell.strip() if isinstance(cell, str) else cell) not in (None, ""):
                return cell
        return ""

    def nested(self, meaning: str) -> Any:
        """A cell's value, where an export has turned an object or a list into text."""
        cell = self.get(meaning)
        return json.loads(cell) if isinstance(cell, str) and cell.startswith(("{", "[")) else cell

    def request(self) -> tuple[str, str]:
        """The URI, after the method if the cell has one."""
        url = self.get("uri") or self.get("path")
        if "?" not in url and "%3F" in url.upper():  # it was encoded as a whole
            url = unquote(url)
        text = url or self.get("name")
        if "/" not in text and "%2F" not in text.upper():
            raise Unreadable("no request URI")
        if not url:
            return "", gke.uri_of(text)
        for escape, sign in _ESCAPES.items():
            text = text.replace(escape, sign)
        method, uri = _REQUEST_LINE.fullmatch(text).groups("")  # type: ignore[union-attr]
        query = str(self.get("query")).lstrip("?")
        return method, f"{uri}?{query}" if query and "?" not in uri else uri

    def count(self, meaning: str) -> int:
        """One row may stand for most of the load, so it is neither guessed at nor left out."""
        first, *others = self.columns[meaning]
        if other := next((each for each in others if self._record[each] != self._record[first]), None):
            raise self._file.refusal(f"both {first!r} and {other!r} may hold the {meaning}; rename or remove one")
        if (count := count_of(cell := self.get(meaning), decimal_comma=self._file.delimiter == ";")) is None:
            raise self._file.refusal(
                f"{str(cell)[:40]!r} in column {first!r} is not plainly a whole number; write the count in digits alone"
            )
        return count

    def stage(self, has_id: bool) -> dict[str, Any]:
        fields = gke.stage_of(*(str(self.get(each)).lower() == "true" for each in ("first", "last")))
        if not (stage := _STAGES.get((self.get("stage") or fields["stage"]).lower())):
            raise Unreadable("an unknown stage", repr(self.get("stage")))
        if stage in (RECEIVED, STARTED) and not has_id:
            raise Unreadable("a stage before ResponseComplete, with no audit id to match it to its answer")
        return fields | {"stage": stage}

    def status(self) -> int:
        cell = self.nested("status")
        cell = cell.get("code", "") if isinstance(cell, dict) else cell
        if found := re.match(r"\d{1,3}(?!\d)", str(cell)):
            return gke.http_status(int(found[0])) if self.get("name") else int(found[0])
        if cell != "":
            self._doubt("status", "is not an HTTP status code, so such rows count as served")
        return 0

    def moment(self, meaning: str) -> datetime | None:
        if not (moment := moment_of(self.get(meaning))) and self.get(meaning):
            self._doubt(meaning, "is not a time such as 2026-03-01T14:05:00Z, so such rows are read without it")
        return moment

    def doubt_figures(self) -> None:
        if "count" in self._file.doubts:
            return
        unused = [name for name, cell in self._record.items() if not meaning_of(name) and _FIGURE.fullmatch(str(cell))]
        if unused:
            self._file.doubts["count"] = (
                f"each row counts as one request, and the numbers under {', '.join(repr(x[:40]) for x in unused[:5])}"
                " are not used; if a column counts requests, name it `count`"
            )

    def _doubt(self, meaning: str, fault: str) -> None:
        said = f"{str(self.get(meaning))[:40]!r} in column {self.columns[meaning][0][:60]!r} {fault}"
        self._file.doubts.setdefault(meaning, said)
