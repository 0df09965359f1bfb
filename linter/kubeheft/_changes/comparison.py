"""Pairs the calls of two revisions, and says of each whether it has become costlier or cheaper."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

from kubeheft._changes.sites import Sending, Side, Site
from kubeheft._facts import OF_COLLECTIONS, Request
from kubeheft._findings import Finding, Severity, rank
from kubeheft._rules import RULES
from kubeheft._run.ledger import NOTICEABLE, Account, not_grown
from kubeheft._run.pairing import pair_up

Kind = Literal["added", "removed", "dearer", "cheaper"]
# A hot retry or a restarting watch is a new fault that no figure shows. Other rules only name the same load otherwise.
_PRECEDENCE = {rule.code: rule.precedence if rule.pack == "repetition" else 0 for rule in RULES}
_UNSEEN = frozenset(rule.code for rule in RULES if rule.is_beside_the_load)
# From a call that has not changed at all, to one of which only the request is the same.
_SAME_CALL: tuple[Callable[[Site], Hashable], ...] = (
    lambda site: (site.kind, site.path, site.function, site.spelling, site.demands),
    lambda site: (site.kind, site.path, site.function, site.demands),
    lambda site: (site.kind, site.path, site.function, site.spelling),
    lambda site: (site.path, site.function, site.spelling) if site.is_request else None,
    lambda site: (site.kind, site.function, site.spelling),
    lambda site: (site.kind, site.spelling, site.demands),
    lambda site: (site.kind, site.path, site.function),
    lambda site: (site.kind, site.demands),
    lambda site: (site.kind, site.path, site.spelling),
    lambda site: (site.kind, site.spelling) if not _is_small(site) else None,
    lambda site: (site.kind, site.path) if not _is_small(site) else None,
    lambda site: (site.kind, site.function) if not _is_small(site) else None,
    lambda site: (site.kind, site.programs) if site.programs and not _is_small(site) else None,
)


class State(NamedTuple):
    """A call in one revision, with the sending and the finding that a change is about."""

    site: Site
    sending: Sending | None
    finding: Finding | None


class Difference(NamedTuple):
    kind: Kind
    before: State | None
    after: State | None

    @property
    def latest(self) -> State:
        state = self.after or self.before
        assert state
        return state

    @property
    def fault(self) -> Finding | None:
        """The finding that it adds or makes worse."""
        return self.latest.finding if self.kind in ("added", "dearer") else None

    @property
    def size(self) -> float:
        """The bytes that it is about, in the first hour."""
        sendings = (state.sending for state in (self.before, self.after) if state and state.site.is_request)
        return max((each.price.first_hour for each in sendings if each), default=0)

    @property
    def severity(self) -> Severity:
        return self.fault.severity if self.fault else "note"


def differences(base: Side, head: Side) -> Iterator[Difference]:
    pairs, same = pair_up(base.sites, head.sites, _SAME_CALL), _unchanged(base, head)

    def counts(site: Site) -> bool:
        return not site.is_request or any(each.sent.account not in same for each in site.sendings)

    for position, site in enumerate(head.sites):
        if position not in pairs:
            yield from [Difference("added", None, _whole(site))] * counts(site)
        elif counts(site) or counts(base.sites[pairs[position]]):
            yield from filter(None, [_difference(base.sites[pairs[position]], site, head, same)])
    kept = set(pairs.values())
    gone = (old for at, old in enumerate(base.sites) if at not in kept and counts(old))
    yield from (Difference("removed", _whole(old), None) for old in gone)


def _unchanged(base: Side, head: Side) -> set[Account]:
    """What a program sends as much of as before, with findings as severe, wherever the calls have gone."""
    old, new = (
        [(site, each) for site in side.sites if site.is_request for each in site.sendings] for side in (base, head)
    )
    was, now = [each.sent for _, each in old], [each.sent for _, each in new]
    same = not_grown(was, now, lambda each: head.settings_for(each.path).target)
    same &= not_grown(now, was, lambda each: base.settings_for(each.path).target)

    def faults(side: Side, sendings: list[tuple[Site, Sending]]) -> dict[Account, tuple[int, set[str]]]:
        """The highest severity, and the faults that no figure shows."""
        found: dict[Account, list[Finding]] = {each: [] for each in same}
        for site, each in (pair for pair in sendings if pair[1].sent.account in same):
            found[each.sent.account] += filter(None, [side.finding_for(site, each)])
        return {
            account: (max((rank(each.severity) for each in own), default=0), {each.code for each in own} & _UNSEEN)
            for account, own in found.items()
        }

    before, after = faults(base, old), faults(head, new)
    return {each for each in same if before[each] == after[each]}


def _difference(old: Site, new: Site, head: Side, same: set[Account]) -> Difference | None:
    grown, shrunk = (
        [pair for pair in _outgrowing(one.sendings, other.sendings) if pair[0].sent.account not in same]
        for one, other in ((new, old), (old, new))
    )
    costlier = [
        Difference("dearer", State(old, was, old.standing), State(new, now, head.finding_for(new, now)))
        for now, was in grown
    ]
    cheaper = [
        Difference("cheaper", State(old, was, old.standing), State(new, now or new.sendings[0], new.standing))
        for was, now in shrunk
    ]
    worst = max(costlier, key=lambda each: rank(each.severity), default=None)
    if _gravity(new.standing)[0] > _gravity(old.standing)[0]:
        return worst if worst and worst.fault else Difference("dearer", _whole(old), _whole(new))
    is_milder = _gravity(new.finding)[0] < _gravity(old.standing)[0]
    if worst and not (is_milder and (cheaper or not worst.fault)):
        return worst
    if cheaper:
        return cheaper[0]
    if _gravity(new.standing) > _gravity(old.standing):
        return Difference("dearer", _whole(old), _whole(new))
    return Difference("cheaper", _whole(old), _whole(new)) if _gravity(new.finding) < _gravity(old.standing) else None


def _outgrowing(ones: Sequence[Sending], others: Sequence[Sending]) -> Iterator[tuple[Sending, Sending | None]]:
    """Each sending that is noticeably costlier than all its counterparts, with the nearest of those."""
    programs, earlier = ({each.program for each in sendings} for sendings in (ones, others))
    for one in ones if others else ():
        if one.fleet.workload and not one.demand.is_off and one.program not in earlier and earlier < programs:
            yield one, None  # one more program that is shipped sends it
            continue
        alike = [each for each in others if each.resource == one.resource] or others
        alike = [each for each in alike if each.program == one.program] or alike
        for caller in one.fact.callers or [None]:
            own = [each for each in alike if caller and caller.function in {at.function for at in each.fact.callers}]
            nearest = min(own or alike, key=one.over)
            if one.over(nearest) >= NOTICEABLE:
                yield one, nearest
                break


def _gravity(finding: Finding | None) -> tuple[int, int]:
    """Of equally severe findings, the one with precedence hides the other, so fixing it is no new fault."""
    return (rank(finding.severity), _PRECEDENCE[finding.code]) if finding else (-1, 0)


def _whole(site: Site) -> State:
    guilty = (each for each in site.sendings if site.finding and each.fact in site.finding.facts)
    return State(site, next(guilty, site.sendings[0] if site.sendings else None), site.standing)


def _is_small(site: Site) -> bool:
    return any(isinstance(each.fact, Request) and each.fact.verb not in OF_COLLECTIONS for each in site.sendings)
