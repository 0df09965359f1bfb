from collections.abc import Iterator

from kubeheft._options import never_selects
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_unbounded
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.lists import lighter_lists
from kubeheft._rules.wording import collection
from kubeheft._server import format_bytes


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for request, priced in facts.live("list"):
        if is_unbounded(facts, request, priced):
            size = format_bytes(priced.cost.returned_bytes)
            lacks = (
                "no limit or selector"
                if never_selects(request.options)
                else "no limit, and a selector that keeps nearly all,"
            )
            message = f"Listing {collection(request)} with {lacks} returns {size} in one reply"
            suggestions = lighter_lists(facts, request)
            yield RULE.finding(request.place, message, suggestions, priced=priced, via=request.via)


RULE: Rule = Rule(
    code="KH104",
    name="unbounded-list",
    summary="A large list with no paging or selector comes from the watch cache in one reply.",
    explanation="""\
The watch cache spares etcd, not the reply. Up to 1.32 kube-apiserver builds the whole body in memory and holds it until
the client has read it. From 1.33 it streams the body, but the client still holds it all, and the request is cut off
after a minute.

Page the list, or ask for less. From 1.34 the cache serves every page; before that, later pages come from etcd.

The rule applies where every target version serves the list from the cache. Otherwise it is KH101. With no version
given, that is decided on the supported releases.""",
    examples=(
        Example(
            "go",
            """
func EachPod(ctx context.Context, cs kubernetes.Interface, visit func(corev1.Pod)) error {
    all, err := cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
    if err != nil {
        return err
    }
    for _, pod := range all.Items {
        visit(pod)
    }
    return nil
}
""",
            recipe="client-go/page",
        ),
        Example(
            "python",
            """
def each_pod():
    yield from client.CoreV1Api().list_pod_for_all_namespaces().items
""",
            recipe="kubernetes/page",
        ),
    ),
    references=(links.PAGING, "https://github.com/kubernetes/enhancements/issues/5116"),
    check=check,
    precedence=80,
)
