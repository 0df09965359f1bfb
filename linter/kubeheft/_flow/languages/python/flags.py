"""Recognises the settings of argparse, click, typer and pydantic."""

import re
from collections.abc import Iterator

from kubeheft._flow.evaluate.startup import StartupValue, labels_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.values import Input, Known, Opaque
from kubeheft._syntax.tree import Assign, Call, Entry, Parameter, last_name, walk

_PARSED = re.compile(r"parse_(?:known_)?args\(\)\.(\w+)$")
_STORES = {"store_true": True, "store_false": False}


def flags(flow: Flow, value: Opaque) -> Iterator[StartupValue]:
    at = value.at
    if parsed := _PARSED.search(value.name):
        yield from _defined(flow, parsed[1], ("add_argument", "add_subparsers"), at)
    elif isinstance(value, Input) and isinstance(at.node, Parameter) and at.scope.decorated("option"):
        yield from _defined(flow, at.node.name, ("option",), at)
    elif isinstance(at.node, Assign) and at.scope.declares and reads_environment(flow, at.scope):
        yield from _of_field(flow, at, at.node)
    elif isinstance(at.node, Parameter) and type(at.node.default) is Call and "typer" in at.scope.file.imports:
        yield from _of_typer(flow, at.to(at.node.default), at.node.name)


def _of_typer(flow: Flow, option: Ref, parameter: str) -> Iterator[StartupValue]:
    if option.name == "Option" and (given := (*option.items[:1], *option.keywords("default"))):
        default = flow.values(given[0])
        flags = [text for each in option.items[1:] for text in labels_of(flow, each)] or [parameter.replace("_", "-")]
        yield from (StartupValue("flag", option, each.lstrip("-"), default) for each in flags)
        variables = (text for each in option.keywords("envvar") for text in labels_of(flow, each))
        yield from (StartupValue("environment", option, each, default) for each in variables)


def reads_environment(flow: Flow, owner: Scope) -> bool:
    return any(re.fullmatch(r"pydantic.*\.BaseSettings", base.name) for base in flow.types.library_bases(owner))


def _of_field(flow: Flow, at: Ref, field: Assign) -> Iterator[StartupValue]:
    """A field of pydantic's settings is read from the variable of its name, after the prefix of its class."""
    given = at.to(field.value) if field.value else None
    own = (scope for owner in flow.types.lineage(at.scope) for scope in owner.nested())
    stated = ((each, scope) for scope in own for each in walk(*scope.body) if isinstance(each, Entry | Assign))
    prefixes = (Ref(each.value, scope) for each, scope in stated if each.value and _label(each) == "env_prefix")
    prefix = next((text for each in prefixes for text in labels_of(flow, each)), "")
    aliases = given.keywords("alias", "validation_alias", "env") if given else ()
    for name in [text for each in aliases for text in labels_of(flow, each)] or [f"{prefix}{_label(field)}"]:
        yield StartupValue("environment", at, name.upper(), flow.values(given) if given else None)


def _label(node: Entry | Assign) -> str | None:
    return node.label if isinstance(node, Entry) else last_name(node.targets[0])


def _defined(flow: Flow, destination: str, definers: tuple[str, ...], near: Ref) -> Iterator[StartupValue]:
    for call in (call for name in definers for call in flow.calls_named(name)):
        labels = [text for item in (*call.keywords("dest"), *call.items) for text in labels_of(flow, item)]
        if destination in (label.lstrip("-").replace("-", "_") for label in labels) and _is_near(flow, call, near):
            flags = [label.lstrip("-") for label in labels if label.startswith("-")]
            actions = [text for action in call.keywords("action") for text in labels_of(flow, action)]
            stores = True if call.keywords("is_flag") else next((_STORES.get(each) for each in actions), None)
            defaults = tuple(value for given in call.keywords("default") for value in flow.values(given))
            defaults = defaults or (() if stores is None else (Known(call, not stores),))
            for flag in flags:
                yield StartupValue("flag", call, flag, None if call.keywords("required") else defaults, stores)
            variables = (text for each in call.keywords("envvar", "env_var") for text in labels_of(flow, each))
            yield from (StartupValue("environment", call, each, defaults) for each in variables)
            if any(action.name == "BooleanOptionalAction" for action in call.keywords("action")):
                yield from (StartupValue("flag", call, f"no-{flag}", defaults, False) for flag in flags)
            yield from () if flags else (StartupValue("argument", call),)


def _is_near(flow: Flow, definition: Ref, use: Ref) -> bool:
    """Whether a flag is defined where it is parsed, or in a module which that file imports and which parses none."""
    file, user = definition.scope.file, use.scope.file
    return file is user or (not file.mentions("parse_args") and flow.names.seems_to_import(user, file))
