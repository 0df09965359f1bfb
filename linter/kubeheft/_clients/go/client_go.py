"""client-go's typed, dynamic and metadata clients, and generated clientsets for custom resources."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from kubeheft._clients.go import reflector
from kubeheft._clients.go.collections import Collection, collection_of
from kubeheft._clients.go.libraries import CLIENT_GO, META
from kubeheft._clients.go.list_options import FIELDS, own_literal, read_options, version_with_continue
from kubeheft._clients.go.modules import typed_encoding
from kubeheft._clients.options import deciders, is_given, options_of
from kubeheft._clients.reader import Reader, calls_in, explain, place_of
from kubeheft._clients.usage.request import with_usage
from kubeheft._facts import Encoding, Fact, Override, Request, Unresolved
from kubeheft._flow.flow import Flow
from kubeheft._flow.program import File
from kubeheft._flow.scopes import Ref
from kubeheft._flow.values import HOLE, Callable, Input, Known, Opaque, Values, is_empty
from kubeheft._syntax.tree import Call

Verb = Literal["list", "watch", "get"]
VERBS: dict[str, Verb] = {"List": "list", "Watch": "watch", "Get": "get"}


def find(reader: Reader, file: File) -> Iterator[Fact]:
    names = [
        name for name in VERBS if name != "Get" or (reader.gets != "mistakes" and b"GetOptions" in file.source.data)
    ]
    for call in calls_in(file, names):
        yield from read_call(reader, call)


def read_call(reader: Reader, call: Ref) -> Iterator[Fact]:
    flow, verb, client = reader.flow, VERBS[call.name], call.receiver
    count = len(call.items) - (verb == "get")
    if not client or count not in (1, 2) or not _takes_options(flow, call, verb):
        return
    own = [t for t in flow.calls.targets(call) if isinstance(t, Callable) and t.scope.file.body(t.scope.node)]
    if own and not all(
        isinstance(callee, Callable) and not callee.scope.node.receiver for callee in flow.calls.callees(call)
    ):
        return
    if "tools/pager" in flow.callee(call) or is_fake(flow, client):
        return
    options = call.items[-1]
    given = read_options(flow, partial(flow.values, options), only_version=verb == "get")
    driver = reflector.driver_of(flow, call, given) if verb != "get" else None
    collection = collection_of(flow, client) if "tools/cache." not in flow.callee(call) else None
    if driver and driver.kind == "reflector":
        yield from _in_list_watch(reader, call, collection, given, wraps=bool(own) or (count == 1 and not collection))
    elif not collection and (own or count == 1):
        return
    elif not collection and not flow.callee(call):
        yield Unresolved(place_of(call))
    elif driver:
        yield _paged(reader, call, collection or Collection(), given, driver)
    else:
        request = _request(
            reader,
            call,
            collection or Collection(),
            given,
            options_at=own_literal(flow, options) if verb == "list" else None,
        )
        yield with_usage(reader, request, call, [client])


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
    if b'fake"' not in client.scope.file.source.data:
        return False
    values = [value for value in flow.values(client) if not is_empty(value)]
    return bool(values) and all(
        isinstance(v, Opaque)
        and ("/fake." in v.name or bool(depth and v.at.receiver and is_fake(flow, v.at.receiver, depth - 1)))
        for v in values
    )


def encoding_of(reader: Reader, call: Ref, collection: Collection) -> Encoding:
    if collection.flavour != "typed":
        return "protobuf" if collection.flavour == "metadata" else "json"
    return typed_encoding(reader, call.scope.file, collection.resource)


def _request(
    reader: Reader,
    call: Ref,
    collection: Collection,
    given: dict[str, Values],
    notes: list[tuple[Ref, str]] | None = None,
    **more: object,
) -> Request:
    return Request(
        place=place_of(call),
        library=CLIENT_GO,
        verb=VERBS[call.name],
        resource=collection.resource,
        scope=collection.scope,
        namespace=collection.namespace,
        options=options_of(given),
        encoding=encoding_of(reader, call, collection),
        metadata_only=collection.flavour == "metadata",
        via=explain(call, [*(notes or ()), *deciders(call, given)]),
        **more,  # type: ignore[arg-type]
    )


def _in_list_watch(
    reader: Reader, call: Ref, collection: Collection | None, given: dict[str, Values], wraps: bool
) -> Iterator[Fact]:
    """One that `wraps` another ListWatch sends nothing itself, but can still spoil the options."""
    is_watch = call.name == "Watch"
    sent = reflector.first_request(given, is_watch)
    request = _request(
        reader,
        call,
        collection or Collection(),
        sent,
        source="informer",
        default_limit=not reflector.has_own_limit(given),
        paged=is_given(sent["continue_token"]) or None,
        mistakes=() if is_watch else version_with_continue(given, relists=True),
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
        yield Override(
            place=request.place,
            library=CLIENT_GO,
            kind=kind,
            resource=request.resource,
            scope=request.scope,
            options=request.options,
            via=via,
        )


def _paged(
    reader: Reader, call: Ref, collection: Collection, given: dict[str, Values], driver: reflector.Driver
) -> Request:
    flow, runs = reader.flow, driver.pagers

    def from_pager(name: str, value: Input) -> Values:
        if not runs or name == "continue_token":
            return (Known(value.at, HOLE),) if name in ("continue_token", "limit") else (value,)
        passed = tuple(v for run in runs for v in read_options(flow, partial(flow.values, run.items[1]))[name])
        if name != "limit" or is_given(passed):
            return passed
        sizes = [
            v
            for run in runs
            if run.receiver
            for v in flow.values(run.receiver, "PageSize")
            if not getattr(v, "unseen", False)
        ]
        return tuple(sizes) if sizes and is_given(tuple(sizes)) else (Known(value.at, reflector.PAGE_SIZE),)

    sent = {
        name: tuple(
            v
            for value in given[name]
            for v in (from_pager(name, value) if isinstance(value, Input) and len(value.path) == 1 else (value,))
        )
        for name in FIELDS
    }
    # The pager itself keeps the version and the token apart.
    first_page = {name: values for name, values in sent.items() if name != "continue_token"}
    at = own_literal(flow, runs[0].items[1]) if len(runs) == 1 and isinstance(runs[0].node, Call) else None
    if (outer := runs and reflector.driver_of(flow, runs[0], first_page)) and outer.kind == "reflector":
        filled = reflector.first_request(first_page, is_watch=False)
        return _request(reader, call, collection, filled, source="informer", paged=True, default_limit=True)
    request = _request(
        reader, call, collection, first_page, [(run, "the pager runs here") for run in runs], paged=True, options_at=at
    )
    return with_usage(reader, request, runs[0] if runs else call, holders=[])
