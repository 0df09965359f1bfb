from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import UNSET, Informer, Request
from kubeheft._findings import Fix, rank
from kubeheft._load.calls import PricedCall
from kubeheft._options import ANY_VERSION, always_limited, always_selects
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_events, is_faulty, is_lookup
from kubeheft._rules.fixes import drop_version
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.lists import lighter_lists, paging_changes
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import collection
from kubeheft._server import format_bytes

_REFLECTOR_LIMIT = ("500",)


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    lists = [request for request in facts.all(Request) if request.verb == "list" and ignores_limit(request)]
    inside = [request for request in lists if request.source == "informer" and not request.default_limit]
    tweaked = [each for each in facts.all(Informer) if _has_own_limit(each, inside) and ignores_limit(each)]
    ignoring: list[Request | Informer] = [*(each for each in lists if each.source == "live"), *inside, *tweaked]
    for fact in ignoring:
        priced = facts.price(_classic(fact))
        if priced.rejected or is_lookup(priced):
            continue
        size = format_bytes(priced.cost.returned_bytes)
        reply = "every match comes" if always_selects(fact.options) else f"{collection(fact)} come"
        message = f'The limit is ignored beside resourceVersion "0": {reply} back at once ({size})'
        suggestions = _suggestions(facts, fact, priced)
        fix = fix_for(facts, fact) if isinstance(fact, Request) else None
        yield RULE.finding(fact.place, message, suggestions, priced=priced, via=fact.via, fix=fix)


def ignores_limit(fact: Request | Informer) -> bool:
    version = fact.options.resource_version
    # A paging loop that clears the "0" after its first page has lost the limit by then.
    walks = isinstance(fact, Request) and fact.source == "live" and bool(fact.paged)
    sends_zero = version.value == "0" or (walks and version.values == ("0",) and not version.unknown)
    return sends_zero and always_limited(fact.options) and not is_events(fact)


def fix_for(facts: PricedFacts, request: Request) -> Fix | None:
    if _paging_is_worse(facts, request):
        return None
    return drop_version(facts, request, request.options.resource_version.written_at)


def _has_own_limit(informer: Informer, reported: list[Request]) -> bool:
    limit = informer.options.limit
    if limit.values == _REFLECTOR_LIMIT and not limit.written_at:
        return False
    return not any(each.options.limit == limit and each.resource in (informer.resource, None) for each in reported)


def _classic(fact: Request | Informer) -> Request | Informer:
    fact = replace(fact, options=replace(fact.options, resource_version=ANY_VERSION, continue_token=UNSET))
    return replace(fact, watch_list=None) if isinstance(fact, Informer) else fact


def _paged(fact: Request | Informer) -> Request:
    options = replace(fact.options, resource_version=UNSET, resource_version_match=UNSET)
    return Request(
        place=fact.place,
        library=fact.library,
        verb="list",
        resource=fact.resource,
        scope=fact.scope,
        options=options,
        encoding=fact.encoding,
        metadata_only=fact.metadata_only,
        paged=True,
    )


def _paging_is_worse(facts: PricedFacts, fact: Request | Informer) -> bool:
    """Whether paging would not help, as with a rare selector: it trades a small cached reply for a scan of etcd."""
    paged = facts.price(_paged(fact))
    now = rank(facts.severity(facts.price(_classic(fact)).weight()))
    return is_faulty(facts, _paged(fact)) and rank(facts.severity(paged.weight())) >= max(now, rank("warning"))


def _suggestions(facts: PricedFacts, fact: Request | Informer, priced: PricedCall) -> Iterator[Suggestion]:
    paged = _paged(fact)
    is_light = not facts.is_heavy(priced.weight())
    step, name = 'drop resourceVersion "0"', "page"
    if isinstance(fact, Informer) or fact.source == "informer":
        step, name = 'clear the resourceVersion when it is "0", and only then', "forward"
    elif not fact.paged and fact.options.limit.value != "1":
        step += f" and follow the continue token with {fact.library.paging}"
    if not _paging_is_worse(facts, fact):
        changes = paging_changes(facts, replace(paged, options=_classic(fact).options), paged)
        yield Suggestion(step, name, fact.library, replace(paged, senders=fact.senders), changes=changes)
    if is_light:
        yield Suggestion("remove the limit, which does nothing")
    elif isinstance(fact, Request):
        yield from lighter_lists(facts, replace(fact, options=replace(fact.options, limit=UNSET), paged=False))


RULE: Rule = Rule(
    code="KH102",
    name="limit-ignored",
    summary='A limit is sent with resourceVersion "0", so the whole collection comes back.',
    explanation="""\
The watch cache answers resourceVersion "0" in one piece on every version, whatever the limit. The code looks paged,
the server reports no error, and there is never a second page.

A reflector's first list carries "0", so a limit set in a ListWatch or a tweak function is ignored too. The reflector's
own default limit is not reported, and neither are Events, which have no cache and do honour the limit.""",
    examples=(
        Example(
            "go",
            """
func EachPod(ctx context.Context, cs kubernetes.Interface, visit func(corev1.Pod)) error {
    opts := metav1.ListOptions{ResourceVersion: "0", Limit: 500}
    for {
        page, err := cs.CoreV1().Pods("").List(ctx, opts)
        // The server refuses an expired token with a fresh one for the same place.
        var refusal *apierrors.StatusError
        if errors.As(err, &refusal) && refusal.ErrStatus.Continue != "" {
            opts.Continue = refusal.ErrStatus.Continue
            continue
        }
        if err != nil {
            return err
        }
        for _, pod := range page.Items {
            visit(pod)
        }
        if page.Continue == "" {
            return nil
        }
        opts.Continue = page.Continue
    }
}
""",
            {'ResourceVersion: "0", ': ""},
        ),
        Example(
            "python",
            """
def each_pod():
    core, token = client.CoreV1Api(), None
    while True:
        try:
            page = core.list_pod_for_all_namespaces(resource_version="0", limit=500, _continue=token)
        except client.ApiException as error:
            # The server refuses an expired token with a fresh one for the same place.
            if error.status == 410 and (token := json.loads(error.body)["metadata"].get("continue")):
                continue
            raise
        yield from page.items
        token = page.metadata._continue
        if not token:
            return
""",
            {'resource_version="0", ': ""},
        ),
    ),
    references=(links.VERSIONS, links.PAGING),
    check=check,
    precedence=170,
)
