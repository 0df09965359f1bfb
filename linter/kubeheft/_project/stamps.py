"""Tells whether files and folders have changed since they were read, far faster than reading them again."""

import os
import time

_COARSEST_CLOCK = 2_000_000_000  # nanoseconds; two writes within one tick of a file system get the same time


class Stamps:
    def __init__(self) -> None:
        self._by_path: dict[str, tuple[int, ...]] = {}
        self._are_sure = True

    def note(self, path: str) -> None:
        """Call it before the path is read. One that does not exist is noted as such."""
        if path not in self._by_path:
            stamp = self._by_path[path] = _stamp_of(path)
            self._are_sure &= all(abs(time.time_ns() - moment) > _COARSEST_CLOCK for moment in stamp[:2])

    def hold(self) -> bool:
        return self._are_sure and all(_stamp_of(path) == stamp for path, stamp in self._by_path.items())


def _stamp_of(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
