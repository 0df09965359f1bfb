"""The work that one process takes at a time. It keeps the last unit open, as the next batch is often of the same."""

import gc
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from kubeheft._analysis.job import Job
from kubeheft._analysis.result import CallAnswer, Reading
from kubeheft._facts import Fact

if TYPE_CHECKING:
    from kubeheft._analysis.reading import UnitReader

# Enough for the deepest tree that syntax accepts, under the longest chain of questions that flow asks.
_RECURSION_LIMIT = 8000
_STACK_SLOTS = 1 << 16


def allow_deep_recursion() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))


class Batch(NamedTuple):
    unit: int  # among those of the job
    paths: list[str]
    found: Mapping[str, tuple[Fact, ...]] | None = None  # to be traced; with None, the facts are yet to be found
    is_alone: bool = False  # the unit is being read again, by one worker
    spared: Sequence[CallAnswer] = ()  # calls in the files that need not be read again


class BatchReader:
    """Reads batches, one unit at a time.

    Use it with the garbage collector off: nearly all that is built lives until its unit is done.
    """

    def __init__(self, job: Job) -> None:
        allow_deep_recursion()
        self._job = job
        self._opened_for = -1, False
        self._reader: UnitReader | None = None

    def read(self, batch: Batch) -> Reading:
        from kubeheft._analysis.reading import UnitReader

        if self._reader and self._opened_for != (batch.unit, batch.is_alone):
            self._reader = None
            gc.collect(0)
        self._opened_for = batch.unit, batch.is_alone
        self._reader = self._reader or UnitReader(self._job.units[batch.unit], self._job)
        reading = _on_one_stack(partial(self._reader.read, batch.paths, batch.found, batch.spared))
        self._job.store.flush()
        return reading


def _on_one_stack(work: Callable[[], Reading]) -> Reading:
    """The result of `work`, run under one huge frame.

    CPython maps and unmaps memory whenever its frames cross a 16 KiB block. One huge frame gets a block to spare.
    """
    return work()


_on_one_stack.__code__ = _on_one_stack.__code__.replace(co_stacksize=_STACK_SLOTS)
