"""Lists the files of a folder that count."""

import os
from collections import Counter
from collections.abc import Container, Iterable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._project.ignored import Ignores
from kubeheft._project.kinds import (
    HEADER_BYTES,
    PYTHON_MARKERS,
    TOOL_FOLDERS,
    Kind,
    Reason,
    is_environment,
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
    links_out: tuple[str, ...] = ()  # to folders outside the project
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


def _without_aliases(sources: list[str], links: Iterable[str]) -> list[str]:
    """The source files, less the links to those that are listed under their own names, and less Emacs' locks."""
    own = set(sources).difference(links)
    return [
        path
        for path in sources
        if path in own or not (os.path.realpath(path) in own or os.path.basename(path).startswith(".#"))
    ]


def walk(top: str, root: str, ignores: Ignores, include_tests: bool, note: Note) -> Listing:
    """The listing of all that counts below `top`, a folder of the project at `root`.

    `ignores` are those of its entries. `note` hears of each folder and file that the listing rests on.
    """
    note(top)
    found: dict[str, list[str]] = {}
    unreadable = []
    links: list[str] = []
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
        if folder != top and is_environment(folder, entries, ignores):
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
            elif entry.is_symlink() and os.path.isdir(entry.path):
                is_skipped = reason_to_skip(entry.path, name, True, ignores, include_tests)
                if not is_skipped and not is_inside(os.path.realpath(entry.path), root):
                    found.setdefault("links_out", []).append(entry.path)
            elif kind := kind_of(entry.path, root):
                if reason := reason_to_skip(entry.path, name, False, ignores, include_tests):
                    reasons.update([reason] * (kind == "sources"))
                else:
                    found.setdefault(kind, []).append(entry.path)
                    links += [entry.path] * entry.is_symlink()
    found["sources"] = _without_aliases(found.get("sources", []), links)
    return Listing(
        **{kind: tuple(sorted(paths)) for kind, paths in found.items()},
        unreadable=tuple(sorted(unreadable)),
        left_out=tuple(sorted(reasons, key=lambda reason: (-reasons[reason], reason))),
    )
