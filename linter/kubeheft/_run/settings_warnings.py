"""Settings that are valid, but have no effect where their author surely meant one."""

import os.path
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kubeheft._facts import Informer, Request
from kubeheft._project.reading import Unreadable
from kubeheft._run.survey import Survey
from kubeheft._server import PRESETS, key_of

_HEADER = re.compile(r"""^[ \t]*+\[\[?[ \t]*+([\w.\-"' \t]++)\]""", re.M)
_OUR_TABLES = ("overrides", "thresholds", "programs")


class SettingsWarning(NamedTuple):
    path: str
    message: str


def settings_warnings(run: Survey) -> list[SettingsWarning]:
    return sorted({*_misplaced_tables(run), *_idle_overrides(run), *_misspelt_resources(run)})


def _misplaced_tables(run: Survey) -> Iterator[SettingsWarning]:
    folders = (folder for root in run.found.roots for folder in run.workspace.listing(root).python_roots)
    for folder in folders if run.resolver.flags.config is None else ():
        with suppress(Unreadable):
            path = os.path.join(folder, "pyproject.toml")
            text = run.workspace.text(path) if any(file.startswith(f"{folder}/") for file in run.files) else ""
            for header in map(str.strip, _HEADER.findall(text)):
                if meant := _meant_table(re.sub("[\"' ]", "", header).split(".")):
                    yield SettingsWarning(path, f"the table {header!r} is not read; name it {'.'.join(meant)!r}")


def _meant_table(keys: list[str]) -> list[str] | None:
    if keys[:2] == ["tool", "kubeheft"]:
        return None
    if keys[0] in _OUR_TABLES:
        return ["tool", "kubeheft", *keys]
    name, *rest = keys[1:] if keys[0].lower() in ("tool", "tools") and keys[1:] else keys
    return ["tool", "kubeheft", *rest] if name[:1].lower() == "k" and _is_near(name, "kubeheft", 0.85) else None


def _idle_overrides(run: Survey) -> Iterator[SettingsWarning]:
    for config in run.resolver.configs():
        roots = [root for root in run.found.roots if config.base.is_relative_to(root)]
        patterns = (each for override in config.table.overrides for each in override.paths if each[:1] != "!")
        for pattern in patterns if roots else ():
            if not any(run.resolver.matches(config, (pattern,), path) for path in _all_files(run, roots[0])):
                yield SettingsWarning(str(config.path), f"the override for {pattern!r} matches no Go or Python file")


def _all_files(run: Survey, root: Path) -> Iterator[str]:
    yield from run.files
    yield from run.workspace.listing(root).sources
    yield from run.workspace.listing_below(root, root, include_tests=True).sources


def _misspelt_resources(run: Survey) -> Iterator[SettingsWarning]:
    read = {(fact.resource, fact.place.path) for fact in run.facts if isinstance(fact, Request | Informer)}
    used = {key_of(resource) for resource, _ in read if resource}
    for resource, path in read:
        cluster = run.resolver.for_file(path).target.cluster
        if resource and cluster.name not in PRESETS and cluster.is_guess(resource):
            key = key_of(resource)
            for entry in cluster.collections.keys() - used:
                if _is_near(entry if "." in key else entry.partition(".")[0], key, 0.93):
                    yield SettingsWarning(
                        cluster.name, f"the entry {entry!r} is not used for {key!r}, which the code reads"
                    )


def _is_near(one: str, other: str, likeness: float) -> bool:
    from difflib import SequenceMatcher

    one, other = (re.sub("[-_]", "", each.lower()) for each in (one, other))
    return SequenceMatcher(None, one, other).ratio() >= likeness
