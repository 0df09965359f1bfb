"""A progress line for long runs, shown only on a terminal."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1
_BAR = 20
_ERASE = "\r\x1b[K"


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with what is done and the total, or 0 if that is unknown. The line is then erased."""
    visible = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    due = monotonic() + _QUIET_SECONDS
    drawn = False

    def update(done: int, total: int) -> None:
        nonlocal due, drawn
        if visible and (now := monotonic()) >= due:
            due, drawn = now + _REDRAW_SECONDS, True
            bar = "#" * (_BAR * min(done, total) // max(total, 1))
            state = f"[{bar:{_BAR}}] {done:,}/{total:,}" if total else f"{done:,}"
            print(f"{_ERASE}{label} {state}", end="", file=sys.stderr, flush=True)

    try:
        yield update
    finally:
        if drawn:
            print(_ERASE, end="", file=sys.stderr, flush=True)
