"""Recognises the settings of flag, pflag, viper, urfave/cli and kingpin, and those that struct tags declare."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from kubeheft._flow.evaluate.startup import StartupValue, labels_of
from kubeheft._flow.evaluate.uses import Use
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Known, Opaque
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Assign, Call, Composite, Constant, is_operation, last_name, walk

_FLAG = re.compile(r"(Get)?(?:String|Bool|U?[Ii]nt\d*|Duration|Float64)(?:Slice|Array)?(Var)?(P)?")
_FLAG_READERS = re.compile(r"viper|urfave/cli|Flags\(\)")
_GATES = re.compile(r"k8s\.io/(component-base/featuregate|apiserver/pkg/util/feature)\.")
_TAG = re.compile(r'([\w-]+):"([^"]*)"')
# The keys of go-flags, caarlos0/env, cleanenv and envconfig.
_NAMED_BY: dict[str, Literal["flag", "environment"]] = {
    "long": "flag",
    "env": "environment",
    "envconfig": "environment",
}
_FIELDS: dict[str, Literal["flag", "environment"]] = {
    "Name": "flag",
    "Aliases": "flag",
    "EnvVar": "environment",
    "EnvVars": "environment",
    "Sources": "environment",
}
_OF_A_FILE = ("json", "yaml", "toml", "mapstructure")


def flags(flow: Flow, value: Opaque) -> Iterator[StartupValue]:
    at = value.at
    if type(at.node) is Assign:
        yield from _tagged(at, at.node)
    if is_operation(at.parent, "&"):  # where urfave/cli stores a flag
        yield from (found for each, _ in islice(at.ancestors(), 2, 3) for found in _described(flow, at.to(each)))
    if "kingpin" in value.name and at.name in ("Parse", "MustParse"):
        yield StartupValue("argument", at)
    if at.name == "Enabled" and len(at.items) == 1 and _GATES.match(value.name):
        yield from (found for label in labels_of(flow, at.items[0]) for found in _gate(flow, label))
    if not (form := _FLAG.fullmatch(at.name)):
        return
    if "kingpin" in (flow.callee(at) if form[2] and type(at.node) is Call else value.name):
        yield from _chained(flow, at, bool(form[0].startswith("Bool")))
    elif len(at.items) == 1 and _FLAG_READERS.search(value.name):
        for label in labels_of(flow, at.items[0]):
            declared = _declared(flow, label) or [StartupValue("flag", at, label)]
            is_in_a_file = "viper" in value.name and bool(flow.sources.files_with("ReadInConfig"))
            if "viper" in value.name and any(flow.calls_named("AutomaticEnv")):
                declared = [*declared, declared[0]._replace(kind="environment", label=_variable_for(flow, label))]
            yield from (each._replace(is_in_a_file=is_in_a_file) for each in declared)
    else:
        yield from _bound(flow, at)


def _variable_for(flow: Flow, key: str) -> str:
    prefixes = (
        text for call in flow.calls_named("SetEnvPrefix") for each in call.items for text in labels_of(flow, each)
    )
    return re.sub(r"\W", "_", "_".join([*islice(prefixes, 1), key])).upper()


def _bound(flow: Flow, call: Ref) -> Iterator[StartupValue]:
    """As flag and pflag declare one, in `DurationVarP(&every, "every", "e", time.Minute, "help")`."""
    if (form := _FLAG.fullmatch(call.name)) and len(call.items) == 3 + bool(form[2]) + bool(form[3]):
        names = call.items[bool(form[2]) : -2]  # the long one, and any shorthand
        labels = (label for each in names for label in labels_of(flow, each))
        yield from (StartupValue("flag", call, label, flow.values(call.items[-2])) for label in labels)


def _described(flow: Flow, literal: Ref) -> Iterator[StartupValue]:
    """As urfave/cli declares one, in `DurationFlag{Name: "every", Value: time.Minute}`."""
    if type(literal.node) is Composite and last_name(literal.node.type).endswith("Flag"):
        default = tuple(value for each in literal.keywords("Value") for value in flow.values(each))
        for key, kind in _FIELDS.items():
            named = (part for each in literal.keywords(key) for part in each.elements or each.items or [each])
            yield from (
                StartupValue(kind, literal, label, default) for each in named for label in labels_of(flow, each)
            )


@remembered
def _declared(flow: Flow, label: str) -> list[StartupValue]:
    """A setting that is read by its name, if all who declare it give it one default."""
    found: list[list[StartupValue]] = []
    for holder in _holders_of(flow, label):
        is_default = holder.name == "SetDefault" and holder.items[1:]
        own = [StartupValue("flag", holder, label, flow.values(holder.items[1]))] if is_default else []
        own += (*_bound(flow, holder), *_described(flow, holder))
        found += [own] * any(each.label == label for each in own)
    defaults = {tuple(each.at.text for each in own[0].default or ()) for own in found}
    return found[0] if len(defaults) == 1 else []


def _gate(flow: Flow, label: str) -> Iterator[StartupValue]:
    """As it stands in a table such as `{Scan: {Default: false}}`."""
    for table in _holders_of(flow, label):
        specs = (
            table.to(each.value) for each in table.entries if each.key and label in labels_of(flow, table.to(each.key))
        )
        for default in (each for spec in specs for each in spec.keywords("Default")):
            yield StartupValue("gate", default, label, (Known(table, default.text == "true"),))


def _holders_of(flow: Flow, label: str) -> Iterator[Ref]:
    """The calls and literals that a text is put in, as it is or by way of a constant."""
    for scope in flow.sources.scopes_with(max(re.split(r"\W", label), key=len)):
        texts = (Ref(each, scope) for each in walk(*scope.body) if type(each) is Constant and each.value == label)
        for use in (use.ref for text in texts for use in flow.uses.follow(text, nearby=True).ends or [Use(text)]):
            yield from islice((use.to(each) for each, _ in use.ancestors() if type(each) in (Call, Composite)), 1)


def _tagged(at: Ref, field: Assign) -> Iterator[StartupValue]:
    text = field.value.children()[0] if is_operation(field.value, "other") and field.value else None
    tags = dict(_TAG.findall(text.value)) if type(text) is Constant and isinstance(text.value, str) else {}
    written = next((tags[key] for key in ("default", "envDefault", "env-default") if key in tags), None)
    is_in_a_file = not tags.keys().isdisjoint(_OF_A_FILE)
    if is_in_a_file and written is None:
        return
    names = [(kind, tags[key].partition(",")[0]) for key, kind in _NAMED_BY.items() if tags.get(key)]
    names += [("flag", each) for each in re.findall(r"--([\w-]+)", tags.get("arg", ""))]
    if written is not None and not names:  # kong, go-arg and envconfig name it after the field
        names = [("flag", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", last_name(field.targets[0])).lower())]
    default = (Known(at, (written or "").lower() == "true" if last_name(field.type) == "bool" else written or ""),)
    yield from (StartupValue(kind, at, name, default, None, is_in_a_file) for kind, name in names)


def _chained(flow: Flow, at: Ref, is_switch: bool) -> Iterator[StartupValue]:
    """As in `Flag("every", "help").Envar("EVERY").Default("1m").Duration()`."""
    given: dict[str, list[str]] = {}
    call = at.receiver
    while call and call.items:
        texts = (each.value for each in flow.values(call.items[0]) if type(each) is Known)
        given[call.name], call = [each for each in texts if type(each) is str and HOLE not in each], call.receiver
    default = (
        tuple(Known(at, each.lower() == "true" if is_switch else each) for each in given.get("Default", [""])) or None
    )
    yield from (StartupValue("flag", at, label, default) for label in given.get("Flag", ()))
    yield from (StartupValue("flag", at, f"no-{label}", default, False) for label in given.get("Flag", ()) if is_switch)
    yield from (StartupValue("environment", at, label, default) for label in given.get("Envar", ()))
