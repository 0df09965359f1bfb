"""Reads batches in worker processes. One that crashes costs only the file that it crashed on."""

import gc
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection, wait
from tempfile import TemporaryDirectory

from kubeheft._analysis.batches import Batch, BatchReader
from kubeheft._analysis.cache.store import Store
from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Reading, Skipped
from kubeheft._analysis.schedule import Schedule


class _Worker:
    def __init__(self, job: Job) -> None:
        self.suspects: list[Batch] = []  # the files of a batch that crashed, to be read one by one
        self._job = job
        self._start()

    def _start(self) -> None:
        self._job.store.close()
        self.pipe, far_end = Pipe()
        self.process = Process(target=_serve, args=(self._job, far_end, self.pipe), daemon=True)
        self.process.start()
        far_end.close()

    def give(self, batch: Batch) -> None:
        self.batch = batch
        with suppress(OSError):  # a crash shows when the answer is read
            self.pipe.send(batch)

    def answer(self) -> Reading:
        with suppress(EOFError, OSError):
            return self.pipe.recv()  # type: ignore[no-any-return]
        _stop([self])
        self._start()
        paths = self.batch.paths
        if len(paths) == 1:
            return Reading(skipped=(Skipped(paths[0], "the analysis crashed on it"),))
        self.suspects = [self.batch._replace(paths=[path]) for path in reversed(paths)]
        return Reading()


def read_in_pool(job: Job, schedule: Schedule, processes: int, report: Callable[[Batch], None]) -> None:
    workers: list[_Worker] = []
    busy: dict[object, _Worker] = {}

    def employ_idle() -> None:
        for worker in (worker for worker in workers if worker not in busy.values()):
            if batch := worker.suspects.pop() if worker.suspects else schedule.next_for(worker):
                worker.give(batch)
                busy[worker.pipe] = worker

    def hire(count: int) -> None:
        with _deaf_to_ctrl_c():
            workers.extend(_Worker(job) for _ in range(count))
        employ_idle()

    with ExitStack() as cleanup:
        with _deaf_to_ctrl_c():
            job = job if job.store.path else job._replace(store=_scratch(cleanup))
            cleanup.callback(_stop, workers)
        hire(1)
        for unit in job.units:  # while the first worker finds facts, and for the others to inherit
            job.shipping.of(unit.root)
        hire(processes - 1)
        while busy:
            for worker in map(busy.pop, wait([each.pipe for each in busy.values()])):
                schedule.record(worker, worker.answer())
                report(worker.batch)
            employ_idle()


def _stop(workers: list[_Worker]) -> None:
    for worker in workers:
        worker.process.kill()
    for worker in workers:
        worker.process.join()
        worker.pipe.close()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Ignores Ctrl-C for a while, so that new workers inherit that from their first moment.

    Where signals can be blocked, the parent hears it afterwards.
    """
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]) if os.name == "posix" else None
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if blocked is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _scratch(cleanup: ExitStack) -> Store:
    """A temporary store in which workers hand one another their trees, as they need much the same ones."""
    with suppress(OSError):
        folder = cleanup.enter_context(TemporaryDirectory(prefix="kubeheft-", ignore_cleanup_errors=True))
        return Store(f"{folder}/trees.sqlite3")
    return Store(None)


def _serve(job: Job, pipe: Connection, parents_end: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # for one that replaces a crashed worker
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # only the parent has files to remove
    parents_end.close()  # or a parent that is killed would leave this process waiting
    gc.disable()
    gc.freeze()
    reader = BatchReader(job)
    with suppress(EOFError, BrokenPipeError, ConnectionResetError):
        while True:
            pipe.send(reader.read(pipe.recv()))
