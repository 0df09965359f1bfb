"""kr8s, which always pages and has no resourceVersion on its lists."""

import re
from collections.abc import Iterator
from functools import partial

from kubeheft._clients.callers import for_each_caller
from kubeheft._clients.options import deciders, is_absent, only_text, options_of
from kubeheft._clients.python.classes import resource_of
from kubeheft._clients.python.keywords import direct, read_keywords
from kubeheft._clients.python.libraries import KR8S
from kubeheft._clients.reader import Reader, calls_in, explain, place_of
from kubeheft._clients.usage.request import with_usage
from kubeheft._facts import HOLE, Fact, Request
from kubeheft._flow.operations import spellings
from kubeheft._flow.program import File
from kubeheft._flow.scopes import Ref
from kubeheft._flow.values import Known

_PAGE_SIZE = 100
_NAMES = ("get", "list", "watch", "async_get", "async_list", "async_watch")
_ON_API = re.compile(r"kr8s(\.asyncio|\._api)?(\.[Aa]pi\(\)|\..*\.api)?\.(async_)?(get|watch)")
_ON_CLASS = re.compile(r"kr8s.*\.([A-Z]\w*|new_class\(\))\.(async_)?(get|list)")
_SELECTORS = {"label_selector": "label_selector", "field_selector": "field_selector"}


def find(reader: Reader, file: File) -> Iterator[Fact]:
    if not reader.uses_any("kr8s"):
        return
    for call in calls_in(file, _NAMES):
        if (
            call.name != "get"
            or b"kr8s" in file.source.data
            or call.entries
            or not call.receiver
            or call.receiver.name[:1].isupper()
        ):
            name = reader.flow.callee(call)
            if _ON_API.fullmatch(name) and call.items:
                yield from for_each_caller(reader.flow, call, partial(_requests, reader, call.items[0], 1))
            elif _ON_CLASS.fullmatch(name) and call.receiver:
                yield from for_each_caller(reader.flow, call, partial(_requests, reader, call.receiver, 0))


def _requests(reader: Reader, kind: Ref, name_at: int, call: Ref) -> Iterator[Request]:
    flow, kind, is_watch = reader.flow, call.to(kind.node), call.name.endswith("watch")
    given = read_keywords(flow, [direct(call)], {**_SELECTORS, **({"resource_version": "since"} if is_watch else {})})
    if not is_watch:
        given["limit"] = (Known(call, _PAGE_SIZE),)
        names = flow.argument(call, name_at, None if name_at else "name") if call.name.endswith("get") else ()
        if not is_absent(names):
            given["field_selector"] = tuple(
                Known(call, f"metadata.name={text}") for text in spellings(names)[:1] or [HOLE]
            )
    namespace = flow.argument(call, 1 if is_watch or not name_at else None, "namespace")
    is_everywhere = all(
        getattr(v, "name", "").endswith(".ALL") or getattr(v, "value", None) == "all" for v in namespace
    )
    request = Request(
        place=place_of(call),
        library=KR8S,
        verb="watch" if is_watch else "list",
        resource=resource_of(flow, kind),
        scope="cluster" if is_everywhere else "namespace",
        namespace=None if is_everywhere else only_text(namespace),
        options=options_of(given),
        via=explain(call, deciders(call, given)),
        paged=not is_watch,
        default_limit=not is_watch,
    )
    identity = [
        kind,
        *call.keywords("namespace"),
    ]
    is_single = not name_at and call.name.endswith("get")
    yield with_usage(reader, request, call, identity, [] if is_single else None, iterable=True)
