from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import OF_COLLECTIONS, READS, WRITES, EtcdRead, Library, Place, Request, Via
from kubeheft._findings import Finding
from kubeheft._load.calls import PricedCall
from kubeheft._load.factors import shown
from kubeheft._load.rates import Rate
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import collection, one_request

_LOOP = "retried here with no pause"
_RATE = Rate(shown(10))  # in an outage, even where a failure takes seconds


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    # One pause fixes all the requests of a loop, so the heaviest stands for them.
    by_loop: dict[Place, list[tuple[Request, PricedCall]]] = defaultdict(list)
    for request, priced in facts.live(*READS, *WRITES):
        if request.usage.tight_retry:
            by_loop[request.usage.tight_retry].append((request, priced))
    for loop, retried in by_loop.items():
        (request, priced), *others = sorted(retried, key=lambda pair: (-pair[1].weight(_RATE).low, pair[0].place))
        sent = f"{request.verb} of {collection(request)}" if request.verb in OF_COLLECTIONS else one_request(request)
        message = f"When this {sent} fails, it is sent again with no pause"
        via = [*request.via, Via(loop, _LOOP), *(Via(each.place, "retried by the same loop") for each, _ in others)]
        suggestions, weight = _suggestions(request.library), priced.weight(_RATE)
        found = RULE.finding(
            request.place, message, suggestions, priced=priced, weight=weight, harm="misbehaves", via=via
        )
        found = replace(found, finding=replace(found.finding, facts=(request, *(each for each, _ in others))))
        yield replace(found, finding=_at_the_loop(found.finding, loop, sent)) if request.is_only_named else found
    for read in facts.all(EtcdRead):
        if read.tight_retry:
            kind = "range read" if read.verb == "range" else "watch"
            message = f"When this etcd {kind} fails, it is sent again with no pause"
            yield RULE.finding(
                read.place, message, _suggestions(read.library), harm="misbehaves", via=[Via(read.tight_retry, _LOOP)]
            )


def _suggestions(library: Library) -> list[Suggestion]:
    step = "pause on every path that retries, doubling the pause each time up to a cap, with jitter"
    saving = "a few requests a minute during an outage, in place of as many as the network carries"
    return [Suggestion(step, "backoff", library, saving=saving, changes="Recovery may take as long as the cap.")]


def _at_the_loop(finding: Finding, loop: Place, sent: str) -> Finding:
    """The finding where its suggestion goes, for a request whose own line only names the method."""
    via = (Via(finding.place, "the method is named here"), *(each for each in finding.via if each.place != loop))
    message = finding.message.replace(f"When this {sent} fails, it is sent", f"When a {sent} fails, this loop sends it")
    return replace(
        finding, place=replace(loop, last_line=loop.first_line), about=finding.place, message=message, via=via
    )


RULE: Rule = Rule(
    code="KH203",
    name="retry-without-backoff",
    summary="A failed list, watch or etcd range read is retried with no pause.",
    explanation="""\
Reads fail when the server is overloaded, and a loop that retries at once keeps it so. A failure that is quick and
lasting, such as a 403, turns the loop into as many requests as the network can carry.

Nothing bounds the rate, so even a small request is a warning. A get or a write is only reported in a timer loop whose
pause a failure skips.""",
    examples=(
        Example(
            "go",
            """
func Snapshot(ctx context.Context, etcd *clientv3.Client, prefix string) *clientv3.GetResponse {
    for ctx.Err() == nil {
        all, err := etcd.Get(ctx, prefix, clientv3.WithPrefix())
        if err != nil {
            log.Print(err)
            continue
        }
        return all
    }
    return nil
}
""",
            {
                "    for ctx": "    pause := 100 * time.Millisecond\n    for ctx",
                "            continue": """\
            time.Sleep(pause)
            pause = min(2*pause, time.Minute)
            continue""",
            },
        ),
        Example(
            "python",
            """
def settings(namespace):
    core = client.CoreV1Api()
    while True:
        try:
            return core.list_namespaced_config_map(namespace)
        except client.ApiException as error:
            print(error)
""",
            {
                "    while True": "    pause = 0.1\n    while True",
                "print(error)\n": """print(error)
            time.sleep(pause)
            pause = min(2 * pause, 60)
""",
            },
        ),
    ),
    references=("https://pkg.go.dev/k8s.io/apimachinery/pkg/util/wait",),
    check=check,
    is_beside_the_load=True,
    precedence=190,
)
