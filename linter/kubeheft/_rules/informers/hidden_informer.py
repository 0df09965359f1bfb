from collections.abc import Iterator

from kubeheft._facts import Informer
from kubeheft._findings import Finding
from kubeheft._rules.example import Example
from kubeheft._rules.faults import LARGE_IN_A_NAMESPACE
from kubeheft._rules.options import never_selects
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Rule
from kubeheft._server import format_bytes, key_of

_ALWAYS_HEAVY = ("secrets", "configmaps", "pods", "nodes")
_ADVICE = """\
Scope the cache for this kind with cache.Options.ByObject. The namespace and selectors of a read do not narrow it.
If only a few are read, get them by name through mgr.GetAPIReader(), or list the kind in \
client.CacheOptions.DisableFor. Each read is then a request."""


def check(facts: PricedFacts) -> Iterator[Finding]:
    for informer in facts.all(Informer):
        whole = informer.scope == "cluster" and never_selects(informer.options) and not informer.metadata_only
        if not (informer.hidden and whole and informer.resource):
            continue
        weighed = facts.weigh(informer)
        size = weighed.cost.returned_bytes
        large = size * weighed.replicas >= LARGE_IN_A_NAMESPACE * weighed.thresholds.warning
        if large or key_of(informer.resource) in _ALWAYS_HEAVY:
            resource = informer.resource.plural
            message = f"This cached read starts an informer on all {resource} in the cluster ({format_bytes(size)})"
            yield RULE.finding(informer.place, weighed.severity(1), message, _ADVICE, weighed=weighed, via=informer.via)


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
