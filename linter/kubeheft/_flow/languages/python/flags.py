"""Recognises flags of argparse and click."""

import re
from collections.abc import Iterator

from kubeheft._flow.evaluate.startup import StartupValue, labels_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Input, Opaque
from kubeheft._syntax.tree import Parameter

_PARSED = re.compile(r"parse_(?:known_)?args\(\)\.(\w+)$")


def flags(flow: Flow, value: Opaque) -> Iterator[StartupValue]:
    at = value.at
    if parsed := _PARSED.search(value.name):
        yield from _defined(flow, parsed[1], ("add_argument", "add_subparsers"), at)
    elif isinstance(value, Input) and isinstance(at.node, Parameter) and at.scope.decorated("option"):
        yield from _defined(flow, at.node.name, ("option",), at)


def _defined(flow: Flow, destination: str, definers: tuple[str, ...], near: Ref) -> Iterator[StartupValue]:
    for call in (call for name in definers for call in flow.calls_named(name)):
        labels = [text for item in (*call.keywords("dest"), *call.items) for text in labels_of(flow, item)]
        is_near = call.scope.file is near.scope.file
        if is_near and destination in (label.lstrip("-").replace("-", "_") for label in labels):
            flags = [label.lstrip("-") for label in labels if label.startswith("-")]
            defaults = tuple(value for given in call.keywords("default") for value in flow.values(given))
            for flag in flags:
                yield StartupValue("flag", call, flag, None if call.keywords("required") else defaults)
            yield from () if flags else (StartupValue("argument", call),)
