"""Recognises work that is done once and kept, however often its function runs."""

from kubeheft._clients.usage import guesses
from kubeheft._flow.control.conditions import conditions, emptiness
from kubeheft._flow.control.repetition import Level
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.writes import writes_at
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Attribute,
    Call,
    Constant,
    Index,
    Loop,
    Name,
    Node,
    Operation,
    last_name,
    walk,
)


def is_remembered(level: Level) -> bool:
    """Whether the function that `level` stands in or hands over gives a stored result after its first run."""
    decorators = (level.ref.to(decorator).name for decorator in level.ref.scope.node.decorators)
    return any(map(guesses.REMEMBERS.search, decorators)) or bool(level.taker and level.taker.name in guesses.RUNS_ONCE)


def is_lazy(ref: Ref, loop: Loop | None = None) -> bool:
    """Whether `ref` only runs while some state is empty, and its function then fills that state.

    The state must outlive the loop, or with no loop the function.
    """
    tested = [_missing(condition.test, condition.holds, emptiness(condition)) for condition in conditions(ref)]
    # A stored time that is compared with the clock is the age of a cached result.
    aging = (c.test for c in conditions(ref) if not loop and guesses.READS_CLOCK.search(ref.to(c.test).text))
    tested += [field for field in walk(*aging) if isinstance(field, Attribute)]
    for node, child in ref.ancestors():
        if isinstance(child, Arm) and child in getattr(node, "handlers", ()):
            tested += [index.base for index in walk(*getattr(node, "body", ())) if isinstance(index, Index)]
    subjects = {each.id if isinstance(each, Name) else each: each for each in tested if each}.values()
    states = (state for subject in subjects for state in _states(ref, subject))
    states = (state for state in states if not guesses.ERROR.fullmatch(last_name(state)))
    return any(_outlives(ref, state, loop) and _is_filled(ref, state) for state in states)


def is_fallback(ref: Ref) -> bool:
    """Whether `ref` only runs when a cache has not synced, or an earlier read in its function gave nothing."""
    subjects = [subject for subject, is_empty in map(emptiness, conditions(ref)) if is_empty]
    if any(guesses.HAS_SYNCED.search(ref.to(subject).name) for subject in subjects if isinstance(subject, Call)):
        return True
    empty = {subject.id for subject in subjects if isinstance(subject, Name)}
    reads = (
        a for a in ref.scope.index.all(Assign) if isinstance(a.value, Call) and a.value.name in ("List", "ByIndex")
    )
    return any(
        getattr(read.targets[0], "id", None) in empty and len(read.targets) > 1
        for read in reads
        if read.end <= ref.node.start
    )


def follows_a_miss(ref: Ref) -> bool:
    """Whether `ref` only runs after an earlier lookup has failed, as when a lister does not have the object."""
    tests = ((ref.to(each.test), each.holds) for each in conditions(ref))
    return any(
        guesses.MISSED.search(test.text) if holds else guesses.FOUND.fullmatch(test.text) for test, holds in tests
    )


def _missing(test: Node, holds: bool, empty: tuple[Node, bool]) -> Node | None:
    if isinstance(test, Operation) and test.operator in ("in", "not in"):
        return test.operands[1] if holds == (test.operator == "not in") else None
    if isinstance(test, Operation) and test.operator in ("or", "and"):
        subjects = (empty_side for operand in test.operands if (empty_side := _subject(operand)))
        return next(subjects, None)
    return empty[0] if empty[1] else None


def _subject(test: Node) -> Node:
    return _subject(test.operands[0]) if isinstance(test, Operation) and test.operands else test


def _states(ref: Ref, subject: Node) -> list[Node]:
    """What a tested expression reads: itself, and for a variable whatever it was looked up in."""
    mentions = ref.scope.index.names.get(subject.id) if isinstance(subject, Name) else None
    return [_container(subject), *(_looked_up_in(ref.to(mentions[0])) if mentions else ())]


def _looked_up_in(variable: Ref) -> list[Node]:
    index = variable.scope.index
    assert isinstance(variable.node, Name)
    # Go's `v, ok := m[k]` is two assignments with one span.
    starts = {index.parents[mention].start for mention in index.names[variable.node.id] if index.binds(mention)}
    sources = (each.value for each in index.all(Assign) if each.start in starts and each.value)
    return [each for each in map(_container, sources) if isinstance(each, Name | Attribute)]


def _container(node: Node) -> Node:
    if isinstance(node, Index):
        return _container(node.base)
    if isinstance(node, Call) and node.name in guesses.LOOKS_UP:
        if isinstance(node.callee, Attribute):
            return node.callee.base
        if len(node.items) > 1 and isinstance(node.items[1], Constant):
            return Attribute(node.start, node.end, node.items[0], str(node.items[1].value))
    return node


def _outlives(ref: Ref, state: Node, loop: Loop | None) -> bool:
    if not isinstance(state, Name):
        return isinstance(state, Attribute)
    if state.id not in ref.scope.variables:
        return True
    if state.id in ref.scope.parameters:
        # A container that is passed in belongs to the caller.
        return any(type(ref.to(name).parent) is Index for name in ref.scope.index.names[state.id])
    return bool(loop and any(name.start < loop.start for name in ref.scope.index.names[state.id]))


def _is_filled(ref: Ref, state: Node) -> bool:
    index = ref.scope.index
    mentions: list[Name] | list[Attribute]
    mentions = index.names.get(state.id, []) if isinstance(state, Name) else index.attributes.get(last_name(state), [])
    writes = (write for mention in mentions for write in writes_at(ref.to(mention)))
    return any(w.kind != "lend" and w.value and w.value.end >= ref.node.start and _fills(w.value) for w in writes)


def _fills(value: Node) -> bool:
    return not isinstance(value, Constant) or value.value is True
