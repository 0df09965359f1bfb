from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import Request
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_get
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.copies import copies
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import most_frequent, on, plural, trail, when


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for request, priced in facts.live("get", "list"):
        if not is_get(request, priced):
            continue
        repeat = most_frequent(request.repeats, "item", "timer", "forever", "reconcile", "event", "request")
        if not repeat or request.options.resource_version.state != "unset" or not priced.etcd_versions:
            continue
        message = f"This get of one of the {plural(request)} is a quorum read of etcd {when(repeat)}, {on(priced)}"
        weight, via = priced.weight(priced.rate()), [*request.via, *trail(repeat)]
        yield RULE.finding(request.place, message, _suggestions(facts, request), priced=priced, weight=weight, via=via)


def _suggestions(facts: PricedFacts, get: Request) -> Iterator[Suggestion]:
    reason = "The result feeds" if get.usage.feeds_write else "It follows" if get.usage.follows_write else ""
    caution = reason and f" {reason} a write, so a fresh read may be what it needs."
    # The rule counts reads of etcd, however few bytes each has.
    for suggestion in copies(facts, replace(get, verb="get")):
        yield replace(
            suggestion, saving=suggestion.saving or "no more reads of etcd", changes=suggestion.changes + caution
        )


RULE: Rule = Rule(
    code="KH109",
    name="get-hits-etcd",
    summary="A get with no resourceVersion is on a repeated path, and each one reads etcd.",
    explanation="""\
A get with no resourceVersion is a quorum read of one key up to 1.37. One is cheap. Thousands of agents or a busy
work queue make it a steady load on etcd, where a lister would cost nothing.

A fresh read is often deliberate, above all before an update, so this rule is off by default.""",
    examples=(
        Example(
            "go",
            """
func Report(ctx context.Context, cs kubernetes.Interface, name string) {
    for range time.Tick(time.Second) {
        if node, err := cs.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{}); err == nil {
            fmt.Println(node.Status.Conditions)
        }
    }
}
""",
            {
                "ctx context.Context, cs kubernetes.Interface": "nodes listers.NodeLister",
                "cs.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})": "nodes.Get(name)",
            },
        ),
        Example(
            "python",
            """
def report(namespace, name):
    core = client.CoreV1Api()
    while True:
        print(core.read_namespaced_pod(name, namespace).status.phase)
        time.sleep(1)
""",
            recipe="kubernetes/follow",
        ),
    ),
    references=(links.VERSIONS,),
    check=check,
    precedence=70,
    default=False,
)
