"""Recognises the settings of flag, pflag, viper, urfave/cli and kingpin, and those that struct tags declare."""

import re
from collections.abc import Iterator
from typing import Literal

from kubeheft._flow.evaluate.startup import StartupValue, labels_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Known, Opaque, Values
from kubeheft._syntax.tree import Assign, Constant, is_operation, last_name

_FLAG = re.compile(r"(Get)?(?:String|Bool|U?[Ii]nt\d*|Duration|Float64)(?:Slice|Array)?(Var)?(P)?")
_FLAG_READERS = re.compile(r"viper|urfave/cli|Flags\(\)")
_TAG = re.compile(r'([\w-]+):"([^"]*)"')
# The keys of go-flags, caarlos0/env, cleanenv and envconfig.
_NAMED_BY: dict[str, Literal["flag", "environment"]] = {
    "long": "flag",
    "env": "environment",
    "envconfig": "environment",
}
_OF_A_FILE = ("json", "yaml", "toml", "mapstructure")


def flags(flow: Flow, value: Opaque) -> Iterator[StartupValue]:
    at = value.at
    if type(at.node) is Assign:
        yield from _tagged(at, at.node)
    if "kingpin" in value.name and at.name in ("Parse", "MustParse"):
        yield StartupValue("argument", at)
    if not (form := _FLAG.fullmatch(at.name)):
        return
    if "kingpin" in value.name:
        yield from _chained(flow, at, bool(form[0].startswith("Bool")))
    elif len(at.items) == 1 and _FLAG_READERS.search(value.name):
        for label in labels_of(flow, at.items[0]):
            yield StartupValue("flag", at, label, _default_of(flow, label) if "Flags()" in value.name else None)
    elif len(at.items) == 3 + bool(form[2]) + bool(form[3]):
        names = at.items[bool(form[2]) : -2]  # the long one, and any shorthand
        labels = (label for each in names for label in labels_of(flow, each))
        yield from (StartupValue("flag", at, label, flow.values(at.items[-2])) for label in labels)


def _default_of(flow: Flow, label: str) -> Values | None:
    """That of a flag which is read by name, if it is declared in one place."""
    scopes = flow.sources.scopes_with(max(re.split(r"\W", label), key=len))
    calls = (Ref(each, scope) for scope in scopes for each in scope.index.calls if _FLAG.fullmatch(each.name))
    declared = [call for call in calls if call.items[2:] and f'"{label}"' in (each.text for each in call.items[:2])]
    return flow.values(declared[0].items[-2]) if len(declared) == 1 else None


def _tagged(at: Ref, field: Assign) -> Iterator[StartupValue]:
    text = field.value.children()[0] if is_operation(field.value, "other") and field.value else None
    tags = dict(_TAG.findall(text.value)) if type(text) is Constant and isinstance(text.value, str) else {}
    if not tags.keys().isdisjoint(_OF_A_FILE):
        return  # a file may set it too
    written = next((tags[key] for key in ("default", "envDefault", "env-default") if key in tags), "")
    default = (Known(at, written.lower() == "true" if last_name(field.type) == "bool" else written),)
    names = ((kind, tags[key].partition(",")[0]) for key, kind in _NAMED_BY.items() if key in tags)
    yield from (StartupValue(kind, at, name, default) for kind, name in names if name)


def _chained(flow: Flow, at: Ref, is_switch: bool) -> Iterator[StartupValue]:
    """As in `Flag("every", "help").Envar("EVERY").Default("1m").Duration()`."""
    given: dict[str, list[str]] = {}
    call = at.receiver
    while call and call.items:
        given[call.name], call = labels_of(flow, call.items[0]), call.receiver
    texts = given.get("Default", [""])
    default = tuple(Known(at, each.lower() == "true" if is_switch else each) for each in texts) or None
    yield from (StartupValue("flag", at, label, default) for label in given.get("Flag", ()))
    yield from (StartupValue("flag", at, f"no-{label}", default, False) for label in given.get("Flag", ()) if is_switch)
    yield from (StartupValue("environment", at, label, default) for label in given.get("Envar", ()))
