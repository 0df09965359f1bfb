"""The one way in which the analysis remembers an answer."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Concatenate, Generic, ParamSpec, TypeVar

H = TypeVar("H")
P = ParamSpec("P")
T = TypeVar("T")


class remembered(Generic[H, P, T]):
    """Makes a function or method compute each answer once. Answers last as long as its first argument does."""

    def __init__(self, compute: Callable[Concatenate[H, P], T]) -> None:
        self._compute = compute
        self._name = compute.__name__
        self._key = f"{compute.__module__}.{self._name}"

    def __get__(self, holder: H, _: object = None) -> Callable[P, T]:
        """The cache takes the method's place, so that a known answer costs no call of Python."""
        return vars(holder).setdefault(self._name, cache(partial(self._compute, holder)))  # type: ignore[no-any-return]

    def __call__(self, holder: H, *arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            recall = holder.__dict__[self._key]
        except KeyError:
            recall = holder.__dict__[self._key] = cache(partial(self._compute, holder))
        return recall(*arguments, **keywords)  # type: ignore[no-any-return]
