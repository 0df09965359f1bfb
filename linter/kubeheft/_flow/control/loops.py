"""The loops around some code, and what else runs in its function."""

from collections.abc import Iterator

from kubeheft._flow.index.scopes import Ref
from kubeheft._syntax.tree import Arm, Branch, Jump, Loop, Node, Return, Statement, Try, split_block


def loops_around(ref: Ref) -> Iterator[Loop]:
    """The loops that may run `ref` more than once, innermost first."""
    return (node for node, child in ref.ancestors() if type(node) is Loop and child is not node.over)


def loop_of(jump: Ref) -> Loop | None:
    """The loop that a `break` or a `continue` belongs to."""
    assert isinstance(jump.node, Jump)
    return next(iter(list(loops_around(jump))[jump.node.levels - 1 :]), None)


def blocks_after(ref: Ref, within: Node) -> Iterator[list[Statement]]:
    """The statements that follow `ref` in each block around it, innermost first, up to the body of `within`."""
    for node, child in ref.ancestors():
        yield split_block(node, child)[1]
        if node is within:
            return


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
