"""Lists the files of a folder that count."""

import os
from collections import Counter
from collections.abc import Container
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._project.ignored import Ignores
from kubeheft._project.kinds import (
    ENVIRONMENT_MARKERS,
    HEADER_BYTES,
    PYTHON_MARKERS,
    TOOL_FOLDERS,
    Kind,
    Reason,
    kind_by_name,
    kind_of_script,
    may_be_script,
    reason_to_skip,
)
from kubeheft._project.reading import Note, Unreadable, is_inside, read_bytes


class Listing(Struct, frozen=True):
    """The files of a folder by their kind, as sorted absolute paths."""

    sources: tuple[str, ...] = ()
    go_mods: tuple[str, ...] = ()
    python_roots: tuple[str, ...] = ()
    manifests: tuple[str, ...] = ()  # templates and other files of data too
    dockerfiles: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()  # shell scripts and Makefiles
    unreadable: tuple[tuple[str, str], ...] = ()  # folders, each with the cause
    left_out: tuple[Reason, ...] = ()  # why source files or folders were passed over, commonest first

    @property
    def beside_source(self) -> tuple[str, ...]:
        """The files that say how the source is built and run."""
        return *self.manifests, *self.dockerfiles, *self.scripts

    def without(self, paths: Container[str]) -> "Listing":
        """The same source, with some of the files beside it left out."""
        kinds = self.manifests, self.dockerfiles, self.scripts
        manifests, dockerfiles, scripts = (tuple(path for path in kind if path not in paths) for kind in kinds)
        return replace(self, manifests=manifests, dockerfiles=dockerfiles, scripts=scripts)


def kind_of(path: str, root: str) -> Kind | None:
    """The field of a listing that a file of the project at `root` belongs in."""
    name = os.path.basename(path)
    if (kind := kind_by_name(name)) or not may_be_script(name):
        return kind
    with suppress(Unreadable):
        return kind_of_script(read_bytes(path, HEADER_BYTES, within=root))
    return None


def _is_alias(entry: os.DirEntry[str], top: str) -> bool:
    """Whether an entry is a link to pass over: to a folder, to a source file met anyway, or an Emacs lock."""
    if not entry.is_symlink():
        return False
    target = os.path.realpath(entry.path)
    is_met = is_inside(target, top) and os.path.isfile(target) and kind_of(target, top) == "sources"
    return os.path.isdir(target) or is_met or entry.name.startswith(".#")


def walk(top: str, root: str, ignores: Ignores, include_tests: bool, note: Note) -> Listing:
    """The listing of all that counts below `top`, a folder of the project at `root`.

    `ignores` are those of its entries. `note` hears of each folder and file that the listing rests on.
    """
    note(top)
    found: dict[str, list[str]] = {}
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
        if not PYTHON_MARKERS.isdisjoint(entries):
            found.setdefault("python_roots", []).append(folder)
        for name, entry in entries.items():
            if entry.is_dir(follow_symlinks=False):
                if name in TOOL_FOLDERS:
                    continue
                note(entry.path)
                if reason := reason_to_skip(entry.path, name, True, ignores, include_tests):
                    reasons[reason] += 1
                else:
                    pending.append((entry.path, ignores.inside(entry.path)))
            elif kind := kind_of(entry.path, root):
                if reason := reason_to_skip(entry.path, name, False, ignores, include_tests):
                    reasons.update([reason] * (kind == "sources"))
                elif kind != "sources" or not _is_alias(entry, top):
                    found.setdefault(kind, []).append(entry.path)
    return Listing(
        **{kind: tuple(sorted(paths)) for kind, paths in found.items()},
        unreadable=tuple(sorted(unreadable)),
        left_out=tuple(sorted(reasons, key=lambda reason: (-reasons[reason], reason))),
    )
