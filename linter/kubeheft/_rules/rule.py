"""What a rule is."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import Place, Sender, Via
from kubeheft._findings import Finding, Fix
from kubeheft._load.calls import PricedCall
from kubeheft._load.factors import Factor, if_so, shown
from kubeheft._load.severity import Harm, severity_of
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import guessed, in_each_replica, unknown_scope, way_from_workload
from kubeheft._server import guesses

_PACKS = {"1": "reads", "2": "repetition", "3": "informers", "4": "clients", "5": "deployment", "6": "writes"}


class Diagnosis(Struct, frozen=True):
    """A finding that has no severity or advice yet, with what those are worked out from."""

    finding: Finding
    suggestions: Iterable[Suggestion]  # best first; they are only worked out if the finding stands
    priced: PricedCall | None
    weight: Factor
    harm: Harm
    is_slight: bool = False  # it would be a note even if all that is assumed held


class Rule(Struct, frozen=True, kw_only=True, eq=False):
    code: str
    name: str
    summary: str  # one sentence
    explanation: str  # Markdown paragraphs
    examples: tuple[Example, ...]
    references: tuple[str, ...]  # URLs
    check: Callable[[PricedFacts], Iterable[Diagnosis]]
    default: bool = True  # False: runs only when selected by its full code or its name
    # One call gets one finding: the worst, and of equally severe ones that of the rule with the highest precedence.
    # A rule goes above another if its suggestion also ends the other's finding.
    precedence: int = 0
    is_beside_the_load: bool = False  # its fault shows in no price or rate
    stands_beside: bool = False  # it is not about the call's own request, so it does not compete with other rules

    needs_apiserver_memory: bool = False  # it is silent until that is given

    @property
    def pack(self) -> str:
        return _PACKS[self.code[2]]

    def diagnose(self, facts: PricedFacts) -> Iterator[Diagnosis]:
        """What the rule finds, with the severity that the load model gives it."""
        for each in self.check(facts):
            severity = severity_of(each.weight, facts.thresholds, each.harm)
            is_slight = severity == "note" and not facts.is_heavy(shown(each.weight.expected))
            yield replace(each, finding=replace(each.finding, severity=severity), is_slight=is_slight)

    def finding(
        self,
        place: Place,
        message: str,
        suggestions: Iterable[Suggestion],
        *,
        priced: PricedCall | None = None,
        weight: Factor | None = None,
        harm: Harm = "none",
        via: Iterable[Via] = (),
        versions: tuple[str, ...] = (),
        fix: Fix | None = None,
        module: str | None = None,
        senders: Iterable[Sender] = (),
    ) -> Diagnosis:
        """A finding of this rule.

        Without a `weight`, it has that of sending `priced` once. Without `versions`, it holds on those that
        `priced` was priced for, or else on all.
        """
        replicas = priced.replicas if priced else 1
        if weight is None:
            weight = priced.weight() if priced else shown(0)
        if priced and priced.fact.supposes:
            weight, harm = weight * if_so(priced.fact.supposes), "none"
        if priced and replicas > 1:
            message += f" ({in_each_replica(priced.fleet)})"
            via = [*way_from_workload(priced.fleet, place), *via]
        if priced and priced.if_everywhere:
            message += f". {unknown_scope(priced.if_everywhere.worst)}"
        if priced and (made := guesses(priced.estimate)):
            message += f". {guessed(made)}"
        elsewhere = {(each.place.path, each.place.line): each for each in via}
        elsewhere.pop((place.path, place.line), None)
        finding = Finding(
            code=self.code,
            name=self.name,
            severity="note",
            place=place,
            message=message,
            cost=priced.cost if priced else None,
            via=tuple(elsewhere.values()),
            versions=versions or (priced.versions if priced else ()),
            fix=fix,
            module=module,
            senders=tuple(senders) or (priced.fact.senders if priced else ()),
            replicas=replicas,
            weight=weight.expected if priced and priced.fact.supposes else weight.low,  # for those who turn it on
            assumes=weight.assumes,
            facts=(priced.fact,) if priced else (),
        )
        return Diagnosis(finding, suggestions, priced, weight, harm)
