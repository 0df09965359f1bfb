"""Why a call runs more than once."""

from collections.abc import Iterator, Sequence

from kubeheft._clients.reader import place_of
from kubeheft._clients.usage import callbacks
from kubeheft._clients.usage.laziness import is_lazy, is_remembered
from kubeheft._clients.usage.loops import Rhythm, is_paging, rhythm_of
from kubeheft._facts import Repeat
from kubeheft._flow.conditions import conditions
from kubeheft._flow.flow import Flow
from kubeheft._flow.repetition import Level, climb, loops_around, varies_with
from kubeheft._flow.scopes import Ref
from kubeheft._syntax.tree import Attribute, Call, Constant, Name, Node, Operation, last_name

_MAX_REPEATS = 4


def repeats_of(flow: Flow, call: Ref, identity: Sequence[Ref] = (), is_watch: bool = False) -> tuple[Repeat, ...]:
    """`identity` are the expressions that say which part of which cluster the call is about."""
    found: list[Repeat] = []

    def note(level: Level, at: Ref, rhythm: Rhythm, disjoint: bool = False) -> bool:
        """Returns whether what lies further out still matters."""
        through = tuple(map(place_of, level.chain[level.handed and at is level.ref : -1]))
        found.append(Repeat(rhythm.kind, place_of(at), through, rhythm.period, disjoint))
        return rhythm.kind in ("item", "wait") and len(found) < _MAX_REPEATS

    def visit(level: Level) -> bool:
        ref = level.ref
        if len(found) >= _MAX_REPEATS or (level.handed and is_remembered(level)):
            return False
        if level.handed:
            rhythm = callbacks.of_handover(flow, level)
            if not (note(level, ref, rhythm) if rhythm else level.taker):
                return False
        for loop in loops_around(ref):
            if is_lazy(ref, loop):
                return False
            if not is_paging(ref, loop) and (rhythm := rhythm_of(flow, ref, loop, is_watch)):
                if rhythm.kind == "item" and varies_with(flow, level, loop, _singled_out, lambda _: False):
                    continue
                own = varies_with(flow, level, loop, lambda at: () if at.inner else identity, _is_shared_by_items)
                disjoint = rhythm.kind == "item" and own
                if not note(level, ref.to(loop), rhythm, disjoint):
                    return False
        if is_lazy(ref) or is_remembered(level):
            return False
        rhythm = callbacks.of_function(flow, ref.scope)
        return note(level, ref.scope.definition, rhythm) if rhythm else True

    climb(flow, call, visit)
    return tuple(found)


def runs_each_time(level: Level) -> bool:
    return not is_lazy(level.ref) and not is_remembered(level)


def _singled_out(level: Level) -> Iterator[Ref]:
    """Expressions that, if they come from a loop's element, mean that only one round gets here."""
    ref = level.ref
    if level.inner and isinstance(ref.node, Call) and isinstance(ref.node.callee, Name):
        yield ref.to(ref.node.callee)
    for test, holds, _ in conditions(ref):
        test = test.operands[0] if isinstance(test, Operation) and test.operator == "or" else test
        if isinstance(test, Operation) and test.operator == ("==" if holds else "!=") and len(test.operands) == 2:
            subject, other = test.operands
            is_fixed = isinstance(other, Attribute) or (isinstance(other, Constant) and isinstance(other.value, str))
            if (isinstance(subject, Name) and is_fixed and getattr(other, "value", True)) or last_name(
                subject
            ).lower() == "name":
                yield ref.to(subject)


def _is_shared_by_items(node: Node) -> bool:
    """Many objects have the same namespace."""
    return isinstance(node, Attribute) and node.name in ("Namespace", "GetNamespace", "namespace")
