"""Runs one analysis at a time beside the protocol, and drops those that an edit has outdated."""

import asyncio
import gc
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import TypeVar

from kubeheft._run.survey import Progress

T = TypeVar("T")

_STACK_BYTES = 64 << 20  # flow recurses deeply, and some systems give a thread little
_SELDOM = 25  # a look at all that is resident takes longer than an edit does


class Outdated(Exception):
    """Something changed while the work was waiting or under way."""


class Worker:
    def __init__(self) -> None:
        threading.stack_size(_STACK_BYTES)
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._changes = 0
        self._tidyings = count(1)

    def outdate(self) -> None:
        self._changes += 1

    async def run(self, work: Callable[[Progress], T]) -> T:
        """The result of the work, which is given a function to call on its way. That raises once it is outdated."""
        started_after = self._changes

        def go_on(*_: int) -> None:
            if self._changes != started_after:
                raise Outdated

        def job() -> T:
            go_on()
            return work(go_on)

        result = await asyncio.get_running_loop().run_in_executor(self._thread, job)
        go_on()
        return result

    def tidy_up(self) -> None:
        """Frees what the last analyses built. The collector is off otherwise, as it would slow them."""
        is_thorough = next(self._tidyings) % _SELDOM == 0
        self._thread.submit(gc.collect, 2 if is_thorough else 0)
