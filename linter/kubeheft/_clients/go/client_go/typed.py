"""client-go's typed, dynamic and metadata clients, and generated clientsets for custom resources."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal

from msgspec.structs import replace

from kubeheft._clients.go.client_go.retry_watchers import as_retried
from kubeheft._clients.go.shared import reflector
from kubeheft._clients.go.shared.libraries import CLIENT_GO, META
from kubeheft._clients.go.shared.list_options import own_literal, read_options
from kubeheft._clients.go.shared.modules import encoding_of
from kubeheft._clients.go.shared.targets import ClientTarget, resources_of_gvr, target_of
from kubeheft._clients.go.wrangler.controllers import controlled_by
from kubeheft._clients.reader import Reader, calls_in, explain, place_of
from kubeheft._clients.shared.callers import for_each_caller
from kubeheft._clients.shared.namespaces import Extent
from kubeheft._clients.shared.options import Given, deciders, is_given, only_text, options_of, version_with_continue
from kubeheft._clients.shared.resources import one_of, part_of
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import Fact, Override, Request, Unresolved, Verb
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.values import FunctionValue, Known, Opaque, Values, is_empty
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Attribute

VERBS: dict[str, Verb] = {"List": "list", "Watch": "watch", "Get": "get"}
_SUBRESOURCES = {
    "GetScale": "scale",
    "GetLogs": "log",
    "GetEphemeralContainers": "ephemeralcontainers",
    "ProxyGet": "proxy",
}


def find(reader: Reader, file: File) -> Iterator[Fact]:
    data = file.source.data
    for call in calls_in(file, ("List", "Watch")) + (calls_in(file, ("Get",), 2) if b"k8s.io" in data else []):
        yield from for_each_caller(reader.flow, call, partial(read_call, reader))
    for call in calls_in(file, _SUBRESOURCES, 2) if b"k8s.io" in data else ():
        yield from for_each_caller(reader.flow, call, partial(_of_subresource, reader))
    for mention in _methods_as_values(file) if b"k8s.io" in data else ():
        yield from _through_value(reader, mention)
    for call in calls_in(file, ("Search", "SearchWithContext"), arguments=2) if b"Event" in data else ():
        yield from _event_search(reader, call)


def _methods_as_values(file: File) -> Iterator[Ref]:
    for name in sorted(reflector.LIST_WATCH_METHODS):
        offsets = file.places(name, lambda before, after: before.endswith(b".") and not after.startswith(b"("))
        for scope in file.scopes_at(offsets):
            mentions = (Ref(node, scope) for node in scope.index.attributes.get(name, ()))
            yield from (each for each in mentions if getattr(each.parent, "callee", None) is not each.node)


def _through_value(reader: Reader, method: Ref) -> Iterator[Fact]:
    """What a client's method sends where it is handed to other code, as in `listAll(pods.List)`."""
    flow = reader.flow
    assert isinstance(method.node, Attribute)
    client = method.to(method.node.base)
    for use in flow.uses.follow(method).ends:
        if use.ref.passed_to and "tools/pager." in flow.callee(use.ref.passed_to):
            yield Unresolved(place_of(method))
        site = invocation.site if (invocation := flow.uses.invocation(use)) else None
        if (
            not site
            or not site.items
            or not _takes_options(flow, site, "list")
            or not (target := target_of(flow, client))
        ):
            continue
        given = read_options(flow, partial(flow.values, site.items[-1]))
        if not (driver := reflector.driver_of(flow, site, given)):
            request = request_of(reader, method, target, given, [(site, "it is sent here")])
            yield sent_at(request, site, [client], version=given["resource_version"])
        elif driver.kind == "pager":
            yield _paged(reader, method, target, given, driver.pagers)


def _event_search(reader: Reader, call: Ref) -> Iterator[Request]:
    events = target_of(reader.flow, call.receiver) if call.receiver and reader.flow.callee(call) else None
    if events and events.resource and events.resource.plural == "events":
        given: dict[str, Values] = {"field_selector": (Known(call, f"involvedObject.name={HOLE}"),)}
        yield sent_at(request_of(reader, call, events, given), call)


def _of_subresource(reader: Reader, call: Ref) -> Iterator[Request]:
    flow, client = reader.flow, call.receiver
    callee = flow.callee(call)
    is_client = "k8s.io/" in callee or (callee and f"{META}.GetOptions()" in flow.kinds(call.items[-1]))
    if client and is_client and not is_fake(flow, client):
        yield _part(reader, call, target_of(flow, client) or ClientTarget(), _SUBRESOURCES[call.name])


def _part(reader: Reader, call: Ref, target: ClientTarget, subresource: str) -> Request:
    request = request_of(reader, call, target._replace(resource=part_of(target.resource, subresource)), {})
    return sent_at(replace(request, verb="get"), call, [*filter(None, [call.receiver])])


def read_call(reader: Reader, call: Ref) -> Iterator[Fact]:
    flow, verb, client = reader.flow, VERBS[call.name], call.receiver
    count = len(call.items) - (verb == "get")
    if client and verb == "get" and count == 3:
        yield from _with_four_arguments(reader, call, client)
    if not client or count not in (1, 2) or not _takes_options(flow, call, verb):
        return
    own = [t for t in flow.calls.targets(call) if isinstance(t, FunctionValue) and t.scope.body]
    if own and not all(
        isinstance(callee, FunctionValue) and not callee.scope.node.receiver for callee in flow.calls.callees(call)
    ):
        return
    if "tools/pager" in flow.callee(call) or controlled_by(flow.callee(call)) or is_fake(flow, client):
        return
    options = call.items[-1]
    given = read_options(flow, partial(flow.values, options), only_version=verb == "get")
    driver = reflector.driver_of(flow, call, given) if verb != "get" else None
    target = target_of(flow, client) if "tools/cache." not in flow.callee(call) else None
    if driver and driver.kind == "reflector":
        wraps = bool(own) or (count == 1 and not target)
        yield from _in_list_watch(reader, call, driver.scope, target, given, wraps)
    elif not target and (own or count == 1):
        return
    elif not target and not flow.callee(call):
        yield Unresolved(place_of(call))
    elif driver:
        yield _paged(reader, call, target or ClientTarget(), given, driver.pagers)
    else:
        request = request_of(reader, call, target or ClientTarget(), given)
        if verb == "list":
            request = replace(request, options_at=own_literal(flow, options), mistakes=version_with_continue(given))
        yield sent_at(request, call, [client], version=given["resource_version"])


def _with_four_arguments(reader: Reader, call: Ref, client: Ref) -> Iterator[Request]:
    """The scale client's `Get(ctx, resource, name, options)`, and the dynamic one's with a subresource last."""
    flow, callee = reader.flow, reader.flow.callee(call)
    if callee.startswith("k8s.io/client-go/scale."):
        resource = one_of(resources_of_gvr(flow, call.items[1]) or [None])
        yield _part(reader, call, ClientTarget(resource, Extent("namespace")), "scale")
    elif callee.startswith(("k8s.io/client-go/dynamic.", "k8s.io/client-go/metadata.")):
        subresource = only_text(flow.values(call.items[3])) or ""
        yield _part(reader, call, target_of(flow, client) or ClientTarget(), subresource)


def _takes_options(flow: Flow, call: Ref, verb: Verb) -> bool:
    wanted = f"{META}.{'Get' if verb == 'get' else 'List'}Options()"
    kinds = flow.kinds(call.items[-1])
    if wanted in kinds:
        return True
    # Options of no known type, on a chain that can only be a clientset's.
    chain = flow.callee(call)
    is_typed = "client-go/kubernetes" in chain or "client-go/dynamic." in chain or "clientset/versioned" in chain
    return is_typed and len(call.items) == 2 + (verb == "get") and "rest" not in chain.lower().split("()")[-2]


def is_fake(flow: Flow, client: Ref, depth: int = 4) -> bool:
    if not client.scope.file.has_any(b'fake"'):
        return False
    values = [value for value in flow.values(client) if not is_empty(value)]
    return bool(values) and all(
        isinstance(v, Opaque)
        and ("/fake." in v.name or bool(depth and v.at.receiver and is_fake(flow, v.at.receiver, depth - 1)))
        for v in values
    )


def request_of(
    reader: Reader, call: Ref, target: ClientTarget, given: Given, notes: Iterable[tuple[Ref, str]] = ()
) -> Request:
    return Request(
        place=place_of(call),
        library=CLIENT_GO,
        verb=VERBS.get(call.name, "list"),
        resource=target.resource,
        scope=target.extent.scope,
        namespace=target.extent.namespace,
        open_namespace=target.extent.open,
        options=options_of(given),
        encoding=encoding_of(reader, call.scope.file, target.resource, target.flavour),
        metadata_only=target.flavour == "metadata",
        via=explain(call, [*notes, *deciders(call, given)]),
    )


def _in_list_watch(
    reader: Reader, call: Ref, function: Scope, target: ClientTarget | None, given: dict[str, Values], wraps: bool
) -> Iterator[Fact]:
    """The facts of a call inside a `function` of a ListWatch: its request, and any override of the reflector's options.

    One that `wraps` another ListWatch sends nothing itself, but can still override the options.
    """
    is_watch = call.name == "Watch"
    sent = reflector.first_request(given, is_watch)
    request = replace(
        request_of(reader, call, target or ClientTarget(), sent),
        source="informer",
        default_limit=not reflector.has_own_limit(given),
        paged=is_given(sent["continue_token"]) or None,
        mistakes=() if is_watch else version_with_continue(given),
    )
    if not wraps or not (request.default_limit or is_watch):
        yield request
    kind: Literal["list-options-dropped", "watch-options-dropped", "watch-version-overwritten"] | None = None
    write = reflector.overwritten_version(given) if is_watch else None
    if reflector.drops_options(given):
        kind = "watch-options-dropped" if is_watch else "list-options-dropped"
    elif write:
        kind = "watch-version-overwritten"
    if kind:
        via = explain(call, [(write.at, "the resourceVersion is overwritten here")] if write else [])
        override = Override(
            place=request.place,
            library=CLIENT_GO,
            kind=kind,
            resource=request.resource,
            scope=request.scope,
            options=request.options,
            via=via,
        )
        yield as_retried(reader, override, function)


def _paged(reader: Reader, call: Ref, target: ClientTarget, given: Given, runs: tuple[Ref, ...]) -> Request:
    flow = reader.flow
    sent = reflector.first_page(flow, given, runs)
    if runs and (outer := reflector.driver_of(flow, runs[0], sent)) and outer.kind == "reflector":
        request = request_of(reader, call, target, reflector.first_request(sent, is_watch=False))
        return replace(request, source="informer", paged=True, default_limit=True)
    request = request_of(reader, call, target, sent, [(run, "the pager runs here") for run in runs])
    literal = own_literal(flow, runs[0].items[1]) if len(runs) == 1 else None
    return sent_at(replace(request, paged=True, options_at=literal), runs[0] if runs else call, holders=[])
