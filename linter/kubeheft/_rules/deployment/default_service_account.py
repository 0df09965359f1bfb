from collections.abc import Iterator

from kubeheft._facts import Sender
from kubeheft._rules.example import SERVICE_PROXY, Example, daemon_set
from kubeheft._rules.faults import LARGE_IN_A_CLUSTER
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import costliest_request, guessed
from kubeheft._server import format_bytes

_SUGGESTION = Suggestion(
    "create a ServiceAccount for it, set serviceAccountName, and bind its roles to that account",
    changes="A FlowSchema can then give it a priority level of its own, and audit logs name it.",
)


def _has_no_account(sender: Sender) -> bool:
    return sender.workload is not None and sender.workload.has_token and sender.workload.service_account == "default"


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for load, senders in facts.workloads(_has_no_account):
        if not ((workload := load.fleet.workload) and load.fleet.per_node and load.costliest):
            continue
        large = LARGE_IN_A_CLUSTER * facts.thresholds.warning
        priced = [facts.price(fact) for fact, _ in load.sent]
        at_start = sum(
            each.replicas * size for each in priced if (size := each.estimate.traffic) >= large and each.replicas > 1
        )
        a_minute = 60 * (load.at_rest.polled_bytes + load.at_rest.etcd_bytes)
        is_polling = any(facts.severity(each.weight(each.rate())) == "error" for each in priced)
        if at_start >= facts.thresholds.error or (is_polling and a_minute):
            traffic = (
                f"{format_bytes(at_start)} as they start"
                if at_start > a_minute
                else f"{format_bytes(a_minute)} a minute"
            )
            message = (
                f"{workload.kind} {workload.name} runs under the default ServiceAccount, so its {load.fleet.replicas:,}"
                f" replicas, which read {traffic} on {load.costliest[1].worst.kube_version}, cannot be throttled apart"
                " from other pods"
            )
            made = load.start_guesses if at_start > a_minute else load.polling_guesses
            message += f". {guessed(made)}" if made else ""
            yield RULE.finding(
                workload.place, message, [_SUGGESTION], harm="misbehaves", via=costliest_request(load), senders=senders
            )


RULE: Rule = Rule(
    code="KH502",
    name="default-service-account",
    summary="A heavy client runs on every node under its namespace's default ServiceAccount.",
    explanation="""\
API Priority and Fairness tells clients apart by their user. When an agent on every node overloads the server, an
operator's quickest fix is a FlowSchema that holds that one user back. Under `default`, the same schema also slows
every other pod of the namespace that names no account, and the audit log does not say which of them sent what.

A workload is heavy when all its replicas together read as much as the error threshold, as they start or in a minute of
polling. The finding is a warning, and stands at the workload's `kind` line. Pods that mount no token, or that set
`KUBECONFIG`, do not run as that account, and are left out.""",
    examples=(
        Example(
            "go",
            SERVICE_PROXY,
            {"      containers:": "      serviceAccountName: proxy\n      containers:"},
            manifest=daemon_set("/app"),
        ),
    ),
    references=("https://kubernetes.io/docs/concepts/cluster-administration/flow-control/",),
    check=check,
    stands_beside=True,
)
