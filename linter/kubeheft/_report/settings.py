"""The settings in force for some paths."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kubeheft._report.json import SCHEMA, dumped
from kubeheft._report.terminal import Terminal, printable
from kubeheft._report.words import counted, relative
from kubeheft._run.effective_settings import EffectiveSettings, Origin, Override, Setting
from kubeheft._server import GivenSize


def settings_text(paths: Sequence[EffectiveSettings], terminal: Terminal) -> list[str]:
    return [line for each in paths for line in ("", *_section(each, terminal))][1:]


def settings_json(paths: Sequence[EffectiveSettings]) -> str:
    records = [
        {
            "path": relative(str(each.path)),
            "file": each.file and relative(str(each.file)),
            "overrides": [{"number": override.number, "paths": override.paths} for override in each.overrides],
            "left_out": each.left_out,
            "files_with_other_settings": each.files_apart,
            "settings": {key: {"value": _value(one), "from": _origins(one)} for key, one in each.settings.items()},
        }
        for each in paths
    ]
    return dumped({"schema": SCHEMA, "paths": records})


def _section(found: EffectiveSettings, terminal: Terminal) -> Iterator[str]:
    yield terminal.paint(printable(f"Settings for {relative(str(found.path))}"), "bold")
    yield printable(f"File: {relative(str(found.file)) if found.file else 'none'}")
    yield from (printable(f"Override {each.number}: {', '.join(each.paths)}") for each in found.overrides)
    if found.left_out:
        yield f"Not checked: {', '.join(found.left_out)}"
    if found.files_apart:
        yield f"Other settings apply to {counted(found.files_apart, 'file')} below it. Name a file to see its own."
    yield ""
    rows = [(key, ", ".join(_origins(setting)), _spelt(setting)) for key, setting in found.settings.items()]
    yield from terminal.table(("Setting", "From", "Value"), [list(map(printable, row)) for row in rows])


def _value(setting: Setting) -> int | str | list[str] | None:
    return relative(str(setting.value)) if isinstance(setting.value, Path) else setting.value


def _spelt(setting: Setting) -> str:
    match _value(setting):
        case None:
            return "not set"
        case list(items):
            return " ".join(items) or "none"
        case GivenSize(written=written):
            return written
        case int(number):
            return f"{number:,}"
        case text:
            return text


def _origins(setting: Setting) -> list[str]:
    return list(map(_origin, setting.origins)) or ["default"]


def _origin(origin: Origin) -> str:
    if isinstance(origin, Override):
        return f"override {origin.number}"
    return relative(str(origin)) if isinstance(origin, Path) else origin
