"""How often code runs: the chains of calls that lead to it, with the loops and callbacks on the way."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kubeheft._flow.control.conditions import conditions, emptiness
from kubeheft._flow.evaluate.uses import Use
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref
from kubeheft._flow.values import Known, Mode, is_empty
from kubeheft._syntax.tree import (
    Arm,
    Branch,
    Call,
    Entry,
    Jump,
    Loop,
    Name,
    Node,
    Return,
    Statement,
    Try,
    split_block,
    walk,
)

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

    @property
    def taker(self) -> Ref | None:
        """The library call that the function is handed to."""
        holders = (node for node, _ in self.ref.ancestors() if not isinstance(node, Entry))
        holder = next(holders, None) if self.handed else None
        return self.ref.to(holder) if isinstance(holder, Call) else None


def climb(flow: Flow, start: Ref, goes_on: Callable[[Level], bool]) -> Ref | None:
    """Shows each level to `goes_on`, nearest first, and goes past those for which it returns True.

    Returns a point whose callers lie beyond the bounds, if there is one. Callers at one distance are taken all or none,
    so that the order of files does not matter.
    """
    levels, seen = [Level(start)], {(start.node, False)}
    while passed := [level for level in levels if goes_on(level)]:
        if len(passed[0].chain) > _MAX_CALLS or len(passed) > _MAX_WIDTH:
            return passed[0].ref
        levels = []
        for level in passed:
            # A caller is worth a second visit when the way to it leads through a loop.
            looped = any(any(loops_around(ref)) for ref in level.chain)
            for outer in outward(flow, level):
                if (outer.ref.node, looped) not in seen and _is_possible(flow, outer):
                    seen.add((outer.ref.node, looped))
                    levels.append(outer)
    return None


def outward(flow: Flow, level: Level) -> Iterator[Level]:
    scope = level.ref.scope
    if frame := level.ref.frame_of(scope):
        yield Level(frame.invocation.site, level, False, frame.invocation)
    elif scope.outer and not scope.declares:
        yield from (Level(caller.site, level, False, caller) for caller in flow.uses.callers(scope))
        if scope.decorated("property") and scope.outer.declares:
            yield from (Level(read, level) for read in flow.members.reads(scope.outer, scope.node.name))
        else:
            yield from (
                Level(use.ref, level, True) for use in flow.uses.of_function(scope).ends if _is_handed(flow, use)
            )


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


def _is_handed(flow: Flow, use: Use) -> bool:
    return not use.path and not flow.uses.invocation(use) and isinstance(use.ref.parent, Call | Entry)


def loops_around(ref: Ref) -> Iterator[Loop]:
    """The loops that may run `ref` more than once, innermost first."""
    return (node for node, child in ref.ancestors() if isinstance(node, Loop) and child is not node.over)


def blocks_after(ref: Ref, within: Node) -> Iterator[list[Statement]]:
    """The statements that follow `ref` in each block around it, innermost first, up to the body of `within`."""
    for node, child in ref.ancestors():
        yield split_block(node, child)[1]
        if node is within:
            return


def ends_loop(ref: Ref, loop: Loop) -> bool:
    """Whether the loop is over once `ref` has run without an error."""
    if any(isinstance(node, Return) and node.start > loop.start for node, _ in ref.ancestors()):
        return True
    for block in blocks_after(ref, loop):
        if any(isinstance(node, Jump) and node.kind == "continue" for node in walk(*block)):
            return False
        if block and isinstance(block[-1], Return | Jump):
            return True
    return False


def exclusive(one: Ref, other: Ref) -> bool:
    """Whether a run of their function can reach only one of the two."""
    first, second = sorted((one, other), key=lambda ref: ref.node.start)
    around = dict(second.ancestors())
    for node, child in first.ancestors():
        if node in around:
            return isinstance(node, Branch | Try) and child is not around[node] and isinstance(around[node], Arm)
        if isinstance(node, Return) or (
            isinstance(node, Arm) and node.body and isinstance(node.body[-1], Return | Jump)
        ):
            return True
    return False


def meeting(flow: Flow, one: Ref, other: Ref, passes: Callable[[Level], bool]) -> tuple[Level, Level] | None:
    """Two points in one function from which `one` and `other` both get to run. They may be the same code."""

    def levels(start: Ref) -> list[Level]:
        found: list[Level] = []

        def visit(level: Level) -> bool:
            if goes_on := not level.handed and passes(level):
                found.append(level)
            return goes_on

        climb(flow, start, visit)
        return found

    others = levels(other)
    for left in levels(one):
        for right in others:
            apart = left.ref.node is not right.ref.node and not {r.node for r in left.chain[:1]} & {
                r.node for r in right.chain
            }
            if apart and left.ref.scope is right.ref.scope and not exclusive(left.ref, right.ref):
                return left, right
    return None
