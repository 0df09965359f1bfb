"""Shares the files out among processes, where that pays, and gathers their facts."""

import os.path
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from kubeheft._analysis.batches import Batch, Job, read_batch, release
from kubeheft._analysis.result import Analysis, combined
from kubeheft._analysis.units import units_of
from kubeheft._facts import Gets

# With fewer files, starting processes and repeating their common work costs more than it saves.
_FILES_PER_PROCESS = 150
_BATCHES_PER_PROCESS = 6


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
    processes = max(min(jobs, total // _FILES_PER_PROCESS), 1)
    size = max(total // (processes * _BATCHES_PER_PROCESS), _FILES_PER_PROCESS // _BATCHES_PER_PROCESS)
    batches = [
        Batch(job, unit, unit.wanted[at : at + size]) for unit in units for at in range(0, len(unit.wanted), size)
    ]
    if processes > 1:
        from kubeheft._analysis.pool import read_in_pool

        results = read_in_pool(batches, processes)
    else:
        results = ((batch, read_batch(batch)) for batch in batches)
    parts, done = [], 0
    try:
        for batch, part in results:
            parts.append(part)
            done += len(batch.paths)
            if progress:
                progress(done, total)
    finally:
        results.close()
        release()
    return combined(parts)
