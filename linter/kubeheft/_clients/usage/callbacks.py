"""Tells how often a library or framework calls a function."""

import re

from kubeheft._clients.usage.loops import Rhythm
from kubeheft._clients.usage.pauses import seconds, takes_from_queue
from kubeheft._flow.flow import Flow
from kubeheft._flow.repetition import Level
from kubeheft._flow.scopes import Ref, Scope
from kubeheft._flow.values import Opaque
from kubeheft._syntax.tree import Call, Composite, Entry, Function, last_name

_EVERY_PERIOD = re.compile(r"util/wait\.(Forever|(Jitter|NonSliding|Backoff)?Until(WithContext)?)$")
_UNTIL_DONE = re.compile(r"util/wait\.(Poll|ExponentialBackoff)|(?i:retry|backoff)|Eventually")
_SCHEDULERS = re.compile(r"(cron|schedule).*\.(AddFunc|do|add_job|Do)$")
_RUNS_LATER = {"AfterFunc", "Timer", "call_later"}  # a timer when the function hands itself over
_MAPPERS = {"map", "imap", "imap_unordered", "starmap", "ParallelizeUntil", "ForEach", "Map"}
HANDLER_FIELDS = {"AddFunc", "UpdateFunc", "DeleteFunc", "CreateFunc", "GenericFunc", "FilterFunc"}
_HANDLER_TAKERS = re.compile(r"EnqueueRequestsFromMapFunc|NewPredicateFuncs|MapFunc|add_event_handler")
_HANDLER_METHODS = {"OnAdd", "OnUpdate", "OnDelete"}
_REQUEST_METHODS = {"ValidateCreate", "ValidateUpdate", "ValidateDelete", "do_GET", "do_POST"}
_ROUTES = {"route", "get", "post", "put", "patch", "delete", "api_route", "api_view"}
_KOPF_ONCE = {"startup", "cleanup", "login"}


def of_handover(flow: Flow, level: Level) -> Rhythm | None:
    """From what the function is handed to."""
    holder = level.ref.parent
    if isinstance(holder, Entry) and holder.label in HANDLER_FIELDS:
        return Rhythm("event")
    if not (taker := level.taker):
        return None
    name = flow.callee(taker)
    after = taker.items[taker.items.index(level.ref) + 1 :] if level.ref in taker.items else []
    if _EVERY_PERIOD.search(name):
        return Rhythm("timer", seconds(flow, after[0]) if after else None)
    if _UNTIL_DONE.search(name):
        is_endless = re.search(r"Infinite|Until(ContextCancel)?$", name) and _never_done(level)
        interval = taker.items[1 if "Context" in name else 0]
        return Rhythm("timer", seconds(flow, interval)) if is_endless else Rhythm("wait")
    if taker.name in _RUNS_LATER and any(ref.scope in level.ref.scope.enclosing() for ref in level.chain[1:]):
        return Rhythm("timer", seconds(flow, taker.items[0]))
    if taker.name in _MAPPERS and not _is_few(taker):
        return Rhythm("item")
    if _SCHEDULERS.search(name):
        return Rhythm("timer")
    return Rhythm("event") if _HANDLER_TAKERS.search(taker.name) else None


def _is_few(mapper: Ref) -> bool:
    return any(isinstance(item.node, Composite) for item in mapper.items)


def _never_done(level: Level) -> bool:
    function = level.inner.ref.scope if level.inner else level.ref.scope
    return all(first == "false" for first in re.findall(r"\breturn (\w+|\W)", Ref(function.node, function).text))


def of_function(flow: Flow, scope: Scope) -> Rhythm | None:
    """From its name, signature or decorators."""
    function = scope.node
    if scope.is_go:
        return _of_go_function(scope, function)
    if function.name in _REQUEST_METHODS:
        return Rhythm("request")
    if function.name == "collect" and scope.receiver and b"prometheus_client" in scope.file.source.data:
        return Rhythm("timer")
    for decorator in function.decorators if scope.outer else ():
        ref = Ref(decorator, scope.outer or scope)
        names = flow.kinds(ref.to(decorator.callee) if isinstance(decorator, Call) else ref)
        if any(name.startswith("kopf.") for name in names) and ref.name not in _KOPF_ONCE:
            interval = next((e.value for e in getattr(decorator, "entries", ()) if e.label == "interval"), None)
            if ref.name == "timer":
                return Rhythm("timer", seconds(flow, ref.to(interval)) if interval else None)
            return Rhythm("request" if ref.name == "probe" else "event")
        if ref.name in _ROUTES and ref.receiver and all(isinstance(v, Opaque) for v in flow.values(ref.receiver)):
            return Rhythm("request")
    return None


def _of_go_function(scope: Scope, function: Function) -> Rhythm | None:
    types = [last_name(parameter.type) for parameter in function.parameters]
    results = [last_name(result.type) for result in function.results]
    if results == ["Result", "error"] and (function.name == "Reconcile" or types == ["Context", "Request"]):
        return Rhythm("reconcile")
    if results == ["bool"] and any(takes_from_queue(Ref(call, scope)) for call in scope.index.calls):
        return Rhythm("reconcile")
    if function.receiver and function.name in _HANDLER_METHODS:
        return Rhythm("event")
    if types == ["ResponseWriter", "Request"] or (function.receiver and function.name in _REQUEST_METHODS):
        return Rhythm("request")
    is_rpc = len(types) == 2 and types[0] == "Context" and types[1].endswith("Request") and function.name[:1].isupper()
    is_scrape = function.name == "Collect" and "prometheus.Metric" in Ref(function, scope).text.partition("{")[0]
    return Rhythm("timer" if is_scrape else "request") if function.receiver and (is_rpc or is_scrape) else None
