"""The libraries and frameworks that call a function again and again. In each table the first row that fits counts."""

import re
from collections.abc import Callable
from typing import NamedTuple

from kubeheft._clients.usage.pauses import takes_from_queue
from kubeheft._facts import RepeatKind
from kubeheft._flow.control.repetition import Level
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.values import is_empty


class Handover(NamedTuple):
    """A function as it is passed to a library."""

    flow: Flow
    level: Level
    call: Ref

    def next_argument(self) -> Ref | None:
        items, function = self.call.items, self.level.ref
        return next(iter(items[items.index(function) + 1 :]), None) if function in items else None

    def first_argument(self) -> Ref | None:
        return next(iter(self.call.items), None)

    def first_after_context(self) -> Ref | None:
        return next(iter(self.call.items["Context" in self.flow.callee(self.call) :]), None)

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
    period: Callable[[Handover], Ref | None] = lambda _: None
    when: Callable[[Handover], bool] = lambda _: True


class Signature(NamedTuple):
    """A function that is known by its shape. Each pattern must fit the whole; types are joined with commas."""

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
    package: str | None  # None for a method of any object that comes from a library, as an app or a router does
    period: str = ""  # its keyword


class Retrier(NamedTuple):
    """A call or decorator that runs the function again after a failure."""

    callee: str
    is_immediate: Callable[[Flow, Ref], bool]
    is_decorator: bool = False


def _takes_from_queue(function: Scope) -> bool:
    return any(takes_from_queue(Ref(call, function)) for call in function.index.calls)


def _sends_metrics(function: Scope) -> bool:
    return "prometheus.Metric" in Ref(function.node, function).text.partition("{")[0]


def _has_no_period(_: Flow, call: Ref) -> bool:
    return any(item.text == "0" for item in call.items[1:3])


def _has_no_backoff(flow: Flow, call: Ref) -> bool:
    backoffs = [item for item in call.items if any(kind.endswith(".Backoff()") for kind in flow.kinds(item))]
    return any(all(map(is_empty, flow.values(backoff, "Duration"))) for backoff in backoffs)


_UNTIL_DONE = r"util/wait\.(Poll|ExponentialBackoff)|(?i:retry|backoff)|Eventually"
_ENDLESS = rf"^(?=.*({_UNTIL_DONE})).*(Infinite|Until(ContextCancel)?$)"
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
    Taker("timer", r"(cron|schedule).*\.(AddFunc|do|add_job|Do)$"),
    Taker("event", "", "MapFunc|NewPredicateFuncs|add_event_handler"),
)
SIGNATURES = (
    Signature("reconcile", "go", "Reconcile", results="Result,error"),
    Signature("reconcile", "go", parameters="Context,Request", results="Result,error"),
    Signature("reconcile", "go", results="bool", when=_takes_from_queue),
    Signature("event", "go", "OnAdd|OnUpdate|OnDelete", is_method=True),
    Signature("request", "go", parameters="ResponseWriter,Request"),
    Signature("request", "go", _REQUEST_METHODS, is_method=True),
    Signature("timer", "go", "Collect", is_method=True, when=_sends_metrics),
    Signature("request", "go", "[A-Z].*", parameters=r"Context,\w*Request", is_method=True),  # gRPC
    Signature("request", "python", _REQUEST_METHODS),
    Signature(
        "timer", "python", "collect", is_method=True, when=lambda scope: scope.file.has_any(b"prometheus_client")
    ),
)
DECORATORS = (
    Decorator("timer", "timer", "kopf", period="interval"),
    Decorator("request", "probe", "kopf"),
    Decorator("event", "(?!(startup|cleanup|login)$).*", "kopf"),
    Decorator("request", "route|get|post|put|patch|delete|api_route|api_view", None),
)
RETRIERS = (
    Retrier(r"util/(wait|retry)\.(.*\.)?(?!\w*Poll)\w*Until\w*$", _has_no_period),
    Retrier(r"util/(wait|retry)\.", _has_no_backoff),
    Retrier(r"^tenacity\.retry", lambda _, call: "wait" not in call.text and "**" not in call.text, is_decorator=True),
)
