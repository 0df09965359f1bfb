from collections.abc import Iterator

from kubeheft._load.factors import shown
from kubeheft._load.programs import Load
from kubeheft._load.severity import Harm
from kubeheft._rules.example import SERVICE_PROXY, Example, daemon_set
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import costliest_request, guessed, too_large_at_rest
from kubeheft._server import format_bytes


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    if not (memory := facts.apiserver_memory):
        return
    for load, senders in facts.workloads():
        rollout, workload = load.rollout, load.fleet.workload
        if rollout.peak_bytes <= memory:
            continue
        name = f"{workload.kind} {workload.name}" if workload else senders[0].program.name
        event = f"A rollout of {name} starts {load.at_a_time:,} pods at a time, which"
        if workload and workload.is_replaced_by_hand:
            event = f"{name} has the OnDelete strategy, so nothing paces its {load.at_a_time:,} pods. Replacing all"
        event = event if load.at_a_time > 1 else f"One start of {name}"
        added, resting = format_bytes(rollout.added_bytes), format_bytes(rollout.resting_bytes)
        harm: Harm = "fails"
        if rollout.resting_bytes > memory:  # no start could fit, so this one is only as severe as it is large
            harm = "none"
            message = too_large_at_rest(facts.target.cluster, memory)
            message += f". {event} adds {added} on {rollout.kube_version}"
        else:
            message = (
                f"{event} raises an apiserver's memory from {resting} at rest to a peak of"
                f" {format_bytes(rollout.peak_bytes)} on {rollout.kube_version}. That is"
                f" {format_bytes(rollout.peak_bytes - memory)} more than its {format_bytes(memory)}"
            )
        message += f". {guessed(load.start_guesses)}" if load.start_guesses else ""
        place = workload.place if workload else senders[0].program.entry
        versions = tuple(each for each in facts.target.versions if load.start(load.at_a_time, each).peak_bytes > memory)
        suggestions, via = [_suggestion(load, memory)], costliest_request(load)
        yield RULE.finding(
            place,
            message,
            suggestions,
            weight=shown(rollout.added_bytes),
            harm=harm,
            via=via,
            versions=versions,
            senders=senders,
        )


def _suggestion(load: Load, memory: int) -> Suggestion:
    kind = load.fleet.workload.kind if load.fleet.workload else ""
    if load.rollout.resting_bytes > memory:
        return Suggestion("if your cluster is smaller, give its size with --nodes or --cluster")
    if not (fitting := load.starts_that_fit(memory)):
        return Suggestion(
            "make the requests of a start lighter, the costliest first", changes="No rollout is slow enough."
        )
    saving = f"the server then peaks at {format_bytes(load.start(fitting).peak_bytes)}"
    if kind in ("Job", "CronJob"):
        return Suggestion(f"set parallelism: {fitting} or less", saving=saving)
    surge = "" if kind == "StatefulSet" else " and maxSurge: 0"
    changes = "That paces rollouts only. A first install starts every pod at once."
    return Suggestion(
        f"use a RollingUpdate with maxUnavailable: {fitting} or less{surge}", saving=saving, changes=changes
    )


RULE: Rule = Rule(
    code="KH501",
    name="rollout-exceeds-memory",
    summary="The pods that a rollout starts together need more memory than kube-apiserver has.",
    explanation="""\
Each pod that starts sends its lists and syncs its informers, and a rollout starts `maxUnavailable` plus `maxSurge` of
them at a time. The rule adds their requests to what the server holds at rest, as `kubeheft cost` does, and compares the
peak with `apiserver-memory`. Flow control lets in only some of the requests at a time, which bounds that peak. With
`apiservers`, the pods are spread evenly over that many servers.

Where the cluster is too large for that memory before any pod starts, the finding says so. Its severity then follows
what the rollout adds, so a small start is a note.

It only runs when `apiserver-memory` is given, as a flag or a setting. It adds up the files that are checked, so hold a
budget with a run over the whole project. The finding stands at the workload's `kind` line.""",
    examples=(
        Example(
            "go",
            SERVICE_PROXY,
            {"maxUnavailable: 50%": "maxUnavailable: 10"},
            manifest=daemon_set(
                "/app", account="proxy", strategy="  updateStrategy:\n    rollingUpdate:\n      maxUnavailable: 50%\n"
            ),
            apiserver_memory="16Gi",
        ),
    ),
    references=("https://kubernetes.io/docs/tasks/manage-daemon/update-daemon-set/",),
    check=check,
    stands_beside=True,
    needs_apiserver_memory=True,
)
