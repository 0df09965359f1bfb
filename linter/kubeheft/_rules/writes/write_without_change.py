from collections.abc import Iterator

from kubeheft._facts import Via
from kubeheft._load.severity import harm_of_needless
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.steady import steady_writes
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import for_each, most_frequent, one_request, plural, trail, when

_COMPARE = Suggestion(
    "compare with what is stored or was last written, and write only when that differs",
    saving="no write at rest",
    changes="Leave fields that the server fills in out of the comparison.",
)
_NO_STAMP = Suggestion(
    "write the time only when something else changes",
    saving="no write at rest",
    changes="To show that the program is alive, renew a Lease or export a metric.",
)


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for write, priced, repeats in steady_writes(facts, "update", "patch"):
        clock, stamp = most_frequent(repeats, "timer", "reconcile"), write.usage.stamp
        if not clock or plural(write) == "leases":  # which are made to be renewed
            continue
        timed = [each for each in repeats if each.kind in ("timer", "item")]
        message = f"This {one_request(write)} is sent {when(clock)}{for_each(timed, facts.target)}, with "
        message += "the time in it, so etcd stores it and every watcher gets it" if stamp else "no test for change"
        via = [*trail(clock), *([Via(stamp, "the time is read here")] if stamp else [])]
        rate, suggestion = priced.rate(timed), _NO_STAMP if stamp else _COMPARE
        weight, harm = priced.weight(rate), harm_of_needless(rate)
        yield RULE.finding(write.place, message, [suggestion], priced=priced, weight=weight, harm=harm, via=via)


RULE: Rule = Rule(
    code="KH602",
    name="write-without-change",
    summary="An update or a patch is sent in every round, whether or not anything has changed.",
    explanation="""\
A write to a pod costs the server as much as 10 to 27 cached gets. About two thirds of that is spent even when nothing
changes, as the server only finds that out at the end. A write with the current time in it always is a change.

The rule fires when a timer or a reconciler gets to the write past no test that could be one for change. Only the rate
of a timer or a requeue can make it a warning. Leases are left alone, and so is `controllerutil.CreateOrUpdate`.""",
    examples=(
        Example(
            "go",
            """
func KeepLabelled(ctx context.Context, cs kubernetes.Interface, name string) {
    for range time.Tick(5 * time.Second) {
        node, err := cs.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
        if err != nil {
            continue
        }
        metav1.SetMetaDataLabel(&node.ObjectMeta, "tier", "fast")
        _, err = cs.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
        log.Print(err)
    }
}
""",
            {"err != nil {": 'err != nil || node.Labels["tier"] == "fast" {'},
        ),
        Example(
            "python",
            """
def keep_labelled(name):
    api = client.CoreV1Api()
    while True:
        api.patch_node(name, {"metadata": {"labels": {"tier": "fast"}}})
        time.sleep(2)
""",
            {
                "        api.patch_node": """\
        if api.read_node(name).metadata.labels.get("tier") != "fast":
            api.patch_node"""
            },
        ),
    ),
    references=(links.API_CONCEPTS,),
    check=check,
    precedence=10,
)
