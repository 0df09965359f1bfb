"""The other ways to send a list, priced on the target versions."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import UNSET, Option, Request
from kubeheft._findings import Severity, rank
from kubeheft._rules.faults import is_events, is_faulty
from kubeheft._rules.options import ANY_VERSION, SOMETHING, always_selects, never_limited, never_selects
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.weight import Weighed
from kubeheft._server import describe_versions, format_bytes, queries_of

_MOST_SHOWN = 3
_GOOD_SAVING = 4  # times


class Remedy(Struct, frozen=True):
    step: str
    request: Request  # the call, once the step is taken
    condition: str = ""  # for a step that changes what the call returns


def advise(facts: PricedFacts, request: Request, severity: Severity) -> str:
    """The best remedy on the first line, and others below it. Empty for a note that leaves nothing to do."""
    if (lines := describe_remedies(facts, request, severity)) or severity == "note":
        return "\n".join(lines)
    advice = "No single option makes this cheap: ask for less, or from fewer replicas."
    weighed = facts.weigh(request)
    if weighed.etcd_versions and (cached := weighed.estimate.versions_served_by("cache")):
        advice += f" On {describe_versions(cached)} the watch cache serves it as it is."
    return advice


def follow_up(facts: PricedFacts, request: Request, severity: Severity) -> str:
    """What more a list needs, if after a rule's own advice it would still be reported as gravely."""
    weighed = facts.weigh(request)
    if request.verb != "list" or not is_faulty(request, weighed) or rank(weighed.severity()) < rank(severity):
        return ""
    lines = describe_remedies(facts, request, severity)
    still = f"still reads {format_bytes(weighed.cost.etcd_bytes)} from etcd" if weighed.etcd_versions else "is large"
    return f"\nThat list {still}. {lines[0]}" if lines else ""


def remedies(facts: PricedFacts, request: Request, severity: Severity) -> list[Remedy]:
    """The remedies that leave no finding as grave as `severity`, best first. One that keeps the result leads."""

    def left(remedy: Remedy) -> int:
        weighed = facts.weigh(remedy.request)
        if not is_faulty(remedy.request, weighed):
            return -1
        # A note that no step improves is not reported, so one good step can end the matter.
        is_last = severity == "note" and not any(
            _improves(facts, remedy.request, each) for each in _routes(facts, remedy)
        )
        return -1 if is_last and _improves(facts, request, remedy) else rank(weighed.severity())

    def helpful(candidates: Iterable[Remedy]) -> list[Remedy]:
        # Between two that leave at most a note, the order of the candidates decides: fresh data before stale.
        return sorted((each for each in candidates if left(each) < rank(severity)), key=lambda each: max(left(each), 0))

    whole = helpful(_routes(facts, Remedy("", request)))
    if severity == "note":
        return whole  # too cheap to be worth changing what the call returns
    # A narrower list that needs a second step is only of interest when that step alone is not enough.
    narrower = (helpful([each, *([] if whole else _routes(facts, each))]) for each in _narrowings(request))
    return whole + [best[0] for best in narrower if best]


def _improves(facts: PricedFacts, request: Request, remedy: Remedy) -> bool:
    """Whether a step ends the fault, takes the list off etcd, or saves most of its weight."""
    before, after = facts.weigh(request), facts.weigh(remedy.request)
    spares_etcd = bool(before.etcd_versions) and not after.etcd_versions
    return not is_faulty(remedy.request, after) or spares_etcd or after.weight * _GOOD_SAVING <= before.weight


def describe_remedies(facts: PricedFacts, request: Request, severity: Severity) -> list[str]:
    lines: list[str] = []
    for remedy in remedies(facts, request, severity)[:_MOST_SHOWN]:
        opening = f"If {remedy.condition}, " if remedy.condition else "Or " if lines else ""
        step = opening + remedy.step if opening else remedy.step[0].upper() + remedy.step[1:]
        lines.append(f"{step}: {_outcome(request, remedy.request, facts.weigh(remedy.request))}")
    return lines


def _outcome(before: Request, after: Request, weighed: Weighed) -> str:
    held = f"{format_bytes(weighed.cost.held_bytes)} held"
    if after.options.resource_version.value == "0" != before.options.resource_version.value:
        warning = "" if after.usage.feeds_write is False else ", so never delete or write on the strength of it"
        return f"{held} and nothing read from etcd. The data may be stale{warning}."
    if weighed.cost.limit_honoured:
        held += " at a time"
    if not weighed.etcd_versions:
        return f"{held}."
    etcd = format_bytes(max(cost.etcd_bytes for cost in weighed.estimate.costs))
    return f"{held}, though {etcd} is read from etcd on {describe_versions(weighed.etcd_versions)}."


def _narrowings(request: Request) -> Iterator[Remedy]:
    library, options = request.library, request.options
    built_in = queries_of(request)[0].built_in
    if request.scope == "cluster" and built_in and built_in.namespaced:
        yield Remedy("list only that one", replace(request, scope="namespace"), "one namespace is enough")
    if never_selects(options) and library.label_selector and not is_events(request):
        selected = replace(request, options=replace(options, label_selector=SOMETHING))
        yield Remedy(f"select them with {library.label_selector}", selected, "only a few are needed")
    if library.metadata_only and not request.metadata_only:
        step = f"ask for metadata only with {library.metadata_only}"
        yield Remedy(step, replace(request, metadata_only=True), "names and labels are enough")


def _routes(facts: PricedFacts, first: Remedy) -> Iterator[Remedy]:
    """The remedies that add paging, or a read from the cache, to the remedy `first`."""
    request = first.request
    library, options = request.library, request.options
    then = f"{first.step} and " if first.step else ""
    if library.paging and never_limited(options):
        cached = options.resource_version.value == "0" and not is_events(request)
        paged = replace(options, limit=Option(("500",)))
        if cached:
            paged = replace(paged, resource_version=UNSET, resource_version_match=UNSET)
        step = f"{then}page it with {library.paging}" + (', dropping resourceVersion "0"' if cached else "")
        yield Remedy(step, replace(request, options=paged, paged=True), first.condition)
    # A selector's few matches need no pages, so there the cache is worth the limit that it ignores.
    trades_limit = bool(request.paged) and not request.default_limit and always_selects(options)
    if may_read_cache(request, facts.weigh(request)) and (never_limited(options) or trades_limit):
        step = f"{then}read from the watch cache with {library.any_version}"
        step += "" if never_limited(options) else " and no limit"
        unpaged = replace(options, resource_version=ANY_VERSION, limit=UNSET, continue_token=UNSET)
        yield Remedy(step, replace(request, options=unpaged, paged=False), first.condition)


def may_read_cache(request: Request, weighed: Weighed) -> bool:
    """Whether resourceVersion "0" can be sent, would gain something, and is not known to be dangerous."""
    unversioned = request.options.resource_version.state == "unset"
    gains = bool(weighed.etcd_versions) and not is_events(request)
    return bool(request.library.any_version) and unversioned and gains and not request.usage.feeds_write
