"""What kopf sends unasked: discovery, patches of the objects that it handles, and log lines as Events."""

from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._clients.python.kopf.watches import KOPF, handled_by, setting_at
from kubeheft._clients.python.shared.keywords import is_true
from kubeheft._clients.reader import Reader, calls_in, place_of
from kubeheft._clients.shared.options import only_text
from kubeheft._clients.shared.resources import named, part_of
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import Fact, Request, Resource, Usage, Verb
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.index.writes import writes_at
from kubeheft._syntax.tree import Constant, Function, Return

_KEEP_STATE = ("create", "update", "delete", "resume", "field", "timer", "daemon")  # in annotations or finalizers
_LEVELS = {"debug": 10, "info": 20, "warning": 30, "warn": 30, "error": 40, "exception": 40, "critical": 50}


def find(reader: Reader, file: File) -> Iterator[Fact]:
    flow = reader.flow
    if not file.has_any(b"kopf"):
        return
    decorators = [each for each in calls_in(file, (*_KEEP_STATE, "event")) if flow.callee(each).startswith("kopf.")]
    handlers = [(each, each.scope.inner[each.parent]) for each in decorators if type(each.parent) is Function]
    kept = {handled_by(flow, each): each for each, _ in reversed(handlers) if each.name in _KEEP_STATE}
    for resource, decorator in kept.items():
        yield replace(_request(decorator, "patch", resource), when="event", usage=Usage(is_conditional=True))
    for decorator, function in {function: (each, function) for each, function in handlers}.values():
        yield from _patches(flow, function, handled_by(flow, decorator))
        yield from _posted_logs(flow, function)
    for call in calls_in(file, ("event", "info", "warn", "exception")):
        if flow.callee(call) == f"kopf.{call.name}":
            is_normal = call.name == "info" or only_text(flow.argument(call, None, "type")) == "Normal"
            yield _event(call, Usage(is_conditional=not is_normal))
    yield from (
        replace(_request(each, "discovery", None), scope="cluster")
        for each, _ in handlers[:1]
        if _is_first(reader, file)
    )


def _is_first(reader: Reader, file: File) -> bool:
    """An operator discovers the API once, however many files hold its handlers."""
    marks = (b"@kopf.on.", b"@kopf.timer", b"@kopf.daemon")
    return file.path == min(
        (each.path for mark in marks for each in reader.flow.sources.files_holding(mark)), default=""
    )


def _request(at: Ref, verb: Verb, resource: Resource | None) -> Request:
    usage = Usage(is_deferred=True)
    return Request(place=place_of(at), library=KOPF, verb=verb, resource=resource, scope="namespace", usage=usage)


def _event(call: Ref, usage: Usage) -> Request:
    request = _request(call, "create", named("events", ""))
    return sent_at(replace(request, usage=replace(usage, is_deferred=True)), call, holders=[])


def _patches(flow: Flow, handler: Scope, resource: Resource | None) -> Iterator[Request]:
    """kopf sends one patch after a handler has filled its `patch`, and keeps what the handler returns in the status."""
    names = handler.index.names.get("patch", ()) if "patch" in handler.parameters else ()
    mentions = (use.ref.unframed for each in names for use in flow.uses.follow(Ref(each, handler), nearby=True).ends)
    writes = (write for each in mentions for write in writes_at(each) if write.kind != "pass")
    filled = [(each.mention, each.value, each.target[:1] == ("status",)) for each in writes if each.value]
    results = (each.value for each in handler.index.all(Return) if each.value and type(each.value) is not Constant)
    filled += [(Ref(each, handler), each, True) for each in results]
    # Those that stand behind the same tests are one request.
    alike: dict[tuple[object, bool], list[tuple[Ref, Ref]]] = {}
    for at, value, is_status in filled:
        alike.setdefault(((at.scope, conditions(at)), is_status), []).append((at, at.to(value)))
    for (_, is_status), own in alike.items():
        request = _request(own[0][0], "patch", part_of(resource, "status" * is_status))
        yield sent_at(request, own[0][0], holders=[value for _, value in own])


def _posted_logs(flow: Flow, handler: Scope) -> Iterator[Request]:
    """Up to kopf 1.43, log lines are posted unless that is switched off. Only a choice in the code is counted."""
    levels, switches = (list(setting_at(flow, name, "posting")) for name in ("level", "loggers"))
    is_off = any(not is_true(flow.values(each)) for each in (*switches, *setting_at(flow, "enabled", "posting")))
    lowest = min((_LEVELS.get(each.name.lower(), 100) for each in levels), default=_LEVELS["info"])
    if is_off or "logger" not in handler.parameters or not (switches or (levels and lowest == _LEVELS["debug"])):
        return
    for call in (Ref(each, handler) for each in handler.index.calls if _LEVELS.get(each.name, 0) >= lowest):
        if call.receiver and call.receiver.name == "logger":
            is_routine = _LEVELS[call.name] <= _LEVELS["info"]
            yield _event(call, Usage(is_conditional=not is_routine, posted_by=place_of((levels or switches)[0])))
