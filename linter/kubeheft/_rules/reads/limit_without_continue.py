from collections.abc import Iterator

from kubeheft._load.factors import shown
from kubeheft._load.severity import Harm
from kubeheft._options import always_limited
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_events, is_lookup
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import plural

_LARGEST_PROBE = 5  # "is there one?", "is there exactly one?", "may I list these?"
_USUAL_PAGE = 500  # that of client-go and kubectl
_SMALLEST_PAGE = 20  # a smaller limit is more often a sample than a page


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for request, priced in facts.live("list"):
        options = request.options
        if request.paged is not False or options.continue_token.state != "unset" or not always_limited(options):
            continue
        ignored = "0" in options.resource_version.values and not is_events(request)
        sizes = [int(size) for size in options.limit.values if size.isdecimal()]
        if ignored or is_lookup(priced) or (sizes and max(sizes) <= _LARGEST_PROBE):
            continue
        first = f"the first {max(sizes)}" if sizes else "the first page"
        message = f"The continue token is never followed, so {plural(request)} after {first} are silently left out"
        step = f"ask for the next page until the token is empty, with {request.library.paging}"
        suggestions = [
            Suggestion(step, "page", request.library, changes="If a sample is all you want, suppress this instead.")
        ]
        # A limit that callers choose, or one on a field selector's few matches, is more often a cap on purpose.
        is_page = options.limit.value and max(sizes, default=0) >= _SMALLEST_PAGE and not options.field_selector.values
        is_generous = max(sizes, default=0) > max(priced.cost.objects_returned, _USUAL_PAGE)
        harm: Harm = "misbehaves" if is_page and not is_generous and not request.usage.completes else "none"
        yield RULE.finding(
            request.place, message, suggestions, priced=priced, weight=shown(0), harm=harm, via=request.via
        )


RULE: Rule = Rule(
    code="KH107",
    name="limit-without-continue",
    summary="A page size is sent but the continue token is never followed, so results are cut off.",
    explanation="""\
`limit` is a page size. The server returns one page and a token for the next, and code that ignores the token works
until the collection outgrows the page. Then it misses objects, with no error.

This is a fault of correctness, so it is a warning whatever it costs. A limit may be meant as a cap, and is a note,
when it is under 20, is over both 500 and the number of objects that the cluster is taken to have, is not one fixed
number, stands beside a field selector, or is sent by a cobra shell completion. A probe of up to 5 is not reported.""",
    examples=(
        Example(
            "go",
            """
func EachPod(ctx context.Context, cs kubernetes.Interface, visit func(corev1.Pod)) error {
    page, err := cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{Limit: 500})
    if err != nil {
        return err
    }
    for _, pod := range page.Items {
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
    yield from client.CoreV1Api().list_pod_for_all_namespaces(limit=500).items
""",
            recipe="kubernetes/page",
        ),
    ),
    references=(links.PAGING,),
    check=check,
    is_beside_the_load=True,
    precedence=160,
)
