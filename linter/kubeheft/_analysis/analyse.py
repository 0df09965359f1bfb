"""Shares the files out among processes, where that pays, and gathers their facts."""

import gc
import os.path
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from kubeheft._analysis.batches import Batch, Job, read_batch, release
from kubeheft._analysis.result import Analysis, combined
from kubeheft._analysis.units import units_of
from kubeheft._facts import Gets

# Processes that share a unit repeat much of each other's work, so only a very large one is shared.
_FILES_PER_PROCESS = 1500
_FILES_PER_BATCH = 50  # between two reports of progress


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
    total = sum(len(unit.wanted) for unit in units)
    processes = min(
        jobs, sum(1 + len(unit.wanted) // _FILES_PER_PROCESS for unit in units if len(unit.wanted) > _FILES_PER_BATCH)
    )
    size = _FILES_PER_PROCESS if processes > 1 else _FILES_PER_BATCH
    batches = [
        Batch(job, unit, unit.wanted[at : at + size], processes > 1 or at + size >= len(unit.wanted))
        for unit in units
        for at in range(0, len(unit.wanted), size)
    ]
    if processes > 1:
        from kubeheft._analysis.pool import read_in_pool

        results = read_in_pool(batches, processes)
    else:
        results = ((batch, read_batch(batch)) for batch in batches)
    parts, done = [], 0
    # Nearly all that is built lives until its unit is done, so collecting on the way only costs time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        for batch, part in results:
            parts.append(part)
            done += len(batch.paths)
            if progress:
                progress(done, total)
    finally:
        results.close()
        release()
        if was_collecting:
            gc.enable()
    return combined(parts)
