"""Reads units in worker processes. Each takes some of a unit's files, and follows flow from those by itself."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import parent_process
from tempfile import TemporaryDirectory

from kubeheft._analysis.cache.store import Store
from kubeheft._analysis.job import Job
from kubeheft._analysis.lowerer import may_hold_client_code
from kubeheft._analysis.reading import read_unit
from kubeheft._analysis.result import Analysis, combined
from kubeheft._analysis.units import Unit, sources_of
from kubeheft._errors import InputError

_job: Job  # of this process, if it is a worker


def read_in_pool(job: Job, units: Sequence[Unit], processes: int, report: Callable[[int], None]) -> list[Analysis]:
    shares = [(at, share) for at, unit in enumerate(units) for share in _shares(job, unit, processes)]
    shares.sort(key=lambda pair: -len(pair[1].wanted))
    parts: list[list[Analysis]] = [[] for _ in units]
    for root in {unit.root for unit in units if unit.is_large}:
        job.shipping.of(root)  # once, and not in each worker
    with _shared(job.store) as store:
        pool = ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(job._replace(store=store),))
        try:
            tasks = {pool.submit(_read, share): (at, share) for at, share in shares}
            for task in as_completed(tasks):
                at, share = tasks[task]
                parts[at].append(task.result())
                report(len(share.wanted))
        except BrokenProcessPool:
            raise InputError("a worker process was killed, perhaps for lack of memory; try --jobs 1") from None
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    # Where a bound was reached, an answer depends on what was asked before. One process then starts over.
    return [
        read_unit(job, unit, lambda _: None)
        if own[1:] and any(each.depends_on_order for each in own)
        else combined(own)
        for unit, own in zip(units, parts, strict=True)
    ]


@contextmanager
def _shared(cache: Store) -> Iterator[Store]:
    """Where workers find the trees that another has lowered: the cache, or else a file that goes with the run."""
    cache.close()
    with ExitStack() as stack:
        with suppress(OSError):
            if not cache.path:
                folder = stack.enter_context(TemporaryDirectory(prefix="kubeheft-", ignore_cleanup_errors=True))
                cache = Store(f"{folder}/trees")
        yield cache


def _shares(job: Job, unit: Unit, most: int) -> list[Unit]:
    """Runs of neighbouring files, which lead through much the same code, with as much client code in each."""
    count = min(most, unit.most_shares)
    sizes = {each.path: len(each.data) for each in sources_of(unit, job.workspace)[0] if may_hold_client_code(each)}
    total, before = sum(sizes.get(path, 1) for path in unit.wanted), 0
    runs: dict[int, list[str]] = {}
    for path in unit.wanted:
        runs.setdefault(before * count // total, []).append(path)
        before += sizes.get(path, 1)
    return [unit._replace(wanted=run) for run in runs.values()]


def _start_worker(job: Job) -> None:
    global _job
    _job = job
    gc.freeze()  # a collection would copy the pages that are shared with the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # only the parent has files to remove
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _read(unit: Unit) -> Analysis:
    if unit.is_large:
        gc.collect()  # what the last unit built
    analysis = read_unit(_job, unit, lambda _: None)
    _job.store.flush()
    return analysis
