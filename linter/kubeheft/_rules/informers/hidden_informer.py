from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import Informer, Option, Request
from kubeheft._holes import HOLE
from kubeheft._load.rates import ONCE, STEADY, rate_of
from kubeheft._load.severity import OFTEN
from kubeheft._options import SOMETHING
from kubeheft._rules.example import Example
from kubeheft._rules.faults import LARGE_IN_A_NAMESPACE, keeps_nearly_all
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.copies import OWN_NODE_FIELDS
from kubeheft._rules.suggestions.once import shared_terms
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import plural
from kubeheft._server import format_bytes

_NOT_FOR_THE_CACHE = " The option needs controller-runtime 0.15, and has no effect on a read through mgr.GetCache()."
_BY_OBJECT = "controller-runtime 0.15 or later"


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for informer in facts.all(Informer):
        if not (informer.hidden and informer.resource and informer.scope == "cluster") or informer.metadata_only:
            continue
        priced = facts.price(informer)
        size, weight = priced.cost.returned_bytes, priced.weight(ONCE)
        if weight.expected >= LARGE_IN_A_NAMESPACE * facts.thresholds.warning and keeps_nearly_all(facts, informer):
            resource = informer.resource.plural
            message = f"This cached read starts an informer on all {resource} in the cluster ({format_bytes(size)})"
            suggestions = _suggestions(facts, informer)
            yield RULE.finding(informer.place, message, suggestions, priced=priced, weight=weight, via=informer.via)


def _suggestions(facts: PricedFacts, informer: Informer) -> Iterator[Suggestion]:
    reads = [read for read in facts.all(Request) if read.place in informer.accessors]
    lists = [read for read in reads if read.verb == "list"]
    # A field selector may name an index of the cache, which the server does not have.
    are_small = all(read.scope == "namespace" and read.options.field_selector.state == "unset" for read in lists)
    is_polled = any(each.kind in STEADY for read in reads for each in read.repeats)
    rates = (rate_of(read.repeats, facts.target).a_minute.low for read in reads)
    is_busy = any(each >= OFTEN for each in rates)
    # The same list, were it live, would be sent in each reconcile.
    labels = shared_terms([read.options.label_selector for read in lists])
    if labels and lists == reads and any(read.repeats for read in lists):
        step = f"scope the cache for this kind to {labels}, which all its lists select, with cache.Options.ByObject"
        after = replace(informer, options=replace(informer.options, label_selector=SOMETHING))
        changes = "A cached read of any other then finds nothing, so read those through mgr.GetAPIReader()."
        yield Suggestion(step, "scope", informer.library, after, needs=_BY_OBJECT, changes=changes)
    if are_small and not (is_polled and facts.price(informer).replicas > 1):  # a fleet would then poll the server
        is_old = informer.uncaching and informer.uncaching.is_old
        option = "the manager's ClientDisableCacheFor" if is_old else "client.CacheOptions.DisableFor"
        yield Suggestion(
            f"list the kind in {option}, or read it through mgr.GetAPIReader()",
            "uncached",
            informer.library,
            saving="no informer",
            needs="no watch verb in RBAC" if lists else "only the get verb in RBAC",
            changes="Each read is then a request." + _NOT_FOR_THE_CACHE * (not informer.uncaching),
            condition="the client's rate limit has room for all its reads" if is_busy else "",
        )
    if facts.price(informer).fleet.per_node and (field := OWN_NODE_FIELDS.get(plural(informer))):
        step = f"give this kind the field selector {field}=<this node>, with cache.Options.ByObject"
        after = replace(informer, options=replace(informer.options, field_selector=Option((f"{field}={HOLE}",))))
        condition = f"each replica only reads its own node's {plural(informer)}"
        changes = "A cached read of any other then finds nothing."
        yield Suggestion(step, "scope", informer.library, after, needs=_BY_OBJECT, changes=changes, condition=condition)
    step = "scope the cache for this kind to a namespace or a label, with cache.Options.ByObject"
    changes = "A read outside that scope then fails, or finds nothing."
    condition = "the program only needs those of one namespace or label"
    # A cached get may have no fact, and then its namespace is not known.
    are_all_seen = bool(reads) and {read.place for read in reads} == set(informer.accessors)
    if are_all_seen and all(read.namespace for read in reads):
        names = ", ".join(sorted({str(read.namespace) for read in reads}))
        step, condition = f"scope the cache for this kind to {names}, with cache.Options.ByObject", ""
    after = replace(informer, scope="namespace")
    yield Suggestion(step, "scope", informer.library, after, needs=_BY_OBJECT, changes=changes, condition=condition)


RULE: Rule = Rule(
    code="KH303",
    name="hidden-informer",
    summary="A cached controller-runtime read of a heavy kind starts an informer on the whole cluster.",
    explanation="""\
The client from `mgr.GetClient()` reads from informers, and starts one the first time it is asked for a kind. One `Get`
of one Secret therefore lists, watches and keeps every Secret in the cluster, and nothing in the code says so.

The rule fires when nothing in the program watches or scopes the kind. Secrets, ConfigMaps, Pods and Nodes always count
as heavy, and other kinds by their size.""",
    examples=(
        Example(
            "go",
            """
type Reconciler struct{ client.Client }

func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
    var values corev1.Secret
    return ctrl.Result{}, r.Get(ctx, req.NamespacedName, &values)
}

func Setup(cfg *rest.Config) error {
    mgr, err := ctrl.NewManager(cfg, ctrl.Options{})
    if err != nil {
        return err
    }
    return ctrl.NewControllerManagedBy(mgr).For(&appsv1.Deployment{}).Complete(&Reconciler{mgr.GetClient()})
}
""",
            {
                "    mgr, err": "    uncached := &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}}}\n"
                "    mgr, err",
                "ctrl.Options{}": "ctrl.Options{Client: client.Options{Cache: uncached}}",
            },
        ),
    ),
    references=("https://pkg.go.dev/sigs.k8s.io/controller-runtime/pkg/cache#Options",),
    check=check,
    precedence=50,
)
