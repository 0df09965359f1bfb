"""Channels, and client-go's work queues and resyncs, by which a timer sets off the work that changes otherwise do."""

from kubeheft._clients.reader import calls_in, place_of
from kubeheft._execution.blocking import WORK_QUEUE
from kubeheft._execution.channels import channel_of
from kubeheft._execution.contexts import Context
from kubeheft._execution.durations import lasting
from kubeheft._execution.effects import Queued, Requeue
from kubeheft._execution.items import informer_of, listed_for
from kubeheft._flow.control.loops import loops_around
from kubeheft._flow.control.state import writes_to
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.values import FunctionValue, Mode, Opaque
from kubeheft._syntax.tree import Call, Loop, Name, Operation, is_operation

_PUTS = ("Add", "AddRateLimited")


def producers(flow: Flow, worker: Scope) -> list[Ref]:
    return [*_puts(flow, worker), *_sends(flow, worker)] if flow.language.has_channels else []


def _sends(flow: Flow, worker: Scope) -> list[Ref]:
    """The sends on the channels for which a function waits in a loop."""
    ranges = (Ref(each.over, worker) for each in worker.index.all(Loop) if each.over and not each.targets)
    receives = (Ref(each.operands[0], worker) for each in worker.index.all(Operation) if each.operator == "<-")
    channels = (channel_of(flow, each) for each in (*ranges, *(own for own in receives if any(loops_around(own)))))
    uses = (use.ref for made in dict.fromkeys(channels) if made for use in flow.uses.follow(made).ends)
    sends = (each.to(each.parent).unframed for each in uses if each.parent and is_operation(each.parent, "send"))
    return [each for each in dict.fromkeys(sends) if each.scope is not worker]


def _puts(flow: Flow, worker: Scope) -> list[Ref]:
    """The calls in its package that add to the queue from which a function takes its keys."""
    gets = (Ref(each, worker) for each in worker.index.calls if each.name == "Get" and not each.items)
    # What stands beside a loop over the keys is not run for each.
    gets = (each for each in gets if not (worker.body[1:] and any(loops_around(each))))
    if not (queue := next(filter(None, (_queue_of(flow, each) for each in gets)), None)):
        return []
    puts = (call for file in flow.sources.folders[worker.file.folder] for call in calls_in(file, _PUTS))
    return [each for each in puts if each.scope is not worker and _queue_of(flow, each) == queue]


def _queue_of(flow: Flow, call: Ref) -> Ref | None:
    """Where the queue is made. A helper with several callers makes several, which are not told apart."""
    if not call.receiver or not flow.callee(call).startswith(WORK_QUEUE):
        return None
    made = {each.at.unframed for each in flow.origins(call.receiver) if type(each) is Opaque}
    return next((each for each in made if len(made) == 1 and not flow.uses.callers(each.scope)[1:]), None)


def says_queue_is_closed(flow: Flow, test: Ref) -> bool:
    """Whether it is the second result of a queue's `Get`."""
    writes = writes_to(test.scope, test.node) if type(test.node) is Name else ()
    calls = (test.to(each.value) for each in writes if each.taken == (1,) and type(each.value) is Call)
    return any(each.name == "Get" and flow.callee(each).startswith(WORK_QUEUE) for each in calls)


def queued(flow: Flow, put: Ref) -> Queued:
    listed = [listed_for(flow, put.to(loop)) for loop in loops_around(put) if loop.over]
    channel = channel_of(flow, put.to(put.node.operands[0])) if type(put.node) is Operation else None
    return Queued(next((each.places for each in listed if each.is_whole), ()), channel)


def resync(context: Context, handler: Ref, function: Scope) -> list[Requeue]:
    """The resync of the informer that is given an `UpdateFunc`. One that reads the old object is taken to drop that."""
    flow = context.flow
    old = next((each.name for each in function.node.parameters), "")
    if any(old in scope.index.names for scope in function.nested()):
        return []
    calls = (Ref(each, handler.scope) for each in handler.scope.index.calls if each.name.startswith("AddEventHandler"))
    for call in (each for each in calls if each.items):
        given = flow.evaluate(call.items[0], ("UpdateFunc",), Mode.NEARBY)
        if any(type(each) is FunctionValue and each.scope is function for each in given):
            informer = informer_of(flow, call)
            period = call.items[1] if call.name.endswith("Period") else informer and _period_of(flow, informer)
            pause = lasting(context, period)
            return [Requeue(pause, (place_of(informer),))] if informer and pause.length else []
    return []


def _period_of(flow: Flow, accessor: Ref | None) -> Ref | None:
    """The resync period of the factory at the start of a chain such as `factory.Core().V1().Pods().Informer()`."""
    for _ in range(4):
        accessor = informer_of(flow, accessor) if accessor else None
        if accessor and "SharedInformerFactory" in accessor.name:
            return next(iter(accessor.items[1:]), None)
    return None
