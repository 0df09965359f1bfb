"""The chains of calls that lead to some code, and whether two places both get to run."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kubeheft._flow.control.conditions import conditions, emptiness
from kubeheft._flow.control.loops import exclusive
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref
from kubeheft._flow.values import Known, Mode, is_empty
from kubeheft._syntax.tree import Name

_MAX_CALLS = 6
_MAX_WIDTH = 20  # of the call sites at one distance, for their own callers to be followed


class Level(NamedTuple):
    """A point from which some code gets to run: one step in a chain of calls."""

    ref: Ref  # that code, a call that leads to it, or a function that holds it, as it is handed to a library
    inner: "Level | None" = None
    handed: bool = False
    invocation: Invocation | None = None

    @property
    def chain(self) -> list[Ref]:
        """The points of this level and the inner ones, from here down to the code in question."""
        return [self.ref, *(self.inner.chain if self.inner else ())]


def _levels(flow: Flow, start: Ref, passes: Callable[[Flow, Ref], bool]) -> list[Level]:
    """The start and the calls that lead to it, nearest first.

    Callers at one distance are taken all or none, so that the order of files does not matter.
    """
    found, seen = list[Level](), {start.node}
    levels = [Level(start)]
    while passed := [level for level in levels if passes(flow, level.ref)]:
        found += passed
        if len(passed[0].chain) > _MAX_CALLS or len(passed) > _MAX_WIDTH:
            break
        levels = [outer for level in passed for outer in _outward(flow, level) if outer.ref.node not in seen]
        levels = [level for level in levels if _is_possible(flow, level)]
        seen.update(level.ref.node for level in levels)
    return found


def _outward(flow: Flow, level: Level) -> Iterator[Level]:
    scope = level.ref.scope
    if frame := level.ref.frame_of(scope):
        yield Level(frame.invocation.site, level, False, frame.invocation)
    elif scope.outer and not scope.declares:
        yield from (Level(caller.site, level, False, caller) for caller in flow.uses.callers(scope))
        if scope.decorated("property") and scope.outer.declares:
            yield from (Level(read, level) for read in flow.members.reads(scope.outer, scope.node.name))


def _is_possible(flow: Flow, level: Level) -> bool:
    """Whether the chain can run: False when the arguments along it rule out a branch that it takes."""
    if not any(any(_tested_parameters(ref)) for ref in level.chain[1:]):
        return True
    frame = None
    while level.inner and level.invocation:
        *earlier, (site, skip) = level.invocation.layers
        invocation = level.invocation._replace(
            layers=(*earlier, Arguments(Ref(site.node, site.scope, frame or site.frame), skip))
        )
        level = level.inner
        scope = level.ref.scope
        frame = flow.calls.frame(scope, invocation, None)
        for parameter, must_be_empty in _tested_parameters(level.ref) if frame else ():
            values = flow.evaluate(Ref(parameter, scope, frame), (), Mode.NEARBY)
            if values and all(isinstance(v, Known) and is_empty(v) != must_be_empty for v in values):
                return False
    return True


def _tested_parameters(ref: Ref) -> Iterator[tuple[Name, bool]]:
    """The parameters that the conditions around `ref` test, each with whether it must be empty for `ref` to run."""
    for subject, must_be_empty in map(emptiness, conditions(ref)):
        if isinstance(subject, Name) and subject.id in ref.scope.parameters:
            yield subject, must_be_empty


def meeting(flow: Flow, one: Ref, other: Ref, passes: Callable[[Flow, Ref], bool]) -> tuple[Level, Level] | None:
    """Two points in one function from which `one` and `other` both get to run. They may be the same code."""
    others = _levels(flow, other, passes)
    for left in _levels(flow, one, passes):
        for right in others:
            apart = left.ref.node is not right.ref.node and not {r.node for r in left.chain[:1]} & {
                r.node for r in right.chain
            }
            if apart and left.ref.scope is right.ref.scope and not exclusive(left.ref, right.ref):
                return left, right
    return None
