"""Reads batches in worker processes. One that crashes costs only the file that it crashed on."""

import gc
import signal
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import active_children

from kubeheft._analysis.batches import Batch, read_batch
from kubeheft._analysis.result import Analysis, Skipped

Results = Generator[tuple[Batch, Analysis], None, None]


def read_in_pool(batches: Sequence[Batch], processes: int) -> Results:
    lost: list[Batch] = []
    yield from _attempt(batches, processes, lost)
    if len(batches) > 1 or len(batches[0].paths) > 1:
        # A crash takes every unfinished batch with it, so halve those until the file at fault stands alone.
        for batch in lost:
            middle = (len(batch.paths) + 1) // 2
            for paths in filter(None, (batch.paths[:middle], batch.paths[middle:])):
                yield from read_in_pool([batch._replace(paths=paths)], 1)
    elif lost:
        yield lost[0], Analysis(skipped=(Skipped(lost[0].paths[0], "the analysis crashed on it"),))


def _attempt(batches: Sequence[Batch], processes: int, lost: list[Batch]) -> Results:
    others = active_children()
    with ProcessPoolExecutor(processes, initializer=_start_worker) as pool:
        futures = {}
        try:
            for batch in batches:
                try:
                    futures[pool.submit(read_batch, batch)] = batch
                except BrokenProcessPool:
                    lost.append(batch)
            for future in as_completed(futures):
                try:
                    yield futures[future], future.result()
                except BrokenProcessPool:
                    lost.append(futures[future])
        except BaseException:
            for worker in active_children():
                if worker not in others:
                    worker.kill()
            raise


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    gc.disable()
