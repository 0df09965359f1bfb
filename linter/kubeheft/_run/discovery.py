"""From the paths a user names to the files that are checked."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from kubeheft._analysis import Skipped
from kubeheft._errors import InputError
from kubeheft._project.files import HEADER_BYTES, SOURCE_SUFFIXES, is_generated, left_out, project_root, walk
from kubeheft._project.reading import Unreadable, read_source
from kubeheft._run.settings import Resolver


class Discovery(Struct, frozen=True):
    files: Mapping[str, bytes]  # by absolute path, sorted
    skipped: tuple[Skipped, ...]
    left_out: tuple[str, ...]  # the kinds of file that were passed over on purpose
    roots: tuple[Path, ...]


def discover(paths: Sequence[Path], resolver: Resolver, unsaved: Mapping[str, bytes]) -> Discovery:
    """A file gets the same verdict by name as in a walk, since pre-commit and flake8 pass every file by name."""
    include_tests = resolver.flags.include_tests
    candidates: set[str] = set()
    skipped: set[Skipped] = set()
    reasons: set[str] = set()
    roots = set()
    for given in paths:
        path = locate(given)
        if str(path) not in unsaved and not os.path.lexists(path):
            raise InputError(f"{given}: no such file or folder")
        roots.add(root := project_root(path))
        if os.path.isdir(path):
            resolver.for_folder(path)  # a bad configuration is an error even with no file below it
            listing = walk(path, root, include_tests=include_tests)
            candidates.update(listing.sources)
            skipped.update(Skipped(*folder) for folder in listing.unreadable if not resolver.excludes(folder[0], True))
            reasons.update(listing.left_out)
        elif path.suffix not in SOURCE_SUFFIXES:
            reasons.add("not .go or .py")
        elif reason := left_out(path, root, include_tests=include_tests):
            reasons.add(reason)
        else:
            candidates.add(str(path))

    files = {}
    for file in sorted(candidates):
        if resolver.excludes(file):
            reasons.add("excluded")
            continue
        try:
            data = unsaved[file] if file in unsaved else _read(file)
        except Unreadable as error:
            skipped.add(Skipped(file, error.reason))
            continue
        if is_generated(data):
            reasons.add("generated")
            continue
        resolver.for_file(file)
        files[file] = data
    return Discovery(files, tuple(sorted(skipped)), tuple(sorted(reasons)), tuple(sorted(roots)))


def _read(file: str) -> bytes:
    """A generated file is left out whatever its size."""
    try:
        return read_source(file)
    except Unreadable:
        if is_generated(header := read_source(file, HEADER_BYTES)):
            return header
        raise


def locate(path: Path) -> Path:
    """The name that a walk would give to `path`."""
    real = Path(os.path.realpath(path))
    if not os.path.islink(path) or os.path.isdir(real):
        return real
    link = Path(os.path.realpath(path.parent), path.name)
    alias = real.suffix in SOURCE_SUFFIXES and os.path.isfile(real) and real.is_relative_to(project_root(link))
    return real if alias else link
