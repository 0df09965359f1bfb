"""Recognises code that waits, and for how long."""

import math
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from kubeheft._clients.shared.options import only_text
from kubeheft._clients.usage import guesses
from kubeheft._cron import period_of
from kubeheft._flow.evaluate.startup import startup_values
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import FunctionValue, Known, Mode, Opaque, Value
from kubeheft._syntax.tree import Attribute, Branch, Call, Constant, Node, Operation, is_operation, walk

_UNITS = {"interval": 1, "seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400}
_TIMERS = {"NewTicker", "Tick", "After", "NewTimer"}


class Period(NamedTuple):
    seconds: float
    written_at: tuple[Ref, ...]  # a constant or a flag first, and its use last


def pauses(flow: Flow, at: Ref, *nodes: Node | None, depth: int = 2) -> bool:
    """Whether the nodes, which stand in the function of `at`, or helpers that they call, block for a while."""
    for node in walk(*nodes):
        if isinstance(node, Branch) and node.select and node.arms and node.arms[-1].test:
            return True
        if is_operation(node, "<-") and not _is_polled(at.to(node)):
            return True
        if isinstance(node, Call) and (_waits(node) or takes_from_queue(at.to(node))):
            return True
    calls = [at.to(node) for node in walk(*nodes) if isinstance(node, Call)] if depth else []
    helpers = (
        t.scope for call in calls for t in flow.calls.targets(call, Mode.CLASSES) if isinstance(t, FunctionValue)
    )
    return any(pauses(flow, Ref(s.node, s), *s.body, depth=depth - 1) for s in helpers)


def _waits(call: Call) -> bool:
    is_zero = len(call.items) == 1 and isinstance(call.items[0], Constant) and call.items[0].value == 0
    return bool(guesses.WAITS.search(call.name)) and not is_zero


def _is_polled(receive: Ref) -> bool:
    """Whether a receive is a case of a select, which does not wait if it has a default."""
    branch = next((node for node, _ in receive.ancestors() if isinstance(node, Branch)), None)
    return bool(branch and branch.select and any(arm.test is receive.node for arm in branch.arms))


def takes_from_queue(call: Ref) -> bool:
    return call.name in ("Get", "get") and not call.items and bool(guesses.QUEUE.search((call.receiver or call).name))


def period(flow: Flow, duration: Ref, depth: int = 3) -> Period | None:
    """The longest that a duration may be, or None if that is unknown. A flag counts with its default."""
    periods = [each for value in flow.values(duration) for each in _periods(flow, value, depth)]
    longest = max(filter(None, periods), key=lambda each: each.seconds) if periods and all(periods) else None
    return longest and Period(longest.seconds, (*longest.written_at, duration))


def scheduled_period(flow: Flow, call: Ref) -> Period | None:
    """The period that a call gives a scheduler: by keywords, as a cron line, or as in `every(5).minutes.do(job)`."""
    given = [(unit, period(flow, each)) for name, unit in _UNITS.items() for each in call.keywords(name)]
    if given:
        parts = [Period(unit * each.seconds, each.written_at) for unit, each in given if each]
        return _combined(sum, parts) if len(parts) == len(given) else None
    if every := re.search(r"(?i)every\((\d*)\)\s*\.(second|minute|hour|day)", call.text):
        return Period(int(every[1] or 1) * _UNITS[f"{every[2].lower()}s"], (call,))
    lines = flow.values(call.items[0]) if call.name == "AddFunc" and call.items else ()
    line = only_text(lines)
    # A sixth field, which comes first, is for seconds.
    seconds = period_of(line) if line and len(line.split()) != 6 else None
    return Period(seconds, (lines[0].at, call)) if seconds else None


def _periods(flow: Flow, value: Value, depth: int) -> list[Period | None]:
    if isinstance(value, Known):
        number = value.value
        return [Period(float(number), (value.at,)) if isinstance(number, int | float) and number > 0 else None]
    if depth and isinstance(node := value.at.node, Operation) and node.operator == "*":
        factors = [period(flow, value.at.to(operand), depth - 1) for operand in node.operands]
        return [_combined(math.prod, list(filter(None, factors))) if all(factors) else None]
    defaults = (each for source in startup_values(flow, value) for each in source.default or ()) if depth else ()
    return [found for each in defaults for found in _periods(flow, each, depth - 1)] or [None]


def _combined(operation: Callable[[Iterable[float]], float], parts: list[Period]) -> Period:
    return Period(operation(each.seconds for each in parts), tuple(at for each in parts for at in each.written_at))


def timer_of(flow: Flow, channel: Ref) -> Ref | None:
    """The call that made the ticker or timer behind a channel, or the channel itself if it only looks like one."""
    node = channel.node
    if isinstance(node, Operation) and node.operator == "<-":
        channel = channel.to(node.operands[0])
    made = (value.at for value in flow.values(channel) if isinstance(value, Opaque) and value.at.name in _TIMERS)
    is_timer_field = isinstance(channel.node, Attribute | Call) and channel.name == "C"
    return next(made, channel if is_timer_field else None)
