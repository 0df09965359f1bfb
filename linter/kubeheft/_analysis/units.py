"""Splits a project into units: sets of files in one language that can refer to one another."""

import os.path
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kubeheft._errors import InputError
from kubeheft._facts import Language
from kubeheft._project.gomod import GoMod
from kubeheft._project.kinds import is_built_for_tests
from kubeheft._project.reading import Unreadable
from kubeheft._project.workspace import Workspace
from kubeheft._syntax.source import Source, UnreadableSource

FILES_FOR_A_PROCESS = 100  # fewer do not pay for starting one


class Unit(NamedTuple):
    language: Language
    root: Path
    files: list[str]  # all that flow may look at
    wanted: list[str]  # those whose facts were asked for
    go_mods: list[GoMod]

    @property
    def is_large(self) -> bool:
        return len(self.files) >= FILES_FOR_A_PROCESS

    @property
    def most_shares(self) -> int:
        """Among how many processes it is worth dividing. In Python each would infer the same types all over again."""
        return max(len(self.wanted) // FILES_FOR_A_PROCESS, 1) if self.language == "go" else 1


def units_of(workspace: Workspace, wanted: Iterable[str]) -> Iterator[Unit]:
    by_root: dict[Path, set[str]] = {}
    root_of = cache(lambda folder: workspace.root_of(f"{folder}/any.py"))
    for path in wanted:
        by_root.setdefault(root_of(os.path.dirname(path)), set()).add(path)
    for root, own in sorted(by_root.items()):
        listing = workspace.listing(root)
        files = sorted(own.union(path for path in listing.sources if not _is_for_tests(workspace, path)))
        if any(path.endswith(".go") for path in own):
            modules = list(_read_all(workspace, listing.go_mods))
            groups = _go_groups(workspace, modules)
            for group, members in _grouped([f for f in files if f.endswith(".go")], groups).items():
                if asked := [path for path in members if path in own]:
                    yield Unit(
                        "go", root, members, asked, [m for m in modules if groups[os.path.dirname(m.path)] == group]
                    )
        python = [path for path in files if not path.endswith(".go")]
        for members in _grouped(python, _python_groups(python, listing.python_roots, str(root))).values():
            if asked := [path for path in members if path in own]:
                yield Unit("python", root, members, asked, [])


def sources_of(unit: Unit, workspace: Workspace) -> tuple[list[Source], dict[str, str]]:
    """The files that flow reads, and why some of them are empty."""
    sources, unreadable = [], {}
    for path in unit.files:
        try:
            if (raw := workspace.source(path)) is not None:
                sources.append(Source(path, raw))
        except (Unreadable, UnreadableSource) as error:
            unreadable[path] = getattr(error, "reason", str(error))
            sources.append(Source(path, b""))  # so that an import of it is not taken for one of a library
    return sources, unreadable


def _is_for_tests(workspace: Workspace, path: str) -> bool:
    with suppress(Unreadable):
        return path.endswith(".go") and is_built_for_tests(workspace.source(path) or b"")
    return False


def _read_all(workspace: Workspace, paths: Sequence[str]) -> Iterator[GoMod]:
    for path in paths:
        with suppress(InputError):  # its versions then count as unknown
            yield workspace.go_mod(path)


def _grouped(files: Sequence[str], groups: dict[str, str]) -> dict[str, list[str]]:
    """The files by group. `groups` names that of some folders, and a file goes with the nearest of those above it."""
    members: dict[str, list[str]] = {}

    @cache
    def group_of(folder: str) -> str:
        above = os.path.dirname(folder)
        return groups[folder] if folder in groups else group_of(above) if above != folder else ""

    for path in files:
        members.setdefault(group_of(os.path.dirname(path)), []).append(path)
    return members


def _go_groups(workspace: Workspace, modules: Sequence[GoMod]) -> dict[str, str]:
    """The group of each module's folder. Modules share one when one requires another, or a go.work is above both."""
    groups = {os.path.dirname(module.path): module.path for module in modules}

    def join(one: str, other: str) -> None:
        old, new = groups[one], groups[other]
        groups.update({folder: new for folder, group in groups.items() if group == old})

    by_go_work: dict[str, str] = {}
    for module in modules:
        folder = os.path.dirname(module.path)
        for required in module.requires:
            copies = [os.path.dirname(other.path) for other in modules if other.module == required]
            nearest = max(copies, key=lambda copy: len(os.path.commonpath([copy, folder])), default=None)
            if (provider := module.local_replaces.get(required, nearest)) in groups:
                join(folder, provider or folder)
        if top := next((str(up) for up in Path(module.path).parents if workspace.exists(str(up / "go.work"))), None):
            join(folder, by_go_work.setdefault(top, folder))
    return groups


def _python_groups(files: Sequence[str], python_roots: Sequence[str], root: str) -> dict[str, str]:
    """The group of each Python project's folder.

    All projects of a repository belong together, but for those that have a module of the same name.
    """
    tops = {
        top: top
        for top in python_roots
        if top != root and not any(top.startswith(f"{o}/") for o in python_roots if o != root)
    }
    taken: dict[str, set[str]] = {"": set()}
    groups = {}
    for top, members in _grouped(files, tops).items():
        modules = {path[len(top) :] for path in members if top and path.count("/") > top.count("/") + 1}
        groups[top] = next((group for group, names in taken.items() if names.isdisjoint(modules)), top)
        taken.setdefault(groups[top], set()).update(modules)
    return groups
