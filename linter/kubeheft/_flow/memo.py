"""Remembers answers to questions that may depend on themselves, without making any depend on the order of asking."""

from collections.abc import Callable, Hashable
from itertools import count
from math import inf
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

MAX_DEPTH = 220
# New questions that one from outside may lead to. A last resort, as it alone depends on what is known already.
MAX_QUESTIONS = 8000
_CUT_SHORT = -1


class _Answer(NamedTuple):
    value: Any
    height: int  # of the questions that it took
    cycle: frozenset[Hashable] | None  # the other questions of the cycle that it closed


class _Draft(NamedTuple):
    value: Any
    needs: float  # the number of the earliest unfinished question that it ran into, or _CUT_SHORT
    depth: int


class Memo:
    """An answer is kept for good only when asking afresh would give the same. Others last while their cycle is open."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, _Answer] = {}
        self._drafts: dict[Hashable, _Draft] = {}
        self._open: dict[Hashable, int] = {}  # numbered as they are asked, as in Tarjan's search for cycles
        self._numbers = count()
        self._needs = inf
        self._deepest = 0
        self._fuel = MAX_QUESTIONS

    def ask(self, key: tuple[Any, ...], compute: Callable[..., T], circular: T, too_deep: T | None = None) -> T:
        """`compute` is called with all of the key but its first element, which names the question."""
        depth = len(self._open)
        answer = self._answers.get(key)
        if answer and depth + answer.height <= MAX_DEPTH and not (answer.cycle and self._in_cycle(answer.cycle)):
            self._deepest = max(self._deepest, depth + answer.height)
            return answer.value  # type: ignore[no-any-return]
        if key in self._open:
            self._needs = min(self._needs, self._open[key])
            return circular
        if (draft := self._drafts.get(key)) and (draft.needs != _CUT_SHORT or depth >= draft.depth):
            self._needs = min(self._needs, draft.needs)
            return draft.value  # type: ignore[no-any-return]
        self._fuel = self._fuel - 1 if depth else MAX_QUESTIONS
        if depth == MAX_DEPTH or self._fuel < 0:
            self._needs = _CUT_SHORT
            return circular if too_deep is None else too_deep

        outer_needs, outer_deepest, older_drafts = self._needs, self._deepest, len(self._drafts)
        number = self._open[key] = next(self._numbers)
        self._needs, self._deepest = inf, depth + 1
        try:
            value = compute(*key[1:])
        except BaseException:
            self._drafts.clear()
            raise
        finally:
            del self._open[key]
        if self._needs >= number:
            cycle = [self._drafts.popitem()[0] for _ in range(len(self._drafts) - older_drafts)]
            self._answers[key] = _Answer(value, self._deepest - depth, frozenset(cycle) if cycle else None)
            self._needs = outer_needs
        elif depth:
            self._drafts[key] = _Draft(value, self._needs, depth)
            self._needs = min(self._needs, outer_needs)
        else:
            self._answers[key] = _Answer(value, MAX_DEPTH, None)  # good only for asking from outside again
            self._drafts.clear()
        self._deepest = max(self._deepest, outer_deepest)
        return value

    def _in_cycle(self, cycle: frozenset[Hashable]) -> bool:
        return not cycle.isdisjoint(self._open)
