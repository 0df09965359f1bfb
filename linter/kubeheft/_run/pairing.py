"""Tells which things of an earlier state of the code are which of a later one."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def pair_up(olds: Sequence[T], news: Sequence[T], keys: Iterable[Callable[[T], Hashable | None]]) -> dict[int, int]:
    """For each new thing that has one, the position of its old self.

    The keys are tried in turn, strictest first, on what is still unpaired. Things whose key is None sit that turn out.
    """
    pairs: dict[int, int] = {}
    for key in keys:
        taken = set(pairs.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for position, old in enumerate(olds):
            if position not in taken and (value := key(old)) is not None:
                waiting[value].append(position)
        for position, new in enumerate(news):
            if position not in pairs and (alike := waiting.get(key(new))):
                pairs[position] = alike.popleft()
    return pairs
