"""How long a receive from a channel takes, or the next element of a stream."""

import re

from kubeheft._execution.constants import among
from kubeheft._execution.contexts import Context
from kubeheft._execution.durations import SOME_TIME, Pause, lasting
from kubeheft._flow.control.failures import follows_failure
from kubeheft._flow.control.state import writes_to
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Mode, Opaque, Value, Values, is_empty
from kubeheft._syntax.tree import (
    Attribute,
    Branch,
    Call,
    Composite,
    Evaluate,
    Name,
    Operation,
    Parameter,
    last_name,
)

_TICKERS = {"NewTicker", "Tick"}
_DEADLINES = {"WithTimeout", "WithDeadline"}
TIMERS = {"After", "NewTimer"}
_CLOCK_CHANNELS = tuple(f"{kind}(){end}" for kind in ("Ticker", "Timer") for end in ("", ".C", ".C()"))
_MESSAGES = re.compile(r"(pika\..*\.consume|\w*kafka\.\w*Consumer|redis\..*\.listen)\(\)$")  # of brokers
_STREAMS = {"stream", "watch", "Watch", "ResultChan", "async_watch", "iter_lines"}


def has_deadline(flow: Flow, context: Ref) -> bool:
    """Whether a Go context is given one in its function, or else by each caller."""
    near, passed = (
        [_is_made_by(each, _DEADLINES) for each in flow.evaluate(context, (), mode)]
        for mode in (Mode.NEARBY, Mode.CALLERS)
    )
    return any(near) or (bool(passed) and all(passed))


def of_channel(context: Context, channel: Ref) -> Pause:
    """How long one receive takes."""
    if isinstance(channel.node, Operation) and channel.node.operator == "<-":
        channel = channel.to(channel.node.operands[0])
    if _awaits_the_end(context.flow, channel):
        return Pause(awaits="end")
    values = _of(context.flow, channel.receiver if channel.name == "C" and channel.receiver else channel)
    if timer := next((value.at for value in values if _is_made_by(value, _TICKERS | TIMERS)), None):
        periods = _resets(context.flow, timer) if timer.name.startswith("New") else []
        if timer.name in TIMERS and all(_is_in_another_case(each, channel) for each in periods or [timer]):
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
