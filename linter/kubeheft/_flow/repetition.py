"""How often code runs: the chains of calls that lead to it, with the loops and callbacks on the way."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kubeheft._flow.flow import Flow
from kubeheft._flow.names import Variable
from kubeheft._flow.scopes import Ref
from kubeheft._flow.uses import Use
from kubeheft._flow.writes import writes_at
from kubeheft._syntax.tree import Arm, Branch, Call, Entry, Jump, Loop, Name, Node, Return, Statement, Try, walk

_MAX_CALLS = 6
_MAX_LEVELS = 40


class Level(NamedTuple):
    """A point from which the code in question gets to run."""

    ref: Ref  # that code, a call that leads to it, or a function that holds it, as it is handed to a library
    inner: "Level | None" = None
    handed: bool = False

    @property
    def chain(self) -> list[Ref]:
        """From here down to the code in question."""
        return [self.ref, *(self.inner.chain if self.inner else ())]

    @property
    def taker(self) -> Ref | None:
        """The library call that the function is handed to."""
        holders = (node for node, _ in self.ref.ancestors() if not isinstance(node, Entry))
        holder = next(holders, None) if self.handed else None
        return self.ref.to(holder) if isinstance(holder, Call) else None


def climb(flow: Flow, start: Ref, goes_on: Callable[[Level], bool]) -> None:
    """Shows each level to `goes_on`, nearest first, and goes past those for which it returns True."""
    queue, seen = deque([Level(start)]), {start.node}
    while queue:
        level = queue.popleft()
        if goes_on(level) and len(level.chain) <= _MAX_CALLS:
            for outer in outward(flow, level):
                if outer.ref.node not in seen and len(seen) < _MAX_LEVELS:
                    seen.add(outer.ref.node)
                    queue.append(outer)


def outward(flow: Flow, level: Level) -> Iterator[Level]:
    scope = level.ref.scope
    if frame := level.ref.frame_of(scope):
        yield Level(frame.invocation.site, level)
    elif scope.outer and not scope.declares:
        yield from (Level(caller.site, level) for caller in flow.uses.callers(scope))
        if scope.decorated("property") and scope.outer.declares:
            yield from (Level(read, level) for read in flow.members.reads(scope.outer, scope.node.name))
        else:
            yield from (
                Level(use.ref, level, True) for use in flow.uses.of_function(scope).ends if _is_handed(flow, use)
            )


def _is_handed(flow: Flow, use: Use) -> bool:
    return not use.path and not flow.uses.invocation(use) and isinstance(use.ref.parent, Call | Entry)


def loops_around(ref: Ref) -> Iterator[Loop]:
    """Those that may run it more than once, innermost first."""
    return (node for node, child in ref.ancestors() if isinstance(node, Loop) and child is not node.over)


def blocks_after(ref: Ref, within: Node) -> Iterator[list[Statement]]:
    """The statements that follow `ref` in each block around it, innermost first, up to the body of `within`."""
    for node, child in ref.ancestors():
        body = ref.scope.file.body(ref.scope.node) if node is ref.scope.node else getattr(node, "body", ())
        if child in body:
            yield body[body.index(child) + 1 :]  # type: ignore[arg-type]
        if node is within:
            return


def ends_loop(ref: Ref, loop: Loop) -> bool:
    """Whether the loop is over once `ref` has run without an error."""
    if any(isinstance(node, Return) for node, _ in ref.ancestors()):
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


def varies_with(flow: Flow, expressions: Iterable[Ref], level: Level, loop: Loop) -> bool:
    """Whether any of the expressions, which stand at the bottom of the chain, is computed from the loop's element."""
    refs = list(expressions)
    for site in reversed(level.chain[:-1]):
        parameters = {v.name for v in _sources(flow, refs) if v.name in v.scope.parameters}
        captured = [ref for ref in refs if site.scope in ref.scope.enclosing()]
        refs = captured + [argument for name, argument in _arguments(site, refs) if name in parameters]
    own = {
        name.id for name in walk(loop.key, *loop.targets, loop.test if loop.counted else None) if isinstance(name, Name)
    }
    return any(variable.name in own and variable.scope is level.ref.scope for variable in _sources(flow, refs))


def _sources(flow: Flow, refs: list[Ref]) -> list[Variable]:
    """The local variables that the expressions are computed from."""
    found: dict[Variable, None] = {}
    pending = list(refs)
    while pending:
        ref = pending.pop()
        for name in (node for node in walk(ref.node) if isinstance(node, Name)):
            for variable in flow.names.lookup(ref.scope, name.id):
                if isinstance(variable, Variable) and variable.scope.outer and variable not in found:
                    found[variable] = None
                    writes = (write for mention in flow.variables.mentions(variable) for write in writes_at(mention))
                    pending += [w.mention.to(w.value) for w in writes if w.value and w.kind != "lend"]
    return list(found)


def _arguments(site: Ref, inner: list[Ref]) -> Iterator[tuple[str, Ref]]:
    if not isinstance(site.node, Call) or not inner:
        return
    scope = inner[0].scope
    if scope.receiver and site.receiver:
        yield scope.receiver.name, site.receiver
    listed = [parameter.name for parameter in scope.node.parameters if parameter is not scope.receiver]
    yield from zip(listed, site.items, strict=False)
    yield from ((entry.label, site.to(entry.value)) for entry in site.node.entries if entry.label)
