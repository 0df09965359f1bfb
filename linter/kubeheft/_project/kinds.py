"""What kind of file or folder something is, by its name or its first lines."""

import os.path
import re
from typing import Literal

from kubeheft._project.gitignore import Ignores, is_ignored

Reason = Literal["test", "vendored", "git-ignored"]

SOURCE_SUFFIXES = (".go", ".py")
_MANIFEST_SUFFIXES = (".yaml", ".yml", ".json", ".tpl", ".tmpl", ".gotmpl", ".j2", ".jsonnet", ".libsonnet", ".env")
_IMAGE_NAMES = ("Dockerfile", "Containerfile", "dockerfile")
_SCRIPT_ENDINGS = (".sh", ".bash", ".mk", "Makefile", "makefile", "entrypoint")
PYTHON_MARKERS = frozenset({"pyproject.toml", "setup.py", "setup.cfg"})
ROOT_MARKERS = ("go.work", "go.mod", "pyproject.toml", "setup.py", "kubeheft.toml", ".kubeheft.toml")
ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
TOOL_FOLDERS = frozenset({".git", ".hg", ".svn", "__pycache__", ".mypy_cache", ".ruff_cache", ".pytest_cache"})
_VENDORED_FOLDERS = frozenset(
    {"vendor", "_vendor", "third_party", "node_modules", "site-packages", ".venv", ".tox", ".nox", ".eggs"}
)
_TEST_FOLDER = re.compile(r"((e2e|unit|integration|functional)[-_]?)?tests?|testdata|e2e|testing|conformance")
_TEST_FILE = re.compile(r".*_test\.(go|py)|(test_.*|conftest|tests)\.py")
_BUILD_LINE = re.compile(rb"^//go:build (.*)", re.M)
_TEST_TAG = re.compile(r"(\w+_)?(e2e|integration|conformance|functional|tests?|testing)(_\w+)?")
_GENERATED = re.compile(
    rb"^(?://|#|/\*| \*)?[ \t]*(?:(?:code |auto-?)?generated\b.*\bdo not edit|@generated\b)", re.I | re.M
)
_FIRST_CODE = re.compile(rb"^(?:package|import|from|def|class) ", re.M)
_MAIN_PACKAGE = re.compile(rb"^(?:\xef\xbb\xbf)?package main\b", re.M)
_IMPORT_PATH = re.compile(rb'"([^"\s/]+/[^"\s]*)"')
_PYTHON_FILE = re.compile(rb"""["']([\w./-]+\.py)["']""")
HEADER_BYTES = 8192


def is_generated(data: bytes) -> bool:
    """Whether the comments at the top of a file say that a tool wrote it."""
    header = data[:HEADER_BYTES].removeprefix(b"\xef\xbb\xbf")
    if b"generated" not in header.lower():
        return False
    code = _FIRST_CODE.search(header)
    return _GENERATED.search(header, 0, code.start() if code else len(header)) is not None


def is_of_main_package(data: bytes) -> bool:
    return b"package main" in data[:HEADER_BYTES] and _MAIN_PACKAGE.search(data, 0, HEADER_BYTES) is not None


def imports_and_scripts(data: bytes) -> tuple[list[str], list[str]]:
    """What a Go file seems to import, and the Python files that it names if it runs commands."""
    scripts = _PYTHON_FILE.findall(data) if b"exec.Command" in data else ()
    return list(map(os.fsdecode, _IMPORT_PATH.findall(data, 0, HEADER_BYTES))), list(map(os.fsdecode, scripts))


def is_built_for_tests(data: bytes) -> bool:
    """Whether a Go file is compiled only when a tag such as `test` or `e2e` is given."""
    if b"//go:build" not in data[:HEADER_BYTES] or not (line := _BUILD_LINE.search(data, 0, HEADER_BYTES)):
        return False
    alternatives = (re.split(r"[\s&()]+", each) for each in line[1].decode(errors="replace").split("||"))
    return b"!(" not in line[1] and all(any(map(_TEST_TAG.fullmatch, tags)) for tags in alternatives)


def _is_go_command(path: str) -> bool:
    """Whether it is a folder such as cmd/agent. A pattern for the built binary matches it too, yet Git tracks it."""
    return os.path.basename(os.path.dirname(path)) == "cmd" and os.path.isfile(f"{path}/main.go")


def _is_behave_suite(path: str, name: str) -> bool:
    return name == "features" and os.path.isdir(f"{path}/steps")


def folder_reason(name: str, include_tests: bool) -> Reason | None:
    if name in _VENDORED_FOLDERS:
        return "vendored"
    return "test" if not include_tests and _TEST_FOLDER.fullmatch(name) else None


def reason_to_skip(path: str, name: str, is_folder: bool, ignores: Ignores, include_tests: bool) -> Reason | None:
    if is_folder and (reason := folder_reason(name, include_tests)):
        return reason
    if not include_tests and (_is_behave_suite(path, name) if is_folder else _TEST_FILE.fullmatch(name)):
        return "test"
    return "git-ignored" if is_ignored(ignores, path, is_folder) and not _is_go_command(path) else None


def side_kind(name: str) -> str | None:
    """The field of a listing for a file that says how the source is built or run."""
    if name.endswith(_IMAGE_NAMES) or (name.startswith(_IMAGE_NAMES) and not name.endswith("ignore")):
        return "dockerfiles"
    if name.endswith(_MANIFEST_SUFFIXES):
        return "manifests"
    return "go_mods" if name == "go.mod" else "scripts" if name.endswith(_SCRIPT_ENDINGS) else None
