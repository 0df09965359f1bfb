"""Finds the files to check under the paths that a user names."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from kubeheft._analysis import Skipped
from kubeheft._errors import InputError
from kubeheft._project.kinds import SOURCE_SUFFIXES, is_built_for_tests, side_kind
from kubeheft._project.reading import Unreadable
from kubeheft._project.workspace import Workspace
from kubeheft._run.settings import Resolver


class Discovery(Struct, frozen=True):
    files: tuple[str, ...]  # absolute and sorted
    skipped: tuple[Skipped, ...]
    left_out: tuple[str, ...]  # the kinds of file that were passed over on purpose
    roots: tuple[Path, ...]
    named: frozenset[str] = frozenset()  # the files, and manifests, that were given one by one
    manifests: tuple[str, ...] = ()  # those among them


def discover(workspace: Workspace, paths: Sequence[Path], resolver: Resolver) -> Discovery:
    """The files to check under `paths`, and what was passed over.

    A file gets the same verdict by name as in a walk, since pre-commit and flake8 pass every file by name.
    """
    include_tests = resolver.flags.include_tests
    candidates: set[str] = set()
    skipped: set[Skipped] = set()
    reasons: set[str] = set()
    roots = set()
    named: set[str] = set()
    manifests = []
    for given in paths:
        path = workspace.locate(given)
        if not workspace.exists(str(path)):
            raise InputError(f"{given}: no such file or folder")
        roots.add(root := workspace.root_of(path))
        if os.path.isdir(path):
            resolver.for_folder(path)  # a bad configuration is an error even with no file below it
            listing = workspace.listing_below(path, root, include_tests)
            candidates.update(listing.sources)
            skipped.update(Skipped(*folder) for folder in listing.unreadable if not resolver.excludes(folder[0], True))
            reasons.update(listing.left_out)
        elif path.suffix not in SOURCE_SUFFIXES:
            reasons.add("not .go or .py")
            manifests += [str(path)] if side_kind(path.name) == "manifests" else []
        elif reason := workspace.left_out(path, root, include_tests):
            reasons.add(reason)
        else:
            candidates.add(str(path))
            named.add(str(path))

    files, unreadable, passed_over = admitted(workspace, candidates, resolver)
    return Discovery(
        tuple(files),
        tuple(sorted(skipped.union(unreadable))),
        tuple(sorted(reasons | passed_over)),
        tuple(sorted(roots)),
        frozenset(named.intersection(files).union(manifests)),
        tuple(sorted(manifests)),
    )


def admitted(
    workspace: Workspace, candidates: Iterable[str], resolver: Resolver
) -> tuple[list[str], list[Skipped], set[str]]:
    """The source files to check, those that cannot be read, and why others are left out."""
    files, skipped, reasons = [], [], set()
    for file in sorted(candidates):
        if resolver.excludes(file):
            reasons.add("excluded")
            continue
        try:
            data = workspace.source(file)
        except Unreadable as error:
            skipped.append(Skipped(file, error.reason))
            continue
        if data is None or (not resolver.flags.include_tests and is_built_for_tests(data)):
            reasons.add("generated" if data is None else "test")
            continue
        resolver.for_file(file)
        files.append(file)
    return files, skipped, reasons
