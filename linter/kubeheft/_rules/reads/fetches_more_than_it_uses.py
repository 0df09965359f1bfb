import re
from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import UNSET, Option, Request, Via, Waste
from kubeheft._holes import HOLE
from kubeheft._load.calls import PricedCall
from kubeheft._options import never_limited, never_selects
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_lookup
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.lists import completed, metadata_only
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import collection, plural
from kubeheft._server import accepted_fields, format_bytes, queries_of

_USES = {
    "nothing": "checked for an error",
    "first": "read for its first item",
    "count": "counted",
    "metadata": "read for its objects' metadata",
    "name": "searched for one name",
    "label": "filtered by label",
    "field": "filtered by {key}",
    "namespace": "filtered by namespace",
}
# Nearly all the nodes of a cluster agree on these labels. client-go has constants for them.
_SHARED_BY_NODES = re.compile(r"(beta\.)?kubernetes\.io/(os|arch)|.*\bLabel(OS|Arch)Stable")


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for request, priced in facts.live("list"):
        waste = request.usage.waste
        if not waste and request.usage.reads_only_metadata and _is_heavy_by_its_reply(facts, priced):
            waste = Waste("metadata", request.place)
        if waste is None or is_lookup(priced) or (suggestion := _suggestion(facts, request, waste)) is None:
            continue
        size, whole = priced.cost.returned_bytes, never_selects(request.options)
        # Where a selector has narrowed the reply already, the scan behind it is another rule's matter.
        weight = priced.weight() if whole else priced.size * size
        fetched = collection(request) if whole else f"the selected {plural(request)}"
        message = f"This list of {fetched} ({format_bytes(size)}) is only {_USES[waste.kind].format(key=waste.key)}"
        suggestions = completed(facts, suggestion)
        via = [*request.via, Via(waste.place, "the result is used here")]
        yield RULE.finding(request.place, message, suggestions, priced=priced, weight=weight, via=via)


def _is_heavy_by_its_reply(facts: PricedFacts, priced: PricedCall) -> bool:
    """Whether less of each object would help. It does not where the weight is that of reading etcd."""
    return facts.is_heavy(priced.weight()) and not priced.etcd_versions


def _suggestion(facts: PricedFacts, request: Request, waste: Waste) -> Suggestion | None:
    """The step that would end the waste.

    None where the server or the library cannot do the work, or may be doing it already.
    """
    request = replace(request, usage=replace(request.usage, waste=None, reads_only_metadata=False))
    query, library = queries_of(request)[0], request.library
    spans_namespaces = request.scope == "cluster" and (not query.built_in or query.built_in.namespaced)
    match waste.kind:
        case "nothing" | "first" if never_selects(request.options) and never_limited(request.options):
            return _probe(request, "")
        case "count" if never_selects(request.options) and never_limited(request.options):
            return _probe(request, ", and add the reply's remainingItemCount")
        case "count" if not (never_limited(request.options) or request.paged):
            return None
        # With a selector the server does not count what remains.
        case "count" | "metadata" if not request.metadata_only:
            return metadata_only(request)
        case "namespace" if spans_namespaces:
            return Suggestion("list that namespace alone", "select", library, replace(request, scope="namespace"))
        case "name" if not spans_namespaces and not request.options.field_selector.unknown:
            after = replace(request, verb="get")
            changes = "A missing object is then a NotFound error."
            return Suggestion(
                "get the object by its name", "get", library, after, needs="the get verb in RBAC", changes=changes
            )
        case "name":
            return _select(request, "metadata.name")
        case "field" if _is_selectable(facts, request, waste.key):
            return _select(request, waste.key)
        case "label" if not _SHARED_BY_NODES.fullmatch(waste.key):
            return _select(request, waste.key, by_label=True)
    return None


def _probe(request: Request, then: str) -> Suggestion:
    options = replace(request.options, limit=Option(("1",)), resource_version=UNSET)
    step = "send a limit of 1" + " and no resourceVersion" * bool(request.options.resource_version.values) + then
    return Suggestion(step, "count", request.library, replace(request, options=options))


def _select(request: Request, key: str, by_label: bool = False) -> Suggestion | None:
    options, library = request.options, request.library
    selector = options.label_selector if by_label else options.field_selector
    spelling = library.label_selector if by_label else library.field_selector
    if not spelling or selector.unknown or any(each == HOLE or (key and key in each) for each in selector.values):
        return None
    term = f"{key or HOLE}={HOLE}"
    narrower = Option(tuple(f"{value},{term}" for value in selector.values) or (term,))
    subject = key if key and HOLE not in key else "that label"
    options = replace(options, label_selector=narrower) if by_label else replace(options, field_selector=narrower)
    after = replace(request, options=options)
    return Suggestion(f"let the server select on {subject}, with {spelling}", "select", library, after)


def _is_selectable(facts: PricedFacts, request: Request, field: str) -> bool:
    resource, target = request.resource, facts.target
    return resource is not None and all(
        field in accepted_fields(resource, server, target.cluster) for server in target.servers
    )


RULE: Rule = Rule(
    code="KH108",
    name="fetches-more-than-it-uses",
    summary="A list is only counted, searched for one name, or filtered in a way that the server could have done.",
    explanation="""\
Each object that the client throws away was still encoded, sent and decoded. Ask for what is used:

| The result is only | Send |
|---|---|
| searched for one name | a get |
| filtered by namespace | a list of that namespace |
| filtered by a label or a field | a selector |
| checked for an error, or read for its first item | a limit of 1 |
| read for names, labels or other metadata, in a heavy list from the watch cache | a metadata-only list |
| counted | a limit of 1, and add `remainingItemCount`; with a selector, a metadata-only list |

A field is reported only when every target version can select on it. The labels for a node's operating system and
architecture are left alone, as nearly all nodes would match. A selector shrinks the reply but not a read of etcd (see
KH103), so the advice says when another step is needed.""",
    examples=(
        Example(
            "go",
            """
func Find(ctx context.Context, cs kubernetes.Interface, ns, name string) (*corev1.Pod, error) {
    pods, err := cs.CoreV1().Pods(ns).List(ctx, metav1.ListOptions{})
    if err != nil {
        return nil, err
    }
    for _, pod := range pods.Items {
        if pod.Name == name {
            return &pod, nil
        }
    }
    return nil, fmt.Errorf("no pod %s", name)
}
""",
            {
                """\
    pods, err := cs.CoreV1().Pods(ns).List(ctx, metav1.ListOptions{})
    if err != nil {
        return nil, err
    }
    for _, pod := range pods.Items {
        if pod.Name == name {
            return &pod, nil
        }
    }
    return nil, fmt.Errorf("no pod %s", name)
""": "    return cs.CoreV1().Pods(ns).Get(ctx, name, metav1.GetOptions{})\n"
            },
        ),
        Example(
            "python",
            """
def count_pods():
    return len(client.CoreV1Api().list_pod_for_all_namespaces().items)
""",
            {
                "    return len(client.CoreV1Api().list_pod_for_all_namespaces().items)\n": """\
    page = client.CoreV1Api().list_pod_for_all_namespaces(limit=1)
    return len(page.items) + (page.metadata.remaining_item_count or 0)
"""
            },
        ),
    ),
    references=(links.FIELD_SELECTORS, links.PAGING),
    check=check,
    precedence=110,
)
