"""The libraries and frameworks that call a function back. In each table the first row that fits counts."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from kubeheft._api import find_resource
from kubeheft._cron import period_of
from kubeheft._execution.channels import has_deadline
from kubeheft._execution.constants import Held, held, truth
from kubeheft._execution.contexts import Context
from kubeheft._execution.durations import NONE, SOME_TIME, Pause, lasting
from kubeheft._execution.effects import Cycle, Effect, Occasion, Sometimes
from kubeheft._facts import RepeatKind
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.failures import follows_failure
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Bounded, FunctionValue, Mode, Opaque
from kubeheft._syntax.tree import Attribute, Call, Composite, Constant, Entry, Name, Node, Operation, Return, last_name

_UNITS = {"interval": 1, "seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400}
_WEB_FRAMEWORKS = ("tornado", "flask", "aiohttp", "django", "rest_framework")
_Trigger = RepeatKind | Literal["retry"] | Occasion | None


class Registration(NamedTuple):
    """A function as it is passed to a library."""

    context: Context
    function: Scope
    argument: Ref
    call: Ref

    def next_argument(self) -> Pause:
        items = [each.node for each in self.call.items]
        following = self.call.items[items.index(self.argument.node) + 1 :] if self.argument.node in items else []
        return lasting(self.context, following[0]) if following else SOME_TIME

    def first_argument(self) -> Pause:
        return lasting(self.context, next(iter(self.call.items), None))

    def first_after_context(self) -> Pause:
        return lasting(self.context, self.call.items["Context" in self.call.name])

    def schedule(self) -> Pause:
        return _scheduled(self.context, self.call)

    def never_reports_done(self) -> bool:
        results = (each.value for each in self.function.index.all(Return))
        firsts = (each.items[0] if isinstance(each, Composite) and each.items else each for each in results)
        return all(type(each) is Constant and each.value is False for each in firsts)

    def has_deadline(self) -> bool:
        return "Context" in self.call.name and has_deadline(self.context.flow, self.call.items[0])

    def stops_itself(self) -> bool:
        """Whether the function closes the channel, or cancels the context, that ends its timer, while all is well."""
        flow, function = self.context.flow, self.function
        ends = (each.receiver or each for each in (self.call.items[0], self.call.items[-1]))
        values = (value for each in ends for value in flow.evaluate(each, (), Mode.NEARBY))
        made = {each.at.node for each in values if type(each) is not Bounded}
        for call in (Ref(each, function) for each in function.index.calls if type(each.callee) is Name):
            stopped = (
                call.items[0] if call.name == "close" and call.items else call.to(call.node.children()[0] or call.node)
            )
            if any(each.at.node in made for each in flow.evaluate(stopped, (), Mode.NEARBY)):
                tests = ((truth(self.context, call.to(test)).truth, holds) for test, holds, _ in conditions(call))
                if not follows_failure(flow, call) and all(found in (None, holds) for found, holds in tests):
                    return True
        return False

    def milliseconds(self) -> Pause:
        return lasting(
            self.context, next(iter((*self.call.items[1:], *self.call.keywords("callback_time"))), None), 0.001
        )

    def hands_over_itself(self) -> bool:
        calls = (Ref(each, self.function) for each in self.function.index.calls)
        targets = (each for call in calls for each in self.context.flow.calls.targets(call))
        functions = {self.function, *(each.scope for each in targets if type(each) is FunctionValue)}
        return not functions.isdisjoint(self.call.scope.enclosing())

    def shares_its_lock(self) -> bool:
        """Whether all replicas ask for the same lock, and not each for one of its own."""
        return bool(self.call.items[1:] and held(self.context, self.call.items[1]).values)

    def has_no_literal_list(self) -> bool:
        return not any(item.is_literal_collection for item in self.call.items)


class Callback(NamedTuple):
    """A library call that runs the function that it is given. With no kind, it does so once."""

    kind: _Trigger
    symbol: str  # a pattern that is searched for in its qualified name
    period: Callable[[Registration], Pause] | None = None
    when: Callable[[Registration], bool] = lambda _: True


class Signature(NamedTuple):
    """A function that a library knows by its shape. Each pattern must fit the whole. Types have commas between."""

    kind: RepeatKind | None
    language: str
    name: str = ".*"
    parameters: str = ".*"
    results: str = ".*"
    base: str = ""  # a pattern for a library's class that its own extends


_WAIT = r"util/wait\."
_UNTIL_STOPPED = rf"{_WAIT}(Forever|(Jitter|NonSliding|Backoff)?Until(WithContext)?)$"
_HTTP_PARAMETERS = (
    r"\w*\.?ResponseWriter,\w*\.?Request(,httprouter\.Params)?|(gin|echo)\.Context|fiber\.Ctx"
    r"|restful\.Request,restful\.Response"
)
_RECONCILED = r"(\w+\.)?Result,error"
_REQUEST_METHODS = "ValidateCreate|ValidateUpdate|ValidateDelete|do_GET|do_POST|on_(get|post|put|patch|delete)"
_WEB = f"^({'|'.join(_WEB_FRAMEWORKS)}|fastapi|starlette|sanic)"
_ONCE, _AS_LEADER = Occasion("start"), Occasion("start", is_apart=True)

# The fields and keywords under which a library's type takes a function.
FIELDS: dict[str, RepeatKind | Occasion | None] = {
    **dict.fromkeys(("AddFunc", "UpdateFunc", "DeleteFunc", "CreateFunc", "GenericFunc", "FilterFunc"), "event"),
    **dict.fromkeys(("OnStartedLeading", "onstarted_leading"), _AS_LEADER),
    **dict.fromkeys(
        (
            "Run",
            "RunE",
            "PreRun",
            "PreRunE",
            "PersistentPreRun",
            "PersistentPreRunE",
            "Action",
            "func",
            "ListFunc",
            "WatchFunc",
            "ListWithContextFunc",
            "WatchFuncWithContext",
        ),
        None,
    ),
}
CALLBACKS = (
    Callback("wait", _UNTIL_STOPPED, when=Registration.stops_itself),
    Callback("wait", _UNTIL_STOPPED, when=Registration.has_deadline),
    Callback("timer", _UNTIL_STOPPED, Registration.next_argument),
    Callback(
        "timer",
        rf"{_WAIT}Poll\w*(Infinite\w*|Until(ContextCancel|WithContext)?)$",
        Registration.first_after_context,
        Registration.never_reports_done,
    ),
    Callback("retry", r"(?i:retry|backoff)[^/]*$"),
    Callback("wait", rf"{_WAIT}Poll|Eventually"),
    Callback(
        "timer",
        r"\.(AfterFunc|Timer|call_later|scheduler\(\)\.enter)$",
        Registration.first_argument,
        Registration.hands_over_itself,
    ),
    Callback(
        "item",
        r"(^|\.)([Mm]ap|imap(_unordered)?|starmap|ParallelizeUntil|ForEach)$",
        when=Registration.has_no_literal_list,
    ),
    Callback("timer", r"(cron|schedule).*\.(AddFunc|do|add_job|Do)$|gocron.*\.NewTask$", Registration.schedule),
    Callback("timer", r"tornado\.ioloop\.PeriodicCallback$", Registration.milliseconds),
    Callback("timer", r"^textual\..*\.set_interval$", Registration.first_argument),
    Callback("timer", r"LoopingCall$|prometheus.*\.(NewGaugeFunc|set_function)$|otel/metric\..*Callback$"),
    Callback("timer", r"controller-runtime.*\.Add(Healthz|Readyz)Check$"),
    Callback(
        "request", rf"{_WEB}\b.*\.((add_)?(get|post|put|patch|delete|route|api_route)|add_url_rule|Route|(re_)?path)$"
    ),
    Callback("request", r"webhook/admission\.HandlerFunc$|kubewebhook.*Func$"),
    Callback("event", r"MapFunc|NewPredicateFuncs|add_event_handler|^ops\..*\.framework\.observe$"),
    Callback(Occasion(is_apart=True), r"^signal\.signal$|\.add_signal_handler$"),
    Callback(Occasion(is_apart=True), r"cni/pkg/skel\.PluginMain"),  # a process for each call
    Callback(_AS_LEADER, r"leaderelection\.NewLeaderElection\w*$", when=Registration.shares_its_lock),
    Callback(_ONCE, r"^sync\.Once(\(\)\.Do|Func|Values?)$"),
    Callback(
        None,
        r"\.(Thread|Process|Go|Start|StartWithContext|StartWithChannel|OnInitialize|NewLeaderElection\w*|RunnableFunc|AfterFunc|Timer|call_later|enter)$",
    ),
    Callback(None, r"oklog/run\.Group\(\)\.Add$|singleflight\.|controllerutil\.CreateOr|/app\.WithPlugin$|\.FastAPI$"),
)
SIGNATURES = (
    Signature("reconcile", "go", "Reconcile", results=_RECONCILED),
    Signature("reconcile", "go", parameters=r"context\.Context,(\w+\.)?Request", results=_RECONCILED),
    Signature("event", "go", "OnAdd|OnUpdate|OnDelete"),
    Signature("event", "go", "Create|Update|Delete|Generic", parameters=r"(context\.Context,)?event\.\w+Event(,.*)?"),
    Signature("event", "go", "[A-Z].*", parameters=r"context\.Context,\w+\.CycleState,\w+\.Pod(,.*)?"),  # a scheduler's
    Signature("request", "go", parameters=_HTTP_PARAMETERS),
    Signature("request", "go", _REQUEST_METHODS),
    Signature("timer", "go", "Collect", parameters=r"prometheus\.Metric"),
    Signature("request", "go", "[A-Z].*", r"context\.Context,[\w.]*Request", r"[\w.]+,error"),  # gRPC
    Signature("request", "go", "[A-Z].*", r"context\.Context,[\w.]*Request", r"[\w.]*Response"),  # admission
    Signature("request", "go", "[A-Z].*", parameters=r"([\w.]+,)?[\w.]+_\w+Server"),  # a gRPC stream
    Signature("request", "go", "Default", parameters=r"context\.Context,[\w.]+", results="error"),
    Signature("request", "go", "Provision", parameters=r"(context\.Context,)?controller\.(Provision|Volume)Options"),
    Signature(None, "go", "Start", parameters=r"context\.Context", results="error"),  # a manager's Runnable
    Signature("request", "python", "get|post|put|patch|delete", base=rf"{_WEB}.*(Handler|View|\.Resource)$"),
    Signature("request", "python", _REQUEST_METHODS),
    Signature("request", "python", "[A-Z].*", base=r"_pb2_grpc\.\w+Servicer$"),
    Signature("timer", "python", "_async_update_data", base=r"^homeassistant\..*Coordinator"),
    Signature(None, "python", "run", base=r"^(threading\.Thread|multiprocessing\.Process)$"),
)
# By the decorator's qualified name, in which `?` stands for an object that cannot be traced, such as an app.
DECORATORS: tuple[tuple[str, RepeatKind | None], ...] = (
    (r"^kopf\.(on\.)?timer$|\.(repeat_every|scheduled_job|periodic_task)$|^discord\.ext\.tasks\.loop$", "timer"),
    (r"^flask_apscheduler\..*\.task$", "timer"),
    (r"^kopf\.on\.probe$", "request"),
    (rf"{_WEB}.*\.((before|after|teardown)(_app)?_request|(app_)?context_processor|middleware)$", "request"),
    (r"^kopf\.(on\.)?(startup|cleanup|login|daemon)$|^(click|typer)\.|\.command$", None),
    (r"^kopf\.", "event"),
    (r"[?)].*\.(route|get|post|put|patch|delete|api_route)$|\.api_view$|^dash\..*callback$", "request"),
)
_STARTS_A_TASK = {"create_task", "ensure_future", "run_coroutine_threadsafe"}
UNKNOWN = Occasion("unknown", keeps_repeats=True)


def starts_concurrently(call: Call) -> bool:
    return call.name in _STARTS_A_TASK


def runs_until_stopped(flow: Flow, call: Ref) -> bool:
    return bool(call.items[1:]) and _fits(_UNTIL_STOPPED, flow.callee(call))


def call_taking(function: Ref) -> Ref | None:
    """The call that a function is handed to."""
    holder = next((node for node, _ in function.ancestors() if not isinstance(node, Entry)), None)
    return function.to(holder) if isinstance(holder, Call) and holder.callee is not function.node else None


def of_registration(context: Context, argument: Ref, function: Scope) -> list[Effect] | None:
    """How the field or the call that a function is handed to runs it. None if no row knows."""
    if call := call_taking(argument):
        registration, callee = Registration(context, function, argument, call), context.flow.callee(call)
        for row in (row for row in CALLBACKS if _fits(row.symbol, callee) and row.when(registration)):
            return _effects(row.kind, argument, row.period(registration) if row.period else SOME_TIME)
    label = argument.parent.label if isinstance(argument.parent, Entry) else None
    return _effects(FIELDS[label], argument) if label in FIELDS else None


def of_function(context: Context, function: Scope) -> list[Effect] | None:
    """How a function's signature or decorators show a library to run it. None if they do not."""
    flow, definition = context.flow, function.definition
    if row := signature_of(flow, function):
        return _effects(row.kind, definition)
    decorators = [(each, _symbols(flow, each)) for each in map(definition.to, function.node.decorators)]
    rows = ((kind, each) for row, kind in DECORATORS for each, names in decorators if any(_fits(row, n) for n in names))
    for kind, decorator in rows:
        if kind == "event" and all(_is_for_a_rare_moment(context, each) for each, names in decorators if names):
            return [Occasion()]
        effects = _effects(kind, definition, _scheduled(context, decorator) if kind == "timer" else NONE)
        # These filters of kopf's test the state of the object, which a timer mostly changes.
        is_filtered = kind == "timer" and decorator.keywords("when", "value")
        return [*effects, Sometimes(doubts=2)] if is_filtered else effects
    return None


def _symbols(flow: Flow, decorator: Ref) -> list[str]:
    called = decorator.to(decorator.node.callee) if isinstance(decorator.node, Call) else decorator
    return [each.name for each in flow.values(called) if isinstance(each, Opaque)]


def _is_for_a_rare_moment(context: Context, handler: Ref) -> bool:
    """Whether kopf runs it once in the life of a custom resource, and nothing says how often people make those."""
    names = {str(each) for item in handler.items for each in held(context, item).values}
    return handler.name in ("create", "delete") and bool(names) and not any(map(find_resource, names))


def lasts_with_its_object(flow: Flow, function: Scope) -> bool:
    """Whether it is a kopf daemon, whose loop only ends when the object that it tends is gone."""
    decorators = map(function.definition.to, function.node.decorators)
    return any(
        each.name == "daemon" and type(each.node) is Call and flow.callee(each).startswith("kopf.")
        for each in decorators
    )


@remembered
def signature_of(flow: Flow, scope: Scope) -> Signature | None:
    function = scope.node
    parameters, results = (
        ",".join(_as_written(p.type) for p in each) for each in (function.parameters, function.results)
    )
    for row in (row for row in SIGNATURES if row.language == scope.language.name):
        pairs = (row.name, function.name), (row.parameters, parameters), (row.results, results)
        if all(re.fullmatch(*pair) for pair in pairs) and (
            scope.receiver or row.name == ".*" or not scope.language.declares_types
        ):
            bases = (base for owner in flow.types.type_of_method(scope) for base in flow.types.library_bases(owner))
            if not row.base or any(_fits(row.base, base.name) for base in bases):
                return row
    is_collector = function.name == "collect" and scope.receiver and "prometheus_client" in _imported(scope)
    return Signature("timer", "python") if is_collector else None


def _imported(scope: Scope) -> set[str]:
    return {each.module.partition(".")[0] for each in scope.file.module.imports}


def _fits(pattern: str, symbol: str) -> bool:
    return bool(re.search(pattern, symbol))


def _as_written(node: Node | None) -> str:
    if isinstance(node, Operation) and node.operator == "chan":
        return _as_written(node.operands[0])
    return f"{last_name(node.base)}.{node.name}" if isinstance(node, Attribute) else last_name(node)


def _effects(kind: _Trigger, at: Ref, pause: Pause = SOME_TIME) -> list[Effect]:
    if kind is None or isinstance(kind, Occasion):
        return [kind] if kind else []
    if kind == "retry":
        return [Cycle("wait", at, is_retry=True)]
    return [Cycle(kind, at, pause if kind == "timer" else NONE)]


def _scheduled(context: Context, call: Ref) -> Pause:
    """The period that a call gives a scheduler: by keywords, as a cron line, or as in `every(5).minutes.do(job)`."""
    pause = NONE
    holders = (call, *call.keywords("trigger"), *call.items[1:2])  # APScheduler also takes an IntervalTrigger
    for name, unit in _UNITS.items():
        for each in (own for holder in holders for own in holder.keywords(name)):
            pause = pause.then(lasting(context, each, unit))
    if pause is not NONE:
        return pause
    chain = call.receiver.node if call.receiver else None
    every = call.to(chain.base) if isinstance(chain, Attribute) else None
    if isinstance(chain, Attribute) and every and every.name == "every":
        unit = _UNITS.get(chain.name.removesuffix("s") + "s", 0)
        return (
            (lasting(context, every.items[0], unit) if every.items else Pause(unit, written_at=(call,)))
            if unit
            else SOME_TIME
        )
    lines = held(context, call.items[0]) if call.name == "AddFunc" and call.items else Held()
    line = str(next(iter(lines.values))) if len(lines.values) == 1 else ""
    # A sixth field, which comes first, is for seconds.
    seconds = period_of(line) if line and len(line.split()) != 6 else None
    return Pause(seconds, written_at=(*lines.written_at, call), setting=lines.setting) if seconds else SOME_TIME
