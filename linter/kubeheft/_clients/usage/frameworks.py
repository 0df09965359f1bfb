"""The libraries and frameworks that call a function again and again. In each table the first row that fits counts."""

import re
from collections.abc import Callable
from typing import NamedTuple

from kubeheft._clients.usage.pauses import Period, period, scheduled_period, takes_from_queue
from kubeheft._facts import RepeatKind
from kubeheft._flow.control.repetition import Level
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.values import is_empty

_WEB_FRAMEWORKS = (b"tornado", b"flask", b"aiohttp", b"django", b"rest_framework")
_VIEW = re.compile(r"(Handler|View|^Resource)$")


class Handover(NamedTuple):
    """A function as it is passed to a library."""

    flow: Flow
    level: Level
    call: Ref

    def _period(self, durations: list[Ref]) -> Period | None:
        return period(self.flow, durations[0]) if durations else None

    def next_argument(self) -> Period | None:
        items, function = self.call.items, self.level.ref
        return self._period(items[items.index(function) + 1 :]) if function in items else None

    def first_argument(self) -> Period | None:
        return self._period(self.call.items)

    def first_after_context(self) -> Period | None:
        return self._period(self.call.items["Context" in self.flow.callee(self.call) :])

    def schedule(self) -> Period | None:
        return scheduled_period(self.flow, self.call)

    def never_reports_done(self) -> bool:
        function = (self.level.inner or self.level).ref.scope
        return all(first == "false" for first in re.findall(r"\breturn (\w+|\W)", Ref(function.node, function).text))

    def hands_over_itself(self) -> bool:
        return any(ref.scope in self.level.ref.scope.enclosing() for ref in self.level.chain[1:])

    def has_no_literal_list(self) -> bool:
        return not any(item.is_literal_collection for item in self.call.items)


class Taker(NamedTuple):
    """A library call that repeats the function that it is given."""

    kind: RepeatKind
    callee: str = ""  # a pattern that is searched for in its qualified name
    name: str = ""  # and one for its name as written
    period: Callable[[Handover], Period | None] = lambda _: None
    when: Callable[[Handover], bool] = lambda _: True


class Signature(NamedTuple):
    """A function that is known by its shape. Each pattern must fit the whole. Types have commas between."""

    kind: RepeatKind
    language: str
    name: str = ".*"
    parameters: str = ".*"
    results: str = ".*"
    is_method: bool = False
    when: Callable[[Scope], bool] = lambda _: True


class Decorator(NamedTuple):
    kind: RepeatKind
    name: str  # a pattern for the whole of its last name
    package: (
        str | None
    )  # empty for any; None for a method of any object that comes from a library, as an app or a router does


class Retrier(NamedTuple):
    """A call or decorator that runs the function again after a failure."""

    callee: str
    is_immediate: Callable[[Flow, Ref], bool]
    is_decorator: bool = False


def _takes_from_queue(function: Scope) -> bool:
    return any(takes_from_queue(Ref(call, function)) for call in function.index.calls)


def _sends_metrics(function: Scope) -> bool:
    return "prometheus.Metric" in Ref(function.node, function).text.partition("{")[0]


def _is_in_view_class(method: Scope) -> bool:
    """Whether its class has a base such as tornado's RequestHandler, Flask's MethodView or aiohttp's View."""
    bases = method.outer.declares.bases if method.outer and method.outer.declares else []
    return method.file.has_any(*_WEB_FRAMEWORKS) and any(_VIEW.search(method.definition.to(b).name) for b in bases)


def _has_no_period(_: Flow, call: Ref) -> bool:
    return any(item.text == "0" for item in call.items[1:3])


def _has_no_backoff(flow: Flow, call: Ref) -> bool:
    backoffs = [item for item in call.items if any(kind.endswith(".Backoff()") for kind in flow.kinds(item))]
    return any(all(map(is_empty, flow.values(backoff, "Duration"))) for backoff in backoffs)


_UNTIL_DONE = r"util/wait\.(Poll|ExponentialBackoff)|(?i:retry|backoff)|Eventually"
_ENDLESS = rf"^(?=.*({_UNTIL_DONE})).*(Infinite|Until(ContextCancel)?$)"
_ADDS_ROUTE = "^((add_)?(get|post|put|patch|delete|route|api_route)|add_url_rule|Route|(re_)?path)$"
_HTTP_PARAMETERS = (
    r"\w*\.?ResponseWriter,\w*\.?Request(,httprouter\.Params)?|(gin|echo)\.Context|fiber\.Ctx"
    r"|restful\.Request,restful\.Response"
)
_RECONCILED = r"(\w+\.)?Result,error"
_REQUEST_METHODS = "ValidateCreate|ValidateUpdate|ValidateDelete|do_GET|do_POST"

# The fields and keywords under which a function handles the changes of objects.
HANDLER_FIELDS = {"AddFunc", "UpdateFunc", "DeleteFunc", "CreateFunc", "GenericFunc", "FilterFunc"}
LEADER_FIELDS = {"OnStartedLeading", "onstarted_leading"}

TAKERS = (
    Taker(
        "timer", r"util/wait\.(Forever|(Jitter|NonSliding|Backoff)?Until(WithContext)?)$", "", Handover.next_argument
    ),
    Taker("timer", _ENDLESS, "", Handover.first_after_context, Handover.never_reports_done),
    Taker("wait", _UNTIL_DONE),
    Taker("timer", "", "^(AfterFunc|Timer|call_later)$", Handover.first_argument, Handover.hands_over_itself),
    Taker(
        "item", "", "^([Mm]ap|imap(_unordered)?|starmap|ParallelizeUntil|ForEach)$", when=Handover.has_no_literal_list
    ),
    Taker("timer", r"(cron|schedule).*\.(AddFunc|do|add_job|Do)$|gocron.*\.NewTask$", "", Handover.schedule),
    Taker("timer", r"tornado\.ioloop\.PeriodicCallback$|twisted.*LoopingCall$|LoopingCall$"),
    Taker("request", r"^(aiohttp|flask|fastapi|starlette|django|sanic)\b", _ADDS_ROUTE),
    Taker("event", "", "MapFunc|NewPredicateFuncs|add_event_handler"),
)
SIGNATURES = (
    Signature("reconcile", "go", "Reconcile", results=_RECONCILED),
    Signature("reconcile", "go", parameters=r"context\.Context,(\w+\.)?Request", results=_RECONCILED),
    Signature("reconcile", "go", results="bool", when=_takes_from_queue),
    Signature("event", "go", "OnAdd|OnUpdate|OnDelete", is_method=True),
    Signature("request", "go", parameters=_HTTP_PARAMETERS),
    Signature("request", "go", _REQUEST_METHODS, is_method=True),
    Signature("timer", "go", "Collect", is_method=True, when=_sends_metrics),
    Signature(
        "request", "go", "[A-Z].*", parameters=r"context\.Context,[\w.]*Request", is_method=True
    ),  # gRPC, admission
    Signature("request", "go", "[A-Z].*", parameters=r"([\w.]+,)?[\w.]+_\w+Server", is_method=True),  # a gRPC stream
    Signature("request", "go", "Default", parameters=r"context\.Context,[\w.]+", results="error", is_method=True),
    Signature("request", "python", "get|post|put|patch|delete", is_method=True, when=_is_in_view_class),
    Signature("request", "python", _REQUEST_METHODS),
    Signature(
        "timer", "python", "collect", is_method=True, when=lambda scope: scope.file.has_any(b"prometheus_client")
    ),
)
DECORATORS = (
    Decorator("timer", "timer", "kopf"),
    Decorator("request", "probe", "kopf"),
    Decorator("event", "(?!(startup|cleanup|login)$).*", "kopf"),
    Decorator("timer", "repeat_every|scheduled_job|periodic_task", ""),
    Decorator("request", "route|get|post|put|patch|delete|api_route|api_view", None),
)
RETRIERS = (
    Retrier(r"util/(wait|retry)\.(.*\.)?(?!\w*Poll)\w*Until\w*$", _has_no_period),
    Retrier(r"util/(wait|retry)\.", _has_no_backoff),
    Retrier(r"^tenacity\.retry", lambda _, call: "wait" not in call.text and "**" not in call.text, is_decorator=True),
)
