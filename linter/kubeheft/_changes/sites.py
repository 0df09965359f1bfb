"""One revision as it is compared: its calls, each with what it sends and the finding that stands there."""

import os.path
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import Fact, Informer, Located, Override, Place, Request, Resource
from kubeheft._findings import Finding
from kubeheft._holes import HOLE
from kubeheft._load.demand import Demand, Price, demand_of, price_of
from kubeheft._load.fleet import Fleet
from kubeheft._options import where_selecting
from kubeheft._project.reading import is_inside
from kubeheft._rules import RULES
from kubeheft._run.judging import SettingsFor, apply_comments, raise_findings, raise_on
from kubeheft._run.ledger import Sent, is_sent, shares_of
from kubeheft._run.survey import Survey

_BESIDE = frozenset(rule.code for rule in RULES if rule.stands_beside)


class Sending(Struct, frozen=True, eq=False):
    """What one call sends for some of its callers, in one program."""

    fact: Located
    fleet: Fleet
    demand: Demand
    sent: Sent
    price: Price
    if_selecting: Price | None  # where it cannot be told whether, or by what, the request selects

    def over(self, other: "Sending") -> float:
        """How many times the other it is. Where both have a doubtful selector, only what can be seen of it changed."""
        if self.if_selecting and other.if_selecting:
            return self.if_selecting.over(other.if_selecting)
        return self.price.over(other.price)

    @property
    def program(self) -> str:
        return self.sent.program

    @property
    def resource(self) -> Resource | None:
        return self.fact.resource if isinstance(self.fact, Request | Informer | Override) else None


class Site(Struct, frozen=True, eq=False):
    """A call that sends requests, or else a finding that is about something other than a request."""

    place: Place
    path: str  # from the top of the repository
    function: str
    spelling: str
    is_request: bool
    kind: frozenset[object]  # its verbs and resources, or the finding's code
    sendings: tuple[Sending, ...]  # costliest first
    finding: Finding | None
    is_silenced: bool

    @property
    def demands(self) -> frozenset[Demand]:
        return frozenset(each.demand for each in self.sendings)

    @property
    def programs(self) -> frozenset[str]:
        return frozenset(each.program for each in self.sendings) - {""}

    @property
    def standing(self) -> Finding | None:
        return None if self.is_silenced else self.finding


class Side(Struct, frozen=True, dict=True):
    label: str  # the revision as the user would name it
    top: Path  # of its files
    survey: Survey
    settings_for: SettingsFor

    def inside(self, path: str) -> str:
        """The path from the top of the repository. That of a manifest which the user gave may lie outside."""
        return os.path.relpath(path, self.top) if is_inside(path, str(self.top)) else path

    def finding_for(self, site: Site, sending: Sending) -> Finding | None:
        """What stands at a call because of one sending, where another may be more at fault."""
        if not site.standing or sending.fact in site.standing.facts or len(site.sendings) == 1:
            return site.standing
        alone = raise_on([cast(Fact, sending.fact)], self.settings_for)
        return next((each for each in alone if each.home == site.place and each.code not in _BESIDE), None)

    @cached_property
    def _judged(self) -> tuple[list[Finding], dict[Finding, Place]]:
        return apply_comments(self.survey, raise_findings(self.survey, self.settings_for))[:2]

    @property
    def silenced(self) -> dict[Finding, Place]:
        return self._judged[1]

    @cached_property
    def sites(self) -> list[Site]:
        standing, silenced = self._judged
        sent: dict[Place, list[Request | Informer]] = defaultdict(list)
        for fact in self.survey.facts:
            if is_sent(fact):
                sent[fact.place].append(fact)
        findings = [*standing, *silenced]
        at_call = {each.home: each for each in findings if each.home in sent and each.code not in _BESIDE}
        others = [each for each in findings if at_call.get(each.home) is not each]
        sites = [self._site(place, facts, at_call.get(place)) for place, facts in sent.items()]
        sites += [self._site(each.home, [], each) for each in others]
        # A submodule has its files in the working tree alone.
        roots, root_of = {self.top, *self.survey.found.roots}, self.survey.workspace.root_of
        own = (site for site in sites if os.path.isabs(site.path) or root_of(site.place.path) in roots)
        return sorted(own, key=lambda site: site.place)

    def _site(self, place: Place, facts: list[Request | Informer], finding: Finding | None) -> Site:
        code = finding.code if finding else ""
        module = finding.module if finding else None
        kinds = ((fact.verb if isinstance(fact, Request) else "informer", fact.resource) for fact in facts)
        repeated = finding.facts if finding and code not in _BESIDE else ()
        sendings = self._sendings(facts or repeated)
        return Site(
            place,
            self.inside(module or place.path),
            "" if module else place.function,
            "" if module else self.survey.sources.spelling(place),
            bool(facts),
            frozenset(kinds) or frozenset([code]),
            tuple(sorted(sendings, key=lambda each: -each.price.first_hour)),
            finding,
            finding in self.silenced,
        )

    def _sendings(self, facts: Sequence[Located]) -> Iterator[Sending]:
        for settings, own in groupby(facts, lambda fact: self.settings_for(fact.place.path)):
            for share in shares_of(own, settings):
                sure, target = _as_selecting(share.fact), settings.target
                selecting = replace(share.demand, url=demand_of(sure, share.fleet, target).url) if sure else None
                sent = share.as_sent(share.fact.place.path)
                yield Sending(
                    *share, sent, price_of(share.demand, target), price_of(selecting, target) if selecting else None
                )


def _as_selecting(fact: Located) -> Located | None:
    """The fact on the paths that set its selector, if that is in doubt."""
    if not isinstance(fact, Request | Informer):
        return None
    selectors = fact.options.field_selector, fact.options.label_selector
    is_doubtful = any(each.state == "unknown" or each.values == (HOLE,) for each in selectors)
    return replace(fact, options=where_selecting(fact.options)) if is_doubtful else None
