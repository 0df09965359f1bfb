from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import Repeat, Request, Via
from kubeheft._load.calls import PricedCall
from kubeheft._load.rates import drives, is_sure
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_get
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.copies import copies, from_informer, informer_beside
from kubeheft._rules.suggestions.lists import completed, lighter_lists
from kubeheft._rules.suggestions.once import once
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import a_list, collection, for_each, most_frequent, on, trail, when
from kubeheft._server import format_bytes


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for request, priced in facts.live("list", "watch"):
        repeat = most_frequent(request.repeats, "item")
        if repeat is None or repeat.disjoint or is_get(request, priced):
            continue
        own = [other for other in request.repeats if other.kind == "item" or drives(other, repeat)]
        polls = [other for other in request.repeats if other not in own and other.kind != "request"]
        rate = priced.rate(own)
        # Hoisting the list would leave another caller's polling, which is KH202.
        if request.verb == "list" and priced.rate(polls).most.expected >= max(rate.most.expected, 1):
            continue
        message, via = _message(request, priced), [*request.via, *trail(repeat)]
        message += f". It goes round{rounds}" if (rounds := for_each([repeat], facts.target)) else ""
        if clock := most_frequent(filter(is_sure, own), "timer", "forever", "reconcile", "event", "request"):
            message += f". The loop runs {when(clock)}"
            via.append(Via(clock.place, f"runs {when(replace(clock, doubts=0))}"))
        yield RULE.finding(
            request.place,
            message,
            _suggestions(facts, request, repeat),
            priced=priced,
            weight=priced.weight(rate),
            via=via,
        )


def _suggestions(facts: PricedFacts, request: Request, loop: Repeat) -> Iterator[Suggestion]:
    if request.verb == "list" and (informer := informer_beside(facts, request)):
        yield from_informer(request, informer)
    yield from completed(facts, once(facts, request, loop))
    if request.verb == "list":
        yield from copies(facts, request)
        yield from lighter_lists(facts, request)


def _message(request: Request, priced: PricedCall) -> str:
    each = f"returns {format_bytes(priced.cost.returned_bytes)}"
    if priced.cost.etcd_bytes:
        each = f"reads {format_bytes(priced.cost.etcd_bytes)} from etcd {on(priced)}"
    if request.verb == "watch":
        return f"A watch on {collection(request)} is opened once per item of a loop"
    return f"{a_list(request)} is sent once per item of a loop, and each {each}"


RULE: Rule = Rule(
    code="KH201",
    name="request-per-item",
    summary="A list or watch is sent once for each element of a collection.",
    explanation="""\
A selector does not make a list cheap: the server goes through everything in scope for each one. With one list per
item, the work grows with the number of items times the number of objects, and both grow with the cluster. The loop is
often several calls away from the list, and the finding shows the way.

List once and index the result. Where each item waits for a change, wait for all of them together instead. A loop that
asks each namespace for its own objects reads nothing twice and is not reported. Neither is one over resources or
clusters.

Where the selector comes from the item, one list must get what any of them selects. It is priced that way. Across
namespaces, it is not advised where it would move more than the loop does.""",
    examples=(
        Example(
            "go",
            """
func Orphans(ctx context.Context, cs kubernetes.Interface, ns string, jobs []string) (orphans []string, err error) {
    for _, job := range jobs {
        opts := metav1.ListOptions{LabelSelector: "job=" + job, ResourceVersion: "0"}
        pods, err := cs.CoreV1().Pods(ns).List(ctx, opts)
        if err != nil {
            return nil, err
        }
        if len(pods.Items) == 0 {
            orphans = append(orphans, job)
        }
    }
    return orphans, nil
}
""",
            {
                """\
    for _, job := range jobs {
        opts := metav1.ListOptions{LabelSelector: "job=" + job, ResourceVersion: "0"}
        pods, err := cs.CoreV1().Pods(ns).List(ctx, opts)
        if err != nil {
            return nil, err
        }
        if len(pods.Items) == 0 {
""": """\
    pods, err := cs.CoreV1().Pods(ns).List(ctx, metav1.ListOptions{LabelSelector: "job", ResourceVersion: "0"})
    if err != nil {
        return nil, err
    }
    started := map[string]bool{}
    for _, pod := range pods.Items {
        started[pod.Labels["job"]] = true
    }
    for _, job := range jobs {
        if !started[job] {
"""
            },
        ),
        Example(
            "python",
            """
def orphans(namespace, jobs):
    core = client.CoreV1Api()
    for job in jobs:
        pods = core.list_namespaced_pod(namespace, label_selector=f"job={job}", resource_version="0").items
        if not pods:
            yield job
""",
            {
                """\
    for job in jobs:
        pods = core.list_namespaced_pod(namespace, label_selector=f"job={job}", resource_version="0").items
        if not pods:
""": """\
    pods = core.list_namespaced_pod(namespace, label_selector="job", resource_version="0").items
    started = {pod.metadata.labels["job"] for pod in pods}
    for job in jobs:
        if job not in started:
"""
            },
        ),
    ),
    references=(links.VERSIONS,),
    check=check,
    precedence=130,
)
