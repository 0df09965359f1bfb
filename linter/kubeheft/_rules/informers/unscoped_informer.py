from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import Informer, Interest, Option, Request, Via
from kubeheft._holes import HOLE
from kubeheft._load.calls import PricedCall
from kubeheft._load.fleet import FEWEST_IN_A_FLEET
from kubeheft._load.rates import ONCE
from kubeheft._options import SOMETHING, never_selects
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_events, keeps_nearly_all
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.copies import OWN_NODE_FIELDS, same_kind
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import plural
from kubeheft._server import accepted_fields, format_bytes, key_of

_BULKY = ("secrets", "configmaps")
_LEAVES_OUT = "The program then no longer sees the others, and a lookup of one finds nothing, as if it were deleted."
# An agent that routes traffic may well need all of these on every node.
_OF_THE_NETWORK = ("services", "endpoints", "endpointslices", "networkpolicies", "namespaces", "nodes")


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for informer in facts.all(Informer):
        if not informer.resource or not _may_be_everywhere(informer):
            continue
        resource, priced, interest = key_of(informer.resource), facts.price(informer), informer.interest
        unlabelled = (each.options.label_selector.state == "unset" for each in _cached_lists(facts, informer))
        if interest and interest.kind == "label" and any(unlabelled):
            interest = None
        is_unselected = keeps_nearly_all(facts, informer)
        is_wide = informer.scope == "cluster" and is_unselected
        if interest and interest.is_own_node and priced.fleet.per_node is None:
            priced = replace(priced, fleet=replace(priced.fleet, replicas=facts.target.cluster.nodes))
        is_fleet = priced.replicas >= FEWEST_IN_A_FLEET
        matters = is_fleet or facts.is_heavy(priced.weight(ONCE))
        if is_wide and interest and interest.kind in ("name", "label", "field") and (matters or interest.is_own_node):
            yield _wider_than_its_use(facts, informer, priced, interest)
        elif is_wide and interest and interest.kind == "owned":
            yield from _wider_than_what_it_owns(facts, informer, priced)
        elif is_wide and is_fleet and priced.fleet.per_node and not (informer.hidden or is_events(informer)):
            yield from _on_every_node(facts, informer, priced, resource)
        elif resource in _BULKY and is_unselected and not (informer.metadata_only or informer.hidden):
            yield _bulky(facts, informer, resource)


def _may_be_everywhere(informer: Informer) -> bool:
    names_all = informer.open_namespace and informer.open_namespace.names_all
    return informer.scope == "cluster" or (informer.scope == "unknown" and bool(names_all))


def _cached_lists(facts: PricedFacts, informer: Informer) -> Iterator[Request]:
    """The lists that a manager's client answers from an informer on this kind."""
    lists = (each for each in facts.all(Request) if (each.source, each.verb) == ("cache", "list"))
    return (each for each in lists if same_kind(informer, each) and not each.metadata_only)


def _share(informer: Informer) -> str:
    return "all" if never_selects(informer.options) else "nearly all"


def _caches(informer: Informer, priced: PricedCall) -> str:
    return f"{_holder(informer)} {_share(informer)} {plural(informer)} ({format_bytes(priced.cost.returned_bytes)})"


def _holder(informer: Informer) -> str:
    """kopf hands each object to a handler, and keeps no copy."""
    return "This informer caches" if informer.library.informer else "This handler's watch receives"


def _scoped(informer: Informer, step: str, condition: str = "", **selector: Option) -> Suggestion:
    after = replace(informer, options=replace(informer.options, **selector))
    return Suggestion(step, "scope", informer.library, after, changes=_LEAVES_OUT, condition=condition)


def _wider_than_its_use(facts: PricedFacts, informer: Informer, priced: PricedCall, interest: Interest) -> Diagnosis:
    target = facts.target
    value = "<this node>" if interest.is_own_node else interest.value or "<that value>"
    key = "metadata.name" if interest.kind == "name" else interest.key
    fields = accepted_fields(informer.resource, target.servers[0], target.cluster) if informer.resource else ()
    is_by_field = interest.kind != "label" and key in fields
    if interest.kind == "label":
        term = key if interest.value == "" else f"{key}={value}"
        suggestion = _scoped(informer, f"give it the label selector {term}", label_selector=SOMETHING)
    elif is_by_field:
        suggestion = _scoped(
            informer, f"give it the field selector {key}={value}", field_selector=Option((f"{key}={HOLE}",))
        )
    else:
        step = f"copy {key} into a label and select by that, as the server cannot select by this field"
        suggestion = _scoped(informer, step, label_selector=SOMETHING)
    if not informer.library.informer and informer.library.field_selector:  # a handler's own filter is not sent
        how = informer.library.field_selector if is_by_field else informer.library.label_selector
        suggestion = replace(suggestion, step=f"{suggestion.step}, with {how}")
    kept = {"name": "one name", "label": "one label"}.get(interest.kind, f"one {key}")
    use = "its own node" if interest.is_own_node else f"those with {kept}"
    via = [*informer.via, Via(interest.place, "only these matter here")]
    message = f"{_caches(informer, priced)}, but is only used for {use}"
    weight = priced.weight(ONCE)
    if interest.is_own_node:  # each node has objects of its own, so there are not just a few
        weight = replace(weight, low=weight.expected)
    return RULE.finding(informer.place, message, [suggestion], priced=priced, weight=weight, via=via)


def _wider_than_what_it_owns(facts: PricedFacts, informer: Informer, priced: PricedCall) -> Iterator[Diagnosis]:
    if facts.is_heavy(weight := priced.weight(ONCE)):
        step = "label the objects that it makes, and select by that label with cache.Options.ByObject"
        changes = "Label those that exist already first. A cached read of any other then finds nothing, so read those"
        changes += " through mgr.GetAPIReader()."
        changes += " Before controller-runtime 0.15, the option is SelectorsByObject, in cache.BuilderWithOptions."
        suggestion = replace(_scoped(informer, step, label_selector=SOMETHING), changes=changes)
        message = f"{_caches(informer, priced)}, though the controller only follows those that it owns"
        yield RULE.finding(informer.place, message, [suggestion], priced=priced, weight=weight, via=informer.via)


def _on_every_node(facts: PricedFacts, informer: Informer, priced: PricedCall, resource: str) -> Iterator[Diagnosis]:
    """The finding where the code does not show that each node's own objects are enough."""
    interest = None if informer.interest and informer.interest.kind in ("named", "each") else informer.interest
    gets = {read.place for read in facts.all(Request) if read.verb == "get"}
    is_only_looked_up = bool(informer.accessors) and gets.issuperset(informer.accessors)
    if interest.kind == "all" if interest else plural(informer) in _OF_THE_NETWORK and not is_only_looked_up:
        return
    via = [*informer.via, *([Via(interest.place, "it treats those of its own node apart here")] if interest else [])]
    message = f"{_caches(informer, priced)} on every node{' that it runs on' * priced.fleet.is_on_some_nodes}"
    suggestions = [_for_an_agent(informer, resource)]
    yield RULE.finding(informer.place, message, suggestions, priced=priced, weight=priced.weight(ONCE), via=via)


def _for_an_agent(informer: Informer, resource: str) -> Suggestion:
    condition = f"each replica only needs its own node's {plural(informer)}"
    if field := OWN_NODE_FIELDS.get(resource):
        step = f"give it the field selector {field}=<this node>"
        narrower = _scoped(informer, step, condition, field_selector=Option((f"{field}={HOLE}",)))
    elif resource in _BULKY:
        step, condition = "limit it to the program's namespace", "it only reads its own"
        narrower = replace(_scoped(informer, step, condition), after=replace(informer, scope="namespace"))
    else:
        step = "label each with its node, and select by that label"
        narrower = _scoped(informer, step, condition, label_selector=Option((f"kubernetes.io/hostname={HOLE}",)))
    otherwise = "Otherwise do this work in one central controller, which tells each node its part."
    return replace(narrower, changes=f"{_LEAVES_OUT} {otherwise}")


def _bulky(facts: PricedFacts, informer: Informer, resource: str) -> Diagnosis:
    priced = facts.price(informer)
    size = format_bytes(priced.cost.returned_bytes)
    message = f"{_holder(informer)} {_share(informer)} {resource} in the cluster, contents included ({size})"
    if informer.scope == "unknown":
        message = f"This informer can be made to cache all {resource}. It caches {size}, contents included"
    suggestions = _for_bulky(facts, informer)
    return RULE.finding(
        informer.place, message, suggestions, priced=priced, weight=priced.weight(ONCE), via=informer.via
    )


def _for_bulky(facts: PricedFacts, informer: Informer) -> Iterator[Suggestion]:
    library, interest = informer.library, informer.interest
    step = f"watch metadata only with {library.metadata_only}, and get the contents of those few by name"
    if library.live_reader:
        step += f", through {library.live_reader}, as a cached get would start this informer again"
    changes = "Handlers and predicates then get metadata objects, so change any that assert the full type or read data."
    after = replace(informer, metadata_only=True)
    by_name = Suggestion(step, "metadata", library, after, needs="the get verb in RBAC", changes=changes)
    # A cached list would start the informer anyway.
    may_be_few = library.metadata_only and not (interest and interest.kind in ("each", "all"))
    if may_be_few and _is_looked_up(facts, informer) and not any(_cached_lists(facts, informer)):
        yield by_name  # objects that users name may have any label and any namespace
        return
    step = "limit it to those"
    if not library.informer:
        step += f", with {library.label_selector}, as a handler's own filter does not reach the server"
    condition = "the objects that it needs are all in one namespace, or all carry a label that the program sets"
    # The condition of a note stands in its step, or it would have no suggestion.
    step, condition = (f"if {condition}, {step}", "") if informer.scope == "unknown" else (step, condition)
    yield (narrower := _scoped(informer, step, condition, label_selector=SOMETHING))
    if informer.scope == "cluster":  # a label does not help where the informer's list is read from etcd
        yield replace(narrower, after=replace(informer, scope="namespace"))
    if library.metadata_only:
        yield replace(by_name, condition="users pick a few of them, by name or by annotation")


def _is_looked_up(facts: PricedFacts, informer: Informer) -> bool:
    gets = (each for each in facts.all(Request) if (each.source, each.verb) == ("cache", "get") and not each.namespace)
    is_named = bool(informer.interest and informer.interest.kind == "named")
    return is_named or any(same_kind(informer, each) for each in gets)


RULE: Rule = Rule(
    code="KH302",
    name="unscoped-informer",
    summary="An informer caches every Secret or ConfigMap, or in a fleet, far more objects than its program uses.",
    explanation="""\
Secrets and ConfigMaps run to a megabyte each, and most belong to someone else, such as Helm's release records. An
informer with no namespace or selector fetches them all at each start, keeps them in memory, and is sent every change.

An agent that runs on each node and watches every node's objects makes traffic grow with the square of the cluster's
size. In a fleet, the rule fires for any kind when all the informer's handlers, listers and predicates keep only one
node, one label, one name, or one type or reason. A program that compares objects with its own node's name is weighed as
one replica a node, unless a manifest says otherwise.

An operator that only watches a kind through `Owns`, or through a predicate on one label, caches all of that kind too.
That is reported when it is heavy.

An agent that lists everything that it caches, as a proxy does with Services, is priced by `kubeheft cost` and not
reported. An informer that every node keeps on all objects of a kind is reported even where its
use cannot be followed, unless the kind is one from which agents build the network: Nodes, Namespaces, Services, their
endpoints and NetworkPolicies.

A transform function trims the client's memory only. The server still sends everything.""",
    examples=(
        Example(
            "go",
            """
func Tokens(cs kubernetes.Interface) cache.SharedIndexInformer {
    factory := informers.NewSharedInformerFactory(cs, 0)
    return factory.Core().V1().Secrets().Informer()
}
""",
            {"Factory(cs, 0)": 'FactoryWithOptions(cs, 0, informers.WithNamespace("tokens"))'},
        ),
        Example(
            "python",
            """
def tokens():
    core = client.CoreV1Api()
    return informer.SharedInformer(core.list_secret_for_all_namespaces)
""",
            {"list_secret_for_all_namespaces": 'list_namespaced_secret, namespace="tokens"'},
        ),
    ),
    references=(links.FIELD_SELECTORS,),
    check=check,
    precedence=40,
)
