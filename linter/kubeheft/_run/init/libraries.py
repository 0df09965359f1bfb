"""The versions of client libraries that a project's files name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from kubeheft._clients.registry import client_packages
from kubeheft._errors import InputError
from kubeheft._project.kinds import REQUIREMENTS
from kubeheft._project.reading import parse_toml
from kubeheft._run.survey import Survey

_REQUIREMENT = re.compile(r"\s*([\w.-]+)\s*(?:\[[^]]*\])?[\s(]*([<>=!~][\w<>=!~.*+, ]*)?")
_DISTRIBUTIONS = {"pykube": "pykube-ng"}  # where the name to install is not the one to import


class Pin(NamedTuple):
    path: str
    library: str
    version: str  # or a range; empty for any


def pinned_libraries(run: Survey) -> list[Pin]:
    """Those beside or above the checked files. This only informs, so a file that cannot be read is passed over."""
    above = {folder for file in run.files for folder in Path(file).parents}
    pins: set[Pin] = set()
    for folder in (folder for folder in above if any(map(folder.is_relative_to, run.roots))):
        with suppress(InputError):
            pins.update(_in_go_mod(run, str(folder / "go.mod")))
        paths = (path for pattern in REQUIREMENTS for path in folder.glob(pattern))
        for path in filterfalse(run.workspace.leads_out, paths):
            with suppress(InputError, ValueError, RecursionError):
                pins.update(_in_python_file(run, path))
    return sorted(pins)


def _in_go_mod(run: Survey, path: str) -> Iterator[Pin]:
    module, packages = run.workspace.go_mod(path), client_packages("go")
    for name, required in module.requires.items():
        if re.sub(r"/v\d+$", "", name) in packages and name not in module.local_replaces:
            yield Pin(path, name, required.version)


def _in_python_file(run: Survey, path: Path) -> Iterator[Pin]:
    wanted = {_DISTRIBUTIONS.get(package, _normalised(package)) for package in client_packages("python")}
    text = run.workspace.text(str(path))
    named = _requirements(text.split("\n")) if path.suffix == ".txt" else _in_toml(parse_toml(text))
    for name, version in named:
        if _normalised(name) in wanted:
            yield Pin(str(path), _normalised(name), version)


def _in_toml(document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    match document:
        case {"package": list(locked)}:
            yield from ((str(each.get("name")), _version(each)) for each in locked if isinstance(each, dict))
        case {"project": {"dependencies": list(lines)}}:
            yield from _requirements(lines)
        case {"tool": {"poetry": {"dependencies": dict(versions)}}}:
            yield from ((name, _version(value)) for name, value in versions.items())


def _requirements(lines: list[Any]) -> Iterator[tuple[str, str]]:
    for found in filter(None, map(_REQUIREMENT.match, map(str, lines))):
        yield found[1], (found[2] or "").strip().removeprefix("==")


def _version(value: object) -> str:
    version = value.get("version") if isinstance(value, dict) else value
    return version if isinstance(version, str) else ""


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
