from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import Place, Repeat, Request, Via
from kubeheft._load.calls import PricedCall
from kubeheft._load.severity import harm_of_needless
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_events
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.steady import steady_writes
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import for_each, most_frequent, trail, when

_ON_CHANGE = Suggestion("record an Event only when something has changed, and log the rest", saving="no Event at rest")
_RAISE_LEVEL = Suggestion(
    "set settings.posting.level to logging.WARNING",
    saving="no Event at rest",
    changes="The other lines still go to the operator's log.",
)


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    by_edit: dict[Place, list[tuple[Request, PricedCall, list[Repeat]]]] = defaultdict(list)
    for write, priced, repeats in steady_writes(facts, "create"):
        if is_events(write) and most_frequent(repeats, "timer", "reconcile"):
            by_edit[write.usage.posted_by or write.place].append((write, priced, repeats))
    for place, alike in by_edit.items():
        write, priced, repeats = max(alike, key=lambda each: each[1].rate(each[2]).a_minute.low)
        clock, timed = (
            most_frequent(repeats, "timer", "reconcile"),
            [each for each in repeats if each.kind != "reconcile"],
        )
        assert clock
        often, via = when(clock) + for_each(timed, facts.target), list(trail(clock))
        message, suggestion = f"An Event is written {often}, though nothing need have happened", _ON_CHANGE
        if write.usage.posted_by:
            message, suggestion = (
                f"With this setting, kopf writes an Event for a routine log line {often}",
                _RAISE_LEVEL,
            )
            via += [Via(each.place, "this line is posted") for each, _, _ in alike]
        rate = priced.rate(timed)
        weight, harm = priced.weight(rate), harm_of_needless(rate)
        found = RULE.finding(place, message, [suggestion], priced=priced, weight=weight, harm=harm, via=via)
        yield replace(found, finding=replace(found.finding, about=write.place if write.usage.posted_by else None))


RULE: Rule = Rule(
    code="KH604",
    name="event-spam",
    summary="A routine Event is written in every round.",
    explanation="""\
Each Event is a write to etcd, which keeps it for an hour. Events have no watch cache, so every reader of them then pays
too. An Event should mark a change, and not a round that found nothing to do.

client-go's recorder lets one object have 25 Events, and then one every five minutes, which is the rate that is counted.
kopf has no such limit. Its log lines count as Events where the code sets `settings.posting.loggers`, or lowers
`settings.posting.level` to debug. From kopf 1.44 the level alone posts nothing, but kubeheft does not read kopf's
version. Only the rate of a timer or a requeue can make the finding a warning.""",
    examples=(
        Example(
            "go",
            """
func Probe(ctx context.Context, cs kubernetes.Interface, event *corev1.Event, healthy func() bool) {
    for range time.Tick(time.Second) {
        log.Print(healthy())
        cs.CoreV1().Events("shop").Create(ctx, event, metav1.CreateOptions{})
    }
}
""",
            {
                "    for range": "    last := true\n    for range",
                "        log.Print(healthy())\n": """\
        now := healthy()
        if now == last {
            continue
        }
        last = now
""",
            },
        ),
        Example(
            "python",
            """
@kopf.on.startup()
def configure(settings, **_):
    settings.posting.loggers = True
    settings.posting.level = logging.INFO


@kopf.timer("example.org", "v1", "shops", interval=10)
def inspect(name, logger, **_):
    logger.info("Looking at %s", name)
""",
            {"logging.INFO": "logging.WARNING"},
        ),
    ),
    references=("https://kubernetes.io/docs/reference/kubernetes-api/cluster-resources/event-v1/",),
    check=check,
    precedence=10,
)
