"""A FlowSchema and a priority level that hold back an account's lists, for those who cannot change its code."""

import re
import textwrap
from collections.abc import Iterator, Sequence

import yaml

from kubeheft._errors import InputError
from kubeheft._load.throttle import Account, Throttle, throttles
from kubeheft._report.terminal import printable
from kubeheft._report.words import duration
from kubeheft._rules.wording import too_large_at_rest
from kubeheft._server import HAND_SIZE, LONGEST_WAIT, format_bytes, resting_heap
from kubeheft._settings.resolver import Settings

_API = "flowcontrol.apiserver.k8s.io/v1"
_PRECEDENCE = 850  # after the control plane's own schemas, and before those for ServiceAccounts


def flow_schemas(accounts: Sequence[Account], settings: Settings) -> str:
    target, memory = settings.target.current, settings.apiserver_memory
    if memory is None:
        raise InputError("a priority level is sized to the apiserver's memory: give that with --apiserver-memory")
    if resting_heap(target.cluster) > memory:
        raise InputError(f"{too_large_at_rest(target.cluster, memory)}. Give its size with --nodes or --cluster")
    if not (found := list(throttles(accounts, target, memory, settings.apiservers))):
        raise InputError("no account is seen to list or watch anything, so there is nothing to hold back")
    return "---\n".join(
        _commented(each, memory) + yaml.safe_dump_all(_objects(each), sort_keys=False, default_flow_style=None)
        for each in found
    )


def _commented(throttle: Throttle, memory: int) -> str:
    paragraphs = (textwrap.wrap(printable(each), 116) for each in _explanation(throttle, memory))
    return "#\n".join("".join(f"# {line}\n" for line in lines) for lines in paragraphs)


def _explanation(throttle: Throttle, memory: int) -> Iterator[str]:
    account, before, after = throttle.account, throttle.before, throttle.after
    kinds = "all kinds" if None in throttle.resources else ", ".join(each.plural for each in throttle.resources if each)
    yield f"This holds back the lists and watches of {kinds} that {account.name} sends."
    release, peak = f"Kubernetes {after.kube_version}", f"{format_bytes(after.peak_bytes)} of {format_bytes(memory)}"
    if after.at_once == before.at_once and before.added_bytes <= throttle.room:
        yield f"The account fits without it: on {release}, an apiserver's peak memory is {peak} either way."
    else:
        yield (
            f"On {release}, an apiserver then runs {after.at_once:,} of the largest at a time, in place of"
            f" {before.at_once:,}. Its peak memory is {peak}, in place of {format_bytes(before.peak_bytes)}."
            + " The account fits without it."
            * (before.added_bytes <= throttle.room)
        )
    if not throttle.fits:
        yield "That is still too much, and no level is smaller. The requests themselves have to become lighter."
    rejected = f", as about {after.rejected:,} will" * bool(after.rejected)
    yield (
        f"What it slows: sending them all at once takes about {duration(after.seconds)}, in place of"
        f" {duration(before.seconds)}. A request that waits for {LONGEST_WAIT} s gets a 429{rejected}."
        " Informers retry, but other code may fail. Gets and writes are not affected."
    )
    yield "Keep borrowingLimitPercent at 0. A small level that may borrow lets in more lists than the default one."
    if account.namespace == "":
        yield "The manifests do not say which namespace the account is in. Put that in place of `default` below."
    elif account.namespace is None:
        yield "This has no effect if the user is in the group system:masters, which is exempt from flow control."


def _objects(throttle: Throttle) -> list[dict[str, object]]:
    account, resources = throttle.account, throttle.resources
    name = re.sub("[^a-z0-9]+", "-", f"{account.namespace or ''} {account.name[:60]} lists".lower()).strip("-")
    subject: dict[str, object] = {"kind": "User", "user": {"name": account.name}}
    if account.namespace is not None:
        named = {"namespace": account.namespace or "default", "name": account.name}
        subject = {"kind": "ServiceAccount", "serviceAccount": named}
    by_group: dict[str, list[str]] = {}
    for each in filter(None, resources):
        by_group.setdefault("*" if each.group is None else each.group, []).append(each.plural)
    rules = [
        {
            "verbs": ["list", "watch"],
            "apiGroups": [group],
            "resources": kinds,
            "namespaces": ["*"],
            "clusterScope": True,
        }
        for group, kinds in ({"*": ["*"]} if None in resources else by_group).items()
    ]
    queuing = {"queues": 16, "handSize": HAND_SIZE, "queueLengthLimit": 50}
    limited = {
        "nominalConcurrencyShares": throttle.shares,
        "borrowingLimitPercent": 0,
        "limitResponse": {"type": "Queue", "queuing": queuing},
    }
    matching = {
        "matchingPrecedence": _PRECEDENCE,
        "priorityLevelConfiguration": {"name": name},
        "distinguisherMethod": {"type": "ByUser"},
        "rules": [{"subjects": [subject], "resourceRules": rules}],
    }
    specs = {"PriorityLevelConfiguration": {"type": "Limited", "limited": limited}, "FlowSchema": matching}
    return [
        {"apiVersion": _API, "kind": kind, "metadata": {"name": name}, "spec": spec} for kind, spec in specs.items()
    ]
