"""Shares the work out among processes, where that pays, and gathers the facts."""

import gc
from collections.abc import Callable, Mapping, Sequence

from kubeheft._analysis.batches import Batch, BatchReader
from kubeheft._analysis.cache.facts import KeptFacts
from kubeheft._analysis.cache.store import Store
from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Analysis, Reading, combined
from kubeheft._analysis.schedule import Schedule
from kubeheft._analysis.shipping import Shipping
from kubeheft._analysis.units import units_of
from kubeheft._facts import Declared, GetDetail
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
) -> Analysis:
    """The facts that stand in `files`. The rest of their projects is read too, wherever flow leads."""
    units = sorted(units_of(workspace, files), key=lambda unit: len(unit.files))
    store = store or Store(None)
    shipping = shipping or Shipping(workspace, {}, store)
    job = Job(units, workspace, store, gets, shipping, declared or {}, bool(store.path) and not workspace.is_temporary)
    kept = [KeptFacts(job, unit) for unit in units] if job.keeps_facts else []
    schedule = Schedule(units, [each.recall() for each in kept] or [Reading()] * len(units))
    unread, done = schedule.unread, set[str]()

    def report(batch: Batch) -> None:
        done.update(batch.paths)
        if progress:
            progress(min(len(done), unread), unread)

    if (processes := min(jobs, _MOST_PROCESSES, unread // _FILES_FOR_A_PROCESS)) < 2:
        _read_here(job, schedule, report)
    else:
        from kubeheft._analysis.pool import read_in_pool

        read_in_pool(job, schedule, processes, report)
    for each, parts in zip(kept, schedule.results(), strict=False):
        each.keep(parts)
    store.close()
    return combined(part for parts in schedule.results() for part in parts)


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
