"""Shares the work out among processes, where that pays, and gathers the facts."""

import gc
from collections.abc import Callable, Mapping, Sequence

from kubeheft._analysis.batches import Batch, BatchReader
from kubeheft._analysis.cache import open_cache
from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Analysis, combined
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
    cache: bool = False,
    progress: Callable[[int, int], None] | None = None,
    gets: GetDetail = "also how it is used",
    shipping: Shipping | None = None,
    declared: Mapping[str, Declared] | None = None,
) -> Analysis:
    """The facts that stand in `files`. The rest of their projects is read too, wherever flow leads."""
    units = sorted(units_of(workspace, files), key=lambda unit: len(unit.files))
    shipping = shipping or Shipping(workspace, {})
    job = Job(units, workspace, open_cache() if cache else None, gets, shipping, declared or {})
    processes = min(jobs, _MOST_PROCESSES, len(files) // _FILES_FOR_A_PROCESS)
    done: set[str] = set()

    def report(batch: Batch) -> None:
        done.update(batch.paths)
        if progress:
            progress(len(done), len(files))

    if processes < 2:
        return combined(_read_here(job, report))
    from kubeheft._analysis.pool import read_in_pool

    return combined(read_in_pool(job, processes, report))


def _read_here(job: Job, report: Callable[[Batch], None]) -> list[Analysis]:
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        schedule, reader = Schedule(job), BatchReader(job)
        while batch := schedule.next_for(reader):
            schedule.record(reader, reader.read(batch))
            report(batch)
        return schedule.results()
    finally:
        if was_collecting:
            gc.enable()
