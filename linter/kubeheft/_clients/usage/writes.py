"""What decides whether a write changes anything: a test of the object before it, or the time in it."""

from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from kubeheft._clients.reader import Site, place_of
from kubeheft._clients.shared.at_rest import at_rest
from kubeheft._facts import Place, Request
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.dependence import arguments_of, inputs_of
from kubeheft._flow.control.failures import follows_failure, if_successful, is_a_check
from kubeheft._flow.control.gates import COMPARES, reads_clock
from kubeheft._flow.control.state import helpers_of
from kubeheft._flow.evaluate.standard import is_of_a_dependency
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref, Scope, root_of
from kubeheft._flow.index.writes import may_overlap, writes_at
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import FunctionValue
from kubeheft._syntax.tree import Call, Name, Return

_SETTERS = ("SetMetaDataAnnotation", "SetMetaDataLabel")  # of metav1
_OF_KUBERNETES = ("k8s.io/", "sigs.k8s.io/", "kubernetes", "yaml.")
_MOST_CALLS = 2  # between a write and the helper that reads the clock


def as_written(flow: Flow, write: Request, sites: Sequence[Site]) -> Request:
    """The write, with what its objects show. Its repeats must be known."""
    bodies = [body for site in sites for body in site.holders] if write.repeats else []
    way = frozenset(place for each in write.repeats for place in each.through)
    stamp = next(filter(None, (_stamp(flow, body, "", _MOST_CALLS, way) for body in bodies)), None)
    is_conditional = write.usage.is_conditional or any(_is_tested(flow, each) for each in bodies)
    usage = replace(write.usage, stamp=stamp and place_of(stamp), is_conditional=is_conditional)
    least = usage.least_period
    repeats = (replace(each, period=max(each.period, least)) if each.period else each for each in write.repeats)
    return replace(write, usage=usage, repeats=tuple(repeats))


def is_never_equal(flow: Flow, test: Ref) -> bool:
    """Whether it compares two objects, of which one has just been given the time."""
    sides = test.items if test.name in COMPARES and len(test.items) == 2 else ()
    return sum(bool(_stamp(flow, each, "", _MOST_CALLS, frozenset())) for each in sides) == 1


def _is_tested(flow: Flow, body: Ref) -> bool:
    """Whether a test on the way reads the object that is written."""
    root = root_of(body.node)
    choices = (each for each in conditions(body) if not is_a_check(flow, body, each))
    tests = (body.to(each.test) for each in choices if if_successful(flow, body.to(each.test)) is None)
    telling = (each for each in tests if at_rest(each) is None and not is_never_equal(flow, each))
    parts = (part for test in telling for part in inputs_of(test))
    return type(root) is Name and any(type(part) is Name and part.id == root.id for part in parts)


@remembered
def _stamp(flow: Flow, value: Ref, member: str, calls_left: int, way: frozenset[Place]) -> Ref | None:
    """A reading of the clock that goes into a value, or into one member of it, each time that the code gets to it."""
    carried = list(_carried(flow, value))
    calls = [each for each in carried if type(each.node) is Call]
    if reading := next((each for each in calls if reads_clock(flow, each)), None):
        return reading
    names = ((each.node.id, each) for each in carried if type(each.node) is Name)
    read = dict.fromkeys(
        (name, member if each == value else "" if each.method_call else each.member_taken) for name, each in names
    )
    near = (_stamp(flow, each, "", calls_left, way) for key in read for each in _parts(flow, value, *key, calls_left))
    given = (_stamp(flow, each, taken, calls_left + 1, way) for name, taken in read for each in _given(value, name))
    if not calls_left:
        return next(filter(None, chain(near, given)), None)
    returned = (_stamp(flow, each, "", calls_left - 1, way) for each in _results(flow, calls))
    passed = (
        [_stamp(flow, each, taken, calls_left - 1, way) for each in _arguments(flow, value, name, way)]
        for name, taken in read
    )
    return next(filter(None, chain(near, given, returned, (each[0] for each in passed if each and all(each)))), None)


def _carried(flow: Flow, value: Ref) -> Iterator[Ref]:
    """The parts of an expression that end up in its value. Most libraries make something else of an argument."""
    yield value
    parts = value.node.children()
    if type(value.node) is Call and parts[1:] and not flow.callee(value).startswith(_OF_KUBERNETES):
        parts = parts[:1] if helpers_of(flow, value) or is_of_a_dependency(flow, value) else parts
    yield from (each for part in parts if part for each in _carried(flow, value.to(part)))


def _given(value: Ref, parameter: str) -> Iterator[Ref]:
    """What a helper was passed, by the call whose result is being followed."""
    frame = value.frame_of(value.scope)
    yield from (
        each for name, each in (arguments_of(frame.invocation, value.scope) if frame else ()) if name == parameter
    )


def _parts(flow: Flow, value: Ref, name: str, member: str, calls_left: int) -> Iterator[Ref]:
    """What was put into a variable of an expression, behind no test that the expression does not stand behind."""
    # A deferred function runs after all the rest, and a helper's caller sees all that it has done.
    is_last = value.node is value.scope.node or any(
        getattr(each, "how", "") == "defer" for each, _ in value.ancestors()
    )
    sure, end = set(conditions(value)), (value.scope.node.end if is_last else value.node.start)
    for mention in map(value.to, value.scope.index.names.get(name, ())):
        if mention.node.end > end or not (writes_at(mention) or mention.method_call):
            continue
        tests = (each for each in conditions(mention) if each not in sure)
        if any(if_successful(flow, value.to(each.test)) is not each.holds for each in tests):
            continue
        for write in writes_at(mention):
            if write.value and write.value.end <= end and (not member or may_overlap(write.target[:1], (member,))):
                is_stored = write.kind != "pass" or value.to(write.value).name in _SETTERS
                yield from [value.to(write.value)] * is_stored
        for helper, parameter in _handed_to(flow, mention) if calls_left else ():
            yield from _parts(flow, Ref(helper.node, helper), parameter, member, calls_left - 1)
    if (closure := value.scope).outer and not closure.node.name and name not in closure.variables:
        yield from _parts(flow, closure.definition, name, member, calls_left)  # as for a write that is retried


def _handed_to(flow: Flow, variable: Ref) -> Iterator[tuple[Scope, str]]:
    """The project's functions that get an object, each with its name there."""
    calls = (
        variable.method_call,
        *(variable.to(each.value) for each in writes_at(variable) if each.kind == "pass" and each.value),
    )
    for call in filter(None, calls):
        for helper in helpers_of(flow, call):
            given = arguments_of(Invocation((Arguments(call),), call.receiver), helper)
            yield from ((helper, name) for name, each in given if root_of(each.node) is variable.node)


def _arguments(flow: Flow, value: Ref, parameter: str, way: frozenset[Place]) -> Iterator[Ref]:
    """What the callers that repeat a function pass for one of its parameters."""
    callers = flow.uses.callers(value.scope) if parameter in value.scope.parameters and way and not value.frame else ()
    for call in (each for each in callers if place_of(each.site) in way):
        yield from (each for name, each in arguments_of(call, value.scope) if name == parameter)


def _results(flow: Flow, calls: list[Ref]) -> Iterator[Ref]:
    """What the project's own functions return, where they have only one way to but for failures."""
    for call, target in ((own, each) for own in calls for each in flow.calls.targets(own)):
        if type(target) is FunctionValue and (frame := flow.calls.enter(target, call)):
            exits = (Ref(each, target.scope, frame) for each in target.scope.index.all(Return))
            results = [each for each in exits if not follows_failure(flow, each)]
            yield from results if len(results) == 1 else ()
