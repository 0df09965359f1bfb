"""Lists the files of a folder that count."""

import os
from collections import Counter
from collections.abc import Callable

from msgspec import Struct

from kubeheft._project.gitignore import Ignores, is_ignored, with_ignore_file
from kubeheft._project.kinds import (
    ENVIRONMENT_MARKERS,
    PYTHON_MARKERS,
    SOURCE_SUFFIXES,
    TOOL_FOLDERS,
    Reason,
    reason_to_skip,
    side_kind,
)

_BESIDE_SOURCE = ("go_mods", "manifests", "dockerfiles", "scripts", "ignored_manifests")


class Listing(Struct, frozen=True):
    """The files of a folder by their kind, as sorted absolute paths."""

    sources: tuple[str, ...] = ()
    go_mods: tuple[str, ...] = ()
    python_roots: tuple[str, ...] = ()
    manifests: tuple[str, ...] = ()  # templates and other files of data too
    dockerfiles: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()  # shell scripts and Makefiles
    ignored_manifests: tuple[
        str, ...
    ] = ()  # by their own names: generated ones, which are often committed all the same
    unreadable: tuple[tuple[str, str], ...] = ()  # folders, each with the cause
    left_out: tuple[Reason, ...] = ()  # why source files or folders were passed over, commonest first


def _is_alias(entry: os.DirEntry[str], top: str) -> bool:
    """Whether an entry is a link to pass over: to a folder, to a source file met anyway, or an Emacs lock."""
    if not entry.is_symlink():
        return False
    target = os.path.realpath(entry.path)
    inside = target.startswith(os.path.join(top, "")) and target.endswith(SOURCE_SUFFIXES)
    return os.path.isdir(target) or (inside and os.path.isfile(target)) or entry.name.startswith(".#")


def walk(top: str, ignores: Ignores, include_tests: bool, note: Callable[[str], None]) -> Listing:
    """The listing of all that counts below `top`.

    `ignores` are those that hold for it from above. `note` hears of each folder and file that the listing rests on.
    """
    note(top)
    sources: list[str] = []
    beside: dict[str, list[str]] = {kind: [] for kind in _BESIDE_SOURCE}
    python_roots = []
    unreadable = []
    reasons: Counter[Reason] = Counter()
    pending = [(top, ignores)]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            unreadable.append((folder, (error.strerror or "unreadable").lower()))
            continue
        if folder != top and not entries.keys().isdisjoint(ENVIRONMENT_MARKERS):
            reasons["vendored"] += 1
            continue
        if ".gitignore" in entries:
            note(entries[".gitignore"].path)
            ignores = with_ignore_file(ignores, folder)
        if not PYTHON_MARKERS.isdisjoint(entries):
            python_roots.append(folder)
        for name, entry in entries.items():
            if entry.is_dir(follow_symlinks=False):
                if name in TOOL_FOLDERS:
                    continue
                note(entry.path)
                if reason := reason_to_skip(entry.path, name, True, ignores, include_tests):
                    reasons[reason] += 1
                else:
                    pending.append((entry.path, ignores))
            elif name.endswith(SOURCE_SUFFIXES):
                if reason := reason_to_skip(entry.path, name, False, ignores, include_tests):
                    reasons[reason] += 1
                elif not _is_alias(entry, top):
                    sources.append(entry.path)
            elif kind := side_kind(name):
                if not is_ignored(ignores, entry.path, False):
                    beside[kind].append(entry.path)
                elif kind == "manifests":
                    beside["ignored_manifests"].append(entry.path)
    return Listing(
        sources=tuple(sorted(sources)),
        python_roots=tuple(sorted(python_roots)),
        **{kind: tuple(sorted(paths)) for kind, paths in beside.items()},
        unreadable=tuple(sorted(unreadable)),
        left_out=tuple(sorted(reasons, key=lambda reason: (-reasons[reason], reason))),
    )
