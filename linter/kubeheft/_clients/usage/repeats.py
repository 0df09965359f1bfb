"""Why a call runs more than once."""

from collections.abc import Sequence

from kubeheft._clients.reader import place_of
from kubeheft._clients.usage import callbacks
from kubeheft._clients.usage.laziness import is_lazy, is_remembered
from kubeheft._clients.usage.loops import Rhythm, is_paging, rhythm_of
from kubeheft._facts import Repeat
from kubeheft._flow.flow import Flow
from kubeheft._flow.repetition import Level, climb, loops_around, varies_with
from kubeheft._flow.scopes import Ref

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
                disjoint = rhythm.kind == "item" and varies_with(flow, identity, level, loop)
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
