from collections.abc import Iterator

from kubeheft._facts import EtcdClient, Via
from kubeheft._load.rates import is_sure
from kubeheft._load.severity import Harm
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import most_frequent, trail, when


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for client in facts.all(EtcdClient):
        if repeat := most_frequent(client.repeats, "item", "timer", "forever", "reconcile", "event", "request"):
            message = f"An etcd client is built {when(repeat)}, each with its own connection and handshake"
            # A client for each cluster, or a new one after a failure, may well be meant.
            harm: Harm = (
                "misbehaves" if is_sure(repeat) and not repeat.may_compare and repeat.kind != "forever" else "none"
            )
            yield RULE.finding(client.place, message, _suggestions(client), harm=harm, via=trail(repeat))
        elif client.twin:
            message = "A second etcd client is built from the same config, with a connection of its own"
            yield RULE.finding(client.place, message, _suggestions(client), via=[Via(client.twin, "the first client")])


def _suggestions(client: EtcdClient) -> list[Suggestion]:
    step = "build one client at start-up, or on first use, and share it"
    changes = "It is safe for concurrent use. Where endpoints or credentials differ, keep one client for each."
    return [Suggestion(step, "reuse", client.library, saving="one connection", changes=changes)]


RULE: Rule = Rule(
    code="KH401",
    name="unshared-etcd-client",
    summary="An etcd client is built per item, request or tick, or several are built from one config.",
    explanation="""\
Each etcd client owns a connection. Building one costs both ends a TLS handshake, and etcd a password check where
authentication is on. One that is not closed keeps its connection and buffers. A single client carries any number of
concurrent calls.

A client built once on first use is fine, and so is a second one that is kept for watches (see KH404). A fixed number of
clients, or one for each cluster, is a note.""",
    examples=(
        Example(
            "go",
            """
func Pulse(ctx context.Context, cfg clientv3.Config) error {
    for range time.Tick(30 * time.Second) {
        etcd, err := clientv3.New(cfg)
        if err != nil {
            return err
        }
        _, err = etcd.Get(ctx, "pulse")
        log.Print(err)
        etcd.Close()
    }
    return nil
}
""",
            {
                """\
    for range time.Tick(30 * time.Second) {
        etcd, err := clientv3.New(cfg)
        if err != nil {
            return err
        }
""": """\
    etcd, err := clientv3.New(cfg)
    if err != nil {
        return err
    }
    defer etcd.Close()
    for range time.Tick(30 * time.Second) {
""",
                "        etcd.Close()\n": "",
            },
        ),
        Example(
            "python",
            """
def publish(settings):
    for key, value in settings.items():
        etcd3.client(host="etcd").put(key, value)
""",
            {
                'etcd3.client(host="etcd").put': "etcd.put",
                "    for key": '    etcd = etcd3.client(host="etcd")\n    for key',
            },
        ),
    ),
    references=(links.ETCD_CLIENT,),
    check=check,
    precedence=20,
)
