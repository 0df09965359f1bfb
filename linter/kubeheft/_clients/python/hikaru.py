"""hikaru, whose classes have the official client's methods in camel case."""

import re
from collections.abc import Iterator
from functools import partial

from kubeheft._api import PYTHON_METHODS
from kubeheft._clients.query import Arg, Site, keyword
from kubeheft._clients.shared.options import text_of
from kubeheft._clients.shared.resources import named
from kubeheft._clients.table import LibraryTable, Namespace, Sends
from kubeheft._facts import Library

HIKARU = Library(
    "hikaru",
    "python",
    any_version='resource_version="0"',
    paging="the official client's limit= and _continue=, as hikaru loses the token",
    field_selector="field_selector=",
    label_selector="label_selector=",
    informer="one list followed by a Watcher",
)

_HIKARU = r"hikaru\..*"
# In the order of their positions, after the namespace and allow_watch_bookmarks.
_LIST_OPTIONS = (
    "continue_token",
    "field_selector",
    "label_selector",
    "limit",
    "resource_version",
    "resource_version_match",
)


def _list_options(first: int) -> dict[str, Arg]:
    return {name: Arg(at, name.removesuffix("token")) for at, name in enumerate(_LIST_OPTIONS, first)}


def _camel(words: str) -> str:
    return re.sub(r"_(csi|api|.)", lambda part: part[1].upper(), words)


def _selects_core_events(call: Site) -> bool:
    """Early releases list the core group's Events, and later ones those of events.k8s.io. Their fields differ."""
    return any("involvedObject." in text_of(value) for value in call.passed(keyword("field_selector")))


def _rows() -> Iterator[Sends]:
    yield Sends(names=("stream",), callee=r"hikaru\..*Watcher\(\)\.stream", verb=None)
    for name, method in PYTHON_METHODS.items():
        is_list = method.verb == "list"
        row = partial(
            Sends,
            verb=method.verb,
            resource=named(method.plural, "events.k8s.io" if method.plural == "events" else method.group),
            namespace=Namespace(Arg(0 if is_list else 1, "namespace")) if method.namespaced else None,
            options=_list_options(1 + method.namespaced) if is_list else {},
        )
        if method.plural == "events":
            old = named("events", "")
            yield row(names=(_camel(name),), callee=_HIKARU, wrapped_in="obj", resource=old, when=_selects_core_events)
        yield row(names=(_camel(name),), callee=_HIKARU, wrapped_in="obj")
        if not is_list:
            for part in ("status", "scale", "log"):
                yield row(names=(_camel(f"{name}_{part}"),), callee=_HIKARU, wrapped_in="obj", subresource=part)
            kind = _camel(name.replace("_namespaced", "")).removeprefix("read")
            yield row(names=("read",), callee=rf"hikaru\..*\.{kind}\(\)\.read")


find = LibraryTable(HIKARU, "hikaru", *_rows()).find
