"""Compares two revisions of the repository around the working directory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._analysis import Skipped
from kubeheft._changes.blame import blame
from kubeheft._changes.comparison import Difference, differences
from kubeheft._changes.edits import Edits, Line
from kubeheft._changes.revisions import Repository
from kubeheft._changes.sites import Side
from kubeheft._changes.totals import ProgramChange, by_program
from kubeheft._changes.trees import Tree
from kubeheft._errors import InputError
from kubeheft._facts import Located, Sender
from kubeheft._findings import rank
from kubeheft._run.hidden import Hidden, as_isolated, by_comments, by_settings, hidden_files
from kubeheft._run.survey import Progress
from kubeheft._settings.resolver import Flags, Settings


class Change(Struct, frozen=True):
    difference: Difference
    causes: tuple[Line, ...]  # at least one
    fails: bool


class Comparison(Struct, frozen=True):
    top: Path  # of the repository
    base: Side
    head: Side
    changes: tuple[Change, ...]  # worst first
    programs: tuple[ProgramChange, ...]
    doubts: tuple[str, ...]  # what could not be read, where that does not spoil the run
    hidden: tuple[Hidden, ...]  # what the later revision's own settings and comments keep out of the changes

    @property
    def is_trusted(self) -> bool:
        """Whether the later revision was read. With all of its code left out, nothing was compared."""
        run = self.head.survey
        return run.is_trusted and bool(run.analysed or not run.found.left_out)


@contextmanager
def compare(
    base: str, head: str | None, paths: Sequence[Path], flags: Flags, progress: Progress | None = None
) -> Iterator[Comparison]:
    """What `head`, or else the working tree, changes under `paths`. The revisions' files last as long as the block."""
    repository = Repository()
    old_commit, new_commit = repository.commits(base, head)
    inside = [_inside(repository.top, path) for path in paths]
    moved = repository.moved_submodules(old_commit, new_commit)
    doubts = [f"{name} is a submodule, and what changed in it was not compared" for name in moved]
    with TemporaryDirectory(prefix="kubeheft-") as name:
        scratch = Path(name).resolve()
        later = Tree(repository, new_commit, scratch / "head", inside)
        earlier = Tree(repository, old_commit, scratch / "base", inside)
        later.list_files(flags)
        try:
            earlier.list_files(flags)
        except InputError as error:  # the change may be the one that fixes the settings
            doubts.append(f"{error}; that revision is read with no settings")
            (scratch / "none.toml").touch()
            earlier.list_files(replace(flags, config=str(scratch / "none.toml")))
        for path, each in zip(paths, inside, strict=True):
            if not (earlier.top / each).exists() and not (later.top / each).exists():
                raise InputError(f"{path}: no such file or folder in either revision")
        new = later.analyse(earlier, progress)
        try:
            old = earlier.analyse(later, progress)
        except InputError as error:  # the change may be the one that adds the chart
            doubts.append(f"{error}; that revision is read as it ships")
            old = earlier.analyse(later, progress, as_shipped=True)
        doubts += _same_in_both(old, new)
        doubts += [_unread(old, each) for each in old.survey.skipped]
        old, new = _with_node_agents_of(old, new), _with_node_agents_of(new, old)
        old = _judged_like(_without_unread(old, new), new)
        found = sorted(differences(old, new), key=_worst_first)
        programs, hidden = tuple(by_program(old, new, found)), tuple(_hidden(old, new, found))
        yield Comparison(repository.top, old, new, _changes(old, new, found), programs, tuple(doubts), hidden)


def _hidden(base: Side, head: Side, found: Sequence[Difference]) -> Iterator[Hidden]:
    """The changed files that were left out, and what would fail the change under `--isolated` and does not."""
    for each in hidden_files(head.survey):
        if head.survey.sources.data(each.path) != base.survey.sources.data(str(base.top / head.inside(each.path))):
            yield each
    if not head.survey.resolver.own_configs() and not head.silenced:
        return
    runs = as_isolated(base.survey), as_isolated(head.survey)
    old, new = (
        Side(side.label, side.top, run, run.resolver.for_file) for side, run in zip((base, head), runs, strict=True)
    )
    failing = {each.fault.home for each in found if each.fault and _fails(each, head)}
    faults = (each.fault for each in differences(old, new) if each.fault and _fails(each, new))
    for fault in (each for each in faults if each.home not in failing):
        if comment := next((at for finding, at in head.silenced.items() if finding.home == fault.home), None):
            yield from by_comments({fault: comment})
        elif head.survey.resolver.own_configs():
            yield from by_settings(head.survey, [fault])


def _inside(top: Path, path: Path) -> Path:
    if not path.resolve().is_relative_to(top):
        raise InputError(f"{path}: outside the repository")
    return path.resolve().relative_to(top)


def _same_in_both(base: Side, head: Side) -> list[str]:
    old, new = ({path for _, given in side.survey.installed() for path in given.manifests} for side in (base, head))
    return [
        f"{path}: these manifests stand for both revisions, so no change of them is seen"
        for path in sorted(old & new)[:1]
    ]


def _unread(base: Side, skipped: Skipped) -> str:
    return f"{base.inside(skipped.path)} at {base.label} was not read, so its requests count as new: {skipped.reason}"


def _without_unread(base: Side, head: Side) -> Side:
    """The base without the calls of files that the head could not read, which would seem to have been removed."""
    unread = {str(base.top / head.inside(each.path)) for each in head.survey.skipped}
    facts = tuple(fact for fact in base.survey.facts if fact.place.path not in unread)
    return replace(base, survey=replace(base.survey, facts=facts))


def _judged_like(base: Side, head: Side) -> Side:
    """The base under the head's rules and cluster, so that a change of those is no change of load."""

    @cache
    def merged(own: Settings, later: Settings) -> Settings:
        return replace(later, component=own.component, programs=own.programs)

    def settings_for(path: str) -> Settings:
        return merged(base.settings_for(path), head.settings_for(str(head.top / base.inside(path))))

    return replace(base, settings_for=settings_for)


def _with_node_agents_of(side: Side, other: Side) -> Side:
    """A program that selects by its own node in one revision ran on every node in the other too."""
    senders = (sender for fact in other.survey.facts if isinstance(fact, Located) for sender in fact.senders)
    agents = {sender.program.name for sender in senders if sender.own_node}

    def as_agent(sender: Sender) -> Sender:
        is_agent = sender.program.name in agents and not (sender.own_node or sender.workload)
        return replace(sender, own_node=sender.program.entry) if is_agent else sender

    facts = (
        replace(fact, senders=tuple(map(as_agent, fact.senders))) if isinstance(fact, Located) else fact
        for fact in side.survey.facts
    )
    return replace(side, survey=replace(side.survey, facts=tuple(facts))) if agents else side


def _changes(base: Side, head: Side, found: list[Difference]) -> tuple[Change, ...]:
    moves = ((each.before.site.path, each.after.site.path) for each in found if each.before and each.after)
    edits = Edits(base, head, {old: new for old, new in moves if not (head.top / old).exists()})
    return tuple(Change(each, tuple(blame(each, base, head, edits)), _fails(each, head)) for each in found)


def _fails(difference: Difference, head: Side) -> bool:
    fault = difference.fault
    return fault is not None and rank(fault.severity) >= rank(head.settings_for(fault.place.path).fail_on)


def _worst_first(difference: Difference) -> tuple[bool, int, float]:
    return difference.kind in ("removed", "cheaper"), -rank(difference.severity), -difference.size
