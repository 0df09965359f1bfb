"""What a person should know about a run, whatever its format."""

from typing import TYPE_CHECKING

from kubeheft._report.terminal import printable
from kubeheft._report.words import line_of, priced_for, relative

if TYPE_CHECKING:
    from kubeheft._run.survey import Survey

_MOST_BOUNDS = 2


def not_checked(survey: "Survey") -> list[str]:
    return [printable(f"{relative(each.path)}: not checked: {each.reason}") for each in survey.skipped]


def not_read(survey: "Survey") -> list[str]:
    unread = survey.unread_manifests()
    return [
        printable(f"{relative(each.path)}: not read, so its workloads are not counted: {each.reason}")
        for each in unread
    ]


def not_followed(survey: "Survey") -> list[str]:
    bounds = dict(survey.bounds())
    if len(bounds) > _MOST_BOUNDS:
        some = ", ".join(map(line_of, list(bounds)[:_MOST_BOUNDS]))
        return [f"{len(bounds):,} requests are partly unknown, such as {some}; `--format json` says why"]
    return [
        f"{line_of(place)}: partly unknown, as {bound.note} ({line_of(bound.place)})" for place, bound in bounds.items()
    ]


def nothing_checked(survey: "Survey") -> str | None:
    if survey.analysed:
        return None
    reasons = survey.found.left_out
    if not reasons:
        return "no file was checked" + ("" if survey.skipped else ": found no .go or .py file")
    hint = "; --include-tests checks tests" if "test" in reasons else ""
    return f"no file was checked (left out: {', '.join(reasons)}){hint}"


def assumptions(survey: "Survey") -> list[str]:
    return [printable(priced_for(target)) for target in survey.targets()]


def daemon_set_hint(survey: "Survey") -> list[str]:
    if not (workload := survey.unpriced_daemon_set()):
        return []
    where = f"DaemonSet {workload.name} in {relative(workload.place.path)}"
    advice = 'If it does run one, give that program `replicas = "per-node"` in the settings.'
    return [printable(f"{where} is not seen to run any program of this project. {advice}")]
