from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import Informer, Repeat, Request, Via
from kubeheft._load.calls import PricedCall
from kubeheft._load.rates import STEADY, Rate, drives, is_sure, rate_of_changes
from kubeheft._load.severity import OFTEN, harm_of_needless, severity_of
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_events, is_get
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.copies import (
    LAGS,
    WATCH_VERBS,
    copies,
    from_informer,
    holds_own_pods,
    informer_beside,
    same_kind,
)
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import for_each, most_frequent, plural, trail, when
from kubeheft._server import is_proxied

_CLOCKS = ("timer", "forever", "reconcile", "event", "request")


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for request, priced in facts.live("get", "list"):
        if not is_get(request, priced) or not request.resource:
            continue
        sure = [repeat for repeat in request.repeats if is_sure(repeat) or repeat.disjoint]
        timer = most_frequent((each for each in sure if each.period), "timer")
        # A read for a write has to be fresh, but a fleet need not poll to find out whether to write.
        if request.usage.feeds_write or request.usage.follows_write:
            is_polled = timer and not timer.may_compare and priced.replicas > 1 and plural(request) != "leases"
            yield from (
                _polled(facts, request, priced, timer)
                if timer and is_polled and not request.usage.follows_write
                else ()
            )
            continue
        loops = [repeat for repeat in sure if repeat.kind == "item"]
        clock = most_frequent(sure, *_CLOCKS)
        if listed := next(((each, found) for each in loops if (found := _list_before(facts, request, each))), None):
            yield _just_listed(request, priced, *listed, _clock_of(listed[0], sure))
        elif (
            clock
            and not _awaits_a_change(request, clock)
            and (informer := informer_beside(facts, replace(request, verb="get")))
        ):
            yield _beside_informer(request, priced, clock, informer)
        elif pair := next(((each, outer) for each in loops if (outer := _clock_of(each, sure))), None):
            yield from _for_each_item(facts, request, priced, *pair)
        elif timer:
            yield from _polled(facts, request, priced, timer)


def _awaits_a_change(request: Request, clock: Repeat) -> bool:
    """Whether a handler polls for a while, as it does for an object that it has just made."""
    return clock.kind == "request" and any(each.kind == "wait" and drives(clock, each) for each in request.repeats)


def _rate(priced: PricedCall) -> Rate:
    """Each round of a loop is one more get, also where it asks in another namespace."""
    return priced.rate(replace(each, disjoint=False) for each in priced.fact.repeats)


def _clock_of(loop: Repeat, repeats: list[Repeat]) -> Repeat | None:
    return most_frequent((each for each in repeats if drives(each, loop)), *_CLOCKS)


def _list_before(facts: PricedFacts, get: Request, loop: Repeat) -> PricedCall | None:
    """The list of whole objects of the same kind that the loop goes through."""
    lists = (pair for pair in facts.live("list") if pair[0].place in loop.listed_at and not pair[0].metadata_only)
    alike = (priced for each, priced in lists if same_kind(each, get))
    return max(alike, key=lambda priced: priced.cost.objects_returned, default=None)


def _just_listed(
    request: Request, priced: PricedCall, loop: Repeat, listed: PricedCall, clock: Repeat | None
) -> Diagnosis:
    message = f"This get fetches each of the {plural(request)} again that a list has just returned"
    message += f", {when(clock)}" if clock else ""
    step, changes = (
        "use the objects of the list, which are whole",
        "They are as old as the list. Keep the get where a slow round goes on to change or delete something.",
    )
    suggestions = [Suggestion(step, saving="no get at all", changes=changes)]
    via = [*request.via, *trail(loop, *filter(None, [clock])), Via(listed.fact.place, "listed here")]
    return _finding(priced, _rate(priced), message, suggestions, via)


def _beside_informer(request: Request, priced: PricedCall, clock: Repeat, informer: Informer) -> Diagnosis:
    held = "the pods of its node" if holds_own_pods(informer) else f"all {plural(request)}"
    message = f"This get goes to the server {when(clock)}, though an informer holds {held} already"
    suggestion = from_informer(request, informer)
    suggestions = [
        replace(
            suggestion,
            changes=f"{suggestion.changes} Keep the get for an object that was only just created or changed.",
        )
    ]
    via = [*request.via, *trail(clock), Via(informer.place, "the informer")]
    rates = [_rate(priced)]
    if clock.kind not in STEADY and informer.resource and (priced.replicas == 1 or not holds_own_pods(informer)):
        rates.append(rate_of_changes(informer.resource, priced.target))
    return _finding(priced, max(rates, key=lambda rate: rate.a_minute.low), message, suggestions, via)


def _for_each_item(
    facts: PricedFacts, request: Request, priced: PricedCall, loop: Repeat, clock: Repeat
) -> Iterator[Diagnosis]:
    """Only a warning is reported: a reconciler that gets the few objects that its resource names is no fault."""
    rate = _rate(priced)
    if severity_of(priced.weight(rate), facts.thresholds, harm_of_needless(rate)) == "note" or is_events(request):
        return
    message = f"One of the {plural(request)} is fetched for each item of a loop that runs {when(clock)}"
    step = "send one list that a selector or namespace narrows to these objects, and look each up in a map"
    one_list = Suggestion(step, "once", request.library, saving="one request a round", needs="the list verb in RBAC")
    step = f"keep a local copy of the same objects, with {request.library.informer}"
    follow = Suggestion(
        step, "follow", request.library, saving="only changes are sent", needs=WATCH_VERBS, changes=LAGS
    )
    copy = [] if is_proxied(request.resource) else [follow]
    # One copy serves the timers of all objects, and no namespace narrows a kind that has none.
    suggestions = [*copy, one_list] if clock.over or request.scope == "cluster" else [one_list, *copy]
    via = [*request.via, *trail(loop, clock)]
    yield _finding(priced, rate, message, suggestions, via)


def _polled(facts: PricedFacts, request: Request, priced: PricedCall, timer: Repeat) -> Iterator[Diagnosis]:
    """One program may well poll one object. It adds up in a fleet, or on a timer for each object."""
    rate = priced.rate([timer])
    is_many = facts.is_heavy(priced.weight(rate)) or (timer.over and harm_of_needless(rate) != "none")
    if is_many and not is_proxied(request.resource) and not (request.resource and request.resource.subresource):
        message = f"One of the {plural(request)} is fetched {when(timer)}{for_each([timer], facts.target)}"
        yield _finding(
            priced, rate, message, list(copies(facts, replace(request, verb="get", repeats=(timer,)))), [*trail(timer)]
        )


def _finding(priced: PricedCall, rate: Rate, message: str, suggestions: list[Suggestion], via: list[Via]) -> Diagnosis:
    weight, harm = priced.weight(rate), harm_of_needless(rate)
    return RULE.finding(priced.fact.place, message, suggestions, priced=priced, weight=weight, harm=harm, via=via)


RULE: Rule = Rule(
    code="KH205",
    name="repeated-get",
    summary="Single objects are fetched again and again, where a list or an informer has them or could have them.",
    explanation=f"""\
A get is small, so this rule counts requests and not bytes. It reports four cases:

- a get for each object that a list of the same kind has just returned;
- a get on a timer or in a handler, where the program's informer holds every object of that kind, or its node's Pods;
- a get for each item of a loop, where a timer or a handler runs the loop;
- a get on a timer that runs in every replica of a fleet, or once for each object.

{OFTEN} a minute from one replica are a warning, and so are about 8,000 from all together. The last two cases are
reported only then. In the second, a handler is taken to run the more often, the more objects of that kind change.""",
    examples=(
        Example(
            "go",
            """
func Report(ctx context.Context, cs kubernetes.Interface, ns string) {
    pods, _ := cs.CoreV1().Pods(ns).List(ctx, metav1.ListOptions{ResourceVersion: "0"})
    for _, listed := range pods.Items {
        pod, _ := cs.CoreV1().Pods(ns).Get(ctx, listed.Name, metav1.GetOptions{})
        fmt.Println(pod.Status.Phase)
    }
}
""",
            {
                "listed := range": "pod := range",
                "        pod, _ := cs.CoreV1().Pods(ns).Get(ctx, listed.Name, metav1.GetOptions{})\n": "",
            },
        ),
        Example(
            "python",
            """
def report(namespace):
    core = client.CoreV1Api()
    for pod in core.list_namespaced_pod(namespace, resource_version="0").items:
        print(core.read_namespaced_pod_status(pod.metadata.name, namespace).status.phase)
""",
            {"core.read_namespaced_pod_status(pod.metadata.name, namespace)": "pod"},
        ),
    ),
    references=(links.WATCHES,),
    check=check,
    precedence=75,
)
