"""The dynamic clients of `kubernetes`, `kubernetes_asyncio` and `openshift`."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from kubeheft._clients.python.official.configuration import cluster_choices
from kubeheft._clients.python.official.libraries import DYNAMIC
from kubeheft._clients.python.shared.classes import is_discovered
from kubeheft._clients.python.shared.keywords import KEYWORDS, as_sent, direct, is_true, read_keywords, wrong_keywords
from kubeheft._clients.reader import Reader, explain, in_file, place_of
from kubeheft._clients.shared.callers import for_each_caller
from kubeheft._clients.shared.namespaces import extent_of
from kubeheft._clients.shared.options import deciders, is_absent, is_given, only_text, options_of, texts_of
from kubeheft._clients.shared.resources import ANY_DISCOVERED, named, one_of, part_of
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import Fact, Request, Resource, Verb
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Opaque, Wildcard, is_empty
from kubeheft._syntax.tree import Index

_PARTS = ("subresources", "status", "scale", "log")  # attributes of a resource that lead to its subresources
_WRITES: dict[str, Verb] = {
    "create": "create",
    "replace": "update",
    "patch": "patch",
    "server_side_apply": "patch",
    "delete": "delete",
}
_METHODS = ("get", "watch", *_WRITES)
_OF_WATCH = ("label_selector", "field_selector", "resource_version")  # by position, after the namespace and the name


def find(reader: Reader, file: File) -> list[Fact]:
    data = file.source.data
    return in_file(file, _survey(reader)) if any(f".{each}(".encode() in data for each in _METHODS) else []


@remembered
def _survey(reader: Reader) -> list[Fact]:
    flow = reader.flow
    if not reader.uses_any("DynamicClient", "api_version"):
        return []
    scopes = flow.sources.scopes_with(
        "resources", lambda before, after: before.endswith(b".") and after.startswith((b".get(", b".search("))
    )
    lookups = [call for scope in scopes for node in scope.index.calls if _is_lookup(flow, call := Ref(node, scope))]
    sends: dict[Ref, tuple[Ref, int]] = {}
    for lookup in lookups:
        for use in flow.uses.follow(lookup, (Wildcard.ITEM,) if lookup.name == "search" else ()).ends:
            sends |= _sent(use.ref.unframed) if not use.path else {}
    reads = {call: partial(_requests, reader, resource, skip) for call, (resource, skip) in sends.items()}
    return [fact for call, read in reads.items() for fact in for_each_caller(flow, call, read)]


def _is_lookup(flow: Flow, call: Ref) -> bool:
    if call.name not in ("get", "search") or not call.receiver or call.receiver.name != "resources":
        return False
    names_kind = bool(call.keywords("kind") or (call.entries and "api_version" in (*call.names, *call.strings)))
    name = flow.callee(call) if names_kind or flow.sources.files_with("DynamicClient") else ""
    return "DynamicClient" in name or (name.startswith(("?", "kubernetes", "openshift")) and names_kind)


def _sent(resource: Ref) -> dict[Ref, tuple[Ref, int]]:
    """The call that reads `resource`, if any, mapped to it and to how many arguments come before the options.

    The call is `resource.get(…)` or `client.get(resource, …)`, or the same with `watch`.
    """
    parent = resource.parent
    if parent and (resource.member_taken in _PARTS or (resource.name == "subresources" and isinstance(parent, Index))):
        return _sent(resource.to(parent))
    if resource.member_taken in _METHODS:
        return {resource.method_call: (resource, 0)} if resource.method_call else {}
    call = resource.passed_to
    return {call: (resource, 1)} if call and call.name in _METHODS and call.items[0] == resource else {}


def _resource(flow: Flow, resource: Ref) -> Resource | None:
    found: list[Resource | None] = []
    for value in flow.values(resource):
        if not isinstance(value, Opaque) or not _is_lookup(flow, lookup := value.at):
            continue
        api_version = only_text(flow.argument(lookup, None, "api_version"))
        group, _, version = api_version.rpartition("/") if api_version else (None, "", None)
        group = only_text(flow.argument(lookup, None, "group")) or group
        kinds = [v for keyword in ("kind", "name") for v in flow.argument(lookup, None, keyword)]
        part = value.name.rpartition(".")[2]
        found += [part_of(named(kind, group, version), part if part in _PARTS else "") for kind in texts_of(kinds)]
        found += [ANY_DISCOVERED] if any(map(is_discovered, kinds)) else []
    return one_of(found or [None])


def _requests(reader: Reader, resource: Ref, skip: int, call: Ref) -> Iterator[Request]:
    resource = call.to(resource.node)
    flow, is_watch = reader.flow, call.name == "watch"
    if call.name in _WRITES:
        write = Request(
            place=place_of(call),
            library=DYNAMIC,
            verb=_WRITES[call.name],
            resource=_resource(flow, resource),
            scope="namespace",
        )
        yield sent_at(write, call, [resource], call.keywords("body") or call.items[skip:][:1])
        return
    name = flow.argument(call, skip + is_watch, "name")
    namespace = flow.argument(call, skip + (not is_watch), "namespace")
    given = read_keywords(flow, [direct(call)], KEYWORDS)
    if is_watch:
        given |= {
            name: as_sent(flow, name, flow.argument(call, skip + at, name)) for at, name in enumerate(_OF_WATCH, 2)
        }
    is_watch |= is_true(flow.argument(call, None, "watch"))
    selects = not is_absent(given["label_selector"] + given["field_selector"])
    # It lists when there is no name, which with a selector beside it must be meant to happen.
    lists = any(map(is_empty, name)) or selects
    if not (lists or is_watch):
        given = {"resource_version": given["resource_version"]}
    scope, only, opening = extent_of(flow, namespace)
    request = Request(
        place=place_of(call),
        library=DYNAMIC,
        verb="watch" if is_watch else "list" if lists else "get",
        resource=_resource(flow, resource),
        scope=scope,
        namespace=only,
        open_namespace=opening,
        options=options_of(given),
        via=explain(call, deciders(call, given)),
        mistakes=tuple(wrong_keywords([direct(call)])),
        options_at=place_of(call)
        if lists and not is_watch and is_absent(name) and all(e.key for e in call.entries)
        else None,
    )
    identity = [resource, *call.keywords("namespace"), *cluster_choices(reader)]
    request = sent_at(request, call, identity)
    # Where some callers give a name, the loops around them may all be about single objects.
    yield replace(request, sites=()) if lists and is_given(name) else request
