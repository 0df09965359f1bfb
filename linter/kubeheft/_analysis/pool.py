"""Reads batches in worker processes. One that crashes costs only the file that it crashed on."""

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection, wait
from tempfile import TemporaryDirectory

from kubeheft._analysis.batches import Batch, BatchReader, Job, batches_of
from kubeheft._analysis.result import Analysis, Skipped


class _Worker:
    def __init__(self, job: Job, share: deque[Batch]) -> None:
        self.share = share
        self.pipe, far_end = Pipe()
        self._process = Process(target=_serve, args=(job, far_end, self.pipe), daemon=True)
        self._process.start()
        far_end.close()

    def give(self, batch: Batch) -> None:
        self.batch = batch
        with suppress(OSError):  # a crash shows when the answer is read
            self.pipe.send(batch)

    def answer(self) -> Analysis | None:
        """None after a crash."""
        with suppress(EOFError, OSError):
            return self.pipe.recv()  # type: ignore[no-any-return]
        return None

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def read_in_pool(job: Job, processes: int, report: Callable[[Batch], None]) -> list[Analysis]:
    """A unit whose results prove to depend on the order of its files is read again, in order, by one worker."""
    parts: dict[int, list[Analysis]] = {unit: [] for unit in range(len(job.units))}
    unsettled: set[int] = set()

    def take(batch: Batch, part: Analysis) -> None:
        parts[batch.unit].append(part)
        if part.depends_on_order:
            unsettled.add(batch.unit)
        report(batch)

    with _with_a_cache(job) as job:
        _run(job, list(batches_of(job, parts)), processes, take, dropped=unsettled)
        for unit in sorted(unsettled):
            parts[unit].clear()
            _run(job, list(batches_of(job, [unit])), 1, take)
    return [part for of_unit in parts.values() for part in of_unit]


@contextmanager
def _with_a_cache(job: Job) -> Iterator[Job]:
    """Workers need much the same trees, and hand them to one another through the cache, if only a temporary one."""
    with ExitStack() as stack:
        if not (job.cache and os.access(job.cache, os.W_OK)):
            with suppress(OSError):
                scratch = TemporaryDirectory(prefix="kubeheft-", ignore_cleanup_errors=True)
                job = job._replace(cache=stack.enter_context(scratch))
        yield job


def _run(
    job: Job,
    batches: Sequence[Batch],
    processes: int,
    take: Callable[[Batch, Analysis], None],
    dropped: Container[int] = (),
) -> None:
    """Each worker has a share of neighbouring files, as those ask flow the same questions, and then helps another."""
    length = -(-len(batches) // processes)
    shares = [deque(batches[at : at + length]) for at in range(0, len(batches), length)]
    busy: dict[object, _Worker] = {}

    def keep_busy(worker: _Worker) -> None:
        busy[worker.pipe] = worker
        while longest := max(shares, key=len):
            batch = worker.share.popleft() if worker.share else longest.pop()
            if batch.unit not in dropped:
                worker.give(batch)
                return
        busy.pop(worker.pipe).stop()

    try:
        for share in shares:
            keep_busy(_Worker(job, share))
        while busy:
            for worker in [busy[pipe] for pipe in wait([worker.pipe for worker in busy.values()])]:
                batch, analysis = worker.batch, worker.answer()
                if analysis is None:
                    busy.pop(worker.pipe).stop()
                    worker = _Worker(job, worker.share)
                    if len(batch.paths) > 1:
                        worker.share.extendleft(Batch(batch.unit, [path]) for path in reversed(batch.paths))
                    else:
                        analysis = Analysis(skipped=(Skipped(batch.paths[0], "the analysis crashed on it"),))
                keep_busy(worker)
                if analysis:
                    take(batch, analysis)
    finally:
        for worker in busy.values():
            worker.stop()


def _serve(job: Job, pipe: Connection, parents_end: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    parents_end.close()  # or a parent that is killed would leave this process waiting
    gc.disable()
    gc.freeze()
    reader = BatchReader(job)
    with suppress(EOFError, BrokenPipeError, ConnectionResetError):
        while True:
            pipe.send(reader.read(pipe.recv()))
