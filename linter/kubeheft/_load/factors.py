"""A figure, with what had to be assumed for it."""

from collections.abc import Iterable

from msgspec import Struct


class Factor(Struct, frozen=True):
    expected: float
    low: float  # with every assumption at the low end of its range
    assumes: tuple[str, ...] = ()

    def __mul__(self, other: "Factor | float") -> "Factor":
        other = other if isinstance(other, Factor) else shown(other)
        assumes = tuple(dict.fromkeys((*self.assumes, *other.assumes)))
        return Factor(self.expected * other.expected, self.low * other.low, assumes)

    def __bool__(self) -> bool:
        return self.expected > 0


def shown(value: float) -> Factor:
    """A figure that the code, a manifest or a measurement gives."""
    return Factor(value, value)


def if_so(supposition: str) -> Factor:
    """Nothing at the low end, unless nothing is supposed."""
    return Factor(1, 0, (supposition,)) if supposition else shown(1)


def largest(factors: Iterable[Factor]) -> Factor:
    """The largest at each end of the range."""
    ordered = sorted(factors, key=lambda each: (each.low, each.expected)) or [shown(0)]
    most = max(reversed(ordered), key=lambda each: each.expected)
    return Factor(most.expected, ordered[-1].low, tuple(dict.fromkeys((*ordered[-1].assumes, *most.assumes))))
