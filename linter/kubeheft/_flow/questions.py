"""Answers questions that may depend on themselves, without making any answer depend on the order of asking."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

MAX_NESTING = 220
# New questions that one from outside may lead to. A last resort, as it alone depends on what is known already.
MAX_QUESTIONS = 30_000
_CUT_SHORT = -1
_NOTHING = 1 << 29

# The value, the height of the questions that it took, and the others of the cycle that it closed.
_Answer = tuple[Any, int, frozenset[Hashable] | None]


class _Draft(NamedTuple):
    value: Any
    needs: int  # the number of the earliest unfinished question that it ran into, or _CUT_SHORT
    depth: int


class Questions:
    """The questions that flow has open, and the answers to those that it has closed.

    An answer is kept for good only when asking afresh would give the same. Others last while their cycle is open.
    """

    def __init__(self) -> None:
        self.ran_out = False  # of questions, at some time
        self._answers: dict[Hashable, _Answer] = {}
        self._drafts: dict[Hashable, _Draft] = {}
        self._open: dict[Hashable, int] = {}  # numbered as they are asked, as in Tarjan's search for cycles
        self._asked = 0  # since the last question from outside
        self._needs = _NOTHING
        self._deepest = 0

    def ask(
        self, key: tuple[Any, ...], compute: Callable[..., T], circular: T, too_deep: Callable[..., T] | None = None
    ) -> T:
        """The answer to a question, remembered or computed, or `circular` while that same question is open.

        The key names the question and then gives the arguments of `compute`, or else of `too_deep`.
        """
        depth = len(self._open)
        if answer := self._answers.get(key):
            value, height, cycle = answer
            if depth + height <= MAX_NESTING and (not cycle or self._open.keys().isdisjoint(cycle)):
                if depth + height > self._deepest:
                    self._deepest = depth + height
                return value  # type: ignore[no-any-return]
        if key in self._open:
            self._needs = min(self._needs, self._open[key])
            return circular
        if self._drafts and (draft := self._drafts.get(key)) and (draft.needs != _CUT_SHORT or depth >= draft.depth):
            self._needs = min(self._needs, draft.needs)
            return draft.value  # type: ignore[no-any-return]
        number = self._asked = self._asked + 1 if depth else 0
        if depth == MAX_NESTING or number > MAX_QUESTIONS:
            self.ran_out |= number > MAX_QUESTIONS
            self._needs = _CUT_SHORT
            return too_deep(*key[1:]) if too_deep else circular

        outer_needs, outer_deepest, older_drafts = self._needs, self._deepest, len(self._drafts)
        self._open[key], self._needs, self._deepest = number, _NOTHING, depth + 1
        try:
            value = compute(*key[1:])
        except BaseException:
            self._drafts.clear()
            raise
        finally:
            self._open.popitem()
        if self._needs >= number:
            cycle = self._close_cycle(older_drafts) if len(self._drafts) > older_drafts else None
            self._answers[key] = value, self._deepest - depth, cycle
            self._needs = outer_needs
        elif depth:
            self._drafts[key] = _Draft(value, self._needs, depth)
            self._needs = min(self._needs, outer_needs)
        else:
            self._answers[key] = value, MAX_NESTING, None  # good only for asking from outside again
            self._drafts.clear()
        if outer_deepest > self._deepest:
            self._deepest = outer_deepest
        return value

    def _close_cycle(self, older_drafts: int) -> frozenset[Hashable]:
        return frozenset(self._drafts.popitem()[0] for _ in range(len(self._drafts) - older_drafts))
