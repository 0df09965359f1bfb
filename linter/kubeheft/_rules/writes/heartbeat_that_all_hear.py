from collections.abc import Iterator

from kubeheft._facts import Informer, Request, Via
from kubeheft._load.fleet import FEWEST_IN_A_FLEET
from kubeheft._load.programs import hears
from kubeheft._rules.example import Example, daemon_set
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.steady import steady_writes
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import most_frequent, plural, trail, when

_SUGGESTION = Suggestion(
    "keep the time in a Lease for each replica, which only those who need it watch",
    saving="no event for the others",
    needs="the create and update verbs on leases in RBAC",
)


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    watches: list[Request | Informer] = [*facts.all(Informer), *(each for each, _ in facts.live("watch"))]
    for write, priced, repeats in steady_writes(facts, "update", "patch"):
        clock, stamp = most_frequent(repeats, "timer"), write.usage.stamp
        hearing = (facts.price(each) for each in watches if hears(each, write))
        watch = max(hearing, key=lambda each: each.replicas, default=None)
        if not (clock and stamp and watch) or min(priced.replicas, watch.replicas) < FEWEST_IN_A_FLEET:
            continue
        rate = priced.rate([clock])
        events = rate.a_minute.expected * priced.replicas * watch.replicas / 60
        message = (
            f"This {write.verb} writes a timestamp to one of the {plural(write)} {when(clock)}, and {watch.replicas:,}"
            f" replicas watch all of those: {events:,.0f} watch events a second"
        )
        weight = rate.a_minute * (priced.replicas * watch.replicas * priced.cost.etcd_bytes)
        via = [*trail(clock), Via(stamp, "the time is read here"), Via(watch.fact.place, "each replica watches here")]
        yield RULE.finding(write.place, message, [_SUGGESTION], priced=priced, weight=weight, via=via)


RULE: Rule = Rule(
    code="KH603",
    name="heartbeat-that-all-hear",
    summary="Every replica writes the time into a kind that every replica watches.",
    explanation="""\
Each change goes to each watcher, as a whole object. When every node stamps its own Node and watches all Nodes, the
traffic grows with the square of the cluster. The kubelet moved its own heartbeat into Leases for that reason.

The weight is the bytes that all watchers get in a minute.""",
    examples=(
        Example(
            "go",
            """
func main() {
    config, _ := rest.InClusterConfig()
    cs, ctx, name := kubernetes.NewForConfigOrDie(config), context.Background(), os.Getenv("NODE_NAME")
    factory := informers.NewSharedInformerFactory(cs, 0)
    factory.Core().V1().Nodes().Informer()
    factory.Start(nil)
    for range time.Tick(30 * time.Second) {
        beat := fmt.Appendf(nil, `{"metadata":{"annotations":{"alive":"%d"}}}`, time.Now().Unix())
        cs.CoreV1().Nodes().Patch(ctx, name, "application/merge-patch+json", beat, metav1.PatchOptions{})
    }
}
""",
            {"cs.CoreV1().Nodes().Patch": 'cs.CoordinationV1().Leases("mesh").Patch'},
            manifest=daemon_set("/app", account="mesh"),
        ),
    ),
    references=("https://github.com/kubernetes/enhancements/issues/589",),
    check=check,
    precedence=20,
    is_beside_the_load=True,
)
