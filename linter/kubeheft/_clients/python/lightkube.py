"""lightkube's Client and AsyncClient."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Literal

from kubeheft._clients.callers import for_each_caller
from kubeheft._clients.options import deciders, is_given, only_text, options_of
from kubeheft._clients.python.classes import resource_of
from kubeheft._clients.python.keywords import direct, read_keywords
from kubeheft._clients.python.libraries import LIGHTKUBE
from kubeheft._clients.reader import Reader, calls_in, explain, place_of
from kubeheft._clients.usage.request import with_usage
from kubeheft._facts import Fact, Request
from kubeheft._flow.program import File
from kubeheft._flow.scopes import Ref

Verb = Literal["list", "watch", "get"]

_SELECTORS = {"label_selector": "labels", "field_selector": "fields"}
_KEYWORDS: dict[Verb, dict[str, str]] = {
    "list": {**_SELECTORS, "limit": "chunk_size"},
    "watch": {**_SELECTORS, "resource_version": "resource_version"},
    "get": {},
}
_CLIENT = re.compile(r"lightkube[\w.]*\.(Async)?Client\(\)\.\w+")


def find(reader: Reader, file: File) -> Iterator[Fact]:
    flow = reader.flow
    if not reader.uses_any("lightkube"):
        return
    for verb in _KEYWORDS:
        for call in calls_in(file, (verb,)) if verb != "get" or b"lightkube" in file.source.data else ():
            given_as = [
                *call.items[:1],
                *call.keywords("res"),
            ]
            if not given_as or not call.receiver or hasattr(given_as[0].node, "value"):
                continue
            name = flow.callee(call)
            is_resource = name.startswith("?") and any(
                kind.startswith("lightkube.") for kind in flow.kinds(given_as[0])
            )
            if _CLIENT.fullmatch(name) or is_resource:
                yield from for_each_caller(flow, call, partial(_requests, reader, verb, given_as[0]))


def _requests(reader: Reader, verb: Verb, kind: Ref, call: Ref) -> Iterator[Request]:
    flow, kind = reader.flow, call.to(kind.node)
    given = read_keywords(flow, [direct(call)], _KEYWORDS[verb])
    namespace = flow.argument(call, None, "namespace")
    is_everywhere = only_text(namespace) == "*" or all(getattr(v, "name", "").endswith(".ALL_NS") for v in namespace)
    request = Request(
        place=place_of(call),
        library=LIGHTKUBE,
        verb=verb,
        resource=resource_of(flow, kind),
        scope="cluster" if is_everywhere else "namespace",
        namespace=None if is_everywhere else only_text(namespace),
        options=options_of(given),
        via=explain(call, deciders(call, given)),
        paged=is_given(given.get("limit", ())),
    )
    identity = [
        kind,
        *call.keywords("namespace"),
    ]
    yield with_usage(reader, request, call, identity, iterable=True)
