"""Shares the work out among processes, where that pays, and gathers the facts."""

import gc
from collections.abc import Callable, Mapping, Sequence

from kubeheft._analysis.batches import Batch, BatchReader
from kubeheft._analysis.cache.facts import KeptFacts
from kubeheft._analysis.cache.store import Store
from kubeheft._analysis.job import Job
from kubeheft._analysis.resident import Resident
from kubeheft._analysis.result import Analysis, Reading, combined, facts_of
from kubeheft._analysis.schedule import Schedule
from kubeheft._analysis.shipping import Shipping
from kubeheft._analysis.units import Unit, units_of
from kubeheft._facts import Declared, Fact, GetDetail
from kubeheft._project.workspace import Workspace

_FILES_FOR_A_PROCESS = 100
_MOST_PROCESSES = 4  # each holds the text of a whole unit, and repeats some of the others' work


def analyse(
    workspace: Workspace,
    files: Sequence[str],
    *,
    jobs: int = 1,
    store: Store | None = None,
    progress: Callable[[int, int], None] | None = None,
    gets: GetDetail = "also how it is used",
    shipping: Shipping | None = None,
    declared: Mapping[str, Declared] | None = None,
    resident: Resident | None = None,
) -> Analysis:
    """The facts that stand in `files`. The rest of their projects is read too, wherever flow leads."""
    units = sorted(units_of(workspace, files), key=lambda unit: len(unit.files))
    store = store or Store(None)
    shipping = shipping or Shipping(workspace, {}, store)
    keeps_facts = bool(store.path) and not workspace.is_temporary
    job = Job(units, workspace, store, gets, shipping, declared or {}, keeps_facts, resident if keeps_facts else None)
    facts: list[Fact] = []
    changed: list[tuple[Unit, KeptFacts | None]] = []
    for unit in units:
        kept = KeptFacts(job, unit) if job.keeps_facts else None
        if kept and (known := kept.unchanged()) is not None:
            facts += known
        else:
            changed.append((unit, kept))
    job = job._replace(units=[unit for unit, _ in changed])
    schedule = Schedule(job.units, [kept.recall() if kept else Reading() for _, kept in changed])
    _read(job, schedule, jobs, progress)
    for (_, kept), parts in zip(changed, schedule.results(), strict=True):
        facts += (own := facts_of(parts))
        if kept:
            kept.keep(parts, own)
    store.close()
    return combined(facts, (each for parts in schedule.results() for part in parts for each in part.skipped))


def _read(job: Job, schedule: Schedule, jobs: int, progress: Callable[[int, int], None] | None) -> None:
    unread, done = schedule.unread, set[str]()

    def report(batch: Batch) -> None:
        done.update(() if batch.found else batch.paths)
        if progress:
            progress(min(len(done), unread), unread)

    if (processes := min(jobs, _MOST_PROCESSES, unread // _FILES_FOR_A_PROCESS)) < 2:
        _read_here(job, schedule, report)
    else:
        from kubeheft._analysis.pool import read_in_pool

        read_in_pool(job, schedule, processes, report)


def _read_here(job: Job, schedule: Schedule, report: Callable[[Batch], None]) -> None:
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        reader = BatchReader(job)
        while batch := schedule.next_for(reader):
            schedule.record(reader, reader.read(batch))
            report(batch)
    finally:
        if was_collecting:
            gc.enable()
