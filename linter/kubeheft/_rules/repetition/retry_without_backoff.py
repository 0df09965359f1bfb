from collections.abc import Iterator

from kubeheft._facts import EtcdRead, Via
from kubeheft._findings import Finding
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Rule
from kubeheft._rules.weight import RUNS_A_MINUTE, highest
from kubeheft._rules.wording import collection

_ADVICE = "Pause on every path that retries. Double the pause each time up to a cap, and add jitter."
_LOOP = "retried here with no pause"


def check(facts: PricedFacts) -> Iterator[Finding]:
    for request, weighed in facts.live("list", "watch"):
        if request.usage.tight_retry:
            message = f"When this {request.verb} of {collection(request)} fails, it is sent again with no pause"
            severity = highest("warning", weighed.severity(RUNS_A_MINUTE))
            via = [*request.via, Via(request.usage.tight_retry, _LOOP)]
            yield RULE.finding(request.place, severity, message, _ADVICE, weighed=weighed, via=via)
    for read in facts.all(EtcdRead):
        if read.tight_retry:
            kind = "range read" if read.verb == "range" else "watch"
            message = f"When this etcd {kind} fails, it is sent again with no pause"
            yield RULE.finding(read.place, "warning", message, _ADVICE, via=[Via(read.tight_retry, _LOOP)])


RULE: Rule = Rule(
    code="KH203",
    name="retry-without-backoff",
    summary="A failed list, watch or etcd range read is retried with no pause.",
    explanation="""\
Reads fail when the server is overloaded, and a loop that retries at once keeps it so. A failure that is quick and
lasting, such as a 403, turns the loop into as many requests as the network can carry.

Nothing bounds the rate, so even a small request is a warning.""",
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
    precedence=190,
)
