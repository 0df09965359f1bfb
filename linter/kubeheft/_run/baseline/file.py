"""The format of a baseline. Schema 1 has no `severity`, `weight` or `sends`, and schema 2 no `is_rough`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from kubeheft._errors import InputError
from kubeheft._findings import Severity
from kubeheft._project.reading import read_stored
from kubeheft._rules import Demand
from kubeheft._run.identity import Identity

SCHEMA = 3


class Entry(Struct, frozen=True, omit_defaults=True):
    """A finding, and how bad it was."""

    path: str
    code: str
    function: str = ""
    call: str = ""
    severity: Severity | None = None  # None where schema 1 recorded it
    weight: int = 0  # as it was priced then, which tells whether the estimates have changed since
    sends: tuple[Demand, ...] = ()
    is_rough: bool = False  # it was recorded before schema 3, when rates and scopes were seldom those shipped
    count: Annotated[int, Meta(ge=1)] = 1

    @property
    def identity(self) -> Identity:
        return Identity(self.path, self.code, self.function, self.call)


class _Header(Struct, frozen=True):
    schema: int


class _File(_Header, frozen=True, forbid_unknown_fields=True):
    known: list[Entry]


def read_baseline(path: Path) -> Counter[Entry]:
    text = read_stored(path)
    try:
        if not 1 <= (schema := msgspec.json.decode(text, type=_Header).schema) <= SCHEMA:
            raise InputError(f"{path}: a baseline of schema {schema}, but this kubeheft reads schemas up to {SCHEMA}")
        entries = msgspec.json.decode(text, type=_File).known
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a kubeheft baseline ({error})") from None
    known: Counter[Entry] = Counter()
    for entry in entries:
        known[replace(entry, count=1, is_rough=entry.is_rough or schema < 3)] += entry.count
        try:
            _ = [each.query for each in entry.sends if each.url]
        except InputError as error:
            raise InputError(f"{path}: not a kubeheft baseline ({error})") from None
    return known


def encode_baseline(known: Counter[Entry]) -> bytes:
    lines = (
        (entry.identity, msgspec.json.format(msgspec.json.encode(replace(entry, count=count)), indent=0))
        for entry, count in known.items()
    )
    # One finding a line keeps diffs and merges readable.
    return b'{"schema": %d, "known": [%s\n]}\n' % (SCHEMA, b",".join(b"\n  " + line for _, line in sorted(lines)))
