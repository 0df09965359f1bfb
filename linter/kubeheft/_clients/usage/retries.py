"""Finds the loop that sends a failed request again with no pause."""

import re
from collections.abc import Iterable, Sequence

from kubeheft._clients.reader import place_of
from kubeheft._clients.usage.pauses import pauses
from kubeheft._facts import Place
from kubeheft._flow.conditions import leaves
from kubeheft._flow.flow import Flow
from kubeheft._flow.repetition import Level, blocks_after, climb, loops_around
from kubeheft._flow.scopes import Ref
from kubeheft._syntax.tree import (
    Assign,
    Branch,
    Call,
    Constant,
    Jump,
    Loop,
    Name,
    Node,
    Operation,
    Return,
    Statement,
    Try,
    walk,
)

# Failures that are no reason to wait: the server has taken its time already, or asks for a fresh start.
_HARMLESS = re.compile(r"410|Gone|GONE|Expired|Compacted|Timeout|StopIteration|Cancel|KeyboardInterrupt|KeyError|JSON")
_MAX_CALLS = 3


def tight_retry(flow: Flow, call: Ref) -> Place | None:
    found: list[Ref] = []

    def visit(level: Level) -> bool:
        ref = level.ref
        if level.handed or found:
            return False
        loop = next((loop for loop in loops_around(ref) if _may_retry(ref, loop)), None)
        within = loop or ref.scope.node
        for path in _failure_paths(ref, within):
            ending = _ending(flow, ref, path)
            if loop and ending == "again" and not pauses(flow, ref, *_before(ref, loop), depth=1):
                found.append(ref.to(loop))
            if not loop and ending and len(level.chain) < _MAX_CALLS:
                return not pauses(flow, ref, *_before(ref, within), depth=0) and not _retried_at_once(flow, ref, found)
        return False

    climb(flow, call, visit)
    return place_of(found[0]) if found else None


def _may_retry(ref: Ref, loop: Loop) -> bool:
    if loop.over:
        counts = isinstance(loop.over, Constant) or (
            isinstance(loop.over, Call) and loop.over.name in ("range", "count")
        )
        return counts and "len(" not in ref.to(loop.over).text
    return not (loop.counted and loop.test and "len(" in ref.to(loop.test).text)


def _retried_at_once(flow: Flow, ref: Ref, found: list[Ref]) -> bool:
    """Tenacity does not wait unless told to."""
    for decorator in ref.scope.node.decorators:
        at = Ref(decorator, ref.scope.outer or ref.scope)
        if any(kind.startswith("tenacity.retry") for kind in flow.kinds(at)):
            found += [] if "wait" in at.text or "**" in at.text else [at]
            return True
    return False


def _before(ref: Ref, within: Node) -> list[Node | None]:
    """What runs between the top of the loop or function and `ref`."""
    nodes: list[Node | None] = []
    for node, child in ref.ancestors():
        body = getattr(node, "body", None) or ()
        nodes += body[: body.index(child)] if child in body else ()
        if isinstance(node, Branch) and node.select and node.arms[-1].test:
            nodes.append(node)
        if node is within:
            test = getattr(node, "test", None)
            return [*nodes, None if ref.node in walk(test) else test]
    return nodes


def _failure_paths(ref: Ref, within: Node) -> Iterable[list[Statement]]:
    """The statements that run after a failure, up to the end of the loop's body or the function."""
    if isinstance(within, Loop) and ref.node in walk(within.test):
        return [within.body] if ref.scope.is_go else []
    if ref.scope.is_go:
        return [_after_error(ref, within)]
    for node, child in ref.ancestors():
        if node is within:
            break
        if isinstance(node, Try) and child in node.body and node.handlers:
            rest = [statement for block in blocks_after(ref.to(node), within) for statement in block]
            serious = (arm for arm in node.handlers if not (arm.test and _only_harmless(ref.to(arm.test).text)))
            return [[*node.final, *arm.body, *rest] for arm in serious]
    return [[Jump(0, 0, "raise")]]


def _only_harmless(caught: str) -> bool:
    return all(_HARMLESS.search(name) for name in caught.split(",") if name.strip("() \n"))


def _after_error(ref: Ref, within: Node) -> list[Statement]:
    if any(isinstance(node, Return) for node, _ in ref.ancestors()):
        return [Return(0, 0, None)]
    rest = [statement for block in blocks_after(ref, within) for statement in block]
    assignment = ref.parent
    error = assignment.targets[-1] if isinstance(assignment, Assign) else None
    for position, statement in enumerate(rest):
        test = statement.arms[0].test if isinstance(statement, Branch) and statement.arms else None
        if isinstance(statement, Branch) and isinstance(test, Operation) and _is_same(test.operands[:1], error):
            failing = statement.arms[:1] if test.operator == "!=" else statement.arms[1:2]
            return [*rest[:position], *(s for arm in failing for s in arm.body), *rest[position + 1 :]]
    # With the error not looked at, this is a busy loop and no retry.
    return rest if not isinstance(within, Loop) or not isinstance(assignment, Assign) else [Return(0, 0, None)]


def _is_same(operands: Sequence[Node], variable: Node | None) -> bool:
    return isinstance(variable, Name) and any(isinstance(o, Name) and o.id == variable.id for o in operands)


def _ending(flow: Flow, ref: Ref, path: list[Statement]) -> str | None:
    """`again` or `out`, or None when there is a pause on the way or the failure is a harmless one."""
    for statement in path:
        if isinstance(statement, Return | Jump):
            return "again" if isinstance(statement, Jump) and statement.kind == "continue" else "out"
        if isinstance(statement, Branch):
            tests = [ref.to(arm.test).text for arm in statement.arms if arm.test]
            if (
                tests
                and _HARMLESS.search(tests[0])
                and re.search(r"!=|not |!\w", tests[0])
                and leaves(statement.arms[0].body)
            ):
                return None
            if statement.arms and not statement.arms[-1].test and not statement.select:
                if (ending := _ending(flow, ref, statement.arms[-1].body + [Jump(0, 0, "continue")])) != "again":
                    return ending
        if pauses(flow, ref, statement):
            return None
    return "again"
