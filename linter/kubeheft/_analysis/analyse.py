"""Gathers the facts of each unit: from the cache, or else by reading it."""

import gc
from collections.abc import Callable, Iterator, Sequence

from kubeheft._analysis.cache.results import KeptResult
from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Analysis, combined
from kubeheft._analysis.units import FILES_FOR_A_PROCESS, Unit, units_of

Progress = Callable[[int, int], None]
_MOST_PROCESSES = 4  # each holds the text of a whole unit, and repeats some of the others' work


def analyse(job: Job, files: Sequence[str], processes: int = 1, progress: Progress | None = None) -> Analysis:
    """The facts that stand in `files`. The rest of their projects is read too, wherever flow leads."""
    parts, unread = [], []
    for unit in units_of(job.workspace, files):
        kept = KeptResult(job, unit)
        if known := kept.get():
            parts.append(known)
        else:
            unread.append((unit, kept))
    for (_, kept), analysis in zip(unread, _read(job, [unit for unit, _ in unread], processes, progress), strict=True):
        kept.put(analysis)
        parts.append(analysis)
    job.store.close()
    return combined(parts)


def _read(job: Job, units: Sequence[Unit], processes: int, progress: Progress | None) -> Iterator[Analysis]:
    done, total = 0, sum(len(unit.wanted) for unit in units)

    def report(files: int) -> None:
        nonlocal done
        done += files
        if progress:
            progress(done, total)

    largest_share = max((len(unit.wanted) // unit.most_shares for unit in units), default=0)
    if (processes := min(processes, _MOST_PROCESSES, 1 + (total - largest_share) // FILES_FOR_A_PROCESS)) > 1:
        from kubeheft._analysis.pool import read_in_pool

        yield from read_in_pool(job, units, processes, report)
        return
    for position, unit in enumerate(units):
        from kubeheft._analysis.reading import read_unit

        if position and unit.is_large:
            gc.collect(0)  # what the last unit built
        yield read_unit(job, unit, report)
