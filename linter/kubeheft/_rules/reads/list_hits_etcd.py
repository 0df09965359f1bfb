from collections.abc import Iterator

from kubeheft._options import may_select_nothing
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
    for request, priced in facts.live("list"):
        if not (bypasses_cache(request, priced) and may_select_nothing(request.options)):
            continue
        priced = priced.on(priced.etcd_versions)
        cost = priced.cost
        message = f"Listing {collection(request)} reads {format_bytes(cost.etcd_bytes)} from etcd {on(priced)}"
        if cost.pages > 1:
            message += f", in {cost.pages} pages"
        elif request.options.resource_version.values:
            message += ", as the watch cache cannot serve that resourceVersion"
        suggestions, fix = lighter_lists(facts, request), add_version(facts, request, priced)
        yield RULE.finding(request.place, message, suggestions, priced=priced, via=request.via, fix=fix)


RULE: Rule = Rule(
    code="KH101",
    name="list-hits-etcd",
    summary="A list with no selector is served from etcd, not from the watch cache.",
    explanation="""\
Up to 1.30, a list with no resourceVersion is a quorum read of etcd. kube-apiserver fetches the whole collection,
decodes it and encodes it again, and holds all three forms at once. From 1.31 the watch cache answers, unless etcd is
older than 3.4.31 or 3.5.13. Later pages and exact resourceVersions come from etcd up to 1.33.

Paging bounds what is held, so a paged list is usually a note. resourceVersion "0" spares etcd but may return stale
data and switches `limit` off: keep it for small results that feed no write.

A list whose selector is set on some paths only is reported here, at the price of the path that has none.""",
    examples=(
        Example(
            "go",
            """
func Classes(ctx context.Context, cs kubernetes.Interface) error {
    classes, err := cs.StorageV1().StorageClasses().List(ctx, metav1.ListOptions{})
    if err != nil {
        return err
    }
    for _, class := range classes.Items {
        fmt.Println(class.Name, class.Provisioner)
    }
    return nil
}
""",
            {"ListOptions{}": 'ListOptions{ResourceVersion: "0"}'},
        ),
        Example(
            "python",
            """
def show_pods(namespace):
    for pod in client.CoreV1Api().list_namespaced_pod(namespace).items:
        print(pod.metadata.name, pod.status.phase)
""",
            {"_pod(namespace)": '_pod(namespace, resource_version="0")'},
        ),
    ),
    references=(links.VERSIONS, links.CONSISTENT_READS, links.STALE_READS),
    check=check,
    precedence=100,
)
