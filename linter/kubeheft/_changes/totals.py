"""The load of each program before and after a change."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kubeheft._changes.comparison import Difference
from kubeheft._changes.sites import Side


class Total(NamedTuple):
    """Bytes, in all the replicas."""

    replicas: int = 0
    at_start: int = 0
    a_minute: int = 0


class ProgramChange(NamedTuple):
    name: str  # empty for the code that no program is seen to reach
    before: Total
    after: Total


def by_program(base: Side, head: Side, found: Iterable[Difference]) -> list[ProgramChange]:
    """The programs that a difference touches, or that come or go, by the most growth first."""
    touched = {s.program for each in found for state in (each.before, each.after) if state for s in state.site.sendings}
    old, new = _totals(base), _totals(head)
    gone, come = ([one[name] for name in one.keys() - other.keys()] for one, other in ((old, new), (new, old)))
    rows = (
        ProgramChange(name, old.get(name, Total()), new.get(name, Total()))
        for name in sorted(touched | (old.keys() ^ new.keys()))
    )
    changed = (row for row in rows if row.before != row.after and not _is_renamed(row, gone, come))
    return sorted(changed, key=lambda row: _first_hour(row.before) - _first_hour(row.after))


def _is_renamed(row: ProgramChange, gone: list[Total], come: list[Total]) -> bool:
    return (row.before == Total() and row.after in gone) or (row.after == Total() and row.before in come)


def _totals(side: Side) -> dict[str, Total]:
    totals: dict[str, Total] = defaultdict(Total)
    for site in side.sites:
        # Overlays may ship one call with several scopes, of which a pod sends one: the costliest counts.
        sent = {
            (each.program, each.fact.callers, each.resource): each
            for each in reversed(site.sendings)
            if not each.demand.is_off
        }
        for each in sent.values() if site.is_request else ():
            replicas, at_start, a_minute = totals[each.program]
            totals[each.program] = Total(
                max(replicas, each.fleet.replicas),
                at_start + round(each.price.at_start),
                a_minute + round(each.price.a_minute),
            )
    return totals


def _first_hour(total: Total) -> int:
    return max(total.at_start, 60 * total.a_minute)
