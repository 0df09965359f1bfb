"""Notes what each answer rests on, so that an edit only spoils the answers that it can change.

An answer that is kept, and that can rest on more than one function, must be kept through `remember` or the `Memo`. The
next question that takes it would otherwise not be known to rest on the same.
"""

from collections.abc import Callable, Hashable
from functools import cache  # noqa: TID251
from typing import Any, Generic, Literal, ParamSpec, Protocol, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

Kind = Literal[
    "outline",  # of one file: all but the bodies of its functions
    "body",  # of one file's function, by its name
    "source",  # any text of one file
    "holders",  # which files hold a text
    # These speak of the files whose outlines the same answer rests on. A word also speaks of which files have it.
    "word",  # where it stands
    "text",  # whether it is there
    "pattern",  # what it matches
]
Item = tuple[Kind, str, Any]  # with a path, and a name or bytes
Answers = dict[Any, Any]  # by the question; each is a sequence of the value, its evidence, and perhaps more


class Evidence:
    def __init__(self, is_kept: bool) -> None:
        """Unless it `is_kept`, nothing is noted, which saves time."""
        self.is_kept = is_kept
        self.used = 0  # one bit for each item that the open question rests on so far
        self.bits: dict[Item, int] = {}  # in their order
        self._stores: list[Answers] = []

    def bit_for(self, kind: Kind, path: str = "", name: str | bytes = "") -> int:
        if not self.is_kept:
            return 0
        return self.bits.get((kind, path, name)) or self.bits.setdefault((kind, path, name), 1 << len(self.bits))

    def note(self, kind: Kind, path: str = "", name: str | bytes = "") -> None:
        if self.is_kept:
            self.used |= self.bit_for(kind, path, name)

    def behind(self, compute: Callable[..., T], *arguments: object) -> tuple[T, int]:
        """The answer, and the bits of what it rests on. The open question rests on those too."""
        outer, self.used = self.used, 0
        try:
            return compute(*arguments), self.used
        finally:
            self.used |= outer

    def remember(self, compute: Callable[P, T]) -> Callable[P, T]:
        """The function, computing each answer once."""
        if not self.is_kept:
            return cache(compute)  # type: ignore[return-value]
        answers: dict[Hashable, tuple[T, int]] = self.answers()

        def recall(*arguments: Hashable) -> T:
            if not (answer := answers.get(arguments)):
                answer = answers[arguments] = self.behind(compute, *arguments)
            self.used |= answer[1]
            return answer[0]

        return recall  # type: ignore[return-value]

    def answers(self) -> Answers:
        """An empty store of answers, from which `forget` drops some."""
        self._stores.append({})
        return self._stores[-1]

    def forget(self, is_changed: Callable[[Item], bool]) -> None:
        """Drops each answer that rests on an item which has changed."""
        changed = sum(bit for item, bit in self.bits.items() if is_changed(item))
        for store in self._stores:
            for question in [question for question, answer in store.items() if answer[1] & changed]:
                del store[question]

    def start_over(self) -> None:
        """Lets go of all stores."""
        self._stores = []


class _Witness(Protocol):
    evidence: Evidence
    bit: int


class noted_property(Generic[T]):
    """A cached property. Whoever reads it rests on the `bit` of its object."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self._name = compute.__name__
        self._hidden = f"_{compute.__name__}"

    def __get__(self, holder: _Witness, _: object = None) -> T:
        known: dict[str, T] = holder.__dict__
        if not holder.bit:  # so the value may take this property's place, and be read at no cost
            return known.setdefault(self._name, self._compute(holder))
        holder.evidence.used |= holder.bit
        return known[self._hidden] if self._hidden in known else known.setdefault(self._hidden, self._compute(holder))
