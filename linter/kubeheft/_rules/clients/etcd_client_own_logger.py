from collections.abc import Iterator

from kubeheft._facts import EtcdClient
from kubeheft._load.rates import rate_of
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import most_frequent, trail, when

_SAMPLER_BYTES = 7 * 4096 * 16  # zap's counters: levels, counters for each, bytes for each
_STEP = "set Logger in clientv3.Config to one shared *zap.Logger"


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for client in facts.all(EtcdClient):
        repeat = most_frequent(client.repeats, "item", "timer", "forever", "reconcile", "event", "request")
        if repeat and client.own_logger:
            size = f"{_SAMPLER_BYTES // 1024} KiB"
            message = f"An etcd client built {when(repeat)} makes its own logger: {size} each, in this process"
            weight = rate_of(client.repeats, facts.target).most * _SAMPLER_BYTES
            suggestion = Suggestion(
                _STEP, "reuse", client.library, saving=f"{size} less each", needs="clientv3.New, not NewFromURL"
            )
            yield RULE.finding(client.place, message, [suggestion], weight=weight, via=trail(repeat))


RULE: Rule = Rule(
    code="KH402",
    name="etcd-client-own-logger",
    summary="A Go etcd client is built repeatedly with no shared Logger, at 448 KiB each.",
    explanation="""\
With no `Logger` in its config, each clientv3 client builds a sampling zap logger, whose counters take 448 KiB.
`LogConfig` builds one each time too. The memory is that of the process that builds the client, not etcd's or
kube-apiserver's.

Sharing the client (KH401) fixes both. Where there must be many clients, share the logger.""",
    examples=(
        Example(
            "go",
            """
func Dial(clusters [][]string) (all []*clientv3.Client, err error) {
    for _, endpoints := range clusters {
        etcd, err := clientv3.New(clientv3.Config{Endpoints: endpoints})
        if err != nil {
            return nil, err
        }
        all = append(all, etcd)
    }
    return all, nil
}
""",
            {"[][]string": "[][]string, logger *zap.Logger", ": endpoints}": ": endpoints, Logger: logger}"},
        ),
    ),
    references=(f"{links.ETCD_CLIENT}#Config", "https://github.com/uber-go/zap/blob/v1.27.0/zapcore/sampler.go"),
    check=check,
    stands_beside=True,
)
