from collections.abc import Iterator

from kubeheft._facts import Informer, Request
from kubeheft._findings import Finding
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_events, reads_all_events
from kubeheft._rules.options import never_selects
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.remedies import advise
from kubeheft._rules.rule import Rule
from kubeheft._rules.weight import Weighed, drives, highest, is_sure, times
from kubeheft._rules.wording import collection, most_frequent, trail, when
from kubeheft._server import format_bytes


def check(facts: PricedFacts) -> Iterator[Finding]:
    for request, weighed in facts.live("list"):
        if reads_all_events(request, weighed):
            yield _list(facts, request, weighed)
    informers = [(each, facts.weigh(each)) for each in facts.all(Informer) if is_events(each)]
    watches: list[tuple[Request | Informer, Weighed]] = [*facts.live("watch"), *informers]
    for fact, weighed in watches:
        if is_events(fact) and fact.scope == "cluster":
            yield _watch(fact, weighed)


def _list(facts: PricedFacts, request: Request, weighed: Weighed) -> Finding:
    message = f"Listing {collection(request)} reads {format_bytes(weighed.cost.etcd_bytes)} from etcd"
    advice = advise(facts, request, weighed.severity())
    via = list(request.via)
    repeat = most_frequent(request.repeats, "item", "timer", "forever", "reconcile", "event")
    if repeat and not repeat.disjoint:
        message += f" {when(repeat)}"
        via += trail(repeat)
        if repeat.kind == "item":
            advice = f"List them once, before the loop, and group them by the object that they are about.\n{advice}"
        elif request.library.resume:
            advice = f"List once, then watch the namespace, resuming with {request.library.resume}.\n{advice}"
    message += ", as Events have no watch cache"
    severity = weighed.severity(times(request.repeats))
    if _is_in_a_repeated_loop(request) and never_selects(request.options):
        severity = highest("warning", severity)
    return RULE.finding(request.place, severity, message, advice.strip(), weighed=weighed, via=via)


def _is_in_a_repeated_loop(request: Request) -> bool:
    loops = [each for each in request.repeats if each.kind == "item" and is_sure(each)]
    return any(drives(each, loop) for each in request.repeats if each.kind not in ("item", "wait") for loop in loops)


def _watch(fact: Request | Informer, weighed: Weighed) -> Finding:
    message = "Watching all events streams every one of them from etcd, as Events have no watch cache"
    advice = "Watch only the namespaces that matter. A selector shrinks what is sent, but not what etcd streams."
    if isinstance(fact, Request) and weighed.cost.etcd_bytes and fact.library.resume:
        advice += (
            f"\nIf all are needed, page through them once and watch from there with {fact.library.resume}:"
            f" a watch with no resourceVersion first reads {format_bytes(weighed.cost.etcd_bytes)} in one piece."
        )
    return RULE.finding(fact.place, weighed.severity(), message, advice, weighed=weighed, via=fact.via)


RULE: Rule = Rule(
    code="KH105",
    name="events-from-etcd",
    summary="Events are listed with no limit, or watched across the cluster, and they have no watch cache.",
    explanation="""\
Events are the one built-in resource that kube-apiserver does not cache. On every version, each list reads all the
Events in scope from etcd, whatever its selector, and each watch is a watch on etcd. resourceVersion "0" buys nothing.
Events are also most numerous when the cluster is already in trouble.

Fetching them all for each item of a loop, on a timer or in a handler, is a warning at any size.

Stay in one namespace, page the list, and follow changes with a watch that resumes. KH101 and KH103 leave Events to
this rule.""",
    examples=(
        Example(
            "go",
            """
func Warnings(ctx context.Context, cs kubernetes.Interface, report func([]corev1.Event)) error {
    opts := metav1.ListOptions{FieldSelector: "type=Warning"}
    all, err := cs.CoreV1().Events("").List(ctx, opts)
    if err != nil {
        return err
    }
    report(all.Items)
    return nil
}
""",
            {
                '"type=Warning"}': '"type=Warning", Limit: 500}',
                """\
    all, err := cs.CoreV1().Events("").List(ctx, opts)
    if err != nil {
        return err
    }
    report(all.Items)
    return nil
""": """\
    for {
        page, err := cs.CoreV1().Events("").List(ctx, opts)
        if err != nil {
            return err
        }
        report(page.Items)
        if page.Continue == "" {
            return nil
        }
        opts.Continue = page.Continue
    }
""",
            },
        ),
        Example(
            "python",
            """
def relay(namespace, emit):
    core = client.CoreV1Api()
    for change in watch.Watch().stream(core.list_event_for_all_namespaces):
        emit(change["object"])
""",
            {"core.list_event_for_all_namespaces": "core.list_namespaced_event, namespace"},
        ),
    ),
    references=("https://github.com/kubernetes/kubernetes/pull/96052", links.PAGING),
    check=check,
    precedence=140,
)
