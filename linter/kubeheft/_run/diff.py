"""Compares two revisions of the repository around the working directory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._analysis import Skipped
from kubeheft._errors import InputError
from kubeheft._facts import Located, Sender
from kubeheft._findings import rank
from kubeheft._project.workspace import Workspace
from kubeheft._run.change.blame import blame
from kubeheft._run.change.comparison import Difference, differences
from kubeheft._run.change.edits import Edits, Line
from kubeheft._run.change.revisions import Repository
from kubeheft._run.change.sites import Side
from kubeheft._run.change.totals import ProgramChange, by_program
from kubeheft._run.settings import Flags, Settings
from kubeheft._run.survey import Progress, survey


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


@contextmanager
def compare(
    base: str, head: str | None, paths: Sequence[Path], flags: Flags, progress: Progress | None = None
) -> Iterator[Comparison]:
    """What `head`, or else the working tree, changes under `paths`. The revisions' files last as long as the block."""
    repository = Repository()
    old_commit, new_commit = repository.commits(base, head)
    inside = [_inside(repository.top, path) for path in paths]
    doubts: list[str] = []

    def side(commit: str | None, folder: Path, flags: Flags) -> Side:
        label, top = (commit[:12], folder) if commit else ("the working tree", repository.top)
        if commit and not folder.exists():
            doubts.extend(f"{name} at {label} is not in this clone" for name in repository.export(commit, folder))
        try:
            run = survey(
                Workspace(is_temporary=bool(commit)),
                [top / each for each in inside if (top / each).exists()],
                flags,
                progress,
                "what is sent",
            )
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", f"{label}:")) from None
        return Side(label, top, run, run.resolver.for_file)

    with TemporaryDirectory(prefix="kubeheft-") as name:
        scratch = Path(name).resolve()
        new = side(new_commit, scratch / "head", flags)
        try:
            old = side(old_commit, scratch / "base", flags)
        except InputError as error:  # the change may be the one that mends the settings
            doubts.append(f"{error}; that revision is read with no settings")
            (scratch / "none.toml").touch()
            old = side(old_commit, scratch / "base", replace(flags, config=str(scratch / "none.toml")))
        for path, each in zip(paths, inside, strict=True):
            if not (old.top / each).exists() and not (new.top / each).exists():
                raise InputError(f"{path}: no such file or folder in either revision")
        doubts += [_unread(old, each) for each in old.survey.skipped]
        old, new = _with_node_agents_of(_judged_like(old, new), new), _with_node_agents_of(new, old)
        found = sorted(differences(old, new), key=_worst_first)
        programs = tuple(by_program(old, new, found))
        yield Comparison(repository.top, old, new, _changes(old, new, found), programs, tuple(doubts))


def _inside(top: Path, path: Path) -> Path:
    if not path.resolve().is_relative_to(top):
        raise InputError(f"{path}: outside the repository")
    return path.resolve().relative_to(top)


def _unread(base: Side, skipped: Skipped) -> str:
    return f"{base.inside(skipped.path)} at {base.label} was not read, so its requests count as new: {skipped.reason}"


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

    def fails(difference: Difference) -> bool:
        fault = difference.fault
        return fault is not None and rank(fault.severity) >= rank(head.settings_for(fault.place.path).fail_on)

    return tuple(Change(each, tuple(blame(each, base, head, edits)), fails(each)) for each in found)


def _worst_first(difference: Difference) -> tuple[bool, int, float]:
    return difference.kind in ("removed", "cheaper"), -rank(difference.severity), -difference.size
