"""The writes of client-go's clients and of controller-runtime's, and the Events that recorders post."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from kubeheft._clients.go.client_go.typed import is_fake, request_of
from kubeheft._clients.go.controller_runtime.origins import PACKAGE
from kubeheft._clients.go.shared.libraries import CLIENT_GO, CONTROLLER_RUNTIME, META
from kubeheft._clients.go.shared.targets import ClientTarget, objects_of, target_of
from kubeheft._clients.reader import Reader, calls_in, place_of
from kubeheft._clients.shared.callers import for_each_caller
from kubeheft._clients.shared.options import only_text
from kubeheft._clients.shared.resources import named, one_of, part_of
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import Fact, Request, Usage, Verb
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.values import FunctionValue, Opaque
from kubeheft._holes import HOLE

# Each method's verb and subresource.
_METHODS: dict[str, tuple[Verb, str]] = {
    "Create": ("create", ""),
    "Update": ("update", ""),
    "UpdateStatus": ("update", "status"),
    "UpdateScale": ("update", "scale"),
    "Patch": ("patch", ""),
    "Apply": ("patch", ""),
    "ApplyStatus": ("patch", "status"),
    "Delete": ("delete", ""),
    "Bind": ("create", "binding"),
    "EvictV1": ("create", "eviction"),
}
_IF_CHANGED: dict[str, Verb] = {"CreateOrUpdate": "update", "CreateOrPatch": "patch"}  # of controllerutil
_OPTIONS = {f"{META}.{kind}Options()" for kind in ("Create", "Update", "Patch", "Apply", "Delete")}
_CLIENTSETS = ("client-go/kubernetes", "client-go/dynamic.", "client-go/scale.", "clientset/versioned")
_RECORDERS = ("k8s.io/client-go/tools/record.", "k8s.io/client-go/tools/events.", "GetEventRecorder")
_BETWEEN_EVENTS = 300  # seconds: what tools/record allows for one object, after its first 25


def find(reader: Reader, file: File) -> Iterator[Fact]:
    if not (file.has_any(b"k8s.io") or file.has_any(b"/api")):
        return
    for call in calls_in(file, (*_METHODS, *_IF_CHANGED)):
        callee = call.receiver and call.items and _method_of_library(reader.flow, call)
        if callee and call.receiver and not is_fake(reader.flow, call.receiver):
            read = _of_controller_runtime if callee.startswith(PACKAGE) else _of_clientset
            yield from for_each_caller(reader.flow, call, partial(read, reader))
    for call in calls_in(file, ("Event", "Eventf", "AnnotatedEventf"), 3):
        if any(each in reader.flow.callee(call) for each in _RECORDERS):
            yield _recorded(reader, call)


def _method_of_library(flow: Flow, call: Ref) -> str:
    """Its qualified name, also where an interface of the program's own stands between."""
    targets = flow.calls.targets(call)
    if not call.receiver or not targets or any(type(each) is not FunctionValue or each.scope.body for each in targets):
        return flow.callee(call)
    return next((f"{each.name}.{call.name}" for each in flow.origins(call.receiver) if type(each) is Opaque), "")


def _of_controller_runtime(reader: Reader, call: Ref) -> Iterator[Request]:
    flow, callee, position = reader.flow, _method_of_library(reader.flow, call), 1 + (call.name in _IF_CHANGED)
    if len(call.items) <= position or not ("lient" in callee.removeprefix(PACKAGE) or call.name in _IF_CHANGED):
        return
    verb, part = _METHODS.get(call.name) or (_IF_CHANGED[call.name], "")
    if "Status" in callee.rpartition(".")[0]:
        part = "status"
    elif call.receiver and call.receiver.name == "SubResource":
        part = only_text(flow.argument(call.receiver, 0)) or HOLE
    resource = one_of([each.resource for each in objects_of(flow, call.items[position])] or [None])
    request = Request(
        place=place_of(call),
        library=CONTROLLER_RUNTIME,
        verb=verb,
        resource=part_of(resource, part),
        scope="namespace",
        usage=Usage(is_conditional=call.name in _IF_CHANGED),
    )
    yield sent_at(request, call, holders=call.items[position : position + 1 + (verb == "patch")])


def _of_clientset(reader: Reader, call: Ref) -> Iterator[Request]:
    flow, callee = reader.flow, _method_of_library(reader.flow, call)
    if call.name in _IF_CHANGED or not call.receiver or "rest" in callee.lower().split("()")[-2:][0]:
        return
    if not any(each in callee for each in _CLIENTSETS) and all(
        _OPTIONS.isdisjoint(flow.kinds(each)) for each in call.items[-2:]
    ):
        return
    verb, part = _METHODS[call.name]
    target = target_of(flow, call.receiver) or ClientTarget()
    if call.name == "Patch" and len(call.items) == 6:
        part = only_text(flow.values(call.items[5])) or ""
    request = request_of(reader, call, target._replace(resource=part_of(target.resource, part)), {})
    body = call.items[3:4] if call.name == "Patch" else call.items[1:2] or call.items
    yield sent_at(replace(request, verb=verb), call, [call.receiver], body)


def _recorded(reader: Reader, call: Ref) -> Request:
    flow = reader.flow
    is_normal = any(
        each.name == "EventTypeNormal" or only_text(flow.values(each)) == "Normal" for each in call.items[1:3]
    )
    # The newer recorder folds repeats into a series, which it writes every half hour.
    least = 1800 if "tools/events" in flow.callee(call) else _BETWEEN_EVENTS
    request = Request(
        place=place_of(call),
        library=CLIENT_GO,
        verb="create",
        resource=named("events", ""),
        scope="namespace",
        usage=Usage(is_conditional=not is_normal, is_deferred=True, least_period=least),
    )
    return sent_at(request, call, holders=[])
