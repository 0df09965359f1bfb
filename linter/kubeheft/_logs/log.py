"""Reads all the files of a log into one tally, in several processes where that pays."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kubeheft._errors import InputError
from kubeheft._logs.budget import Budget
from kubeheft._logs.files import LONGEST_RECORD, STANDARD_INPUT, LogFile, log_files, opened
from kubeheft._logs.flights import Flight, Flights
from kubeheft._logs.omissions import Omissions
from kubeheft._logs.reading import batches, is_servers_own, likely_cause, share_of
from kubeheft._logs.stages import Stages
from kubeheft._logs.tally import Selection, Tally

Progress = Callable[[int, int], None]
BYTES_FOR_A_PROCESS = 25_000_000
_MOST_PROCESSES = 3  # each reads the whole log, and keeps its own tally


class FileRead(NamedTuple):
    name: str
    events: int  # that were decoded
    left_out: Omissions  # records
    doubts: list[str]
    damage: str | None  # what else kept some of it from being read
    likely_cause: str  # should it have no event
    is_empty: bool

    @property
    def problem(self) -> str | None:
        return self.damage if self.events else f"no readable event: {self.likely_cause}"

    @property
    def omissions(self) -> list[str]:
        return [
            f"left out {count:,} record{'s' * (count > 1)}: {cause}{self.left_out.instance(cause)}"
            for cause, count in self.left_out.counts.most_common()
        ]


class Log(NamedTuple):
    files: list[FileRead]
    tally: Tally
    flights: Iterator[Flight]  # by their start


@contextmanager
def read_log(names: Sequence[str], selection: Selection, jobs: int, progress: Progress | None) -> Iterator[Log]:
    """`progress` is told the megabytes read and their total, or for a pipe the events and 0."""
    files = log_files(list(names))
    shares = min(jobs, _MOST_PROCESSES, sum(map(_size, files)) // BYTES_FOR_A_PROCESS)
    shares = shares if shares > 1 and all(map(_can_be_shared, files)) else 1
    try:
        with TemporaryDirectory(prefix="kubeheft-") as folder:
            stores = [Path(folder, f"{share}.sqlite") for share in range(shares)]
            read = partial(_read_share, files, selection, stores)
            if shares > 1:
                with ProcessPoolExecutor(shares - 1) as pool:
                    others = pool.map(read, range(1, shares))
                    (results, tally), *parts = read(0, progress), *others
            else:
                (results, tally), parts = read(0, progress), []
            for more, part in parts:
                tally.merge(part)
                results = list(map(_both, results, more))
            with closing(Flights(stores[0])) as flights:
                yield Log(results, tally, flights.in_order(stores[1:]))
    except sqlite3.OperationalError as error:
        raise InputError(f"the temporary folder cannot be written: {error}") from None


def _read_share(
    files: list[str], selection: Selection, stores: list[Path], share: int, progress: Progress | None = None
) -> tuple[list[FileRead], Tally]:
    tally, stages, results = Tally(selection, share), Stages(), list[FileRead]()
    sizes, budget = list(map(_size, files)), Budget()
    with closing(Flights(stores[share])) as flights:
        for position, name in enumerate(files):
            events = 0
            with opened(name, budget) as file:
                for batch in share_of(file, share, len(stores)) if is_servers_own(file) else batches(file):
                    events += len(batch)
                    flights.add(tally.add(stages.requests(batch)))
                    if progress and sizes[position]:
                        progress((sum(sizes[:position]) + file.stored.position) // 10**6, sum(sizes) // 10**6)
                    elif progress:
                        progress(events, 0)
            is_empty = not file.head and not file.is_cut
            said = list(file.doubts.values()), _damage(file), likely_cause(file)
            results.append(FileRead(file.name, events, file.left_out, *said, is_empty))
        flights.add(tally.add(stages.unanswered()))
    tally.left_out.add("repeated", count=stages.repeated)
    return results, tally


def _damage(file: LogFile) -> str | None:
    if file.is_cut:
        return "its gzip data breaks off or is damaged, so it is read only up to there"
    return f"records over {LONGEST_RECORD >> 20} MiB are left out ({file.too_long:,})" if file.too_long else None


def _both(one: FileRead, other: FileRead) -> FileRead:
    one.left_out.merge(other.left_out)
    return one._replace(events=one.events + other.events)


def _can_be_shared(name: str) -> bool:
    if name == STANDARD_INPUT or not os.path.isfile(name):
        return False
    with opened(name, Budget()) as file:
        return is_servers_own(file) or not file.head


def _size(name: str) -> int:
    return os.path.getsize(name) if name != STANDARD_INPUT and os.path.isfile(name) else 0
