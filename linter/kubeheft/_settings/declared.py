"""The `[programs.*]` settings, as the analysis takes them."""

import os.path
from collections.abc import Iterable, Sequence

from kubeheft._deploy.shipped import Outline, plain_name
from kubeheft._errors import InputError
from kubeheft._facts import Declared, Fact, Located
from kubeheft._settings.config import Config
from kubeheft._settings.selection import suggestion


def declared_programs(configs: Iterable[Config]) -> dict[str, Declared]:
    return {
        name: Declared(None if table.entry is None else _location(str(config.base / table.entry)), table.namespaces)
        for config in configs
        for name, table in config.table.programs.items()
    }


def _location(entry: str) -> str:
    """The location that a declared entry is known by: a Go program's folder, or a Python program's file."""
    entry = os.path.realpath(entry)
    if entry.endswith(".go"):
        return os.path.dirname(entry)
    files = (f"{entry}/{name}.py" for name in ("__main__", "main", "__init__"))
    return next((path for path in files if os.path.isfile(path)), entry)


def check_names(configs: Iterable[Config], facts: Sequence[Fact], shipped: Outline, files: Iterable[str]) -> None:
    """Raises InputError if the settings name a program that does not exist.

    A misspelt name would change nothing and say nothing. Only a run over a whole project can tell.
    """
    known = {sender.program.name for fact in facts if isinstance(fact, Located) for sender in fact.senders}
    # These may be programs that send nothing.
    known |= set(shipped.names)
    scripts = {plain_name(path, shipped.root) for path in files if not path.endswith(".go")}
    for config in (config for config in configs if config.base.is_relative_to(shipped.root)):
        for name, table in config.table.programs.items():
            if table.entry is None and name.partition(" ")[0] not in {
                each.partition(" ")[0] for each in known | scripts
            }:
                hint = suggestion(name, known) or "; `kubeheft cost` lists the programs, and `entry` declares one"
                raise InputError(f"{config.path}: there is no program named {name!r}{hint}")
