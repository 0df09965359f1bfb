"""The events of one file, whichever kind of log it is."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from kubeheft._logs.events import Event
from kubeheft._logs.files import LONGEST_RECORD, LogFile
from kubeheft._logs.formats.tables import meaning_of
from kubeheft._logs.formats.wrappers import TEXTS, events_in

_EVENTS, _VALUES = msgspec.json.Decoder(Event), msgspec.json.Decoder()
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_OWN_LINE = re.compile(rb'\{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"\w+","auditID":"')
_IN_THE_ID, _UP_TO_THE_STAGE = slice(84, 85), slice(121)  # of such a line, whatever its level
_ROWS_AT_A_TIME = 1000
_LOOKS = {
    rb"\A\s*\Z": "it is empty",
    rb"\A(PK\x03\x04|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh)|\A.{257}ustar": "it is an archive, so unpack it",
    rb"\x00": "it is not text",
    rb"\A(apiVersion|kind):.*\bPolicy\b": "it is an audit policy; the log is where --audit-log-path says",
    rb"\A(---|insertId:|labels:)": "it is YAML, so export it as JSON",
    rb"\bTrace\[\d+\]|apply request took too long": "traces and etcd's warnings do not say what was asked for",
    rb"(\A|\n)[IWE]\d{4} \d\d:": 'it is a server\'s own log with no "HTTP" lines, which need -v=3',
}

Batch = list[Event | None]  # None stands for a record that is cut, or of some other kind


def is_servers_own(file: LogFile) -> bool:
    """Whether it is an audit log as kube-apiserver writes it, which `share_of` can divide."""
    return bool(_OWN_LINE.match(file.head))


def share_of(file: LogFile, share: int, shares: int) -> Iterator[Batch]:
    """One of several parts of a log. They are divided by audit id, so the stages of a request stay together."""
    mine = {bytes([digit]) for digit in range(share, 256, shares)} | ({b""} if share == 0 else set())
    for block in file.blocks(b"\n"):
        lines = [line for line in io.BytesIO(block).readlines() if line[_IN_THE_ID] in mine]
        if {line[-2:] for line in lines} == {b"}\n"}:  # none is cut
            # Most requests have all their stages in one block. The answer is the longest, and is enough.
            lines = list({line[_UP_TO_THE_STAGE]: line for line in sorted(lines, key=len)}.values())
        yield _lines(b"".join(lines))


def batches(file: LogFile) -> Iterator[Batch]:
    if delimiter := _delimiter_of(file.head):
        return _rows(file, delimiter)
    if indented := re.match(rb"\s*\[\r?\n([ \t]+)\{\r?\n", file.head):
        return (_documents(_as_array(block)) for block in file.blocks(b"\n%b}" % indented[1]))
    if opening := re.match(rb"\s*([\[{])\r?\n", file.head):
        return map(_documents, file.blocks(b"\n}" if opening[1] == b"{" else b"\n]"))
    return map(_lines, file.blocks(b"\n"))


def likely_cause(file: LogFile) -> str:
    """Why a file gave no event."""
    if file.too_long:
        return f"a record is over {LONGEST_RECORD >> 20} MiB; put each event on a line of its own, as `jq -c` can"
    if file.is_cut:
        return "its gzip data is damaged"
    causes = (cause for look, cause in _LOOKS.items() if re.search(look, file.head[:20_000], re.S))
    return next(
        causes, 'expected audit events, a cloud\'s export of them, "HTTP" lines, or a table with a `uri` column'
    )


def _lines(block: bytes) -> Batch:
    with suppress(*_UNREADABLE):
        return _EVENTS.decode_lines(block)  # type: ignore[return-value]
    batch: Batch = []
    for line in filter(bytes.strip, block.split(b"\n")):
        try:
            batch.append(_EVENTS.decode(line))
        except _UNREADABLE:
            batch += _documents(line) if line.startswith(b"{") else events_in(line.decode(errors="replace"))
    return batch


def _documents(block: bytes) -> Batch:
    """The events of JSON values that follow one another, with or without line ends between."""
    try:
        return [event for value in _VALUES.decode_lines(block.decode(errors="replace")) for event in events_in(value)]
    except _UNREADABLE:
        return [None]


def _as_array(part: bytes) -> bytes:
    return b"[%b]" % part.strip().lstrip(b"[,").removesuffix(b"]")


def _delimiter_of(head: bytes) -> str | None:
    """What parts the columns, if the text opens with the header of a table that can be read."""
    header = head[:4000].partition(b"\n")[0].decode(errors="replace")
    for delimiter in ",;\t" if not header.lstrip().startswith(("{", "[")) else "":
        names = [name.strip('"\r ') for name in header.split(delimiter)]
        if any(name in TEXTS or meaning_of(name) in ("uri", "name") for name in names):
            return delimiter
    return None


def _rows(file: LogFile, delimiter: str) -> Iterator[Batch]:
    csv.field_size_limit(LONGEST_RECORD)
    lines = (line.decode(errors="replace") for block in file.blocks(b"\n") for line in block.splitlines(keepends=True))
    batch: Batch = []
    for row in _guarded(csv.DictReader(lines, delimiter=delimiter, skipinitialspace=True)):
        batch += [None] if None in row or None in row.values() else events_in(row)
        if len(batch) >= _ROWS_AT_A_TIME:
            yield batch
            batch = []
    yield batch


def _guarded(rows: Iterable[dict[Any, Any]]) -> Iterator[dict[Any, Any]]:
    while True:
        try:
            yield from rows
            return
        except csv.Error:
            yield {None: None}
