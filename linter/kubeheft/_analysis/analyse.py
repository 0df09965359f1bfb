"""Shares the work out among processes, where that pays, and gathers the facts."""

import gc
import os.path
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from kubeheft._analysis.batches import Batch, Job, read_batch, release
from kubeheft._analysis.result import Analysis, combined
from kubeheft._analysis.units import Unit, units_of
from kubeheft._facts import Gets

_WORTH_A_PROCESS = 200  # files
_BETWEEN_REPORTS = 50  # files, in one process
# Processes that take different files of one unit repeat most of each other's work, so only a huge one is cut up.
_LARGEST_BATCH = 3000


def analyse(
    files: Sequence[Path],
    *,
    unsaved: Mapping[Path, bytes] | None = None,
    jobs: int = 1,
    cache: bool = False,
    progress: Callable[[int, int], None] | None = None,
    gets: Gets = "followed",
) -> Analysis:
    """The facts that stand in `files`. The rest of their projects is read from disk as needed."""
    job = Job({os.path.abspath(path): data for path, data in (unsaved or {}).items()}, cache, gets)
    units = list(units_of(map(os.path.abspath, files)))
    batches = list(_for_a_pool(job, units, jobs))
    processes = min(jobs, sum(len(batch.paths) >= _WORTH_A_PROCESS for batch in batches))
    if processes > 1:
        from kubeheft._analysis.pool import read_in_pool

        results = read_in_pool(batches, processes)
    else:
        batches = list(_for_one_process(job, units))
        results = ((batch, read_batch(batch)) for batch in batches)
    parts, done = [], 0.0
    # Nearly all that is built lives until its unit is done, so collecting on the way only costs time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        for batch, part in results:
            parts.append(part)
            done += len(batch.paths) * len(batch.lanes) / 2
            if progress:
                progress(int(done), sum(len(unit.wanted) for unit in units))
    finally:
        results.close()
        release()
        if was_collecting:
            gc.enable()
    return combined(parts)


def _for_a_pool(job: Job, units: list[Unit], jobs: int) -> Iterator[Batch]:
    large = [unit for unit in units if len(unit.wanted) >= _WORTH_A_PROCESS]
    for unit in sorted(units, key=lambda unit: -len(unit.wanted)):
        side_by_side = unit.language == "go" and unit in large and len(large) < jobs
        for at in range(0, len(unit.wanted), _LARGEST_BATCH):
            for lanes in ((0,), (1,)) if side_by_side else ((0, 1),):
                yield Batch(job, unit, unit.wanted[at : at + _LARGEST_BATCH], lanes)


def _for_one_process(job: Job, units: list[Unit]) -> Iterator[Batch]:
    for unit in units:
        for end in range(_BETWEEN_REPORTS, len(unit.wanted) + _BETWEEN_REPORTS, _BETWEEN_REPORTS):
            yield Batch(job, unit, unit.wanted[end - _BETWEEN_REPORTS : end], is_last=end >= len(unit.wanted))
