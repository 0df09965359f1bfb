from collections.abc import Iterator

from msgspec.structs import astuple, replace

from kubeheft._facts import Informer, Mistake, Option, Request, Via
from kubeheft._findings import Fix
from kubeheft._holes import HOLE
from kubeheft._load.calls import PricedCall
from kubeheft._load.fleet import Fleet
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.fixes import is_beside
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.reads import limit_ignored
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion

# The message and the advice for each kind of mistake.
_MISTAKES = {
    "integer-version": (
        "resource_version is an integer, which version 37 of the kubernetes package rejects",
        "Write it as a string",
    ),
    "misspelt-parameter": (
        "The server ignores the parameter {written!r}, so the request is sent as if it were not there",
        "Write {meant!r}",
    ),
    "unsupported-option": (
        "{library} does not send {written!r} on this call",
        "Remove it, or use a call that takes it",
    ),
    "raw-limit": (
        "controller-runtime overwrites Raw.Limit and Raw.Continue, so this list is not paged",
        "Use client.Limit and client.Continue",
    ),
    "paged-cache": (
        "A cached client cannot page: it cuts the result at the limit and refuses a continue token",
        "Drop the paging, as the objects are in memory already, or page through mgr.GetAPIReader()",
    ),
    "version-with-continue": (
        "The server rejects the second page, which carries both a continue token and a resourceVersion",
        "Clear the resourceVersion and resourceVersionMatch when you set the continue token",
    ),
}
# The advice for a rejection whose reason holds these words.
_SUGGESTIONS = {
    "selected by field": "Select on one of those fields or on a label, or filter in the client",
    "continue token": _MISTAKES["version-with-continue"][1],
    "resourceVersionMatch": "Remove resourceVersionMatch, or send what it needs",
    "selector": "Correct the selector. Only label selectors take `in`, `notin` and bare keys",
    "WatchList": "List first, then watch from the list's resourceVersion",
}


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    rejected = []
    for request in facts.all(Request):
        if request.source in ("live", "informer") and (priced := _rejection(facts, request)):
            rejected.append(request.options)
            yield _rejected(request, priced)
        elif request.source != "unknown" and request.mistakes:
            yield _mistaken(facts, request, request.mistakes[0])
    for informer in facts.all(Informer):
        if informer.options not in rejected and (priced := _rejection(facts, replace(informer, watch_list=None))):
            yield _rejected(informer, priced)


def _rejection(facts: PricedFacts, fact: Request | Informer) -> PricedCall | None:
    """The priced call or its second page, if every target version refuses that whatever its unknown options hold."""
    options = fact.options
    if not any(option.values for option in astuple(options)):
        return None
    first = replace(
        options,
        resource_version=_at_any_value(options.resource_version),
        resource_version_match=_at_any_value(options.resource_version_match),
        send_initial_events=_at_any_value(options.send_initial_events),
    )
    sent = [replace(fact, options=first)]
    if isinstance(fact, Request) and fact.source == "live" and fact.paged and options.continue_token.values:
        sent.append(replace(fact, options=replace(first, continue_token=Option((HOLE,))), paged=False))
    return next((priced for each in sent if (priced := facts.price(each)).rejected), None)


def _at_any_value(option: Option) -> Option:
    return Option((*option.values, HOLE), unset=True) if option.unknown else option


def _rejected(fact: Request | Informer, priced: PricedCall) -> Diagnosis:
    reason = priced.cost.reason
    advice = next(
        (suggestion for words, suggestion in _SUGGESTIONS.items() if words in reason),
        "Correct the option, or remove it",
    )
    message = f"The server rejects this request: {reason}"
    return RULE.finding(
        fact.place, message, [Suggestion(advice)], priced=replace(priced, fleet=Fleet()), harm="fails", via=fact.via
    )


def _mistaken(facts: PricedFacts, request: Request, mistake: Mistake) -> Diagnosis:
    words = {"written": mistake.written, "meant": mistake.meant, "library": request.library.name}
    message, advice = (text.format(**words) for text in _MISTAKES[mistake.kind])
    via = [*request.via, Via(mistake.place, "written here")]
    if request.source == "cache":
        return RULE.finding(request.place, message, [Suggestion(advice)], harm="misbehaves", via=via)
    priced = facts.price(request)
    weight = priced.weight(priced.rate())
    fix = None
    if mistake.kind == "integer-version":
        fix = _quote(facts, request, mistake)
    return RULE.finding(
        request.place, message, [Suggestion(advice)], priced=priced, weight=weight, harm="misbehaves", via=via, fix=fix
    )


def _quote(facts: PricedFacts, request: Request, mistake: Mistake) -> Fix | None:
    if not is_beside(mistake.place, request):
        return None
    drop = limit_ignored.fix_for(facts, request) if limit_ignored.ignores_limit(request) else None
    return Fix("quote-version", mistake.place, "Write the resourceVersion as a string", safe=True, if_unsafe=drop)


RULE: Rule = Rule(
    code="KH106",
    name="invalid-request",
    summary="The server or the client library rejects an option, or silently ignores it.",
    explanation="""\
A request that every target version refuses is an error:

- `resourceVersionMatch` with no resourceVersion, beside a continue token, or as `Exact` with "0";
- a continue token beside a resourceVersion other than "0";
- `sendInitialEvents` on a list, or on a watch that lacks `NotOlderThan` or the WatchList gate;
- a selector that does not parse, or a field that the resource cannot be selected by.

An option that never arrives as written is at least a warning, and is priced as the request that is really sent:

- a misspelt query parameter, or a keyword that the library drops;
- the integer `resource_version=0`;
- `Raw.Limit` in controller-runtime, which the outer `Limit` overwrites even when that is zero;
- paging through a cached controller-runtime client.""",
    examples=(
        Example(
            "go",
            """
func Pending(ctx context.Context, cs kubernetes.Interface, ns string) (*corev1.PodList, error) {
    opts := metav1.ListOptions{FieldSelector: "status.state=Pending"}
    return cs.CoreV1().Pods(ns).List(ctx, opts)
}
""",
            {"status.state": "status.phase"},
        ),
        Example(
            "python",
            """
def pods(namespace):
    return client.CoreV1Api().list_namespaced_pod(namespace, resource_version=0)
""",
            {"=0": '="0"'},
        ),
    ),
    references=(links.VERSIONS, links.FIELD_SELECTORS),
    check=check,
    precedence=200,
)
