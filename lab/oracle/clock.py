"""A fake clock for Python threads. One thread runs at a time, so a run is the same every time."""

import heapq
import itertools
import math
import threading
from collections.abc import Callable


class _Over(BaseException):
    """Unwinds a thread when the run ends, past any `except Exception`."""


class Clock:
    def __init__(self) -> None:
        self.now = 0.0
        self._over = False
        self._order = itertools.count()
        self._sleepers: list[tuple[float, int, threading.Lock]] = []
        self._threads: list[threading.Thread] = []
        self._errors: list[BaseException] = []

    def run(self, main: Callable[[], object], seconds: float) -> None:
        """Runs `main` and the threads that it starts for so long, and raises what any of them raised."""
        self.start(main)
        self.sleep(seconds + 0.5)  # off the whole second, so that what is due at the very end still runs
        self._over = True
        for _, _, alarm in self._sleepers:
            alarm.release()
        for thread in self._threads:
            thread.join()
        if self._errors:
            raise RuntimeError("the program failed") from self._errors[0]

    def start(self, function: Callable[[], object]) -> None:
        alarm = self._alarm(0)

        def run() -> None:
            try:
                self._wait(alarm)
                function()
            except _Over:
                return
            except BaseException as error:
                self._errors.append(error)
            self._wake_next()

        self._threads.append(threading.Thread(target=run, daemon=True))
        self._threads[-1].start()

    def sleep(self, seconds: float | None) -> None:
        if self._over:  # a `finally` may sleep while its thread is unwound
            raise _Over
        alarm = self._alarm(math.inf if seconds is None else seconds)
        self._wake_next()
        self._wait(alarm)

    def _alarm(self, seconds: float) -> "threading.Lock":
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        alarm = threading.Lock()
        alarm.acquire()
        heapq.heappush(self._sleepers, (self.now + seconds, next(self._order), alarm))
        return alarm

    def _wake_next(self) -> None:
        self.now, _, alarm = heapq.heappop(self._sleepers)
        alarm.release()

    def _wait(self, alarm: "threading.Lock") -> None:
        alarm.acquire()
        if self._over:
            raise _Over
