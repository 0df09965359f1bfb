"""Makes CPython fit for deep recursion over many small objects."""

import gc
import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Enough for the deepest tree that syntax accepts, under the longest chain of questions that flow asks.
_RECURSION_LIMIT = 8000
_STACK_SLOTS = 1 << 16


def allow_deep_recursion() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))


def on_one_stack(work: Callable[[], T]) -> T:
    """The result of `work`, run under one huge frame and with no collector, as nearly all that it builds stays.

    CPython maps and unmaps memory whenever its frames cross a 16 KiB block. One huge frame gets a block to spare.
    """
    allow_deep_recursion()
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return work()
    finally:
        if was_collecting:
            gc.enable()


on_one_stack.__code__ = on_one_stack.__code__.replace(co_stacksize=_STACK_SLOTS)
