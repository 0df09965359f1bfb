"""Where a project starts, and which of its files count."""

import os
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from kubeheft._project.gitignore import Ignores, is_ignored, with_ignore_file
from kubeheft._project.reading import read_source

__all__ = ["Listing", "Reason", "is_generated", "left_out", "project_root", "read_source", "walk", "walk_project"]

Reason = Literal["test", "vendored", "git-ignored"]

SOURCE_SUFFIXES = (".go", ".py")
_MANIFEST_SUFFIXES = (".yaml", ".yml", ".json", ".tpl", ".tmpl", ".gotmpl", ".j2", ".jsonnet", ".libsonnet", ".env")
_IMAGE_NAMES = ("Dockerfile", "Containerfile", "dockerfile")
_SCRIPT_ENDINGS = (".sh", ".bash", ".mk", "Makefile", "makefile", "entrypoint")
_BESIDE_SOURCE = ("go_mods", "manifests", "dockerfiles", "scripts", "ignored_manifests")
_PYTHON_MARKERS = frozenset({"pyproject.toml", "setup.py", "setup.cfg"})
_ROOT_MARKERS = ("go.work", "go.mod", "pyproject.toml", "setup.py", "kubeheft.toml", ".kubeheft.toml")
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
_TOOL_FOLDERS = frozenset({".git", ".hg", ".svn", "__pycache__", ".mypy_cache", ".ruff_cache", ".pytest_cache"})
_VENDORED_FOLDERS = frozenset(
    {"vendor", "_vendor", "third_party", "node_modules", "site-packages", ".venv", ".tox", ".nox", ".eggs"}
)
_TEST_FOLDER = re.compile(r"((e2e|unit|integration|functional)[-_]?)?tests?|testdata|e2e")
_TEST_FILE = re.compile(r".*_test\.(go|py)|(test_.*|conftest|tests)\.py")
_GENERATED = re.compile(
    rb"^(?://|#|/\*| \*)?[ \t]*(?:(?:code |auto-?)?generated\b.*\bdo not edit|@generated\b)", re.I | re.M
)
_FIRST_CODE = re.compile(rb"^(?:package|import|from|def|class) ", re.M)
HEADER_BYTES = 8192


class Listing(Struct, frozen=True):
    """Sorted absolute paths."""

    sources: tuple[str, ...]
    go_mods: tuple[str, ...]
    python_roots: tuple[str, ...]
    manifests: tuple[str, ...]  # templates and other files of data too
    dockerfiles: tuple[str, ...]
    scripts: tuple[str, ...]  # shell scripts and Makefiles
    ignored_manifests: tuple[str, ...]  # by their own names: generated ones, which are often committed all the same
    unreadable: tuple[tuple[str, str], ...] = ()  # folders, each with the cause
    left_out: tuple[Reason, ...] = ()  # why source files or folders were passed over, commonest first


def project_root(path: str | Path) -> Path:
    """The top of the project that holds `path`: the same for a file alone as for its tree."""
    path = os.path.abspath(path)
    return Path(_root_of(path if os.path.isdir(path) else os.path.dirname(path), os.getcwd()))


def _root_of(folder: str, working: str) -> str:
    return _marked_above(folder, working) or (working if Path(folder).is_relative_to(working) else folder)


@cache
def _marked_above(folder: str, working: str) -> str | None:
    """The nearest repository that holds the folder, or else the outermost project."""
    markers, (above, name) = _markers_in(folder), os.path.split(folder)
    # Someone who works inside a tests or vendor folder means the project there, not the one that skips it.
    is_top = above == folder or (_folder_reason(name, include_tests=False) and Path(working).is_relative_to(folder))
    outer = None if is_top or ".git" in markers else _marked_above(above, working)
    return outer or (folder if markers else None)


def _markers_in(folder: str) -> list[str]:
    return [marker for marker in (".git", *_ROOT_MARKERS) if os.access(f"{folder}/{marker}", os.F_OK)]


@cache
def walk_project(root: Path) -> Listing:
    return _walk(str(root), _ignores_above(str(root), str(root)), include_tests=False)


def walk(folder: Path, root: Path, *, include_tests: bool = False) -> Listing:
    """The part of the project at `root` that lies in `folder`."""
    if folder == root and not include_tests:
        return walk_project(root)
    if reason := left_out(folder, root, include_tests=include_tests):
        return Listing((), (), (), (), (), (), (), left_out=(reason,))
    return _walk(str(folder), _ignores_above(str(folder), str(root)), include_tests)


@cache
def left_out(path: Path, root: Path, *, include_tests: bool = False) -> Reason | None:
    """Why a walk from `root` would not reach `path`."""
    if path == root:
        return None
    if reason := left_out(path.parent, root, include_tests=include_tests):
        return reason
    is_folder = os.path.isdir(path)
    if is_folder and any(os.path.exists(path / marker) for marker in _ENVIRONMENT_MARKERS):
        return "vendored"
    return _reason(str(path), path.name, is_folder, _ignores_above(str(path), str(root)), include_tests)


def is_generated(data: bytes) -> bool:
    """Whether the comments at the top of a file say that a tool wrote it."""
    header = data[:HEADER_BYTES].removeprefix(b"\xef\xbb\xbf")
    if b"generated" not in header.lower():
        return False
    code = _FIRST_CODE.search(header)
    return _GENERATED.search(header, 0, code.start() if code else len(header)) is not None


def forget() -> None:
    """Drop what is remembered of the disk, for a process that outlives changes to it."""
    for remembered in (_marked_above, walk_project, left_out, _ignores_above, _ignores_in):
        remembered.cache_clear()


@cache
def _ignores_above(path: str, root: str) -> Ignores:
    if path == root:
        return with_ignore_file((), root, os.path.join(".git", "info", "exclude"))
    parent = os.path.dirname(path)
    return _ignores_in(_ignores_above(parent, root), parent)


@cache
def _ignores_in(above: Ignores, folder: str) -> Ignores:
    return with_ignore_file(above, folder)


def _folder_reason(name: str, include_tests: bool) -> Reason | None:
    if name in _VENDORED_FOLDERS:
        return "vendored"
    return "test" if not include_tests and _TEST_FOLDER.fullmatch(name) else None


def _reason(path: str, name: str, is_folder: bool, ignores: Ignores, include_tests: bool) -> Reason | None:
    if is_folder and (reason := _folder_reason(name, include_tests)):
        return reason
    if not is_folder and not include_tests and _TEST_FILE.fullmatch(name):
        return "test"
    return "git-ignored" if is_ignored(ignores, path, is_folder) else None


def _side_kind(name: str) -> str | None:
    """The field of a listing for a file that says how the source is built or run."""
    if name.endswith(_IMAGE_NAMES) or (name.startswith(_IMAGE_NAMES) and not name.endswith("ignore")):
        return "dockerfiles"
    if name.endswith(_MANIFEST_SUFFIXES):
        return "manifests"
    return "go_mods" if name == "go.mod" else "scripts" if name.endswith(_SCRIPT_ENDINGS) else None


def _is_alias(entry: os.DirEntry[str], top: str) -> bool:
    """A link to a folder, or to a source file that the walk meets anyway, or the lock that Emacs leaves."""
    if not entry.is_symlink():
        return False
    target = os.path.realpath(entry.path)
    inside = target.startswith(os.path.join(top, "")) and target.endswith(SOURCE_SUFFIXES)
    return os.path.isdir(target) or (inside and os.path.isfile(target)) or entry.name.startswith(".#")


def _walk(top: str, ignores: Ignores, include_tests: bool) -> Listing:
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
        if folder != top and not entries.keys().isdisjoint(_ENVIRONMENT_MARKERS):
            reasons["vendored"] += 1
            continue
        if ".gitignore" in entries:
            ignores = _ignores_in(ignores, folder)
        if not _PYTHON_MARKERS.isdisjoint(entries):
            python_roots.append(folder)
        for name, entry in entries.items():
            if entry.is_dir(follow_symlinks=False):
                if name in _TOOL_FOLDERS:
                    continue
                if reason := _reason(entry.path, name, True, ignores, include_tests):
                    reasons[reason] += 1
                else:
                    pending.append((entry.path, ignores))
            elif name.endswith(SOURCE_SUFFIXES):
                if reason := _reason(entry.path, name, False, ignores, include_tests):
                    reasons[reason] += 1
                elif not _is_alias(entry, top):
                    sources.append(entry.path)
            elif kind := _side_kind(name):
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
