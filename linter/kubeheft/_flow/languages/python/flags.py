"""Recognises flags of argparse and click."""

import re
from collections.abc import Iterator

from kubeheft._flow.evaluate.startup import StartupValue, labels_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Input, Known, Opaque
from kubeheft._syntax.tree import Parameter

_PARSED = re.compile(r"parse_(?:known_)?args\(\)\.(\w+)$")
_STORES = {"store_true": True, "store_false": False}


def flags(flow: Flow, value: Opaque) -> Iterator[StartupValue]:
    at = value.at
    if parsed := _PARSED.search(value.name):
        yield from _defined(flow, parsed[1], ("add_argument", "add_subparsers"), at)
    elif isinstance(value, Input) and isinstance(at.node, Parameter) and at.scope.decorated("option"):
        yield from _defined(flow, at.node.name, ("option",), at)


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
