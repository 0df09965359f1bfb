"""Where a project's manifests and Dockerfiles turn client-go's WatchListClient on or off."""

import re
from collections.abc import Iterator
from typing import Any

from kubeheft._deploy.manifests.documents import Origin, Table, text_at
from kubeheft._deploy.shipped import Switch
from kubeheft._facts import Place, whole_line
from kubeheft._holes import HOLE

_ALPHA = "ENABLE_CLIENT_GO_WATCH_LIST_ALPHA"
_NAME = re.compile(rf"(?:KUBE_FEATURE_)?WatchListClient|{_ALPHA}")
_ASSIGNED = re.compile(rf"""(?<![\w${{.])({_NAME.pattern})=["']?(\{{\?\}}|[$\w]*)""")
# What Go's strconv.ParseBool takes, and YAML's other spellings.
_ON, _OFF = ("true", "t", "1", "yes", "on"), ("false", "f", "0", "no", "off")


def may_hold_switch(content: str) -> bool:
    return "WatchListClient" in content or _ALPHA in content


def switch_of(name: str, value: str | None, place: Place, holder: Place | None) -> Iterator[Switch]:
    if _NAME.fullmatch(name):
        enabled = None
        if value is not None and HOLE not in value and not value.startswith("$"):
            # The old variable is on for any text at all, even "false".
            is_on = bool(value) if name == _ALPHA else value.lower() in _ON
            enabled = is_on if is_on or name == _ALPHA or value.lower() in _OFF else None
        yield Switch(place, enabled, name == _ALPHA, holder)


def switches_in(node: Any, origin: Origin, holder: Place | None = None) -> Iterator[Switch]:
    """The switches in a document: as a variable of a container, as a key, or as `name=value` inside a string."""
    if isinstance(node, Table):
        holder = _place(node.origin) if "image" in node else holder
        value = text_at(node, "value") or text_at(node, "enabled") if "valueFrom" not in node else None
        yield from switch_of(text_at(node, "name"), value, _place(node.origins.get("name", origin)), holder)
        for key, child in node.items():
            inner = node.origins.get(key, origin)
            yield from switch_of(key, text_at(child), _place(inner), holder)
            yield from switches_in(child, inner, holder)
    elif isinstance(node, list):
        yield from (switch for child in node for switch in switches_in(child, origin, holder))
    elif isinstance(node, str):
        for name, value in _ASSIGNED.findall(node):
            yield from switch_of(name, value, _place(origin), holder)


def _place(origin: Origin) -> Place:
    return whole_line(origin.path, origin.line)
