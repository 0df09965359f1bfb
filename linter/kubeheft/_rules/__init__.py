"""The rules: pure functions from facts and the server model to findings."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from kubeheft._facts import Fact, Located, Place, Sender
from kubeheft._findings import Finding
from kubeheft._rules.clients import client_per_call, etcd_client_own_logger, etcd_watch_starvation, unshared_etcd_client
from kubeheft._rules.context import Context, Fleet, Thresholds
from kubeheft._rules.deployment import default_service_account, rollout_exceeds_memory
from kubeheft._rules.example import Example
from kubeheft._rules.informers import (
    duplicate_informer,
    hidden_informer,
    informer_options_overridden,
    informer_without_watchlist,
    unscoped_informer,
)
from kubeheft._rules.loads import Load, adds_load, identity
from kubeheft._rules.overlap import settle
from kubeheft._rules.program import Program
from kubeheft._rules.reads import (
    events_from_etcd,
    fetches_more_than_it_uses,
    get_hits_etcd,
    invalid_request,
    limit_ignored,
    limit_without_continue,
    list_hits_etcd,
    selector_scans_etcd,
    unbounded_list,
)
from kubeheft._rules.repetition import (
    list_polling,
    request_per_item,
    retry_without_backoff,
    watch_restarts_from_scratch,
)
from kubeheft._rules.rule import Rule

__all__ = ["RULES", "Context", "Example", "Fleet", "Load", "Rule", "Thresholds", "adds_load", "identity", "run_rules"]

RULES: tuple[Rule, ...] = (
    list_hits_etcd.RULE,
    limit_ignored.RULE,
    selector_scans_etcd.RULE,
    unbounded_list.RULE,
    events_from_etcd.RULE,
    invalid_request.RULE,
    limit_without_continue.RULE,
    fetches_more_than_it_uses.RULE,
    get_hits_etcd.RULE,
    request_per_item.RULE,
    list_polling.RULE,
    retry_without_backoff.RULE,
    watch_restarts_from_scratch.RULE,
    informer_without_watchlist.RULE,
    unscoped_informer.RULE,
    hidden_informer.RULE,
    duplicate_informer.RULE,
    informer_options_overridden.RULE,
    unshared_etcd_client.RULE,
    etcd_client_own_logger.RULE,
    client_per_call.RULE,
    etcd_watch_starvation.RULE,
    rollout_exceeds_memory.RULE,
    default_service_account.RULE,
)


def run_rules(facts: Sequence[Fact], context: Context, codes: Collection[str]) -> list[Finding]:
    """The findings of the rules in `codes`, one to a call."""
    program = Program(facts, context)
    findings = settle(finding for rule in RULES if rule.code in codes for finding in rule.check(program))
    senders_at: dict[Place, tuple[Sender, ...]] = defaultdict(tuple)
    for fact in facts:
        senders_at[fact.place] += fact.senders if isinstance(fact, Located) else ()

    def with_senders(finding: Finding) -> Finding:
        senders = finding.senders or senders_at[finding.place]
        return replace(finding, senders=senders, per_node=context.fleet_of(finding.place.path, senders).per_node)

    return list(map(with_senders, findings))
