from collections.abc import Iterator

from kubeheft._facts import Repeat, Request
from kubeheft._findings import Finding
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_events, is_get
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.remedies import describe_remedies
from kubeheft._rules.rule import Rule
from kubeheft._rules.weight import STEADY, Weighed, drives, highest, times
from kubeheft._rules.wording import a_list, most_frequent, trail, unbounded_wait, when
from kubeheft._server import describe_versions, format_bytes, key_of


def check(facts: PricedFacts) -> Iterator[Finding]:
    watches = [watch for watch, _ in facts.live("watch")]
    for request, weighed in facts.live("list"):
        polls = [repeat for repeat in request.repeats if not _starts_watch(request, repeat, watches)]
        repeat = most_frequent(polls, "timer", "forever", "reconcile", "event") or unbounded_wait(polls)
        # A handler that lists what it is asked for is only worth a word when that is heavy. Where one sending is an
        # error already, the list itself is the fault.
        if not repeat and weighed.severity(times(polls)) != "note" and weighed.severity() != "error":
            repeat = most_frequent(polls, "request")
        if repeat and not is_get(request, weighed):
            message = f"{a_list(request)} is sent {when(repeat)}: {_traffic(weighed, repeat)}"
            severity, via = weighed.severity(times(polls)), [*request.via, *trail(repeat)]
            if len(loops := _loops_within(repeat, polls)) > 1 and repeat.kind in STEADY and times([repeat]) >= 1:
                severity = highest("warning", severity)
                message += f". That is one request, and {len(loops)} nested loops repeat it in each round"
                via += trail(*loops)
            advice = _advice(facts, request, weighed)
            yield RULE.finding(request.place, severity, message, advice, weighed=weighed, via=via)


def _loops_within(clock: Repeat, repeats: list[Repeat]) -> list[Repeat]:
    """The loops on the way from the clock to the list, also those in which each round asks for another part."""
    return [each for each in repeats if each.kind == "item" and drives(clock, each)]


def _starts_watch(request: Request, repeat: Repeat, watches: list[Request]) -> bool:
    """Whether the loop that repeats a list goes on to watch what it has listed."""
    return any(watch.usage.reopened == repeat.place and watch.resource == request.resource for watch in watches)


def _traffic(weighed: Weighed, repeat: Repeat) -> str:
    scale, unit = (60 / repeat.period, "a minute") if repeat.period else (1, "each time")
    if not weighed.etcd_versions:
        return f"{format_bytes(weighed.cost.returned_bytes * scale)} returned {unit}"
    etcd = format_bytes(weighed.on(weighed.etcd_versions).cost.etcd_bytes * scale)
    returned = format_bytes(weighed.cost.returned_bytes * scale)
    return f"{returned} returned {unit}, and {etcd} read from etcd on {describe_versions(weighed.etcd_versions)}"


def _advice(facts: PricedFacts, request: Request, weighed: Weighed) -> str:
    library = request.library
    if library.informer and not is_events(request):
        lines = [f"Keep a local copy with {library.informer}, so that only changes are sent. It may lag."]
        if request.scope == "cluster" and request.resource and key_of(request.resource) in ("secrets", "configmaps"):
            lines[0] += " Scope it by namespace or label, as it holds all that it watches."
    elif library.resume:
        lines = [f"List once, then watch for changes from that point with {library.resume}."]
    else:
        lines = ["Keep the result between uses, and list less often."]
    if weighed.severity() != "note" and (others := describe_remedies(facts, request, weighed.severity())):
        lines.append(f"Any list that stays should be lighter. {others[0]}")
    return "\n".join(lines)


RULE: Rule = Rule(
    code="KH202",
    name="list-polling",
    summary="A live list is sent on a timer, in an endless loop, or from a reconciler or a handler.",
    explanation="""\
Polling sends every object again to learn about the few that changed. In a reconciler or an event handler the rate is
not even yours to choose: it rises with activity in the cluster, and a restart runs the handler for every object.

An informer or a watch pays for one list and then for changes alone. A paging loop, a list that starts a watch, and a
wait with a deadline or a count of attempts are not polling. A wait with neither is, and counts as one list.
Lists in nested loops, as for each kind in each namespace, are a warning by their number when they run every minute.
A list in an HTTP, gRPC or admission handler is reported only when it is heavy enough for a warning.""",
    examples=(
        Example(
            "go",
            """
func Sample(ctx context.Context, cs kubernetes.Interface, record func(any)) {
    for range time.Tick(5 * time.Second) {
        if nodes, err := cs.CoreV1().Nodes().List(ctx, metav1.ListOptions{}); err == nil {
            record(nodes.Items)
        }
    }
}
""",
            {
                "    for range": """\
    factory := informers.NewSharedInformerFactory(cs, 0)
    nodes := factory.Core().V1().Nodes().Informer().GetStore()
    factory.Start(ctx.Done())
    factory.WaitForCacheSync(ctx.Done())
    for range""",
                """\
        if nodes, err := cs.CoreV1().Nodes().List(ctx, metav1.ListOptions{}); err == nil {
            record(nodes.Items)
        }
""": "        record(nodes.List())\n",
            },
        ),
        Example(
            "python",
            """
def sample(record):
    core = client.CoreV1Api()
    while True:
        for node in core.list_node().items:
            record(node)
        time.sleep(5)
""",
            {
                """\
    while True:
        for node in core.list_node().items:
            record(node)
        time.sleep(5)
""": """\
    for change in watch.Watch().stream(core.list_node):
        record(change["object"])
"""
            },
        ),
    ),
    references=(links.WATCHES,),
    check=check,
    precedence=120,
)
