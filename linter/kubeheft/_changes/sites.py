"""One revision as it is compared: its calls, each with what it sends and the finding that stands there."""

import os.path
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import Fact, Informer, Located, Override, Place, Request, Resource
from kubeheft._findings import Finding
from kubeheft._holes import HOLE
from kubeheft._rules import RULES, Demand, Fleet, Price, demand_of, price_of
from kubeheft._rules.options import where_selecting
from kubeheft._run.judging import SettingsFor, apply_comments, raise_findings, raise_on
from kubeheft._run.survey import Survey
from kubeheft._settings.replicas import largest_fleet

_BESIDE = frozenset(rule.code for rule in RULES if rule.stands_beside)


class Sending(Struct, frozen=True, eq=False):
    """What one call sends for some of its callers, in one program."""

    fact: Located
    fleet: Fleet
    demand: Demand
    price: Price
    if_selecting: Price | None  # where it cannot be told whether, or by what, the request selects

    def over(self, other: "Sending") -> float:
        """How many times the other it is. Where both have a doubtful selector, only what can be seen of it changed."""
        if self.if_selecting and other.if_selecting:
            return self.if_selecting.over(other.if_selecting)
        return self.price.over(other.price)

    @property
    def program(self) -> str:
        return self.fleet.program.name if self.fleet.program else ""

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
    sendings: tuple[Sending, ...]  # dearest first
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
        return os.path.relpath(path, self.top)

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
            if isinstance(fact, Informer) or (isinstance(fact, Request) and fact.source == "live"):
                sent[fact.place].append(fact)
        findings = [*standing, *silenced]
        at_call = {each.home: each for each in findings if each.home in sent and each.code not in _BESIDE}
        others = [each for each in findings if at_call.get(each.home) is not each]
        sites = [self._site(place, facts, at_call.get(place)) for place, facts in sent.items()]
        sites += [self._site(each.home, [], each) for each in others]
        # A submodule has its files in the working tree alone.
        roots = {self.top, *self.survey.found.roots}
        own = (site for site in sites if self.survey.workspace.root_of(site.place.path) in roots)
        return sorted(own, key=lambda site: site.place)

    def _site(self, place: Place, facts: list[Request | Informer], finding: Finding | None) -> Site:
        code = finding.code if finding else ""
        module = finding.module if finding else None
        kinds = ((fact.verb if isinstance(fact, Request) else "informer", fact.resource) for fact in facts)
        repeated = finding.facts if finding and code not in _BESIDE else ()
        sendings = (sending for fact in facts or repeated for sending in self._sendings(fact))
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

    def _sendings(self, fact: Located) -> Iterator[Sending]:
        settings = self.settings_for(fact.place.path)
        for senders in [list(own) for _, own in groupby(fact.senders, lambda sender: sender.program)] or [[]]:
            fleet = largest_fleet(settings, senders)
            demand = demand_of(fact, fleet, settings.target)
            sure = _as_selecting(fact)
            if_selecting = price_of(demand_of(sure, fleet, settings.target), settings.target) if sure else None
            yield Sending(fact, fleet, demand, price_of(demand, settings.target), if_selecting)


def _as_selecting(fact: Located) -> Located | None:
    """The fact on the paths that set its selector, if that is in doubt."""
    if not isinstance(fact, Request | Informer):
        return None
    selectors = fact.options.field_selector, fact.options.label_selector
    is_doubtful = any(each.state == "unknown" or each.values == (HOLE,) for each in selectors)
    return replace(fact, options=where_selecting(fact.options)) if is_doubtful else None
