from collections import defaultdict
from collections.abc import Iterator

from kubeheft._facts import Informer, Place, Repeat, Via
from kubeheft._load.factors import if_so
from kubeheft._load.rates import ONCE
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import collection, rebuilding, trail, when
from kubeheft._server import format_bytes

_NO_LOOKUP = "that no test on the way finds the one that was built before"


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    # A factory that is built again repeats all its informers, which is one fault.
    by_fault: dict[tuple[str, Repeat | Place], list[Informer]] = defaultdict(list)
    for informer in facts.all(Informer):
        if cause := rebuilding(informer) or informer.twin:
            by_fault[informer.place.path, cause].append(informer)
    for informers in by_fault.values():
        costliest = max(informers, key=lambda informer: facts.price(informer).cost.returned_bytes)
        yield _finding(facts, costliest, len(informers) - 1)


def _finding(facts: PricedFacts, informer: Informer, others: int) -> Diagnosis:
    repeat, priced = rebuilding(informer), facts.price(informer)
    size = format_bytes(priced.cost.returned_bytes)
    if repeat and informer.resource:
        message = f"An informer on {collection(informer)} is built {when(repeat)}, and each syncs afresh ({size})"
    elif repeat:
        message = f"An informer or its factory is built {when(repeat)}, and each syncs afresh"
    else:
        message = f"A second informer lists, watches and caches {collection(informer)} ({size})"
    message += f". The same goes for {others} more in this file" if others else ""
    changes = "An informer takes any number of handlers and readers, which then share its objects."
    suggestion = Suggestion(
        "build one at start-up and share it", "share", informer.library, saving="one sync", changes=changes
    )
    via = [*informer.via, *trail(*filter(None, [repeat]))]
    via += [Via(informer.twin, "the other informer")] if informer.twin else []
    weight = priced.weight(priced.rate() if repeat else ONCE)
    weight *= if_so(_NO_LOOKUP if repeat and repeat.may_compare else "")
    return RULE.finding(informer.place, message, [suggestion], priced=priced, weight=weight, via=via)


RULE: Rule = Rule(
    code="KH304",
    name="duplicate-informer",
    summary="One program watches the same objects twice, or builds an informer factory again and again.",
    explanation="""\
A factory shares one informer for each resource, but two factories share nothing. Each extra informer is another full
sync, another watch and another copy in memory. One that is built per call and never stopped is also a leak.

Informers that differ in namespace or selector are not duplicates. Those of one file that are repeated for the same
reason get one finding, on the most expensive.""",
    examples=(
        Example(
            "go",
            """
func Start(cs kubernetes.Interface, zones, disks cache.ResourceEventHandler, stop <-chan struct{}) {
    factory := informers.NewSharedInformerFactory(cs, 0)
    factory.Core().V1().Nodes().Informer().AddEventHandler(zones)
    other := informers.NewSharedInformerFactory(cs, 0)
    other.Core().V1().Nodes().Informer().AddEventHandler(disks)
    factory.Start(stop)
    other.Start(stop)
}
""",
            {
                "    other := informers.NewSharedInformerFactory(cs, 0)\n    other": "    factory",
                "    other.Start(stop)\n": "",
            },
        ),
        Example(
            "python",
            """
def start(on_zone, on_disk):
    core = client.CoreV1Api()
    nodes = informer.SharedInformer(core.list_node)
    nodes.add_event_handler("MODIFIED", on_zone)
    other = informer.SharedInformer(core.list_node)
    other.add_event_handler("MODIFIED", on_disk)
    nodes.start()
    other.start()
""",
            {"    other = informer.SharedInformer(core.list_node)\n    other": "    nodes", "    other.start()\n": ""},
        ),
    ),
    references=("https://pkg.go.dev/k8s.io/client-go/informers#SharedInformerFactory",),
    check=check,
    is_beside_the_load=True,
    precedence=60,
)
