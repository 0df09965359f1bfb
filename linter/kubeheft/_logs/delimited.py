"""The events of a table that is saved as CSV or TSV."""

import csv
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from kubeheft._logs.events import Event
from kubeheft._logs.files import LONGEST_RECORD, LogFile
from kubeheft._logs.formats.columns import holds_uri, meaning_of
from kubeheft._logs.formats.httplog import MARK
from kubeheft._logs.formats.wrappers import TEXTS, events_in

_MOST_TITLES, _ROWS_AT_A_TIME = 20, 1000
_TEXTS = {name.lower(): name for name in TEXTS}


class Header(NamedTuple):
    line: int  # from 0
    delimiter: str


def header_of(head: bytes) -> Header | None:
    """The line near the top with the most columns that can be read, if one of them can hold a request."""
    lines = head[:50_000].decode(errors="replace").split("\n")[:_MOST_TITLES]
    known: dict[Header, int] = {}
    for number, line in enumerate(takewhile(lambda line: "{" not in line and MARK not in line, lines)):
        for delimiter in ",;\t|":
            names = list(map(_name, line.split(delimiter)))
            if any(name in TEXTS or (holds_uri(name) and "/" not in name) for name in names):
                known[Header(number, delimiter)] = sum(name in TEXTS or bool(meaning_of(name)) for name in names)
    return max(known, key=known.__getitem__, default=None)


def rows(file: LogFile, header: Header) -> Iterator[list[Event]]:
    events = _events(file, header)
    while batch := list(islice(events, _ROWS_AT_A_TIME)):
        yield batch


def _events(file: LogFile, header: Header) -> Iterator[Event]:
    csv.field_size_limit(LONGEST_RECORD)
    file.delimiter, lines = header.delimiter, _lines(file)
    for title in islice(lines, header.line):
        if title.strip(f"\n {header.delimiter}") and not title.startswith("sep="):
            file.left_out.add("above the header")
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    try:
        names = list(map(_name, next(reader)))
        if twice := next((name for name in names if meaning_of(name) and names.count(name) > 1), None):
            raise file.refusal(f"two columns are named {twice!r}; rename or remove one")
        width, last = max(n for n, name in enumerate(names, 1) if name), header.line + reader.line_num
        for cells in reader:
            file.line, last = last + 1, header.line + reader.line_num
            if not "".join(cells).strip():
                continue
            if len(cells) < width or any(cells[len(names) :]):
                where = f"line {last}" if last == file.line else f"lines {file.line} to {last}"
                file.left_out.add("more or fewer cells than the header, as from a stray separator or quote", where)
            else:
                yield from events_in(dict(zip(names, cells, strict=False)), file)
    except csv.Error as error:
        raise file.refusal(f"the next row cannot be read, as after a quote that is not closed: {error}") from None


def _name(cell: str) -> str:
    name = cell.strip().strip('"')
    return _TEXTS.get(name.lower(), name)


def _lines(file: LogFile) -> Iterator[str]:
    for block in file.blocks(b"\n"):
        file.spend(block.count(b"\n"))
        yield from (line.decode() for line in block.splitlines(keepends=True))
