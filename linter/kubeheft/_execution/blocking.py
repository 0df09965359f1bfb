"""The calls that make a program wait. Each row is about a library."""

import re

from kubeheft._execution.channels import TIMERS
from kubeheft._execution.constants import held
from kubeheft._execution.contexts import Context
from kubeheft._execution.durations import NONE, SOME_TIME, Awaited, Pause, lasting
from kubeheft._flow.control.dependence import inputs_of
from kubeheft._flow.control.gates import reads_clock
from kubeheft._flow.control.state import helpers_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Opaque
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Call,
    Evaluate,
    Try,
    last_name,
    walk,
)

# By the last part of the symbol: the position and keyword of the seconds, as in time.sleep and Event.wait.
_SLEEPS = {"sleep": (0, "delay"), "Sleep": (0, ""), "wait": (0, "timeout"), "wait_for": (1, "timeout")}
SLEEP = ("time.sleep", "time.Sleep", "asyncio.sleep")
WORK_QUEUE = "k8s.io/client-go/util/workqueue."
_QUEUES = (WORK_QUEUE, "queue.", "asyncio.Queue", "multiprocessing.")
_LIMITERS = ("golang.org/x/time/rate.", "k8s.io/client-go/util/flowcontrol.")
_CONDITIONS = ("sync.Cond", "sync.NewCond", "threading.Condition")
# What a call waits for, by its last name and a pattern for its symbol. With no pattern, that of any library.
_ROWS: tuple[tuple[Awaited, str, str], ...] = (
    ("end", "ListenAndServe ListenAndServeTLS", r"^net/http\."),
    ("end", "Serve", r"^net/http\.|^google\.golang\.org/grpc\."),
    ("end", "Start", r"controller-runtime.*Manager\(\)"),
    ("end", "Run RunOrDie", r"^k8s\.io/client-go/"),
    ("end", "Forever", r"util/wait\."),
    ("end", "run", r"^(uvicorn|kopf)\.run$"),
    ("end", "serve_forever run_forever", ""),
    ("signal", "input", r"^input$"),  # a person
    ("event", "Scan", r"^bufio\."),
    ("event", "poll getone", r"^\w*kafka\."),
    ("event", "blpop brpop", r"^redis\."),
    ("event", "receive_message receive_messages", r"^boto3\."),
    ("event", "Accept accept Recv recv recvfrom receive_text receive_json ReadMessage ReadJSON select", ""),
    ("event", "Wait WaitN WaitForCacheSync acquire", r"^(?!.*(WaitGroup\(\)|errgroup))"),
)
WAITS = {name: (awaits, symbol) for awaits, names, symbol in _ROWS for name in names.split()}


def of_call(context: Context, call: Ref) -> Pause:
    """How long a library's function blocks."""
    name, is_queue = call.name, call.name in ("Get", "get", "get_nowait") and not call.items
    if not (name in _SLEEPS or name in WAITS or is_queue) or not (callee := context.flow.callee(call)):
        return NONE
    if name in ("Wait", "Accept") and (limit := of_limiter(context, call)):
        return limit._replace(seconds=0, tick=limit.seconds)
    if name in WAITS:
        awaits, symbol = WAITS[name]
        return Pause(awaits=awaits) if re.search(symbol, callee) else NONE
    if is_queue:
        return Pause(awaits="queue") if callee.startswith(_QUEUES) or _is_unseen_queue(call, callee) else NONE
    if callee == "asyncio.wait_for" and any(_is_work(context.flow, each) for each in call.items[:1]):
        return NONE
    position, keyword = _SLEEPS[name]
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


def takes_a_duration(call: Ref | None) -> bool:
    return call is not None and call.name in {*_SLEEPS, *TIMERS}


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
