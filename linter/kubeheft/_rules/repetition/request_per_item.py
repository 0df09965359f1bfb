from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import Repeat, Request, Via
from kubeheft._findings import Finding
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_get
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.remedies import follow_up
from kubeheft._rules.rule import Rule
from kubeheft._rules.weight import Weighed, drives, is_sure, times
from kubeheft._rules.wording import a_list, collection, most_frequent, trail, when
from kubeheft._server import describe_versions, format_bytes


def check(facts: PricedFacts) -> Iterator[Finding]:
    for request, weighed in facts.live("list", "watch"):
        repeat = most_frequent(request.repeats, "item")
        if repeat is None or repeat.disjoint or is_get(request, weighed):
            continue
        own = [other for other in request.repeats if other.kind == "item" or drives(other, repeat)]
        polls = [other for other in request.repeats if other not in own and other.kind != "request"]
        # Hoisting the list would leave another caller's polling, which is KH202.
        if request.verb == "list" and times(polls) >= max(times(own), 1):
            continue
        severity, message, via = (
            weighed.severity(times(own)),
            _message(request, weighed),
            [*request.via, *trail(repeat)],
        )
        if clock := most_frequent(filter(is_sure, own), "timer", "forever", "reconcile", "event", "request"):
            message += f". The loop runs {when(clock)}"
            via.append(Via(clock.place, f"runs {when(clock)}"))
        advice = _advice(request, repeat) + follow_up(facts, replace(request, repeats=()), severity)
        yield RULE.finding(request.place, severity, message, advice, weighed=weighed, via=via)


def _advice(request: Request, loop: Repeat) -> str:
    inside = request.repeats[: request.repeats.index(loop)]
    if request.verb == "list" and any(repeat.kind == "wait" for repeat in inside):
        return (
            "Each item waits on this list, so one list before the loop may miss the change. If their order allows, "
            "wait for all the items together, with one list a round."
        )
    return f"{request.verb.capitalize()} once, outside the loop, for all the items, and look each up in a map."


def _message(request: Request, weighed: Weighed) -> str:
    each = f"returns {format_bytes(weighed.cost.returned_bytes)}"
    if weighed.cost.etcd_bytes:
        each = f"reads {format_bytes(weighed.cost.etcd_bytes)} from etcd on {describe_versions(weighed.etcd_versions)}"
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
clusters.""",
    examples=(
        Example(
            "go",
            """
func Orphans(ctx context.Context, cs kubernetes.Interface, ns string, jobs []string) (orphans []string, err error) {
    for _, job := range jobs {
        pods, err := cs.CoreV1().Pods(ns).List(ctx, metav1.ListOptions{LabelSelector: "job=" + job})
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
        pods, err := cs.CoreV1().Pods(ns).List(ctx, metav1.ListOptions{LabelSelector: "job=" + job})
        if err != nil {
            return nil, err
        }
        if len(pods.Items) == 0 {
""": """\
    pods, err := cs.CoreV1().Pods(ns).List(ctx, metav1.ListOptions{LabelSelector: "job"})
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
        if not core.list_namespaced_pod(namespace, label_selector=f"job={job}").items:
            yield job
""",
            {
                "    for job in jobs:\n": """\
    pods = core.list_namespaced_pod(namespace, label_selector="job").items
    started = {pod.metadata.labels["job"] for pod in pods}
    for job in jobs:
""",
                'not core.list_namespaced_pod(namespace, label_selector=f"job={job}").items': "job not in started",
            },
        ),
    ),
    references=(links.VERSIONS,),
    check=check,
    precedence=130,
)
