"""Which rows to keep where there is no room for all."""

from collections.abc import Callable, Sequence
from heapq import nlargest
from typing import TypeVar

from kubeheft._findings import Finding, rank

T = TypeVar("T")


def top_rows(
    rows: Sequence[T], room: int, finding: Callable[[T], Finding | None], *costs: Callable[[T], float]
) -> list[T]:
    """The rows to keep, in their order.

    A fifth of the room goes to the most expensive by each of the `costs`, so that no crowd of one kind hides another
    kind. The rest goes to errors, then to warnings, and then by the first cost.
    """
    places = range(len(rows))
    top = {n for cost in costs for n in nlargest(room // 5, places, key=lambda n: cost(rows[n])) if cost(rows[n])}
    kept = nlargest(room, places, key=lambda n: (n in top, _severity(finding(rows[n])), costs[0](rows[n])))
    return [rows[n] for n in sorted(kept)]


def _severity(finding: Finding | None) -> int:
    return rank(finding.severity) if finding else rank("note")
