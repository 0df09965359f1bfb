from collections.abc import Iterator

from kubeheft._facts import KubeClient
from kubeheft._load.rates import is_sure, rate_of
from kubeheft._load.severity import Harm
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import most_frequent, trail, unbounded_wait, when

_OVERHEAD = {"discovery": "repeats API discovery", "connections": "opens new connections"}
_SEVERAL = "For several clusters or identities, keep one client for each in a map, until its credentials change."


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for client in facts.all(KubeClient):
        repeat = most_frequent(client.repeats, "item", "timer", "forever", "reconcile", "event", "request")
        if repeat and client.overhead == "connections" and not is_sure(repeat):
            continue
        repeat = repeat or unbounded_wait(client.repeats)
        if not repeat or repeat.disjoint:
            continue
        message = f"A Kubernetes client is built {when(repeat)}, and each {_OVERHEAD[client.overhead]}"
        # Far from its caller, a client is usually built only when the last one has failed or its config has changed.
        steady = (
            repeat.kind not in ("item", "forever") and rate_of([repeat]).a_minute.expected >= 1 and repeat.doubts <= 1
        )
        harm: Harm = "misbehaves" if client.overhead == "discovery" and steady and not client.supposes else "none"
        saving = "discovery once" if client.overhead == "discovery" else "one pool of connections"
        suggestion = Suggestion("build it once and share it", "reuse", client.library, saving=saving, changes=_SEVERAL)
        yield RULE.finding(client.place, message, [suggestion], harm=harm, via=trail(repeat))


RULE: Rule = Rule(
    code="KH403",
    name="client-per-call",
    summary="A Kubernetes client is built repeatedly, and each repeats discovery or opens new connections.",
    explanation="""\
A controller-runtime client with no shared mapper asks the server which APIs exist before its first call. So does a
dynamic Python client whose cache on disk is invalidated. That is a warning in most rounds of a handler, or of a timer
of a minute or less.

A Python `ApiClient`, or a Go config with its own `Dial` or `Proxy`, has its own connections, so each pays for a TLS
handshake. That is a note. Plain `kubernetes.NewForConfig` shares connections across the process and is not
reported.""",
    examples=(
        Example(
            "go",
            """
type Reconciler struct{ remote *rest.Config }

func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
    remote, err := client.New(r.remote, client.Options{})
    if err != nil {
        return ctrl.Result{}, err
    }
    return ctrl.Result{}, remote.Get(ctx, req.NamespacedName, &corev1.Service{})
}
""",
            {
                "remote *rest.Config }\n": """\
remote client.Client }

func NewReconciler(cfg *rest.Config) (*Reconciler, error) {
    remote, err := client.New(cfg, client.Options{})
    return &Reconciler{remote}, err
}
""",
                """\
    remote, err := client.New(r.remote, client.Options{})
    if err != nil {
        return ctrl.Result{}, err
    }
""": "",
                "remote.Get": "r.remote.Get",
            },
        ),
        Example(
            "python",
            """
def report(name):
    while True:
        api = dynamic.DynamicClient(client.ApiClient())
        print(api.resources.get(api_version="v1", kind="Node").get(name=name))
        time.sleep(30)
""",
            {
                "    while True:\n        api = dynamic.DynamicClient(client.ApiClient())\n": """\
    api = dynamic.DynamicClient(client.ApiClient())
    while True:
"""
            },
        ),
    ),
    references=("https://pkg.go.dev/sigs.k8s.io/controller-runtime/pkg/client#Options",),
    check=check,
    precedence=10,
)
