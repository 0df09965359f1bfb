"""The calls and channels that make a program wait. Each row is about a library."""

import re
from typing import Literal, NamedTuple

from kubeheft._execution.constants import among, held
from kubeheft._execution.contexts import Context
from kubeheft._flow.control.dependence import inputs_of
from kubeheft._flow.control.failures import follows_failure
from kubeheft._flow.control.gates import reads_clock
from kubeheft._flow.control.state import helpers_of, writes_to
from kubeheft._flow.evaluate.startup import StartupValue
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Mode, Opaque, Value, Values, is_empty
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Attribute,
    Branch,
    Call,
    Composite,
    Constant,
    Evaluate,
    Name,
    Operation,
    Parameter,
    Try,
    last_name,
    walk,
)

# queue: the next item of a work queue. stream: the end of a watch. event: anything else that another party decides.
# work: an event that a helper waits for, which may only be the end of what it has started. end: that of the program.
Awaited = Literal["", "event", "work", "signal", "queue", "stream", "end"]

# By the last part of the symbol: the position and keyword of the seconds, as in time.sleep and Event.wait.
_SLEEPS = {"sleep": (0, "delay"), "Sleep": (0, ""), "wait": (0, "timeout"), "wait_for": (1, "timeout")}
SLEEP = ("time.sleep", "time.Sleep", "asyncio.sleep")
WAITS = {"Wait", "Accept", "accept", "acquire", "Recv", "recv", "WaitForCacheSync", "WaitN", "select"}
WAITS |= {"recvfrom", "receive_text", "receive_json", "ReadMessage", "ReadJSON"}  # of sockets and WebSockets
_TICKERS = {"NewTicker", "Tick"}
_DEADLINES = {"WithTimeout", "WithDeadline"}
_TIMERS = {"After", "NewTimer"}
_CLOCK_CHANNELS = tuple(f"{kind}(){end}" for kind in ("Ticker", "Timer") for end in ("", ".C", ".C()"))
WORK_QUEUE = "k8s.io/client-go/util/workqueue."
_QUEUES = (WORK_QUEUE, "queue.", "asyncio.Queue", "multiprocessing.")
_LIMITERS = ("golang.org/x/time/rate.", "k8s.io/client-go/util/flowcontrol.")
_CONDITIONS = ("sync.Cond", "sync.NewCond", "threading.Condition")
# What gives the messages of a broker: as it is iterated over, or as one of `_RECEIVES` is called.
_MESSAGES = re.compile(
    r"(pika\..*\.consume|\w*kafka\.\w*Consumer(\(\)\.\w+)?|redis\..*\.(listen|b[lr]pop)|boto3\..*\.receive_messages?)\(\)$"
)
# What runs until the program is stopped, and the last names of those.
_UNTIL_STOPPED = re.compile(
    r"^net/http\.|grpc\..*\.Serve$|controller-runtime.*Manager\(\)\.Start$|^k8s\.io/client-go/.*\.Run(OrDie)?$"
    r"|util/wait\.Forever|_forever$|^(uvicorn|kopf)\.run$"
)
_SERVES = {"ListenAndServe", "ListenAndServeTLS", "Serve", "Start", "Run", "RunOrDie", "Forever"}
_SERVES |= {"serve_forever", "run_forever", "run"}
_RECEIVES = {"poll", "getone", "blpop", "brpop", "receive_message", "receive_messages"}
_SHORTEST = 0.001  # seconds, below which a pause is none
_STREAMS = {"stream", "watch", "Watch", "ResultChan", "async_watch", "iter_lines"}


class Pause(NamedTuple):
    seconds: float = 0
    tick: float = 0  # the period of a ticker, which runs beside the work and the sleeps
    is_exact: bool = True  # False if some of it is of unknown length
    awaits: Awaited = ""
    written_at: tuple[Ref, ...] = ()  # a constant or a flag first, and its use last
    sometimes: float = 0  # more seconds, which only some rounds wait
    setting: StartupValue | None = None  # that says how long
    channel: Ref | None = None  # where the one is made that brings the event

    @property
    def length(self) -> float:
        return max(self.seconds, self.tick)

    @property
    def is_timed(self) -> bool:
        return bool(self.length or self.sometimes) or not self.is_exact

    def then(self, other: "Pause") -> "Pause":
        if other is NONE:
            return self
        exact, places = self.is_exact and other.is_exact, (*self.written_at, *other.written_at)[:8]
        awaits = (
            other.awaits
            if other.awaits in ("stream", "end")
            else max(self.awaits, other.awaits, key=lambda each: (each not in ("", "work"), bool(each)))
        )
        return Pause(
            self.seconds + other.seconds,
            max(self.tick, other.tick),
            exact,
            awaits,
            places,
            self.sometimes + other.sometimes,
            self.setting or other.setting,
            self.channel or other.channel,
        )

    def times(self, count: float) -> "Pause":
        return self._replace(seconds=count * self.length, tick=0, sometimes=count * self.sometimes)


NONE = Pause()
SOME_TIME = Pause(is_exact=False)


def lasting(context: Context, duration: Ref | None, unit: float = 1) -> Pause:
    """A pause for as long as an expression says. Of several values the longest counts, so a warning holds for all."""
    found = held(context, duration) if duration else None
    if found and any(found.values):  # code that may be left with no period falls back on another
        found = found._replace(values=frozenset(filter(None, found.values)))
    if not found or not duration or not found.numbers:
        return SOME_TIME
    is_bare = all(type(each.node) is Constant and type(each.node.value) is int for each in found.written_at)
    if duration.scope.language.declares_types and is_bare and found.written_at and not found.setting:
        unit = 1e-9  # Go takes a number with no unit for nanoseconds
    if (longest := max(found.numbers) * unit) < _SHORTEST and any(found.numbers):
        return NONE
    is_exact = longest <= 2 * min(found.numbers) * unit and not (found.setting and found.setting.is_in_a_file)
    return Pause(longest, 0, is_exact, "", (*found.written_at, duration), 0, found.setting)


def of_call(context: Context, call: Ref) -> Pause:
    """How long a library's function blocks."""
    name = call.name
    if name == "Scan" and context.flow.callee(call).startswith("bufio."):
        return Pause(awaits="event")
    if name in _SERVES and _UNTIL_STOPPED.search(context.flow.callee(call)):
        return Pause(awaits="end")
    if name in ("Wait", "Accept") and (limit := of_limiter(context, call)):
        return limit._replace(seconds=0, tick=limit.seconds)
    if name in _RECEIVES and _MESSAGES.match(f"{context.flow.callee(call)}()"):
        return Pause(awaits="event")
    if name == "input" and context.flow.callee(call) == name:
        return Pause(awaits="signal")  # it waits for a person
    is_queue = name in ("Get", "get", "get_nowait") and not call.items
    if not (name in _SLEEPS or name in WAITS or is_queue) or not (callee := context.flow.callee(call)):
        return NONE
    if "WaitGroup()" in callee or "errgroup" in callee:
        return NONE
    if callee == "asyncio.wait_for" and any(_is_work(context.flow, each) for each in call.items[:1]):
        return NONE
    if is_queue:
        return Pause(awaits="queue") if callee.startswith(_QUEUES) or _is_unseen_queue(call, callee) else NONE
    position, keyword = _SLEEPS.get(name, (len(call.items), ""))
    duration = next(iter((*call.items[position:], *call.keywords(keyword))), None)
    if not duration or callee == "asyncio.wait":
        return Pause(awaits="event")
    pause = lasting(context, duration)
    is_rest_of_period = any(reads_clock(context.flow, call.to(each)) for each in inputs_of(duration))
    return pause._replace(seconds=0, tick=pause.seconds) if is_rest_of_period else pause


def after_its_time(block: Try) -> Arm | None:
    """The handler that runs when `wait_for(event.wait(), seconds)` has slept to its end, as it mostly does."""
    first = block.body[0].value if block.body and type(block.body[0]) is Evaluate else None
    is_sleep = (
        type(first) is Call
        and first.name == "wait_for"
        and first.items
        and getattr(first.items[0], "name", "") == "wait"
    )
    timeouts = (arm for arm in block.handlers if "TimeoutError" in map(last_name, walk(arm.test)))
    return next(timeouts, None) if is_sleep else None


def has_deadline(flow: Flow, context: Ref) -> bool:
    """Whether a Go context is given one in its function, or else by each caller."""
    near, passed = (
        [_is_made_by(each, _DEADLINES) for each in flow.evaluate(context, (), mode)]
        for mode in (Mode.NEARBY, Mode.CALLERS)
    )
    return any(near) or (bool(passed) and all(passed))


def takes_a_duration(call: Ref | None) -> bool:
    return call is not None and call.name in {*_SLEEPS, *_TIMERS}


def _is_work(flow: Flow, awaited: Ref) -> bool:
    """Whether a timeout on it is only a limit. One on a library's `wait()` or `receive()` mostly runs out."""
    return bool(awaited.items or not awaited.receiver or helpers_of(flow, awaited))


def of_limiter(context: Context, call: Ref) -> Pause | None:
    """The least time between two calls that a rate limiter lets through. None for a method of anything else."""
    if not call.receiver or not context.flow.callee(call).startswith(_LIMITERS):
        return None
    made = [each.at for each in context.flow.values(call.receiver) if type(each) is Opaque and each.at.items]
    limit = made[0].items[0] if len(made) == 1 else None
    if limit and limit.name == "Every":
        return lasting(context, limit.items[0])
    a_second = held(context, limit).numbers if limit else []
    return Pause(1 / min(a_second), written_at=(call,)) if a_second and min(a_second) > 0 else SOME_TIME


def awaits_a_change(flow: Flow, statement: Ref) -> bool:
    """Whether it waits on a condition variable. The test before that is for the change, so it passes at rest."""
    call = statement.to(statement.node.value) if type(statement.node) is Evaluate else None
    return bool(call and call.name in ("Wait", "wait") and flow.callee(call).startswith(_CONDITIONS))


def _is_unseen_queue(call: Ref, callee: str) -> bool:
    """With no type in sight: a `get` with no key is no lookup, and Go's work queues also say when they have closed."""
    results = call.parent.targets if isinstance(call.parent, Assign) else []
    return callee.startswith("?") and (len(results) == 2 or not call.scope.language.returns_errors)


def of_channel(context: Context, channel: Ref) -> Pause:
    """How long one receive takes."""
    if isinstance(channel.node, Operation) and channel.node.operator == "<-":
        channel = channel.to(channel.node.operands[0])
    if _awaits_the_end(context.flow, channel):
        return Pause(awaits="end")
    values = _of(context.flow, channel.receiver if channel.name == "C" and channel.receiver else channel)
    if timer := next((value.at for value in values if _is_made_by(value, _TICKERS | _TIMERS)), None):
        periods = _resets(context.flow, timer) if timer.name.startswith("New") else []
        if timer.name in _TIMERS and all(_is_in_another_case(each, channel) for each in periods or [timer]):
            return Pause(awaits="event")  # it only delays what that case has set off
        pauses = (lasting(context, each) for each in periods or timer.items[:1])
        pause = min(pauses, key=lambda each: (each.is_exact, each.length), default=SOME_TIME)
        return pause._replace(seconds=0, tick=pause.seconds) if timer.name in _TICKERS else pause
    carried = {last_name(each.operands[0]) for value in values if (each := _channel_type(value))}
    if "Time" in carried or any(isinstance(each, Opaque) and each.name.endswith(_CLOCK_CHANNELS) for each in values):
        return SOME_TIME
    return Pause(awaits="signal" if "Signal" in carried else "event", channel=channel_of(context.flow, channel))


def _awaits_the_end(flow: Flow, channel: Ref) -> bool:
    """Whether a statement waits for a context that its function has not made, and which has no deadline."""
    is_alone = type(channel.to(channel.parent or channel.node).parent) is Evaluate
    if not (is_alone and channel.name == "Done" and (given := channel.receiver)):
        return False
    return not has_deadline(flow, given) and not writes_to(given.scope, given.node)


def channel_of(flow: Flow, channel: Ref) -> Ref | None:
    """Where a channel is made, if only one is meant."""
    values = flow.evaluate(channel, (), Mode.VALUES) if type(channel.node) in (Name, Attribute) else ()
    made = {each.at.unframed if _channel_type(each) else None for each in values if not is_empty(each)}
    return made.pop() if len(made) == 1 else None


def _is_in_another_case(start: Ref, receive: Ref) -> bool:
    """Whether a timer is started by one case of the select that waits for it in another."""
    selects = ((node, case) for node, case in receive.ancestors() if type(node) is Branch and node.select)
    select, own = next(selects, (None, None))
    return any(node is select and case is not own for node, case in start.ancestors())


@remembered
def _resets(flow: Flow, timer: Ref) -> list[Ref]:
    """The times for which a timer is set again while all is well."""
    calls = (use.ref.method_call for use in flow.uses.follow(timer).ends if use.ref.member_taken == "Reset")
    return [period for call in calls if call and not follows_failure(flow, call) for period in call.items[:1]]


def of_iterating(context: Context, over: Ref) -> Pause | None:
    """How long each element of a channel takes to come, or a whole stream lasts. None for a collection."""
    values = _of(context.flow, over)
    if stream := next((value.at for value in values if _is_made_by(value, _STREAMS)), None):
        given = context.flow.calls.argument(Invocation((Arguments(stream),)), None, "timeout_seconds", (), Mode.LOCAL)
        seconds = among(context, given).numbers
        return Pause(max(seconds, default=0), is_exact=bool(seconds), awaits="stream")
    is_fed = any(type(each) is Opaque and _MESSAGES.match(each.name) for each in values)
    if is_fed or (over.name == "iter" and over.items[1:]):  # which calls a function until that gives the sentinel
        return Pause(awaits="event")
    is_channel = over.scope.language.has_channels and any(map(_is_channel, values))
    return of_channel(context, over) if is_channel else None


def is_clock(flow: Flow, source: Ref) -> bool:
    """Whether a loop over it never runs out."""
    return source.name in ("C", "Tick", "count") and any(
        _is_made_by(each, {*_TICKERS, "count"}) for each in flow.values(source)
    )


def is_stream(flow: Flow, channel: Ref) -> bool:
    if isinstance(channel.node, Operation) and channel.node.operator == "<-":
        channel = channel.to(channel.node.operands[0])
    return any(_is_made_by(value, _STREAMS) for value in flow.evaluate(channel, (), Mode.CALLERS))


def _of(flow: Flow, source: Ref) -> Values:
    """What a channel or a collection is made by, and the type that it is declared with."""
    declared = flow.evaluate(source, (), Mode.CLASSES) if source.scope.language.has_channels else ()
    return (*flow.evaluate(source, (), Mode.CALLERS), *declared)


def _is_made_by(value: Value, names: set[str]) -> bool:
    return isinstance(value, Opaque) and type(value.at.node) is Call and value.at.name in names


def _is_channel(value: Value) -> bool:
    is_clock = isinstance(value, Opaque) and value.name.endswith(_CLOCK_CHANNELS)
    return bool(_channel_type(value)) or _is_made_by(value, _TICKERS) or is_clock


def _channel_type(value: Value) -> Operation | None:
    """The type that a channel is made with, or that its parameter or field is declared with."""
    origin = value.at.node
    written = origin.type if isinstance(origin, Composite | Parameter) else origin
    return written if isinstance(written, Operation) and written.operator == "chan" else None
