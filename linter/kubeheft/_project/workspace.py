"""One view of the files on disk. Nothing else remembers them, so a new workspace sees them afresh."""

import os
from collections.abc import Callable, Mapping
from copy import copy
from pathlib import Path

from kubeheft._project.gitignore import Ignores, with_ignore_file
from kubeheft._project.gomod import GoMod, parse_go_mod
from kubeheft._project.kinds import (
    ENVIRONMENT_MARKERS,
    HEADER_BYTES,
    ROOT_MARKERS,
    SOURCE_SUFFIXES,
    Reason,
    folder_reason,
    imports_and_scripts,
    is_generated,
    is_of_main_package,
    reason_to_skip,
)
from kubeheft._project.listing import Listing, walk
from kubeheft._project.reading import Unreadable, decode, read_bytes

_EXCLUDE = os.path.join(".git", "info", "exclude")


def _note_nothing(path: str) -> None:
    """Not a lambda, since a spawned worker gets the workspace pickled."""


class Workspace:
    """Lists and reads the files of one run.

    Paths are absolute, but for those that `locate` and `root_of` take. A file that cannot be read raises.
    """

    def __init__(self, is_temporary: bool = False, note: Callable[[str], None] = _note_nothing) -> None:
        """`note` hears of each path that something remembered rests on, before that is read."""
        self._note = note
        self.is_temporary = is_temporary  # no later run will find its files at the same paths
        self._working = os.getcwd()
        self._unsaved: Mapping[str, bytes] = {}
        self._sources: dict[str, bytes | None] = {}
        self._tops: dict[str, str | None] = {}
        self._roots: dict[str, Path] = {}
        self._listings: dict[Path, Listing] = {}
        self._ignores: dict[tuple[str, str], Ignores] = {}

    def with_unsaved(self, files: Mapping[Path, bytes]) -> "Workspace":
        """The same view, but with these contents in place of what the disk holds, as for standard input."""
        edited = copy(self)
        edited._unsaved = {str(self.locate(path)): data for path, data in files.items()}
        return edited

    def exists(self, path: str) -> bool:
        return path in self._unsaved or os.path.lexists(path)

    def read(self, path: str, head: int | None = None) -> bytes:
        """All of a file, or its first `head` bytes."""
        return self._unsaved[path][:head] if path in self._unsaved else read_bytes(path, head)

    def text(self, path: str) -> str:
        return decode(self.read(path))

    def go_mod(self, path: str) -> GoMod:
        return parse_go_mod(self.text(path), path)

    def source(self, path: str) -> bytes | None:
        """The contents of a Go or Python file, read once. None for a generated one, which counts as a library."""
        if path in self._unsaved:
            return self._read_source(path)
        if path not in self._sources:
            self._note(path)
            self._sources[path] = self._read_source(path)
        return self._sources[path]

    def is_main_package(self, path: str) -> bool:
        return is_of_main_package(self.source(path) or self.read(path, HEADER_BYTES))

    def named_by_go(self, path: str) -> tuple[list[str], list[str]]:
        """Its imports and scripts. Unlike the whole text, most edits leave them as they are."""
        return imports_and_scripts(self.source(path) or self.read(path))

    def _read_source(self, path: str) -> bytes | None:
        try:
            data = self.read(path)
        except Unreadable:
            if is_generated(self.read(path, HEADER_BYTES)):  # whatever its size
                return None
            raise
        return None if is_generated(data) else data

    def locate(self, path: Path) -> Path:
        """The name that a listing would give to `path`."""
        real = Path(os.path.realpath(path))
        if not os.path.islink(path) or os.path.isdir(real):
            return real
        link = Path(os.path.realpath(path.parent), path.name)
        is_alias = real.suffix in SOURCE_SUFFIXES and os.path.isfile(real) and real.is_relative_to(self.root_of(link))
        return real if is_alias else link

    def root_of(self, path: str | Path) -> Path:
        """The top of the project that holds `path`: the same for a file alone as for its tree."""
        if path in self._sources:  # as it mostly is, and then it is known to be a file
            folder = os.path.dirname(path)
        else:
            folder = os.path.abspath(path if os.path.isdir(path) else os.path.dirname(path))
        if folder not in self._roots:
            is_below = os.path.join(folder, "").startswith(os.path.join(self._working, ""))
            self._roots[folder] = Path(self._top(folder) or (self._working if is_below else folder))
        return self._roots[folder]

    def _top(self, folder: str) -> str | None:
        """The nearest repository that holds the folder, or else the outermost project."""
        if folder not in self._tops:
            self._note(folder)
            markers = [marker for marker in (".git", *ROOT_MARKERS) if os.access(f"{folder}/{marker}", os.F_OK)]
            above, name = os.path.split(folder)
            # Someone who works inside a tests or vendor folder means the project there, not the one that skips it.
            is_worked_in = folder_reason(name, include_tests=False) and Path(self._working).is_relative_to(folder)
            outer = None if above == folder or is_worked_in or ".git" in markers else self._top(above)
            self._tops[folder] = outer or (folder if markers else None)
        return self._tops[folder]

    def listing(self, root: Path) -> Listing:
        """The files of the whole project at `root`, less its tests."""
        if root not in self._listings:
            self._listings[root] = walk(str(root), self._ignores_above(root, root), False, self._note)
        return self._listings[root]

    def listing_below(self, folder: Path, root: Path, include_tests: bool) -> Listing:
        """The part of the project at `root` that lies in `folder`."""
        if folder == root and not include_tests:
            return self.listing(root)
        if reason := self.left_out(folder, root, include_tests):
            return Listing(left_out=(reason,))
        return walk(str(folder), self._ignores_above(folder, root), include_tests, self._note)

    def left_out(self, path: Path, root: Path, include_tests: bool) -> Reason | None:
        """Why a listing from `root` would not reach `path`."""
        if path == root:
            return None
        if reason := self.left_out(path.parent, root, include_tests):
            return reason
        is_folder = os.path.isdir(path)
        if is_folder and any(os.path.exists(path / marker) for marker in ENVIRONMENT_MARKERS):
            return "vendored"
        return reason_to_skip(str(path), path.name, is_folder, self._ignores_above(path, root), include_tests)

    def _ignores_above(self, path: Path, root: Path) -> Ignores:
        if path == root:
            self._note(os.path.join(root, _EXCLUDE))
            return with_ignore_file((), str(root), _EXCLUDE)
        key = str(path.parent), str(root)
        if key not in self._ignores:
            self._note(os.path.join(key[0], ".gitignore"))
            self._ignores[key] = with_ignore_file(self._ignores_above(path.parent, root), key[0])
        return self._ignores[key]
