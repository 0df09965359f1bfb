"""client-go's DeleteCollection and controller-runtime's DeleteAllOf, for which the server lists."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from kubeheft._clients.go.client_go.typed import is_fake, request_of
from kubeheft._clients.go.controller_runtime.origins import PACKAGE
from kubeheft._clients.go.controller_runtime.reads import _options as read_functional_options
from kubeheft._clients.go.shared.libraries import CLIENT_GO, CONTROLLER_RUNTIME
from kubeheft._clients.go.shared.list_options import read_options
from kubeheft._clients.go.shared.targets import ClientTarget, objects_of, target_of
from kubeheft._clients.go.wrangler.controllers import controlled_by
from kubeheft._clients.reader import Reader, calls_in
from kubeheft._clients.shared.callers import for_each_caller
from kubeheft._clients.shared.namespaces import extent_of
from kubeheft._clients.shared.options import Given
from kubeheft._clients.shared.resources import one_of
from kubeheft._clients.shared.writes import listed_to_delete
from kubeheft._facts import Fact, Library, Request
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File

_NOT_FOR_THE_LIST = ("GracePeriodSeconds", "PropagationPolicy", "Preconditions", "DryRunAll")


def find(reader: Reader, file: File) -> Iterator[Fact]:
    for name, read in (("DeleteCollection", _delete_collection), ("DeleteAllOf", _delete_all_of)):
        for call in calls_in(file, (name,), arguments=2) if reader.has_text(name.encode()) else ():
            if call.receiver and not is_fake(reader.flow, call.receiver):
                yield from for_each_caller(reader.flow, call, partial(read, reader))


def _delete_collection(reader: Reader, call: Ref) -> Iterator[Request]:
    flow, callee = reader.flow, reader.flow.callee(call)
    if resource := controlled_by(callee):
        target: ClientTarget | None = ClientTarget(resource, extent_of(flow, flow.values(call.items[0])), "dynamic")
    else:
        target = target_of(flow, call.receiver) if callee and call.receiver else None
    if target:
        yield from _listed(reader, call, CLIENT_GO, target, read_options(flow, partial(flow.values, call.items[-1])))


def _delete_all_of(reader: Reader, call: Ref) -> Iterator[Request]:
    flow = reader.flow
    if flow.callee(call).startswith(PACKAGE):
        arguments = [item for item in call.items[2:] if item.name not in _NOT_FOR_THE_LIST]
        given, _ = read_functional_options(flow, call, arguments)
        resource = one_of([objects.resource for objects in objects_of(flow, call.items[1])] or [None])
        target = ClientTarget(resource, extent_of(flow, given.pop("namespace")))
        yield from _listed(reader, call, CONTROLLER_RUNTIME, target, given)


def _listed(reader: Reader, call: Ref, client: Library, target: ClientTarget, given: Given) -> Iterator[Request]:
    # Only a selector can be advised: a limit leaves objects behind, and so may a stale list.
    library = Library(client.name, "go", field_selector=client.field_selector, label_selector=client.label_selector)
    return listed_to_delete(replace(request_of(reader, call, target, given), library=library))
