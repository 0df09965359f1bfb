"""What every format says of a change."""

from collections import Counter
from collections.abc import Iterator

from kubeheft._changes.comparison import Difference, State
from kubeheft._changes.diff import Change, Comparison
from kubeheft._changes.edits import Line
from kubeheft._changes.totals import ProgramChange
from kubeheft._facts import OF_COLLECTIONS, Informer, Request, Unresolved
from kubeheft._load.demand import Price
from kubeheft._load.rates import rate_of
from kubeheft._report.terminal import printable
from kubeheft._report.words import counted, relative
from kubeheft._rules.wording import collection, in_each_replica, one_request
from kubeheft._run.ledger import NOTICEABLE
from kubeheft._server import format_bytes, guesses

KINDS = {"dearer": "more expensive", "added": "added", "cheaper": "cheaper", "removed": "removed"}
PROGRAM_HEADER = ("Program", "Replicas", "Read at a start", "Read a minute")
OTHER_CODE = "other code"
_SMALL = 1_000_000  # bytes in the first hour


def path_of(comparison: Comparison, inside: str) -> str:
    return relative(str(comparison.top / inside))


def where(comparison: Comparison, line: Line) -> str:
    return printable(f"{path_of(comparison, line.path)}:{line.number}")


def call_of(comparison: Comparison, difference: Difference) -> Line:
    side, place = comparison.head if difference.after else comparison.base, difference.latest.site.place
    return Line(side.inside(place.path), place.line)


def headline(comparison: Comparison, change: Change) -> str:
    """Such as "list of all pods: 1 MB to 6 GB a minute, because of report.go:11"."""
    causes = [line for line in change.causes if line != call_of(comparison, change.difference)]
    because = ", because of " + " and ".join(where(comparison, line) for line in causes) if causes else ""
    return printable(summary(change.difference)) + because + earlier_finding(change.difference)


def summary(difference: Difference) -> str:
    site, sending, _ = difference.latest
    if not (site.is_request and sending):
        finding = site.finding
        assert finding
        return finding.name
    fleet = (
        f" ({in_each_replica(sending.fleet).replace('in each of', 'over', 1)})" if sending.demand.replicas != 1 else ""
    )
    assert sending.price.priced and isinstance(sending.fact, Request | Informer)
    made = " and ".join(
        [*guesses(sending.price.priced, sending.fact.scope), *rate_of(sending.fact.repeats).most.assumes]
    )
    figures = f"{_figures(difference)} on {sending.price.releases}"
    return f"{_request(difference.latest)}: {figures}{fleet}" + f", assuming {made}" * bool(made)


def is_small(change: Change) -> bool:
    """Whether a person can do without it."""
    states = change.difference.before, change.difference.after
    is_flagged = any(state and state.finding and state.finding.severity != "note" for state in states)
    return not (change.fails or is_flagged) and change.difference.size < _SMALL


def verdict(comparison: Comparison) -> str:
    span = f"from {comparison.base.label} to {comparison.head.label}"
    facts = comparison.head.survey.facts
    unknown = {each.place for each in facts if isinstance(each, Unresolved)}
    unknown |= {each.place for each in facts if isinstance(each, Request) and each.source == "unknown"}
    left_out = f" This leaves out {counted(len(unknown), 'call')} that could not be resolved." * bool(unknown)
    if skipped := comparison.head.survey.skipped:
        left_out += f" The comparison is incomplete, as {counted(len(skipped), 'file')} could not be read."
    if not comparison.changes and not comparison.head.survey.analysed:
        return f"No code was compared {span}.{left_out}"
    if not comparison.changes:
        return f"No request {'that was read ' * bool(skipped)}is more expensive or cheaper {span}.{left_out}"
    kinds = Counter[str](change.difference.kind for change in comparison.changes)
    tally = ", ".join(f"{kinds[kind]:,} {word}" for kind, word in KINDS.items() if kinds[kind])
    failing = sum(change.fails for change in comparison.changes)
    outcome = f"{failing:,} of them {'fails' if failing == 1 else 'fail'} the run" if failing else "None fails the run"
    return f"{counted(len(comparison.changes), 'change')} {span}: {tally}. {outcome}.{left_out}"


def not_checked(comparison: Comparison) -> list[str]:
    head = comparison.head
    return [
        f"{path_of(comparison, head.inside(each.path))}: not checked: {each.reason}" for each in head.survey.skipped
    ]


def program_cells(row: ProgramChange) -> Iterator[str]:
    """The cells under PROGRAM_HEADER, after the name."""
    for position, (was, now) in enumerate(zip(row.before, row.after, strict=True)):
        old, new = ((format_bytes(each) if position else f"{each:,}") if each else "-" for each in (was, now))
        yield new if old == new else f"{old.replace('-', '0')} to {new.replace('-', '0')}"


def _request(state: State) -> str:
    fact = state.sending and state.sending.fact
    assert isinstance(fact, Request | Informer)
    if isinstance(fact, Request) and fact.verb not in OF_COLLECTIONS:
        return one_request(fact)
    return f"{'informer on' if isinstance(fact, Informer) else f'{fact.verb} of'} {collection(fact)}"


def _figures(difference: Difference) -> str:
    was, now = (
        state.sending.price if state and state.sending else None for state in (difference.before, difference.after)
    )
    if not (was and now):
        return " ".join(_traffic(next(filter(None, (was, now)))))
    (old, old_unit), (new, new_unit) = _traffic(was), _traffic(now)
    if was.is_off != now.is_off:
        return f"switched {'off, from' if now.is_off else 'on, with'} {' '.join(_traffic(was if now.is_off else now))}"
    if max(was.first_hour / now.first_hour, now.first_hour / was.first_hour) >= NOTICEABLE:
        return f"{old} to {new} {new_unit}" if old_unit == new_unit else f"{old} {old_unit} to {new} {new_unit}"
    if max(was.at_once / now.at_once, now.at_once / was.at_once) >= NOTICEABLE:
        return f"{format_bytes(was.at_once)} to {format_bytes(now.at_once)} in flight"
    if max(was.over(now), now.over(was)) >= NOTICEABLE:
        return f"{format_bytes(was.in_rollout)} to {format_bytes(now.in_rollout)} in flight during a rollout"
    return f"still {new} {new_unit}"


def _traffic(price: Price) -> tuple[str, str]:
    return (format_bytes(price.a_minute), "a minute") if price.a_minute else (format_bytes(price.at_start), "a run")


def earlier_finding(difference: Difference) -> str:
    old, new = (state and state.finding for state in (difference.before, difference.after))
    if not old or not difference.after or (new and (new.code, new.severity) == (old.code, old.severity)):
        return ""
    return f"; it was {'an' if old.severity == 'error' else 'a'} {old.severity}" + f" ({old.code})" * (
        not new or new.code != old.code
    )
