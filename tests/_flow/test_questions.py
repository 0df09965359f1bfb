"""Answers do not depend on what was asked before."""

from hypothesis import given, settings
from hypothesis import strategies as st

from kubeheft._flow.questions import MAX_NESTING, Questions

NODES = st.integers(0, 7)


def reacher(edges):
    memo = Questions()

    def compute(node):
        return frozenset({node}).union(*map(reach, edges(node)))

    def reach(node):
        return memo.ask(("reach", node), compute, frozenset(), lambda _: frozenset({"too deep"}))

    return reach


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(NODES, st.lists(NODES, max_size=3)), st.lists(NODES, min_size=1))
def test_cycles_give_the_whole_answer_in_any_order(graph, questions):
    reach = reacher(lambda node: graph.get(node, ()))
    for start in questions:
        reached = {start}
        for _ in range(8):
            reached |= {target for node in reached for target in graph.get(node, ())}
        assert reach(start) == reached


def test_the_depth_bound_holds_whether_or_not_the_far_end_is_known():
    def chain(node):
        return [node + 1] if node < MAX_NESTING + 10 else []

    warm = reacher(chain)
    assert "too deep" not in warm(50)
    assert warm(0) == reacher(chain)(0)
    assert "too deep" in warm(0)
