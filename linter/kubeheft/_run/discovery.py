"""Finds the files to check under the paths that a user names."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._analysis import Skipped
from kubeheft._errors import InputError
from kubeheft._project.kinds import Reason, is_built_for_tests, kind_by_name
from kubeheft._project.listing import Listing
from kubeheft._project.reading import Unreadable, is_inside
from kubeheft._project.workspace import Workspace
from kubeheft._settings.resolver import Resolver

Omitted = Literal["generated", "test", "excluded"]
LeftOut = Reason | Omitted | Literal["not Go or Python"]


class Discovery(Struct, frozen=True):
    files: tuple[str, ...]  # absolute and sorted
    skipped: tuple[Skipped, ...]
    left_out: tuple[LeftOut, ...]  # the kinds of file that were passed over on purpose
    omitted: Mapping[str, Omitted]  # the files that their first lines or a setting left out, each with its kind
    listings: Mapping[Path, Listing]  # of each project, by its root, with the manifests that count
    folders: tuple[Path, ...] = ()  # those that were given
    named: frozenset[str] = frozenset()  # the files, and manifests, that were given one by one
    manifests: tuple[str, ...] = ()  # those among them

    @property
    def roots(self) -> tuple[Path, ...]:
        return tuple(self.listings)


def discover(workspace: Workspace, paths: Sequence[Path], resolver: Resolver) -> Discovery:
    """The files to check under `paths`, and what was passed over.

    A file gets the same verdict by name as in a walk, since pre-commit and flake8 pass every file by name.
    """
    include_tests = resolver.flags.include_tests
    candidates: set[str] = set()
    skipped: set[Skipped] = set()
    reasons: set[LeftOut] = set()
    named: set[str] = set()
    folders, manifests = [], []
    located = {given: workspace.locate(given) for given in paths}
    for given, path in located.items():
        if not workspace.exists(str(path)):
            raise InputError(f"{given}: no such file or folder")
        root = workspace.root_of(path)
        if os.path.isdir(path):
            folders.append(path)
            resolver.for_folder(path)  # a bad configuration is an error even with no file below it
            listing = workspace.listing_below(path, root, include_tests)
            candidates.update(listing.sources, (each for each in workspace.insisted if is_inside(each, str(path))))
            skipped.update(Skipped(*folder) for folder in listing.unreadable if not resolver.excludes(folder[0], True))
            reasons.update(listing.left_out)
        elif not workspace.is_source(str(path)):
            reasons.add("not Go or Python")
            manifests += [str(path)] if kind_by_name(path.name) == "manifests" else []
        elif str(path) not in workspace.insisted and (reason := workspace.left_out(path, root, include_tests)):
            reasons.add(reason)
        else:
            named.add(str(path))

    sources = named.union(each for each in candidates if each not in workspace.insisted or workspace.is_source(each))
    files, unreadable, omitted = admitted(workspace, sources, resolver)
    reasons.update(omitted.values())
    roots = sorted(set(map(workspace.root_of, located.values())))
    listings = _with_named(workspace, {root: workspace.listing(root) for root in roots}, manifests, bool(folders))
    for root, listing in listings.items():
        excluded = (each for each in listing.beside_source if resolver.excludes_beside_source(each, root))
        omitted |= dict.fromkeys((each for each in excluded if each not in workspace.insisted), "excluded")
        omitted |= {each: "excluded" for each in listing.links_out if resolver.excludes(each, is_folder=True)}
    return Discovery(
        files=tuple(files),
        skipped=tuple(sorted(skipped.union(unreadable))),
        left_out=tuple(sorted(reasons)),
        omitted=omitted,
        listings={root: listing.without(omitted) for root, listing in listings.items()},
        folders=tuple(folders),
        named=frozenset(named.intersection(files).union(manifests)),
        manifests=tuple(sorted(manifests)),
    )


def admitted(
    workspace: Workspace, candidates: Iterable[str], resolver: Resolver
) -> tuple[list[str], list[Skipped], dict[str, Omitted]]:
    """The source files to check, those that cannot be read, and why others are left out."""
    files, skipped = [], []
    omitted: dict[str, Omitted] = {}
    for file in sorted(candidates):
        may_be_left_out = file not in workspace.insisted
        is_excluded = may_be_left_out and resolver.excludes(file)
        try:
            data = workspace.source(file)
        except Unreadable as error:
            skipped += [] if is_excluded else [Skipped(file, error.reason)]
            continue
        if data is None:
            omitted[file] = "generated"
        elif may_be_left_out and not resolver.flags.include_tests and is_built_for_tests(data):
            omitted[file] = "test"
        elif is_excluded:
            omitted[file] = "excluded"
        else:
            resolver.for_file(file)
            files.append(file)
    return files, skipped, omitted


def _with_named(
    workspace: Workspace, listings: dict[Path, Listing], named: Sequence[str], is_beside_folder: bool
) -> dict[Path, Listing]:
    """The listings of the projects, with the manifests that were given and that no walk of theirs would reach.

    A hook passes every file that changed, so a test's fixture only counts if it is named beside a folder.
    """
    projects = {root: listing for root, listing in listings.items() if listing.sources}
    added: dict[Path, set[str]] = {root: set() for root in projects}
    for root in listings.keys() - projects.keys():  # such as a folder of rendered manifests
        own = [path for path in named if workspace.root_of(path) == root]
        for paths in added.values():
            paths.update(own or listings[root].manifests)
    for path in named:
        root = workspace.root_of(path)
        if root in added and (is_beside_folder or workspace.left_out(Path(path), root, False) == "git-ignored"):
            added[root].add(path)
    merged = {
        root: replace(each, manifests=tuple(sorted({*each.manifests, *added[root]}))) for root, each in projects.items()
    }
    return listings | merged
