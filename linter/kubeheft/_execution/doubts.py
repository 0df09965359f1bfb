"""What the form of a test says of it, where nothing decides its result."""

from collections.abc import Iterator, Sequence

from kubeheft._clients.shared.own_node import seems_own_node
from kubeheft._deploy.shipped import ROLE
from kubeheft._execution.effects import Effect, Miss, Occasion, Sometimes
from kubeheft._facts import MANY_DOUBTS
from kubeheft._flow.control.conditions import Condition, conditions, emptiness, leaves, nested_exits, split
from kubeheft._flow.control.dependence import inputs_of
from kubeheft._flow.control.failures import if_successful
from kubeheft._flow.control.loops import blocks_after
from kubeheft._flow.control.state import is_same
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope, root_of
from kubeheft._flow.memo import remembered
from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Constant,
    Index,
    Name,
    Node,
    Operation,
    Return,
    is_operation,
    last_name,
    walk,
)

IN_A_BRANCH = 2  # doubts


def contains(outer: Node, site: Ref) -> bool:
    return outer.start <= site.node.start < outer.end


@remembered
def undecided(flow: Flow, site: Ref, condition: Condition) -> list[Effect]:
    if _takes_turns(flow, site.scope, condition):
        return [Occasion(is_apart=True, keeps_repeats=True)]
    doubts = _doubts(flow, site, condition)
    # Of nested tests, the last is the one that would find nothing to do.
    last = condition.test.children()[-1] if condition in nested_exits(site) else condition.test
    may_compare = doubts > 1 or _may_compare(site.to(last or condition.test))
    return [
        *_missed(site, condition),
        Sometimes(
            doubts=doubts, may_compare=may_compare, option=option_of(site, condition), fork=_fork(site, condition)
        ),
    ]


def _compared(test: Node) -> Sequence[Node]:
    """The sides of a test for equality, or else the test alone."""
    return test.operands if type(test) is Operation and test.operator in ("==", "!=") else [test]


def option_of(site: Ref, condition: Condition) -> Ref | None:
    """The test, if it is of one field or getter, and nothing runs in place of the site where it fails."""
    test, _, branch = condition
    if type(branch) is not Branch or branch.arms[1:] or not contains(branch, site):
        return None
    if leaves(branch.arms[0].body) and any(blocks_after(site.to(branch), site.scope.node)):
        return None
    getter = test.callee if type(test) is Call and not (test.items or test.entries) else None
    is_of_an_object = getter and getattr(root_of(getter), "id", "") in site.scope.variables
    parts = [getter] if getter and is_of_an_object else _compared(test)
    is_plain = type(parts[0]) is Attribute and all(type(each) in (Constant, Name, Attribute) for each in walk(*parts))
    return site.to(test) if is_plain else None


def _fork(site: Ref, condition: Condition) -> Ref | None:
    """The test, if it is of one plain value, and other code runs in place of the site or it is named like a role."""
    test, _, branch = condition
    subject, *others = _compared(test.operands[0] if type(test) is Operation and test.operator == "or" else test)
    is_plain = all(type(each) in (Name, Attribute) or getattr(each, "value", None) for each in (subject, *others))
    has_rivals = type(branch) is Branch and branch.arms[1:] and contains(branch, site)
    return site.to(test) if is_plain and (has_rivals or ROLE.search(last_name(subject))) else None


def _may_compare(test: Ref) -> bool:
    """Only a test of one field against a constant, outside any status, is known to be no test for change."""
    if is_operation(test.node, "and", "or"):
        return any(_may_compare(test.to(each)) for each in test.node.children() if each)
    subject, *others = (
        test.node.operands if type(test.node) is Operation and test.node.operator == ">" else _compared(test.node)
    )
    if type(subject) is Name and others and all(type(each) is Constant and each.value is None for each in others):
        subject = next(iter(inputs_of(test.to(subject))[1:]), subject)  # a field that was put into a variable
    is_of_a_field = type(subject) in (Attribute, Index) and all(type(each) is Constant for each in others)
    return not is_of_a_field or any(last_name(each).lower() == "status" for each in inputs_of(test))


def _doubts(flow: Flow, site: Ref, condition: Condition) -> int:
    """Code usually gets past a test that returns early, and less usually into a branch."""
    branch = condition.branch
    if condition != next(each for each in (*conditions(site), *nested_exits(site)) if each.branch is branch):
        return 0  # a branch counts once, however many parts its test has
    parts = split(condition.test, True, branch) if not condition.holds else ()
    if any(if_successful(flow, site.to(each.test)) is each.holds for each in parts):
        return MANY_DOUBTS  # it is the fallback for a call that succeeds with the wrong answer
    return IN_A_BRANCH if contains(branch, site) else 1


@remembered
def _takes_turns(flow: Flow, scope: Scope, condition: Condition) -> bool:
    """Whether one replica gets past: the one that runs on the node of some object, or that holds a library's lock."""
    node = condition.test
    if isinstance(node, Operation) and node.operator == ("==" if condition.holds else "!="):
        sides = [Ref(each, scope) for each in node.operands]
        is_of_a_name = any(each.name.lower().endswith("name") for each in sides)
        is_open = is_of_a_name and not any(type(each.node) is Constant for each in sides)
        return is_open and any(seems_own_node(flow, each) for each in sides)
    subject, is_empty = emptiness(condition)
    return not is_empty and any(
        type(each) is Call and each.name in ("IsLeader", "TryLock") for each in inputs_of(Ref(subject, scope))
    )


def _missed(site: Ref, condition: Condition) -> Iterator[Miss]:
    subject, is_empty = emptiness(condition)
    if is_empty and (site.to(subject).name == "HasSynced" or _stands_in_for(site, subject, condition.branch)):
        yield Miss(is_of_list=True)
    elif is_empty and isinstance(subject, Name):
        writes = [
            each for each in site.scope.index.all(Assign) if each.end <= site.node.start and _assigns(each, subject)
        ]
        lists = (each.value for each in writes if len(each.targets) > 1 and isinstance(each.value, Call))
        yield from [Miss(any(each.name in ("List", "ByIndex") for each in lists))] if writes else []


def _stands_in_for(site: Ref, missing: Node, branch: Node) -> bool:
    """Whether a call's result takes the place of a value that is missing: in its variable, or as what is returned."""
    if type(missing) not in (Name, Attribute) or last_name(missing) in site.scope.parameters:
        return False
    holder = next((node for node, _ in site.ancestors() if type(node) in (Assign, Return)), None)
    kept = holder.targets[0] if type(holder) is Assign else site.node
    returns = site.scope.index.all(Return)

    def is_returned(value: Node, within: Node) -> bool:
        results = (each.value for each in returns if within.start <= each.start < within.end)
        return any(part is value or is_same(part, value) for part in walk(*results))

    return is_same(kept, missing) or (is_returned(missing, branch) and is_returned(kept, site.scope.node))


def _assigns(statement: Assign, variable: Name) -> bool:
    return any(type(each) is Name and each.id == variable.id for each in statement.targets)
