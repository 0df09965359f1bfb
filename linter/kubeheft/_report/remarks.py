"""What a person should know about a run, whatever its format."""

from typing import TYPE_CHECKING

from kubeheft._report.terminal import printable
from kubeheft._report.words import relative

if TYPE_CHECKING:
    from kubeheft._run.survey import Survey


def not_checked(survey: "Survey") -> list[str]:
    return [printable(f"{relative(each.path)}: not checked: {each.reason}") for each in survey.skipped]


def nothing_checked(survey: "Survey") -> str | None:
    if survey.files:
        return None
    reasons = survey.found.left_out
    if not reasons:
        return "no file was checked" + ("" if survey.skipped else ": found no .go or .py file")
    hint = "; --include-tests checks tests" if "test" in reasons else ""
    return f"no file was checked (left out: {', '.join(reasons)}){hint}"


def assumptions(survey: "Survey") -> list[str]:
    return [printable(f"Priced for {target.describe()}.") for target in survey.targets()]


def daemon_set_hint(survey: "Survey") -> list[str]:
    if not (manifest := survey.unpriced_daemon_set()):
        return []
    advice = 'Give its code `replicas = "per-node"` in the settings, or it is priced as one replica.'
    return [printable(f"{relative(manifest)} defines a DaemonSet. {advice}")]
