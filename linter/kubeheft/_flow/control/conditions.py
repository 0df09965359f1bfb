"""The tests that must have passed for a piece of code to run."""

from collections.abc import Iterator
from typing import NamedTuple

from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.memo import remembered
from kubeheft._syntax.tree import (
    Arm,
    Branch,
    Call,
    Constant,
    Expr,
    Jump,
    Name,
    Node,
    Operation,
    Return,
    Statement,
    is_operation,
    split_block,
)


class Condition(NamedTuple):
    test: Expr
    holds: bool
    branch: Node


def conditions(ref: Ref) -> tuple[Condition, ...]:
    """The conditions under which `ref` runs within its function, innermost first.

    They come from the branches around it, and from earlier branches that leave.
    """
    return _conditions_at(ref.scope, ref.node)


@remembered
def _conditions_at(scope: Scope, node: Node) -> tuple[Condition, ...]:
    return tuple(_conditions(Ref(node, scope)))


def _conditions(ref: Ref) -> Iterator[Condition]:
    for node, child in ref.ancestors():
        if type(node) is Branch and type(child) is Arm:
            is_in_test = child.test is not None and child.test.start <= ref.node.start < child.test.end
            for arm in node.arms[: node.arms.index(child) + (not is_in_test)]:
                yield from split(arm.test, arm is child, node)
        elif type(node) is Operation and node.operator == "?:" and child is not node.operands[0]:
            yield from split(node.operands[0], child is node.operands[1], node)
        elif type(node) is Operation and node.operator in ("and", "or"):
            for earlier in node.operands[: node.operands.index(child)]:  # type: ignore[arg-type]
                yield from split(earlier, node.operator == "and", node)
        else:
            for before in reversed(split_block(node, child)[0]):
                yield from _past(before) if type(before) is Branch else ()


def _past(branch: Branch) -> Iterator[Condition]:
    """What is known after a branch, from those of its arms that leave."""
    arms = branch.arms
    staying = [arm for arm in arms if not leaves(arm.body)]
    if len(staying) == 1 and not arms[-1].test and not branch.select:
        for arm in arms[: arms.index(staying[0]) + 1]:
            yield from split(arm.test, arm is staying[0], branch)
        return
    for position, arm in enumerate(arms):
        # The cases of a switch exclude one another, so their order does not matter.
        is_reached = not staying or position < arms.index(staying[0]) or is_operation(arm.test, "==", "or")
        yield from split(arm.test, False, branch) if is_reached and arm not in staying else ()


def split(test: Expr | None, holds: bool, branch: Node) -> Iterator[Condition]:
    """The simple conditions that a test implies, found by taking apart negations, and conjunctions that hold."""
    if type(test) is Operation and test.operator in ("not", "and" if holds else "or"):
        for operand in test.operands:
            yield from split(operand, holds != (test.operator == "not"), branch)
    elif test:
        yield Condition(test, holds, branch)


def leaves(body: list[Statement]) -> bool:
    return bool(body) and type(body[-1]) in (Return, Jump)


def emptiness(condition: Condition) -> tuple[Expr, bool]:
    """The expression that a condition tests, and whether it shows that to be nil, empty or false."""
    test, holds, _ = condition
    if type(test) is Operation and test.operator in ("==", "!=", ">") and len(test.operands) == 2:
        subject, other = sorted(test.operands, key=lambda operand: isinstance(operand, Constant))
        if isinstance(other, Constant) and not other.value:
            measured = isinstance(subject, Call) and subject.name == "len" and subject.items
            return subject.items[0] if measured else subject, holds == (test.operator == "==")  # type: ignore[union-attr]
    return test, not holds


def surely_filled(ref: Ref) -> bool:
    """Whether a test has shown the variable that `ref` reads not to be empty."""
    tested = map(emptiness, conditions(ref))
    return any(isinstance(s, Name) and s.id == getattr(ref.node, "id", None) and not empty for s, empty in tested)
