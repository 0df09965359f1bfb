from collections.abc import Iterator

from kubeheft._facts import EtcdClient, Via
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion

_SUGGESTIONS = (
    Suggestion("upgrade etcd to 3.4.28, 3.5.10 or later"),
    Suggestion("until then, keep a second client for the watches"),
)


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for client in facts.all(EtcdClient) if facts.target.versions_with("etcd_starves_watches") else ():
        if client.watch and client.unbounded_read:
            etcd = facts.target.etcd_version
            message = f"This client carries watches and unbounded reads, which can stall the watches on etcd {etcd}"
            via = [Via(client.watch, "the watch"), Via(client.unbounded_read, "the range read with no limit")]
            yield RULE.finding(client.place, message, _SUGGESTIONS, harm="misbehaves", via=via)


RULE: Rule = Rule(
    code="KH404",
    name="etcd-watch-starvation",
    summary="One etcd client carries both watches and unbounded range reads, on an etcd where reads starve watches.",
    explanation="""\
Before 3.4.28 and 3.5.10, etcd over TLS did not share a connection fairly between its streams. Large range replies could
hold up a watch on the same connection for as long as they kept coming, and the watcher fell behind with no error.

The rule fires only when `--etcd-version` names such a release.""",
    examples=(
        Example(
            "go",
            """
func Mirror(ctx context.Context, cfg clientv3.Config) (clientv3.WatchChan, *clientv3.GetResponse, error) {
    etcd, err := clientv3.New(cfg)
    if err != nil {
        return nil, nil, err
    }
    changes := etcd.Watch(ctx, "/jobs/", clientv3.WithPrefix())
    all, err := etcd.Get(ctx, "/jobs/", clientv3.WithPrefix())
    return changes, all, err
}
""",
            {
                "    changes := etcd.": """\
    watcher, err := clientv3.New(cfg)
    if err != nil {
        return nil, nil, err
    }
    changes := watcher."""
            },
            etcd_version="3.5.7",
        ),
        Example(
            "python",
            """
def mirror():
    etcd = etcd3.client(host="etcd")
    changes, _ = etcd.watch_prefix("/jobs/")
    return changes, list(etcd.get_prefix("/jobs/"))
""",
            {"    changes, _ = etcd.": '    watcher = etcd3.client(host="etcd")\n    changes, _ = watcher.'},
            etcd_version="3.5.7",
        ),
    ),
    references=("https://github.com/etcd-io/etcd/issues/15402",),
    check=check,
    precedence=30,
)
