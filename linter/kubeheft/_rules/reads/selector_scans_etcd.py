from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import Request
from kubeheft._load.calls import PricedCall
from kubeheft._options import always_limited, may_select_nothing, where_selecting
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import bypasses_cache
from kubeheft._rules.fixes import add_version
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.lists import lighter_lists
from kubeheft._rules.wording import collection, on
from kubeheft._server import format_bytes


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for call, _ in facts.live("list"):
        # Where only some paths select, KH101 has the others, and stands for the call if both rules are on.
        request = replace(call, options=where_selecting(call.options))
        priced = facts.price(request)
        if may_select_nothing(request.options) or _may_be_lookup(request, priced):
            continue
        if not bypasses_cache(request, priced):
            continue
        priced = priced.on(priced.etcd_versions)
        read, returned = format_bytes(priced.cost.etcd_bytes), format_bytes(priced.cost.returned_bytes)
        message = f"Selecting from {collection(request)} reads {read} from etcd to return {returned}, {on(priced)}"
        if always_limited(request.options):
            message += ", as a limit does not shorten the scan"
        suggestions, fix = lighter_lists(facts, request), add_version(facts, request, priced)
        yield RULE.finding(request.place, message, suggestions, priced=priced, via=request.via, fix=fix)


def _may_be_lookup(request: Request, priced: PricedCall) -> bool:
    """Whether a field selector that could not be followed may name one object. Across namespaces it cannot."""
    query = priced.estimate.query
    spans_namespaces = not query.namespace and query.built_in is not None and query.built_in.namespaced
    return request.options.field_selector.unknown and not request.options.field_selector.unset and not spans_namespaces


RULE: Rule = Rule(
    code="KH103",
    name="selector-scans-etcd",
    summary="A list with a selector is served from etcd, which reads everything in scope to return a few.",
    explanation="""\
etcd knows nothing of labels or fields. When a list reaches it (see KH101), kube-apiserver reads and decodes every
object in the namespace or cluster, then throws away those that do not match. The small reply hides the cost. A limit
bounds the memory but not the scan, as the server reads on until the page is full.

The classic case is an agent on every node that lists pods by `spec.nodeName`. The watch cache has an index for that
field, so resourceVersion "0" makes it almost free, at the risk of stale data.

A `metadata.name` selector that comes down to one key is not reported.""",
    examples=(
        Example(
            "go",
            """
func ShowLocalPods(ctx context.Context, cs kubernetes.Interface, node string) error {
    opts := metav1.ListOptions{FieldSelector: "spec.nodeName=" + node}
    pods, err := cs.CoreV1().Pods("").List(ctx, opts)
    if err != nil {
        return err
    }
    for _, pod := range pods.Items {
        fmt.Println(pod.Name, pod.Status.PodIP)
    }
    return nil
}
""",
            {"+ node}": '+ node, ResourceVersion: "0"}'},
        ),
        Example(
            "python",
            """
def show_web_pods():
    pods = client.CoreV1Api().list_pod_for_all_namespaces(label_selector="app=web")
    for pod in pods.items:
        print(pod.metadata.name, pod.status.pod_ip)
""",
            {'"app=web"': '"app=web", resource_version="0"'},
        ),
    ),
    references=(links.VERSIONS, links.CONSISTENT_READS),
    check=check,
    precedence=90,
)
