"""kopf, which runs one list and watch for each resource that has a handler. Handler filters run in the client."""

import re
from collections.abc import Iterator

from kubeheft._clients.options import is_given, option_of, texts_of
from kubeheft._clients.python.keywords import is_true
from kubeheft._clients.python.libraries import KOPF
from kubeheft._clients.reader import Reader, calls_in, explain, in_file, place_of
from kubeheft._clients.resources import is_cluster_scoped, named
from kubeheft._facts import UNKNOWN, UNSET, Fact, Informer, Options, Resource, Via, WatchListSetting
from kubeheft._flow.flow import Flow
from kubeheft._flow.program import File
from kubeheft._flow.scopes import Ref
from kubeheft._flow.values import Known, Values
from kubeheft._flow.writes import writes_at

_HANDLERS = ("create", "update", "delete", "resume", "field", "event", "timer", "daemon", "index")
_VERSION = re.compile(r"v\d+((alpha|beta)\d+)?")


def find(reader: Reader, file: File) -> list[Fact]:
    return in_file(file, reader.once(_survey)) if b"kopf" in file.source.data else []


def _survey(reader: Reader) -> list[Fact]:
    flow = reader.flow
    handlers: dict[object, list[tuple[Ref, Resource | None]]] = {}
    for file in flow.program.files_with("kopf"):
        for call in calls_in(file, _HANDLERS):
            if re.fullmatch(r"kopf(\.on)?\.\w+", flow.callee(call)):
                resource = _resource(flow, call)
                handlers.setdefault(resource.plural if resource else call, []).append((call, resource))
    selectors = {
        f"{kind}_selector": UNKNOWN if is_given(_setting(flow, f"{kind}_selectors")) else UNSET
        for kind in ("field", "label")
    }
    page_size = _setting(flow, "chunk_size")
    options = Options(limit=option_of(page_size) if page_size else UNSET, **selectors)
    is_scoped = any(
        re.search(rb"kopf\.(run|operator)\([^)]*namespaces?=", f.source.data) for f in flow.program.files_with("kopf")
    )
    return [
        Informer(
            place=place_of(first),
            library=KOPF,
            resource=resource,
            scope="namespace" if is_scoped and not is_cluster_scoped(resource) else "cluster",
            options=options,
            via=explain(first, [(call, "the same watch") for call, _ in others]),
            watch_list=_streaming(reader),
        )
        for (first, resource), *others in handlers.values()
    ]


def _setting(flow: Flow, name: str) -> Values:
    """What `settings.watching.<name>` is set to."""
    return tuple(value for write in _assignments(flow, name) for value in flow.values(write))


def _assignments(flow: Flow, name: str) -> Iterator[Ref]:
    for scope in flow.program.scopes_with(name, lambda before, _: before.endswith(b"watching.")):
        mentions = (Ref(node, scope) for node in scope.index.attributes.get(name, ()))
        yield from (
            write.mention.to(write.value) for mention in mentions for write in writes_at(mention) if write.value
        )


def _streaming(reader: Reader) -> WatchListSetting:
    root, flow = str(reader.root), reader.flow
    for write in _assignments(flow, "initial_streaming"):
        values = flow.values(write)
        enabled = is_true(values) or not all(isinstance(value, Known) for value in values)
        return WatchListSetting(root, enabled, None, Via(place_of(write), "initial_streaming is set here"), True)
    return WatchListSetting(root, False)


def _resource(flow: Flow, call: Ref) -> Resource | None:
    """kopf takes (name), (group, name), (group/version, name), (group, version, name), or keywords."""
    words = [next(iter(texts_of(flow.values(item))), "") for item in call.items]
    by_keyword = {
        k: next(iter(texts_of(flow.argument(call, None, k))), "")
        for k in ("group", "plural", "kind", "singular", "shortcut")
    }
    name = next(filter(None, list(by_keyword.values())[1:]), "") or (words.pop() if words else "")
    name, *dotted = name.split(".")
    parts = [part for word in words for part in word.split("/") if part] + [
        ".".join(p for p in dotted if not _VERSION.fullmatch(p))
    ]
    group = by_keyword["group"] or next(
        (part for part in parts if part and not _VERSION.fullmatch(part)), "" if words else None
    )
    return named(name, group) if name else None
