"""The JSON schema of the settings, for editors."""

from typing import Any

import msgspec

from kubeheft._rules import RULES
from kubeheft._server import PRESETS
from kubeheft._settings.config import SettingsTable
from kubeheft._settings.selection import selectors

_DRAFT = "http://json-schema.org/draft-07/schema#"  # the newest that all editors read
_DEFINITION = "#/definitions/{name}"
_NULL = {"type": "null"}


def settings_schema() -> dict[str, Any]:
    _, tables = msgspec.json.schema_components([SettingsTable], ref_template=_DEFINITION)
    for table in tables.values():
        table["properties"] = {key: _for_toml(key, value) for key, value in table["properties"].items()}
    prefixes = {rule.code[:length] for rule in RULES for length in range(len("KH"), len(rule.code))}
    top = tables.pop(SettingsTable.__name__)
    rules = {"Rules": {"enum": sorted({*selectors(), *prefixes})}}
    return {"$schema": _DRAFT, **top, "title": "kubeheft", "definitions": tables | rules}


def _for_toml(key: str, value: dict[str, Any]) -> dict[str, Any]:
    """A key's schema with the words that it takes, and without null, which stands for a key that is left out."""
    kinds = [kind for kind in value.get("anyOf", ()) if kind != _NULL]
    value = {word: each for word, each in value.items() if word not in ("anyOf", "default")}
    value |= {"anyOf": kinds} if len(kinds) > 1 else next(iter(kinds), {})
    if key in ("select", "ignore"):
        value["items"] = {"$ref": _DEFINITION.format(name="Rules")}
    elif key == "cluster":
        value["examples"] = list(PRESETS)
    return value
