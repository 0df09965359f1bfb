"""The work that one process takes at a time. It keeps the last unit open, as the next batch is often of the same."""

import gc
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from kubeheft._analysis.exchange import Exchange
from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Analysis

if TYPE_CHECKING:
    from kubeheft._analysis.reading import UnitReader

_BATCH = 4  # files
# Enough for the deepest tree that syntax accepts, under the longest chain of questions that flow asks.
_RECURSION_LIMIT = 8000
_STACK_SLOTS = 1 << 16


def allow_deep_recursion() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))


class Batch(NamedTuple):
    unit: int  # among those of the job
    paths: list[str]


def batches_of(job: Job, unit: int) -> list[Batch]:
    wanted = job.units[unit].wanted
    return [Batch(unit, wanted[at : at + _BATCH]) for at in range(0, len(wanted), _BATCH)]


class BatchReader:
    """For use with the garbage collector off: nearly all that is built lives until its unit is done."""

    def __init__(self, job: Job) -> None:
        allow_deep_recursion()
        self._job = job
        self._unit = -1
        self._reader: UnitReader | None = None

    def read(self, batch: Batch) -> Analysis:
        from kubeheft._analysis.reading import UnitReader

        unit = self._job.units[batch.unit]
        # A unit's first file is read knowing nothing of the others, even by a worker that has helped with them.
        if self._reader and (batch.unit != self._unit or batch.paths[0] == unit.wanted[0]):
            self._reader = None
            gc.collect(0)
        self._unit, self._reader = batch.unit, self._reader or UnitReader(unit, self._job, self._exchange(batch.unit))
        return _on_one_stack(partial(self._reader.read, batch.paths))

    def _exchange(self, unit: int) -> Exchange | None:
        with suppress(OSError):
            if self._job.scratch:
                return Exchange(f"{self._job.scratch}/{unit}", self._job.units[unit].files)
        return None


def _on_one_stack(work: Callable[[], Analysis]) -> Analysis:
    """CPython maps and unmaps memory whenever its frames cross a 16 KiB block. One huge frame gets a block to spare."""
    return work()


_on_one_stack.__code__ = _on_one_stack.__code__.replace(co_stacksize=_STACK_SLOTS)
