"""The suggestions that replace repeated reads with a local copy, which an informer or a watch keeps up to date."""

from collections.abc import Iterator
from os.path import basename, commonpath

from msgspec.structs import replace

from kubeheft._facts import UNSET, Informer, Option, Options, Request
from kubeheft._holes import HOLE
from kubeheft._load.rates import STEADY, covers_every_namespace
from kubeheft._options import ANY_VERSION, never_selects, selects_a_node
from kubeheft._rules.faults import LARGE_IN_A_CLUSTER, is_events
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import collection, plural
from kubeheft._server import format_bytes, is_proxied, key_of, parse_bytes

WATCH_VERBS = "the list and watch verbs in RBAC"
LAGS = "The copy may lag behind the server."
OWN_NODE_FIELDS = {"pods": "spec.nodeName", "nodes": "metadata.name"}


def copies(facts: PricedFacts, request: Request) -> Iterator[Suggestion]:
    """The informer that the program has already, or else a new one."""
    if informer := informer_beside(facts, request):
        yield from_informer(request, informer)
    elif request.library.informer and not is_events(request) and not is_proxied(request.resource):
        yield from _new_copy(facts, request)


def from_informer(request: Request, informer: Informer) -> Suggestion:
    where = f"{basename(informer.place.path)}:{informer.place.line}"
    return Suggestion(
        f"read it from the informer that the program runs already, at {where}",
        "follow",
        informer.library,
        saving="no request at all",
        changes=f"{LAGS} Wait until it has synced. Its objects are shared, so copy one before you change it.",
    )


def informer_beside(facts: PricedFacts, request: Request) -> Informer | None:
    """The nearest informer of the same program that surely holds the whole of what a request reads."""
    takes_own_pods = request.verb == "get" or selects_a_node(request.options)

    def holds_it(informer: Informer) -> bool:
        is_whole = never_selects(informer.options) or (takes_own_pods and holds_own_pods(informer))
        has_lister = informer.library.language == "go" and not (informer.hidden or informer.metadata_only)
        return is_whole and has_lister and informer.scope == "cluster"

    alike = filter(holds_it, _informers_of_its_program(facts, request))
    return max(alike, key=lambda each: len(commonpath([each.place.path, request.place.path])), default=None)


def _informers_of_its_program(facts: PricedFacts, request: Request) -> Iterator[Informer]:
    """Those for the kind that a request reads. Code that no program is known to run counts as one program."""
    programs = {sender.program for sender in request.senders}
    for informer in (each for each in facts.all(Informer) if same_kind(each, request)):
        if any(sender.program in programs for sender in informer.senders) or not (programs or informer.senders):
            yield informer


def same_kind(one: Request | Informer, other: Request) -> bool:
    return bool(one.resource and other.resource and key_of(one.resource) == key_of(other.resource))


def holds_own_pods(informer: Informer) -> bool:
    """Whether it holds the pods of one node, which are those that an agent there is asked about."""
    fields, labels = informer.options.field_selector, informer.options.label_selector
    return labels.state == "unset" and fields.state == "set" and fields.values == (f"spec.nodeName={HOLE}",)


def _new_copy(facts: PricedFacts, request: Request) -> Iterator[Suggestion]:
    copy, condition = _copy_for(facts, request), ""
    own_field = OWN_NODE_FIELDS.get(key_of(request.resource)) if request.resource else None
    kept = "the same objects" if (copy.scope, _selectors(copy)) == (request.scope, _selectors(request)) else None
    # Each node watching all the others grows with the square of the cluster, as polling them does.
    if facts.price(request).fleet.per_node and own_field and copy.scope == "cluster" and never_selects(copy.options):
        if own_field == "metadata.name" and not _picks_one(request):
            return  # code that lists Nodes and picks none by name is after the others too
        copy = replace(copy, options=replace(copy.options, field_selector=Option((f"{own_field}={HOLE}",))))
        condition, kept = "each replica only needs what is on its own node", f"those with {own_field}=<this node>"
    if not condition and request.verb == "get" and not never_selects(copy.options):
        kept = "that one object, selected by metadata.name"
    if not kept and not never_selects(copy.options):
        is_own = selects_a_node(copy.options)
        kept = f"the {plural(copy)} of this node" if is_own else f"{collection(copy)} that its fixed selectors match"
    step = f"keep a local copy of {kept or collection(copy)}, with {request.library.informer}"
    # A copy that is written by hand starts with a plain list, which an informer's is not.
    is_large = facts.price(copy).cost.returned_bytes >= LARGE_IN_A_CLUSTER * facts.thresholds.warning
    if is_large and request.library.language == "python" and request.library.paging:
        step += f", and page that list with {request.library.paging}"
    needs = WATCH_VERBS + (", in all namespaces" if copy.scope != request.scope else "")
    workload, size = facts.price(request).fleet.workload, facts.price(copy).cost.returned_bytes
    limit = max(workload.memory_limits if workload else (), key=parse_bytes, default="")
    held = 0 if request.paged else facts.price(request).cost.returned_bytes  # by the program as it is
    if limit and size > max(parse_bytes(limit), held):
        condition = condition or f"its memory limit can go from {limit} to above {format_bytes(size)}"
    elif size >= facts.thresholds.error and request.verb == "list" and not (kept or limit):
        # The program may never hold more than a small part of that now.
        condition = "" if covers_every_namespace(request.repeats) else f"the program has room for {format_bytes(size)}"
    changes = LAGS
    if _has_narrower_cache(facts, request):
        changes += " The program's present cache only holds some of these, so use a second one."
    yield Suggestion(step, "follow", request.library, copy, needs=needs, changes=changes, condition=condition)


def _has_narrower_cache(facts: PricedFacts, request: Request) -> bool:
    return any(
        each.built_at and each.library == request.library and not never_selects(each.options)
        for each in _informers_of_its_program(facts, request)
        if [own.values for own in _selectors(each)] != [own.values for own in _selectors(request)]
    )


def _picks_one(request: Request) -> bool:
    waste = request.usage.waste
    return request.verb == "get" or not never_selects(request.options) or bool(waste and waste.kind == "name")


def _copy_for(facts: PricedFacts, request: Request) -> Informer:
    """The informer that could answer every sending. A handler or a loop may ask for something else each time."""
    kinds = {repeat.kind for repeat in request.repeats} - {"wait"}
    is_fixed = kinds <= set(STEADY) and not any(repeat.over for repeat in request.repeats)
    is_agent = bool(facts.price(request).fleet.per_node)

    def kept(selector: Option) -> Option:
        return selector if is_fixed or selector.value else UNSET

    fields, labels = _selectors(request)
    if request.verb == "get":
        fields = Option((f"metadata.name={HOLE}",))
    # A label whose value differs can still be asked to exist.
    has_key = labels.state == "set" and not any(value.startswith(HOLE) for value in labels.values)
    return Informer(
        place=request.place,
        library=request.library,
        senders=request.senders,
        timing=request.timing,
        resource=request.resource,
        scope=request.scope if is_fixed or request.namespace else "cluster",
        namespace=request.namespace,
        options=Options(
            ANY_VERSION,
            field_selector=fields if is_agent and selects_a_node(request.options) else kept(fields),
            label_selector=labels if has_key else kept(labels),
        ),
        encoding=request.encoding,
        metadata_only=request.metadata_only,
    )


def _selectors(fact: Request | Informer) -> tuple[Option, Option]:
    return fact.options.field_selector, fact.options.label_selector
