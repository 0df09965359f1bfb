"""Why a call runs more than once."""

from collections.abc import Iterator, Sequence
from functools import partial

from kubeheft._clients.reader import Reader, place_of
from kubeheft._clients.usage import callbacks
from kubeheft._clients.usage.laziness import follows_a_miss, is_fallback, is_lazy, is_remembered
from kubeheft._clients.usage.loops import Rhythm, is_paging, rhythm_of
from kubeheft._clients.usage.occasions import is_rare
from kubeheft._facts import Place, Repeat, Verb, Via
from kubeheft._flow.control.conditions import Condition, conditions, emptiness
from kubeheft._flow.control.dependence import depends_on, loop_variables
from kubeheft._flow.control.repetition import Level, climb, loops_around
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import FunctionValue, Opaque, Wildcard
from kubeheft._syntax.tree import Attribute, Call, Constant, Loop, Name, Node, Operation, last_name

_MAX_REPEATS = 4


def repeats_of(reader: Reader, call: Ref, identity: Sequence[Ref] = (), verb: Verb = "list") -> tuple[Repeat, ...]:
    return trace_repeats(reader, call, identity, verb)[0]


def trace_repeats(
    reader: Reader, call: Ref, identity: Sequence[Ref], verb: Verb
) -> tuple[tuple[Repeat, ...], tuple[Via, ...]]:
    """The loops, timers and handlers that repeat a call, nearest first, and the bound that may hide a timer.

    `identity` are the expressions that say which part of which cluster the call is about.
    """
    flow = reader.flow
    found: list[Repeat] = []
    is_watch = verb == "watch"

    def note(level: Level, at: Ref, rhythm: Rhythm, element: Sequence[Variable] = ()) -> bool:
        """Records a repeat, and returns whether what lies further out still matters."""
        is_item = rhythm.kind == "item"
        if is_item and depends_on(flow, level, element, partial(_singled_out, flow)):
            return True
        if rhythm.kind in ("item", "wait") and len(found) >= _MAX_REPEATS:
            return True  # a clock further out would still weigh more
        disjoint = is_item and depends_on(flow, level, element, lambda at: () if at.inner else identity, _is_shared)
        through = tuple(map(place_of, level.chain[level.handed and at is level.ref : -1]))
        listed_at = _list_behind(flow, at) if is_item and verb == "get" else ()
        seconds, written_at = rhythm.period or (None, ())
        period_at = tuple(dict.fromkeys(map(place_of, written_at)))
        may_be_alike = is_item and not disjoint and verb != "get"
        alike = may_be_alike and not depends_on(flow, level, element, lambda at: () if at.inner else [call])
        found.append(
            Repeat(rhythm.kind, place_of(at), through, seconds, disjoint, alike, listed_at, rhythm.unbounded, period_at)
        )
        return rhythm.kind in ("item", "wait")

    def is_full() -> bool:
        return len(found) >= _MAX_REPEATS and any(each.kind == "timer" for each in found)

    def visit(level: Level) -> bool:
        ref = level.ref
        if is_full() or (level.handed and is_remembered(level)):
            return False
        if level.handed and level.inner:
            rhythm, function = callbacks.of_handover(flow, level), level.inner.ref.scope
            parameters = [Variable(function, p.name) for p in function.node.parameters if p is not function.receiver]
            if not (note(level, ref, rhythm, parameters) if rhythm else level.taker):
                return False
        if is_rare(ref):
            return False
        for loop in loops_around(ref):
            if _is_lazy(reader, ref, loop):
                return False
            rhythm = _rhythm(reader, ref, loop, is_watch)
            if rhythm and not note(level, ref.to(loop), rhythm, loop_variables(ref.scope, loop)):
                return False
        if _is_lazy(reader, ref, None) or is_remembered(level):
            return False
        rhythm = callbacks.of_function(flow, ref.scope)
        return note(level, ref.scope.definition, rhythm) if rhythm else True

    if is_fallback(call) or (verb == "get" and follows_a_miss(call)):
        return (), ()
    stop = climb(flow, call, visit)
    if stop and all(each.kind in ("item", "wait") for each in found):
        return tuple(found), (Via(place_of(stop), "what repeats it may lie too many callers away"),)
    return tuple(found), ()


def _list_behind(flow: Flow, loop: Ref) -> tuple[Place, ...]:
    """The calls of a library's lists whose objects, or their names, a loop goes through."""
    over = loop.node.over if isinstance(loop.node, Loop) else None
    elements = flow.values(loop.to(over), Wildcard.EACH) if over else ()
    lists = (each.at for each in elements if isinstance(each, Opaque) and each.at.name.lower().startswith("list"))
    return tuple(dict.fromkeys(map(place_of, lists)))


@remembered
def _is_lazy(_: Reader, ref: Ref, loop: Loop | None) -> bool:
    """The answer of `is_lazy`, in the form that `once` takes, as many calls lie below the same few callers."""
    return is_lazy(ref, loop)


@remembered
def _rhythm(reader: Reader, ref: Ref, loop: Loop, is_watch: bool) -> Rhythm | None:
    return None if is_paging(ref, loop) else rhythm_of(reader.flow, ref, loop, is_watch)


def runs_each_time(level: Level) -> bool:
    return not (is_lazy(level.ref) or is_remembered(level) or is_rare(level.ref))


def _singled_out(flow: Flow, level: Level) -> Iterator[Ref]:
    """Expressions that, if they come from a loop's element, mean that at most one round gets here."""
    ref = level.ref
    if level.inner and isinstance(ref.node, Call) and not level.handed:
        # The element decides which function runs, as in a loop over plug-ins.
        is_one_of_many = sum(isinstance(target, FunctionValue) for target in flow.calls.targets(ref.unframed)) > 1
        if is_one_of_many or isinstance(ref.node.callee, Name):
            yield ref.to(ref.node.callee)
    for condition in conditions(ref):
        subject, is_empty = emptiness(condition)
        if is_empty and isinstance(subject, Name) and subject.id in ref.scope.parameters:
            yield ref.to(subject)
        elif named := _must_be_named(condition):
            yield ref.to(named)


def _must_be_named(condition: Condition) -> Node | None:
    """What a condition requires to equal one name, as a `switch` does."""
    test = condition.test
    test = test.operands[0] if isinstance(test, Operation) and test.operator == "or" else test
    if (
        not isinstance(test, Operation)
        or test.operator != ("==" if condition.holds else "!=")
        or len(test.operands) != 2
    ):
        return None
    subject, other = test.operands
    is_text = isinstance(other, Constant) and isinstance(other.value, str) and other.value != ""
    is_case = isinstance(subject, Name) and (is_text or isinstance(other, Attribute))
    return subject if is_case or last_name(subject).lower() == "name" else None


def _is_shared(node: Node) -> bool:
    """Whether a node reads a namespace, which many objects share."""
    return isinstance(node, Attribute) and node.name in ("Namespace", "GetNamespace", "namespace")
