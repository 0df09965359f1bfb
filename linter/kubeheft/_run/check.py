"""Lints the given paths, and gives the findings that a user sees."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._analysis import Resident
from kubeheft._facts import Fact, Located, Place, Request
from kubeheft._findings import Finding, Severity, rank
from kubeheft._project.workspace import Workspace
from kubeheft._run.fix_trials import with_possible_fix
from kubeheft._run.hidden import Hidden, as_isolated, by_comments, by_settings, hidden_files
from kubeheft._run.identity import Identity, identify
from kubeheft._run.judging import apply_comments, raise_findings
from kubeheft._run.price_lists import kept_prices
from kubeheft._run.relocation import as_seen_from
from kubeheft._run.suppressions import Notice
from kubeheft._run.survey import Progress, Survey, survey
from kubeheft._settings.resolver import Flags, Settings


class Reported(Struct, frozen=True):
    finding: Finding
    identity: Identity
    ordinal: int  # among the findings with this identity, from 0
    fails: bool  # it is at or above `fail-on`


class Outcome(Struct, frozen=True, dict=True):
    survey: Survey
    entries: tuple[Reported, ...]  # by path and line
    notices: tuple[Notice, ...]
    suppressed: Mapping[Finding, Place] = {}  # each with its comment
    baselined: tuple[Finding, ...] = ()
    hints: tuple[tuple[Path, str], ...] = ()  # what should be done about each baseline

    @property
    def findings(self) -> list[Finding]:
        return [entry.finding for entry in self.entries]

    @property
    def fails(self) -> bool:
        strict = any(self.survey.resolver.for_file(notice.path).fail_on == "note" for notice in self.notices)
        return strict or any(entry.fails for entry in self.entries)

    @cached_property
    def hidden(self) -> list[Hidden]:
        """What the project's own comments, baseline and settings keep out of it."""
        run = self.survey
        found = [*by_comments(self.suppressed), *hidden_files(run)]
        for finding in self.baselined if run.resolver.flags.baseline is None and run.resolver.own_configs() else ():
            baseline = run.resolver.for_file(finding.place.path).baseline
            found.append(Hidden("baseline", str(baseline), None, finding.place.path, finding))
        if run.resolver.own_configs():
            failing = (entry.finding for entry in self.entries if entry.fails)
            known = {each.home for each in (*failing, *self.suppressed, *self.baselined)}
            plain = as_isolated(run)
            would_fail = (entry.finding for entry in _judged(plain, use_baseline=False)(plain).entries if entry.fails)
            found += by_settings(run, (each for each in would_fail if each.home not in known))
        return found

    def at_least(self, severity: Severity) -> "Outcome":
        """The outcome without its milder findings. One that fails the run is always kept."""
        kept = (each for each in self.entries if each.fails or rank(each.finding.severity) >= rank(severity))
        return replace(self, entries=tuple(kept))

    def dropped_on_newest(self) -> int:
        """How many findings stand at calls where the newest target version alone gives none."""
        doubtful = [finding for finding in self.findings if not self._holds_on_newest(finding)]
        narrowed, settings_for = cache(_on_newest), self.survey.resolver.for_file
        run = _bearing_on(doubtful, self.survey)
        with kept_prices(run, {narrowed(settings_for(finding.home.path)).target for finding in doubtful}):
            raised = raise_findings(run, lambda path: narrowed(settings_for(path))) if doubtful else []
        remaining = {finding.home for finding in raised}
        return sum(finding.home not in remaining for finding in doubtful)

    def _holds_on_newest(self, finding: Finding) -> bool:
        newest = self.survey.resolver.for_file(finding.home.path).target.versions[-1]
        return not finding.versions or newest in finding.versions


def check(
    workspace: Workspace,
    paths: Sequence[Path],
    flags: Flags,
    *,
    progress: Progress | None = None,
    use_baseline: bool = True,
    looks_beyond: bool = True,
) -> Outcome:
    """With `looks_beyond`, a file that is named also gets the findings that it causes in other files."""
    run = survey(workspace, paths, flags, progress, looks_beyond=looks_beyond)
    return _judged(run, use_baseline)(run)


def check_each(
    workspace: Workspace, files: Sequence[str], flags: Flags, progress: Progress | None, resident: Resident
) -> dict[str, Outcome]:
    """What a check of each file alone gives, for the work of one check."""
    run = survey(workspace, list(map(Path, files)), flags, progress, looks_beyond=True, resident=resident)
    outcome_for = _judged(run, use_baseline=True)
    return {file: outcome_for(run.narrowed_to(file)) for file in files}


def _judged(run: Survey, use_baseline: bool) -> Callable[[Survey], Outcome]:
    """Judges all that was analysed. The function gives the outcome for the survey, or for a part of it."""
    with kept_prices(run, run.targets()):
        standing, silenced, notices = apply_comments(run, raise_findings(run, run.resolver.for_file))
    hidden, worse, hints = _by_baselines(run, standing) if use_baseline else (set(), {}, [])

    def outcome_for(view: Survey) -> Outcome:
        entries = []
        seen: Counter[Identity] = Counter()
        for finding in standing:
            identity = identify(run.workspace, finding, run.sources)
            seen[identity] += 1
            if finding not in hidden and (shown := as_seen_from(view, finding)):
                shown = replace(shown, message=f"{shown.message}. {worse[finding]}") if finding in worse else shown
                shown = with_possible_fix(run, shown)
                fails = rank(finding.severity) >= rank(run.resolver.for_file(finding.place.path).fail_on)
                entries.append(Reported(shown, identity, seen[identity] - 1, fails))
        entries.sort(key=lambda entry: entry.finding.place)
        suppressed = {finding: comment for finding, comment in silenced.items() if as_seen_from(view, finding)}
        baselined = tuple(each for each in standing if each in hidden and as_seen_from(view, each))
        return Outcome(view, tuple(entries), tuple(notices), suppressed, baselined, tuple(hints))

    return outcome_for


def _by_baselines(
    run: Survey, findings: Sequence[Finding]
) -> tuple[set[Finding], dict[Finding, str], list[tuple[Path, str]]]:
    """The findings that baselines hide, those that they know in a milder form, and hints about the baselines."""
    under: dict[Path | None, list[Finding]] = {run.resolver.for_file(path).baseline: [] for path in run.files}
    for finding in findings:
        under.setdefault(run.resolver.for_file(finding.place.path).baseline, []).append(finding)
    hidden: set[Finding] = set()
    worse: dict[Finding, str] = {}
    hints = []
    for path in sorted(filter(None, under)):
        from kubeheft._run.baseline.matching import match

        matched = match(run, under[path], path)
        hidden |= matched.hidden
        worse |= matched.worse
        hints += [(path, matched.hint)] if matched.hint else []
    return hidden, worse, hints


def _bearing_on(findings: Sequence[Finding], run: Survey) -> Survey:
    """The survey without the live requests that have no say in the findings. All have a say in one on a manifest."""
    homes = {finding.home for finding in findings}
    own = [fact for fact in (*run.facts, *run.facts_beyond) if fact.place in homes]
    if len({fact.place for fact in own}) < len(homes):
        return run
    repeats = (repeat for fact in own if isinstance(fact, Located) for repeat in fact.repeats)
    homes.update(place for repeat in repeats for place in repeat.listed_at)

    def kept(facts: Sequence[Fact]) -> tuple[Fact, ...]:
        return tuple(fact for fact in facts if fact.place in homes or not _is_live(fact))

    return replace(run, facts=kept(run.facts), facts_beyond=kept(run.facts_beyond))


def _is_live(fact: Fact) -> bool:
    return isinstance(fact, Request) and fact.source == "live"


def _on_newest(settings: Settings) -> Settings:
    return replace(settings, target=settings.target.only(settings.target.versions[-1]))
