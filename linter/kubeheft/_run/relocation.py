"""Where only some files are checked, moves a finding that one of them causes to that file's line."""

from msgspec.structs import replace

from kubeheft._deploy.shipped import shapes
from kubeheft._facts import Located, Place, Via, whole_line
from kubeheft._findings import Finding
from kubeheft._run.identity import from_root
from kubeheft._run.survey import Survey


def as_seen_from(run: Survey, finding: Finding) -> Finding | None:
    """The finding as those who asked for the survey's files should see it. None if it is not their concern."""
    if finding.place.path in run.asked:
        return finding
    if finding.place.path not in run.analysed:  # in a manifest
        programs = {sender.program for fact in run.facts if isinstance(fact, Located) for sender in fact.senders}
        if any(sender.program in programs for sender in finding.senders):
            return finding
    if finding.module and not run.found.manifests:
        return None
    cause = next((place for place in finding.causes if place.path in run.found.named), None)
    cause = cause or _in_chart_settings(run, finding)
    return _moved(run, finding, cause) if cause else None


def _in_chart_settings(run: Survey, finding: Finding) -> Place | None:
    """The top of a named file of values, or kustomization, that lies above a manifest which causes the finding."""
    paths = [place.path for place in (finding.place, *finding.causes) if place.path not in run.analysed]
    values = {path for _, given in run.installed() for path in given.values}
    shaping = (each for each in run.found.manifests if any(each in values or shapes(each, path) for path in paths))
    return next((whole_line(each, 1) for each in shaping), None)


def _moved(run: Survey, finding: Finding, cause: Place) -> Finding:
    home = finding.home
    where = f"{from_root(run.workspace, home.path, home.path)}:{home.line}"
    via = (step for step in finding.via if (step.place.path, step.place.line) != (cause.path, cause.line))
    return replace(
        finding,
        place=cause,
        about=home,
        message=f"{finding.message}. This line causes that at {where}",
        via=(*via, Via(finding.place, "a check of the whole project reports it here")),
        fix=finding.fix if finding.fix and finding.fix.place.path == cause.path else None,
    )
