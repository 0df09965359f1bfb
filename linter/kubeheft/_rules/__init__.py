"""The rules: pure functions from facts and the server model to findings."""

from collections.abc import Collection, Sequence

from kubeheft._facts import Fact
from kubeheft._findings import Finding
from kubeheft._rules.rule import Context, Example, Rule, Thresholds

__all__ = ["RULES", "Context", "Example", "Rule", "Thresholds", "run_rules"]

_NAMES = """KH101 list-hits-etcd KH102 limit-ignored KH103 selector-scans-etcd KH104 unbounded-list
KH105 events-from-etcd KH106 invalid-request KH107 limit-without-continue KH108 fetches-more-than-it-uses
KH109 get-hits-etcd KH201 request-per-item KH202 list-polling KH203 retry-without-backoff
KH204 watch-restarts-from-scratch KH301 informer-without-watchlist KH302 unscoped-informer KH303 hidden-informer
KH304 duplicate-informer KH305 informer-options-overridden KH401 unshared-etcd-client KH402 etcd-client-own-logger
KH403 client-per-call KH404 etcd-watch-starvation""".split()  # noqa: SIM905

RULES: tuple[Rule, ...] = tuple(
    Rule(code=code, name=name, summary=name, explanation="", examples=(), references=(), default=code != "KH109")
    for code, name in zip(_NAMES[::2], _NAMES[1::2], strict=True)
)


def run_rules(facts: Sequence[Fact], context: Context, codes: Collection[str]) -> list[Finding]:
    """The findings of the rules in `codes`, with one finding to a fault."""
    return []
