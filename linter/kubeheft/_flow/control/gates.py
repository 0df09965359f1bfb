"""Recognises the tests by which a function holds itself back: it reads some state, and then changes that state."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from kubeheft._flow.control.conditions import Condition, conditions, emptiness, split
from kubeheft._flow.control.dependence import inputs_of
from kubeheft._flow.control.failures import branches_around, follows_failure, is_a_check, is_error, on_success
from kubeheft._flow.control.state import (
    Change,
    changes_of,
    container_of,
    helpers_of,
    is_cleared,
    is_same,
    looked_up,
    made_at,
    writes_to,
)
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope, root_of
from kubeheft._flow.index.writes import Write
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Known, Value
from kubeheft._flow.values import is_empty as is_empty_value
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Attribute,
    Call,
    Composite,
    Constant,
    Entry,
    Index,
    Loop,
    Name,
    Node,
    Operation,
    Return,
    Try,
    is_operation,
    walk,
)

# Functions and methods of the standard libraries, by their last names.
_READS_CLOCK = {"Now", "Since", "Until", "time", "monotonic", "perf_counter", "now", "utcnow"}
COMPARES = {"DeepEqual", "Equal", "Equals"}
_KEEPS_RESULTS = {"cache", "lru_cache", "cached", "cached_property", "alru_cache", "cachedmethod", "ttl_cache"}
_ORDERS = ("<", "<=", ">", ">=")


class Gate(NamedTuple):
    """A test of its own state.

    once: passed while the state is empty, which it then fills. memo: the same for each key. reset: the same, but some
    occasion empties it again. flag: passed when something else has set the state. change: passed when a value differs
    from the last. count: passed once in so many times. clock: passed once in so many seconds.
    """

    kind: Literal["once", "memo", "reset", "flag", "change", "count", "clock"]
    since: int = -1  # where its state is made, if that is a local. Only loops that start later are held back.
    amounts: tuple[Ref, ...] = ()  # which add up to the count or the seconds


_MOST_PASSED = ("clock", "count", "flag", "change", "reset", "memo", "once")


def runs_each_time(flow: Flow, ref: Ref) -> bool:
    is_held = any(gate_of(flow, ref.scope, each) for each in conditions(ref))
    return not is_held and not after_missing_key(ref) and not keeps_result(ref.scope)


def keeps_result(function: Scope) -> bool:
    return function.decorated(*_KEEPS_RESULTS)


def after_missing_key(ref: Ref) -> bool:
    """Whether it stands in the handler of a lookup that failed, in a table that its function fills."""
    blocks = (node for node, child in ref.ancestors() if type(node) is Try and type(child) is Arm)
    tables = (each.base for block in blocks for each in walk(*block.body) if type(each) is Index)
    return any(writes_to(ref.scope, table) for table in tables)


@remembered
def gate_of(flow: Flow, scope: Scope, condition: Condition) -> Gate | None:
    """Of a test with several parts, the one that lets the code run most often counts."""

    def gates() -> Iterator[Gate | None]:
        for part in _parts(condition):
            if on_success(flow, test := Ref(part.test, scope)) is None:
                yield _gate(flow, test, part, test) or _stored_back(test, part)
                for asked, own in _asked_by(flow, test, part):
                    yield _gate(flow, asked, own, test) or _of_its_own(_gate(flow, asked, own, asked))

    return min(filter(None, gates()), key=lambda gate: (_MOST_PASSED.index(gate.kind), not gate.amounts), default=None)


def reads_clock(flow: Flow, call: Ref) -> bool:
    return type(call.node) is Call and call.name in _READS_CLOCK and bool(flow.callee(call))


def _parts(condition: Condition) -> Iterator[Condition]:
    if is_operation(condition.test, "and", "or"):
        operands = (each for operand in condition.test.children() for each in split(operand, *condition[1:]))
        yield from (part for each in operands for part in _parts(each))
    else:
        yield condition


def _asked_by(flow: Flow, test: Ref, condition: Condition) -> Iterator[tuple[Ref, Condition]]:
    """The tests that a helper makes for its caller, as `expired()` does, if only one return can give this answer."""
    for helper in helpers_of(flow, test):
        answers = [
            each
            for each in helper.index.all(Return)
            if type(each.value) is not Constant or bool(each.value.value) == condition.holds
        ]
        if len(answers) == 1:
            is_fixed = type(answers[0].value) is Constant
            tests = conditions(Ref(answers[0], helper)) if is_fixed else split(answers[0].value, *condition[1:])
            yield from ((Ref(part.test, helper), part) for each in tests for part in _parts(each))


def _of_its_own(gate: Gate | None) -> Gate | None:
    """The gate of a helper, if its state outlives the call."""
    return gate if gate and gate.since < 0 else None


def _gate(flow: Flow, test: Ref, condition: Condition, place: Ref) -> Gate | None:
    """`place` is where the function that holds itself back makes the test, or has a helper make it."""
    node = test.node
    read = [*inputs_of(test), *walk(*(looked_up(test.scope, node) if type(node) is Name else ()))]
    is_of_time = any(reads_clock(flow, test.to(each)) for each in read)
    subject, is_empty = emptiness(condition)
    heeds_helpers = is_of_time or (is_empty and type(subject) is not Operation)
    named = (test.to(each) for each in read if type(each) in (Name, Attribute))
    states = [(each.node, own) for each in named if (own := changes_of(flow, each, place, heeds_helpers))]
    if is_of_time:
        return _clock(flow, test, states, place)
    counted = _count(test, condition, states) or _change(test, condition, states) if test is place else None
    return counted or _once(flow, test, condition, states, place)


_States = list[tuple[Node, list[Change]]]


def _clock(flow: Flow, test: Ref, states: _States, place: Ref) -> Gate | None:
    """The seconds are in the test, as for `now - last > 60`, or in the write, as for `due = now + 60`."""

    def is_time(ref: Ref) -> bool:
        return any(reads_clock(flow, ref.to(each)) or is_same(each, state) for each in inputs_of(ref))

    def durations(ref: Ref, depth: int = 4) -> Iterator[Ref]:
        node = ref.node
        if not is_time(ref):
            yield from () if type(node) is Constant and not node.value else [ref]
        elif isinstance(node, Name) and not is_same(node, state) and depth:
            given = list(filter(is_time, (ref.to(each.value) for each in writes_to(ref.scope, node) if each.value)))
            yield from (found for each in given[-1:] for found in durations(each, depth - 1))
        elif is_operation(node, "+", "-", *_ORDERS) or (type(node) in (Call, Composite) and container_of(node) is node):
            # Of a receiver or an entry of a table, only the part that holds the time says how long.
            held = filter(None, [ref.receiver, *ref.elements, *(ref.to(each.value) for each in ref.entries)])
            parts = map(ref.to, node.operands) if isinstance(node, Operation) else ref.items
            yield from (found for each in (*parts, *filter(is_time, held)) for found in durations(each, depth))

    for state, changes in sorted(states, key=lambda pair: isinstance(pair[0], Name)):
        # A time that is only set on some occasion is a pause after that, and no period.
        regular = [each for each in changes if each.is_after(place) and _surely_follows(flow, each.at, place)]
        if stamp := next((each.value for each in regular if each.value and is_time(each.value)), None):
            amounts = {each.text: each for each in (*durations(test), *durations(stamp))}
            return Gate("clock", made_at(test.scope, state), tuple(amounts.values()))
        if state in test.node.children() and any(each.value and type(each.value.node) is Call for each in regular):
            return Gate("clock", made_at(test.scope, state))  # a schedule gives the next time
    return None


def _surely_follows(flow: Flow, later: Ref, test: Ref) -> bool:
    between = ((at, each) for at, each in branches_around(later) if each.branch.start > test.node.start)
    return all(is_a_check(flow, *each) for each in between)


def _count(test: Ref, condition: Condition, states: _States) -> Gate | None:
    node, holds = test.node, condition.holds
    subject, is_zero = emptiness(condition)
    if isinstance(node, Operation) and node.operator in ("==", "!=") and is_operation(node.operands[0], "%"):
        subject, is_zero = node.operands[0], holds == (node.operator == "==")
    if isinstance(subject, Operation) and subject.operator == "%" and is_zero:
        counters = [each for each in inputs_of(test.to(subject.operands[0])) if _counts(test.scope, each)]
        return Gate("count", made_at(test.scope, counters[0]), (test.to(subject.operands[1]),)) if counters else None
    if not isinstance(node, Operation) or node.operator not in (*_ORDERS, "==", "!=") or len(node.operands) != 2:
        return None
    for state, changes in states:
        writes = [each.write for each in changes if each.at is each.write.mention]
        resets = [each.value for each in writes if each.value and each.value.start > node.start and not _is_step(each)]
        if resets and any(map(_is_step, writes_to(test.scope, state))):
            limits = [each for each in node.operands if not is_same(each, state)]
            return Gate("count", made_at(test.scope, state), tuple(map(test.to, (*limits, resets[0]))))
    return None


def _change(test: Ref, condition: Condition, states: _States) -> Gate | None:
    node = test.node
    if is_operation(node, "!=" if condition.holds else "==", *_ORDERS):
        sides = list(filter(None, node.children()))
    elif test.name in ("After", "Before") or (test.name in COMPARES and not condition.holds):
        sides = [each.node for each in (test.receiver, *test.items) if each][-2:]
    else:
        return None
    sides = [_unconverted(each) for each in sides if type(each) is not Constant]
    for kept, fresh in (sides, sides[::-1]) if len(sides) == 2 else ():
        stored = (each.write.value for state, own in states if is_same(state, container_of(kept)) for each in own)
        if any(is_same(part, fresh) for value in stored for part in walk(value)):
            return Gate("change")
    return None


def _unconverted(node: Node) -> Node:
    """The `x` of `string(x)` or `hash(x)`."""
    return node.items[0] if type(node) is Call and type(node.callee) is Name and len(node.items) == 1 else node


def _once(flow: Flow, test: Ref, condition: Condition, states: _States, place: Ref) -> Gate | None:
    subject, is_empty = emptiness(condition)
    if isinstance(subject, Operation) and subject.operator in ("in", "not in"):
        is_empty = is_empty == (subject.operator == "in")
        subject = Index(0, 0, subject.operands[1], subject.operands[0])
    elif type(subject) is Call and subject.name == "CompareAndSwap" and type(old := subject.items[0]) is Constant:
        is_empty = is_empty == bool(old.value)
    for source in (subject, *(looked_up(test.scope, subject) if isinstance(subject, Name) else ())):
        for state, changes in states:
            if not is_same(state, container_of(source)) or is_error(flow, test.to(state)):
                continue
            read = test.to(source) if test.scope is place.scope and source.end else place  # it may be copied first
            later = (each.write for each in changes if each.is_after(read) and not follows_failure(flow, each.at))
            if not any(_empties(each) != is_empty or _starts_afresh(each) for each in later):
                continue
            is_undone = any(_empties(each) == is_empty and not _is_making(each) for each, _ in changes)
            # An index that is built anew in each call lasts as long as what it is built from.
            refilled = (each for each, own in states if any(change.is_after(read) for change in own))
            since = min(made_at(test.scope, each) for each in refilled)
            if not is_empty and (is_undone or (since < 0 and any(map(_is_set_later, flow.values(test.to(state)))))):
                return Gate("flag", since)
            return Gate("reset" if is_undone else "once" if container_of(source) is source else "memo", since)
    return None


def _stored_back(test: Ref, condition: Condition) -> Gate | None:
    """Whether a lookup gave nothing, and is then tried again, or its object is handed the key with a result."""
    subject, is_empty = emptiness(condition)
    lookups = list(map(test.to, looked_up(test.scope, subject) if is_empty and type(subject) is Name else ()))
    inside = [each for each in test.scope.index.calls if test.node.end <= each.start < condition.branch.end]
    if any(
        is_same(own.node, each) for own in lookups if own.items and own.node.end <= test.node.start for each in inside
    ):
        return Gate("memo")
    for lookup, store in ((own, test.to(each)) for own in lookups if own.items for each in test.scope.index.calls):
        if lookup.receiver and store.receiver and store.node.start > test.node.start and store.name != lookup.name:
            keys, given = (lookup.receiver, *lookup.items), (store.receiver, *store.items)
            results = (each for value in given[len(keys) :] for each in writes_to(test.scope, value.node))
            is_worked_out = any(each.mention.node.start > test.node.start for each in results)
            if is_worked_out and all(one.text == other.text for one, other in zip(keys, given, strict=False)):
                return Gate("memo", made_at(test.scope, lookup.receiver.node))
    return None


def _is_set_later(value: Value) -> bool:
    """Whether some function raises a flag, as opposed to its being made so."""
    maker, holder = value.at.scope, value.at.parent
    target = root_of(holder.targets[0]) if type(holder) is Assign else None
    is_made_here = type(target) is Name and target.id in maker.variables and target.id not in maker.parameters
    is_initial = is_made_here or maker.node.name == "__init__" or type(holder) is Entry
    return not is_empty_value(value) and not (type(value) is Known and is_initial)


def _empties(write: Write) -> bool:
    is_filling = bool(write.target) or write.kind == "merge"
    return not is_filling and (write.value is None or (is_cleared(write) and not _starts_afresh(write)))


def _starts_afresh(write: Write) -> bool:
    """Whether it gives an empty collection, which turns a test for None as well as one for content."""
    return not write.target and type(write.value) is Composite and not write.value.children()


def _is_making(write: Write) -> bool:
    return write.mention.node.start == made_at(write.mention.scope, write.mention.node)


def _is_step(write: Write) -> bool:
    value = write.value
    return (
        isinstance(value, Operation) and value.operator in ("+", "-") and is_same(value.operands[0], write.mention.node)
    )


def _counts(scope: Scope, node: Node) -> bool:
    writes = writes_to(scope, node)
    return any(_is_step(each) or isinstance(each.mention.parent, Loop) for each in writes)
