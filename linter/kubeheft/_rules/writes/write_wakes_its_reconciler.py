from collections.abc import Iterator

from kubeheft._facts import Via
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.steady import steady_writes
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import plural, trail

_SUGGESTIONS = (
    Suggestion(
        "set the time only when something else in the object changes, and skip the write otherwise",
        saving="no write at rest",
        changes="For a condition, meta.SetStatusCondition does that, and says whether it changed anything.",
    ),
    Suggestion(
        "add predicate.GenerationChangedPredicate to the builder's For",
        changes="Changes to labels, annotations and the status then no longer wake the reconciler.",
    ),
)


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for write, priced, repeats in steady_writes(facts, "update", "patch"):
        stamp = write.usage.stamp
        woken = next((each for each in repeats if each.woken_by and each.woken_by.plural == plural(write)), None)
        if stamp and woken:
            message = (
                f"This {write.verb} puts the current time into one of the {plural(write)} on every reconcile, and each"
                " change to those starts another reconcile"
            )
            via = [Via(stamp, "the time is read here"), *trail(woken)]
            yield RULE.finding(write.place, message, _SUGGESTIONS, priced=priced, harm="misbehaves", via=via)


RULE: Rule = Rule(
    code="KH601",
    name="write-wakes-its-reconciler",
    summary="A reconciler writes the time into the object that it watches, and so starts itself again.",
    explanation="""\
The server drops a write that changes nothing, and wakes no watcher. A write with the current time in it is a change, so
the reconciler gets an event for its own write and runs again. With a time in fractions of a second that never ends.
With whole seconds, as in `metav1.Now()`, it goes on for as long as each round ends in another second than the last,
which is the more likely, the busier the controller is.

The rule fires when no test for change stands before the write, and no predicate stands on the builder. It is a warning
at any size.""",
    examples=(
        Example(
            "go",
            """
type Prober struct{ client.Client }

func (r *Prober) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
    var service corev1.Service
    if err := r.Get(ctx, req.NamespacedName, &service); err != nil {
        return ctrl.Result{}, client.IgnoreNotFound(err)
    }
    service.Annotations = map[string]string{"probed": time.Now().Format(time.RFC3339Nano)}
    return ctrl.Result{}, r.Update(ctx, &service)
}

func Setup(mgr ctrl.Manager) error {
    return ctrl.NewControllerManagedBy(mgr).For(&corev1.Service{}).Complete(&Prober{mgr.GetClient()})
}
""",
            {
                "    service.Annotations =": """\
    if service.Annotations["probed"] != "" {
        return ctrl.Result{}, nil
    }
    service.Annotations ="""
            },
        ),
    ),
    references=(links.PREDICATES,),
    check=check,
    precedence=30,
    is_beside_the_load=True,
)
