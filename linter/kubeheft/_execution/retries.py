"""Finds the loop that sends a failed request again with no pause."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from kubeheft._execution.channels import of_iterating
from kubeheft._execution.constants import held
from kubeheft._execution.contexts import Context
from kubeheft._execution.graph import Step, levels_of
from kubeheft._execution.pauses import blocks
from kubeheft._execution.triggers import call_taking
from kubeheft._flow.control.callers import Level
from kubeheft._flow.control.conditions import conditions, emptiness, leaves, split
from kubeheft._flow.control.failures import branches_around
from kubeheft._flow.control.loops import blocks_after, loop_of, loops_around
from kubeheft._flow.control.state import changes_of, container_of, helpers_of, is_same
from kubeheft._flow.evaluate.standard import is_of_a_dependency
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope, root_of
from kubeheft._flow.values import FunctionValue, Opaque, is_empty
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Attribute,
    Branch,
    Call,
    Constant,
    Evaluate,
    Index,
    Jump,
    Loop,
    Name,
    Node,
    Operation,
    Return,
    Statement,
    Try,
    is_operation,
    last_name,
    split_block,
    walk,
)

# Failures that are no reason to wait: the server has taken its time already, asks for a fresh start, or has answered.
_HARMLESS = re.compile(
    r"410|Gone|GONE|Expired|Compacted|Timeout|StopIteration|Cancel|KeyboardInterrupt|KeyError|ValueError|JSON"
)
# A dependency's function that tells someone of a failure, and returns at once.
_REPORTS = re.compile(r"(?i)print|log|error|exception|warn|debug|trace|metric|stats|sentry|zap|echo|kubernetes|k8s")
_UNTIL = re.compile(r"util/wait\.(?!\w*Poll)\w*Until\w*$")


def tight_retry(context: Context, chain: Sequence[Step]) -> Ref | None:
    """The nearest thing on a chain of calls that sends the request again, if it does so with no pause."""
    is_swallowed = False
    for level in levels_of(chain):
        if any(type(node) is Evaluate and node.how == "go" for node, _ in level.ref.ancestors()):
            return None  # nothing above a goroutine sees it fail
        retrier, is_tight = _retrier(context, level)
        if retrier:
            is_about_another_failure = is_swallowed and any(
                type(node) in (Assign, Try) for node, _ in level.ref.ancestors()
            )
            return retrier if is_tight and not is_about_another_failure and not _helpers_pause(context, level) else None
        is_swallowed |= not _passes_failure_on(level.ref)
    return None


def _passes_failure_on(ref: Ref) -> bool:
    if ref.scope.language.returns_errors:
        return [last_name(result.type) for result in ref.scope.node.results][-1:] == ["error"]
    tries = [node for node, child in ref.ancestors() if type(node) is Try and child in node.body]
    catching = [arm for block in tries for arm in block.handlers if not (arm.test and _only_harmless(ref.to(arm.test)))]
    return not catching or any(type(each) is Jump and each.kind == "raise" for each in walk(*catching))


def _retrier(context: Context, level: Level) -> tuple[Ref | None, bool]:
    """What decides at this level whether the request is sent again, and whether it does so with no pause."""
    ref, flow = level.ref, context.flow
    if level.handed:
        return ref, bool((consumer := call_taking(ref)) and _retries_at_once(context, consumer))
    if again := next(_calls_itself_on_failure(context, ref), None):
        return again, True
    if loop := next((each for each in loops_around(ref) if _may_retry(each) or _goes_on(context, ref, each)), None):
        if not _may_retry(loop):
            return ref.to(loop), False
        stops = _stops_of(flow, ref.to(loop))
        failing = (_past_inner_loops(ref, loop, path) for path in _failure_paths(ref, loop))
        paths = (_until_retry(flow, ref, path, stops) for path in failing)
        retrying = ([*path, *_before(ref, loop)] for path in paths if path is not None)
        return ref.to(loop), any(
            not blocks(context, ref, *path) and not _may_pause(flow, ref, path) for path in retrying
        )
    for decorator in map(ref.scope.definition.to, ref.scope.node.decorators):
        made = [
            each.at
            for each in flow.values(decorator)
            if isinstance(each, Opaque) and each.name.startswith("tenacity.retry")
        ]
        if made:
            return decorator, all(entry.label not in ("wait", None) for each in made for entry in each.entries)
    return None, False


def _goes_on(context: Context, ref: Ref, loop: Loop) -> bool:
    """Whether a loop over a stream or a channel takes the failure, and waits for its next element."""
    is_fed = loop.over and of_iterating(context, ref.to(loop.over))
    return bool(is_fed) and any(
        _until_retry(context.flow, ref, each, set()) is not None for each in _failure_paths(ref, loop)
    )


def _stops_of(flow: Flow, loop: Ref) -> set[Node]:
    """The statements that make a round the last: they turn the flag that the loop tests, or end the program."""
    assert isinstance(loop.node, Loop)
    calls = (loop.to(each.value) for each in walk(*loop.node.body) if type(each) is Evaluate)
    exits = [call for call in calls if any(map(_never_returns, helpers_of(flow, call)))]
    turns = [
        change.at
        for test, holds, _ in split(loop.node.test, True, loop.node)
        for change in changes_of(flow, loop.to(container_of(test)), loop.to(test), heeds_helpers=True)
        if type(change.write.value) is Constant and bool(change.write.value.value) != holds
        if change.at is change.write.mention or _is_sure_to_turn(change.write.mention)
    ]
    return {node for each in (*exits, *turns) for node, _ in each.ancestors() if type(node) in (Assign, Evaluate)}


def _is_sure_to_turn(flag: Ref) -> bool:
    """Whether a helper makes this write, unless it has done so before."""
    return all(is_same(emptiness(each)[0], flag.node) for _, each in branches_around(flag))


def _never_returns(function: Scope) -> bool:
    return leaves(function.body) and not function.index.all(Return)


def _past_inner_loops(ref: Ref, loop: Loop, path: list[Statement]) -> list[Statement]:
    """A jump belongs to its own loop, so one that stays inside this loop goes on after that one."""
    passed = _until_exit(path)
    jump = next(iter(path[len(passed) :]), None)
    inner = loop_of(ref.to(jump)) if type(jump) is Jump and jump.kind != "raise" and jump.end else None
    if not inner or inner.start <= loop.start:
        return path
    return _past_inner_loops(
        ref, loop, [*passed, *(each for block in blocks_after(ref.to(inner), loop) for each in block)]
    )


def _retries_at_once(context: Context, call: Ref) -> bool:
    """Whether one of Kubernetes' own helpers for retries is given no time to wait."""
    flow, callee = context.flow, context.flow.callee(call)
    if _UNTIL.search(callee):
        return any(held(context, item).numbers == [0] for item in call.items[1:3])
    backoffs = (item for item in call.items if any(kind.endswith("wait.Backoff()") for kind in flow.kinds(item)))
    return callee.startswith("k8s.io/") and any(all(map(is_empty, flow.values(each, "Duration"))) for each in backoffs)


def _calls_itself_on_failure(context: Context, ref: Ref) -> Iterator[Ref]:
    flow, name = context.flow, ref.scope.node.name
    if name not in ref.scope.index.names and name not in ref.scope.index.attributes:
        return
    for path in _failure_paths(ref, ref.scope.node):
        steps = path[: len(_until_exit(path)) + 1]
        calls = (ref.to(node) for node in walk(*steps) if isinstance(node, Call) and node.name == name)
        for call in calls:
            if blocks(context, ref, *(step for step in steps if step.end <= call.node.start)):
                continue
            is_unconditional = not any(
                c.branch.start > ref.node.end and _names_harmless(c.test) for c in conditions(call)
            )
            is_recursive = any(
                type(each) is FunctionValue and each.scope is ref.scope for each in flow.calls.targets(call)
            )
            if is_unconditional and is_recursive and not _descends(call):
                yield call


def _descends(call: Ref) -> bool:
    """Whether a function calls itself on a part of what it has, as when it walks a tree."""
    scope = call.scope
    parts = (node for node in walk(*call.node.children()) if isinstance(node, Attribute | Index))
    wholes = {root.id for root in map(root_of, parts) if isinstance(root, Name)}
    is_own_part = bool(wholes & scope.variables - {scope.receiver and scope.receiver.name})
    return is_own_part or any(not _may_retry(loop) for loop in loops_around(call))


def _helpers_pause(context: Context, level: Level) -> bool:
    """Whether the helpers in the chain pause on their way to the request, or on every way out after it fails."""
    for ref in level.chain[1:]:
        paths = _failure_paths(ref, ref.scope.node)
        if blocks(context, ref, *_before(ref, ref.scope.node)) or all(
            blocks(context, ref, *_until_exit(p)) for p in paths
        ):
            return True
    return False


def _may_pause(flow: Flow, ref: Ref, path: Sequence[Node | None]) -> bool:
    """Whether the path runs a function of some dependency for its effect alone, which may be to wait."""
    calls = (ref.to(node.value) for node in walk(*path) if isinstance(node, Evaluate) and isinstance(node.value, Call))
    callees = (flow.callee(call) for call in calls if is_of_a_dependency(flow, call))
    return any("(" not in callee and not _REPORTS.search(callee) for callee in callees)


def _until_exit(path: list[Statement]) -> list[Statement]:
    return list(takewhile(lambda statement: not isinstance(statement, Return | Jump), path))


def _may_retry(loop: Loop) -> bool:
    if loop.over:
        counts = isinstance(loop.over, Constant) or (
            isinstance(loop.over, Call) and loop.over.name in ("range", "count")
        )
        return counts and not _measures(loop.over)
    return not (loop.counted and _measures(loop.test))


def _measures(bound: Node | None) -> bool:
    return any(type(each) is Call and each.name == "len" for each in walk(bound))


def _before(ref: Ref, within: Node) -> list[Node | None]:
    """What runs between the top of the loop or function and `ref`."""
    nodes: list[Node | None] = []
    for node, child in ref.ancestors():
        nodes += split_block(node, child)[0]
        if isinstance(node, Branch) and node.select and node.arms[-1].test:
            nodes.append(node)
        if node is within:
            test = node.test if isinstance(node, Loop) else None
            return [*nodes, None if ref.node in walk(test) else test]
    return nodes


def _failure_paths(ref: Ref, within: Node) -> Iterable[list[Statement]]:
    """The statements that run after a failure, up to the end of the loop's body or the function."""
    if isinstance(within, Loop) and ref.node in walk(within.test):
        return [within.body] if ref.scope.language.returns_errors else []
    if ref.scope.language.returns_errors:
        return [_after_error(ref, within)]
    around = list(takewhile(lambda pair: pair[0] is not within, ref.ancestors()))
    final = [each for node, child in around if type(node) is Try and child not in node.final for each in node.final]
    for node, child in around:
        if isinstance(node, Try) and child in node.body and node.handlers:
            rest = [statement for block in blocks_after(ref.to(node), within) for statement in block]
            serious = (arm for arm in node.handlers if not (arm.test and _only_harmless(ref.to(arm.test))))
            return [[*final, *arm.body, *rest] for arm in serious]
    return [[Jump(0, 0, "raise")]]


def _only_harmless(caught: Ref) -> bool:
    return all(_names_harmless(each.node) for each in caught.elements or [caught])


def _names_harmless(test: Node | None) -> bool:
    """Whether a test names a library's error, or a status, that is no reason to wait."""
    names = (str(each.value) if type(each) is Constant else last_name(each) for each in walk(test))
    return any(map(_HARMLESS.search, names))


def _after_error(ref: Ref, within: Node) -> list[Statement]:
    if any(isinstance(node, Return) for node, _ in ref.ancestors()):
        return [Return(0, 0, None)]
    rest = [statement for block in blocks_after(ref, within) for statement in block]
    assignment = ref.parent
    *results, error = assignment.targets if isinstance(assignment, Assign) else [None]
    for position, statement in enumerate(rest):
        test = statement.arms[0].test if isinstance(statement, Branch) and statement.arms else None
        if isinstance(statement, Branch) and isinstance(test, Operation) and _is_same(test.operands[:1], error):
            arms = statement.arms[:1] if test.operator == "!=" else statement.arms[1:2]
            failing = [step for arm in arms for step in arm.body]
            if any(_leaves_on(step, result) for step in failing for result in results):
                return [Return(0, 0, None)]  # the callee says which of its failures are retried
            return [*rest[:position], *failing, *rest[position + 1 :]]
    # With the error not looked at, this is a busy loop and no retry.
    return rest if not isinstance(within, Loop) or not isinstance(assignment, Assign) else [Return(0, 0, None)]


def _leaves_on(statement: Statement, flag: Node | None) -> bool:
    arms = statement.arms if isinstance(statement, Branch) else []
    return any(leaves(arm.body) and _is_same([c.test for c in split(arm.test, True, arm)], flag) for arm in arms)


def _is_same(operands: Sequence[Node], variable: Node | None) -> bool:
    return isinstance(variable, Name) and any(isinstance(o, Name) and o.id == variable.id for o in operands)


def _until_retry(flow: Flow, ref: Ref, path: list[Statement], stops: set[Node]) -> list[Statement] | None:
    """What runs before the next round. None when there is none, or only after a harmless failure."""
    passed = _until_exit(path)
    last = path[len(passed) : len(passed) + 1]
    for branch in (statement for statement in passed if isinstance(statement, Branch) and statement.arms):
        final = branch.arms[-1]
        if _leaves_unless_harmless(branch):
            return None
        # After `if status != 500: ... else: raise`, all the other failures go on.
        is_rare_arm = is_operation(branch.arms[0].test, "!=", "not in") and len(branch.arms) == 2
        if not final.test and not (branch.select or is_rare_arm) and _until_retry(flow, ref, final.body, stops) is None:
            return None
    calls = (ref.to(node) for node in walk(*passed) if isinstance(node, Call))
    if not stops.isdisjoint(passed) or any(_raises_unless_harmless(flow, call) for call in calls):
        return None
    # Honouring "too many requests" is no pause for any other failure.
    passed = [s for s in passed if not (isinstance(s, Branch) and len(s.arms) == 1 and _is_only_for_429(s.arms[0]))]
    return passed if all(isinstance(exit_, Jump) and exit_.kind == "continue" for exit_ in last) else None


def _leaves_unless_harmless(branch: Branch) -> bool:
    first = branch.arms[0]
    is_negated = any(is_operation(each, "!=", "not", "not in") for each in walk(first.test))
    return is_negated and _names_harmless(first.test) and leaves(first.body)


def _raises_unless_harmless(flow: Flow, call: Ref) -> bool:
    """Whether the call is to a helper that raises the error again."""
    return any(
        _leaves_unless_harmless(branch) and isinstance(branch.arms[0].body[-1], Jump)
        for helper in helpers_of(flow, call)
        for branch in helper.body
        if isinstance(branch, Branch) and branch.arms
    )


def _is_only_for_429(arm: Arm) -> bool:
    if isinstance(arm.test, Operation) and arm.test.operator == "==":
        return any(type(each) is Constant and each.value == 429 for each in arm.test.operands)
    return isinstance(arm.test, Call) and arm.test.name == "IsTooManyRequests"
