"""Says on standard error what a run over source code left out."""

from collections.abc import Iterable

from kubeheft._cli.output import complain, report_newer_releases
from kubeheft._report.remarks import hidden_remarks, not_checked, not_followed, not_read, nothing_checked
from kubeheft._run.hidden import Hidden, pricing_settings
from kubeheft._run.settings_warnings import settings_warnings
from kubeheft._run.survey import Survey
from kubeheft._settings.resolver import Resolver


def report_gaps(survey: Survey, hidden: Iterable[Hidden] = ()) -> None:
    for problem in not_checked(survey):
        complain("error", problem)
    for problem in not_read(survey):
        complain("warning", problem)
    for path, message in settings_warnings(survey):
        complain("warning", f"{path}: {message}")
    for remark in not_followed(survey):
        complain("note", remark)
    for remark in hidden_remarks(hidden):
        complain("note", remark)
    if nothing := nothing_checked(survey):
        complain("warning" if survey.is_trusted else "error", nothing)
    report_newer_releases(survey.targets())


def report_pricing_settings(resolver: Resolver) -> None:
    for path, keys in pricing_settings(resolver):
        complain("note", f"{path}: these prices follow its settings: {', '.join(keys)}")
