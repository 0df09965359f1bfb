"""Lints the given paths, and gives the findings that a user sees."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import Sender
from kubeheft._findings import Finding, Severity, rank
from kubeheft._project.workspace import Workspace
from kubeheft._rules import RULES, Context, Fleet, run_rules
from kubeheft._run.baseline import Identity, identify, read_baseline
from kubeheft._run.replicas import largest_fleet
from kubeheft._run.selection import DEFAULT_CODES
from kubeheft._run.settings import Flags, Settings
from kubeheft._run.suppressions import Notice, suppress
from kubeheft._run.survey import Progress, Survey, survey
from kubeheft._server import Target

_NEED_MEMORY = frozenset(rule.code for rule in RULES if rule.needs_apiserver_memory)


class Reported(Struct, frozen=True):
    finding: Finding
    identity: Identity
    ordinal: int  # among the findings with this identity, from 0
    fails: bool  # it is at or above `fail-on`


class Outcome(Struct, frozen=True):
    survey: Survey
    entries: tuple[Reported, ...]  # by path and line
    notices: tuple[Notice, ...]
    suppressed: int
    baselined: int

    @property
    def findings(self) -> list[Finding]:
        return [entry.finding for entry in self.entries]

    @property
    def fails(self) -> bool:
        strict = any(self.survey.resolver.for_file(notice.path).fail_on == "note" for notice in self.notices)
        return strict or any(entry.fails for entry in self.entries)

    def at_least(self, severity: Severity) -> "Outcome":
        """The outcome without its milder findings. One that fails the run is always kept."""
        kept = (each for each in self.entries if each.fails or rank(each.finding.severity) >= rank(severity))
        return replace(self, entries=tuple(kept))

    def dropped_on_newest(self) -> int:
        """How many findings stand at calls where the newest target version alone gives none."""
        doubtful = [finding for finding in self.findings if not self._holds_on_newest(finding)]
        remaining = {finding.place for finding in _raise(self.survey, _newest)} if doubtful else set()
        return sum(finding.place not in remaining for finding in doubtful)

    def _holds_on_newest(self, finding: Finding) -> bool:
        newest = self.survey.resolver.for_file(finding.place.path).target.versions[-1]
        return not finding.versions or newest in finding.versions


def check(
    workspace: Workspace,
    paths: Sequence[Path],
    flags: Flags,
    *,
    progress: Progress | None = None,
    use_baseline: bool = True,
) -> Outcome:
    run = survey(workspace, paths, flags, progress, gets="only mistakes")
    named = {run.resolver.for_file(path).baseline for path in run.files} if use_baseline else set()
    baselines = {path: read_baseline(path) for path in sorted(filter(None, named))}
    raised = _raise(run)
    standing, notices = _apply_comments(run, raised)

    entries = []
    seen: Counter[tuple[Path | None, Identity]] = Counter()
    for finding in standing:
        settings = run.resolver.for_file(finding.place.path)
        identity = identify(workspace, finding, run.sources)
        known = baselines.get(settings.baseline, Counter()) if settings.baseline else Counter()
        if finding.older_code and not known[identity] and known[older := replace(identity, code=finding.older_code)]:
            identity = older
        ordinal = seen[settings.baseline, identity]
        seen[settings.baseline, identity] += 1
        if ordinal >= known[identity]:
            entries.append(Reported(finding, identity, ordinal, rank(finding.severity) >= rank(settings.fail_on)))
    return Outcome(
        run, tuple(entries), tuple(sorted(notices)), len(raised) - len(standing), len(standing) - len(entries)
    )


def _raise(run: Survey, adapt: Callable[[Target], Target] = lambda target: target) -> list[Finding]:
    settings_of = {fact.place.path: run.resolver.for_file(fact.place.path) for fact in run.facts}

    def fleet_of(path: str, senders: Sequence[Sender]) -> Fleet:
        return largest_fleet(settings_at(path, senders), senders)

    def settings_at(path: str, senders: Sequence[Sender]) -> Settings:
        """The settings for a finding at `path`. One in a manifest goes by those of its program's code."""
        if path not in settings_of:
            own = (fact for fact in run.facts if any(sender in getattr(fact, "senders", ()) for sender in senders))
            path = next(own).place.path
        return settings_of[path]

    findings = []
    for settings in dict.fromkeys(settings_of.values()):
        # Rules see every fact, so that an override does not turn one finding per program into two.
        context = Context(
            adapt(settings.target), settings.thresholds, fleet_of, settings.apiserver_memory, settings.apiservers
        )
        raised = run_rules(run.facts, context, settings.codes, settings.ignored)
        findings += [each for each in raised if settings_at(each.place.path, each.senders) is settings]
    return sorted(findings, key=lambda finding: (finding.place, finding.code, finding.message))


def _newest(target: Target) -> Target:
    return target.only(target.versions[-1])


def _apply_comments(run: Survey, findings: Sequence[Finding]) -> tuple[list[Finding], list[Notice]]:
    by_path = defaultdict(list)
    for finding in findings:
        for path in {place.path for place in finding.places}:
            by_path[path].append(finding)
    silenced: set[Finding] = set()
    notices: list[Notice] = []
    annotated = (path for path in run.files if b"kubeheft:" in (run.workspace.source(path) or b""))
    for path in sorted({*by_path, *annotated}):
        judged = partial(_can_judge, run.resolver.for_file(path), path, findings)
        kept, remarks = suppress(path, by_path[path], run.sources, judged, run.resolver.flags.noqa)
        silenced.update(set(by_path[path]).difference(kept))
        notices += remarks
    return [finding for finding in findings if finding not in silenced], notices


def _can_judge(settings: Settings, path: str, findings: Sequence[Finding], codes: frozenset[str]) -> bool:
    """Whether this run can tell that a suppression of these codes is unused.

    A comment may be needed for a rule that is off in this run, or for its module's finding in another run.
    """
    modules = (finding.module for finding in findings if finding.module and finding.code in codes)
    running = settings.codes - _NEED_MEMORY if settings.apiserver_memory is None else settings.codes
    return (codes & DEFAULT_CODES or codes) <= running and not any(
        Path(path).is_relative_to(module) for module in modules
    )
