"""The variables and fields in which a function keeps something from one round or call to the next."""

from typing import NamedTuple, cast

from kubeheft._flow.control.loops import loops_around
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope, root_of
from kubeheft._flow.index.writes import Write, writes_at
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import FunctionValue, Mode
from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Call,
    Composite,
    Constant,
    Expr,
    Index,
    Loop,
    Name,
    Node,
    is_operation,
    last_name,
)

# Functions and methods of the standard libraries, by their last names. Those that set have a count of arguments too.
_READS = {"Load", "Get", "get", "getattr", "hasattr", "Has", "Swap", "CompareAndSwap", "is_set", "wait"}
_REMOVES = {"delete", "pop", "popleft", "popitem", "remove", "discard"}
_SETS = {("Store", 1), ("Swap", 1), ("CompareAndSwap", 2), ("set", 0), ("clear", 0)}


class Change(NamedTuple):
    write: Write
    at: Ref  # where the function makes it, or calls the helper that does

    @property
    def value(self) -> Ref | None:
        return self.write.mention.to(self.write.value) if self.write.value else None

    def is_after(self, test: Ref) -> bool:
        return self.at.node.start >= test.node.start


def changes_of(flow: Flow, state: Ref, test: Ref, heeds_helpers: bool) -> list[Change]:
    """The writes to some state by the function of a test, if it outlives the round or the call that tests it."""
    own = [Change(each, each.mention) for each in _writes_in(test.scope, state)]
    made = made_at(state.scope, state.node)
    if made >= 0:
        return own if own and any(made < each.start < test.node.start for each in loops_around(test)) else []
    if own or not heeds_helpers or not (shared := _shared_name(state)):
        return own
    return [each for each in _changes_by_helpers(flow, test.scope, shared) if each.at.node.start > test.node.end]


@remembered
def _changes_by_helpers(flow: Flow, function: Scope, state: tuple[str, ...]) -> list[Change]:
    calls = _helper_calls(flow, function, not state[0])
    return [Change(each, call) for call, helper in calls for each in _shared_writes(helper, state)]


@remembered
def _helper_calls(flow: Flow, function: Scope, for_fields: bool) -> list[tuple[Ref, Scope]]:
    """A helper only has the same fields if it is called on the same object."""
    calls = (Ref(each, function) for each in function.index.calls)
    near = (each for each in calls if (_shared_name(each.receiver) == ("",) if each.receiver else not for_fields))
    return [(call, helper) for call in near for helper in helpers_of(flow, call)]


def helpers_of(flow: Flow, call: Ref) -> list[Scope]:
    targets = flow.calls.targets(call, Mode.CLASSES) if type(call.node) is Call else ()
    return [each.scope for each in targets if type(each) is FunctionValue]


def _writes_in(function: Scope, state: Ref) -> list[Write]:
    return writes_to(function, state.node) if function is state.scope else _shared_writes(function, _shared_name(state))


def _shared_writes(function: Scope, state: tuple[str, ...]) -> list[Write]:
    name = state[-1] if state else ""
    if name not in function.index.attributes and name not in function.index.names:
        return []
    return [each for each in _writes_by_name(function, name) if _shared_name(each.mention) == state]


def _shared_name(ref: Ref) -> tuple[str, ...]:
    """How other functions know a global, or a field of the receiver, which stands as "". Empty for anything else."""
    node, scope = ref.node, ref.scope
    if type(node) is Attribute:
        return (*base, node.name) if (base := _shared_name(ref.to(node.base))) else ()
    if type(node) is not Name:
        return ()
    return (
        ("",) if scope.receiver and node.id == scope.receiver.name else () if node.id in scope.variables else (node.id,)
    )


@remembered
def writes_to(scope: Scope, state: Node) -> list[Write]:
    name = state.id if isinstance(state, Name) else last_name(state)
    return [each for each in _writes_by_name(scope, name) if is_same(each.mention.node, state)]


@remembered
def _writes_by_name(scope: Scope, name: str) -> list[Write]:
    mentions = *scope.index.names.get(name, ()), *scope.index.attributes.get(name, ())
    writes = (write for each in mentions for write in writes_at(Ref(each, scope)) or _turned(Ref(each, scope)))
    return [write for write in writes if write.kind not in ("pass", "escape")]


def _turned(flag: Ref) -> list[Write]:
    """The write that a method of an atomic flag or an event makes."""
    call = flag.method_call
    if not call or (call.name, len(call.items)) not in _SETS:
        return []
    value = cast("Expr", call.items[-1].node) if call.items else Constant(0, 0, call.name == "set")
    return [Write("assign", flag, (), value)]


def emptied_by(node: Node) -> Node | None:
    """The table or list that a call or a statement takes an element out of."""
    if type(node) is Call and node.name in _REMOVES:
        return node.callee.base if type(node.callee) is Attribute else next(iter(node.items), None)
    if type(node) is Assign and type(node.value) is Constant and node.value.value is None:  # Python's `del`
        return node.targets[0].base if type(node.targets[0]) is Index else None
    return None


def is_cleared(write: Write) -> bool:
    """Whether it leaves a collection with no elements."""
    value = write.value.children()[-1] if write.value and is_operation(write.value, "slice") else write.value
    is_empty = (type(value) is Constant and not value.value) or (type(value) is Composite and not value.children())
    return not write.target and is_empty


def container_of(node: Node) -> Node:
    """The table or the flag that an expression reads, or else the expression itself."""
    if isinstance(node, Index):
        return container_of(node.base)
    if isinstance(node, Call) and node.name in _READS:
        if isinstance(node.callee, Attribute):
            return node.callee.base
        if len(node.items) > 1 and isinstance(node.items[1], Constant):
            return Attribute(node.start, node.end, node.items[0], str(node.items[1].value))
    return node


def made_at(scope: Scope, state: Node) -> int:
    """Where the function makes the variable that holds the state, or -1 if it comes from outside."""
    root = root_of(state)
    if not isinstance(root, Name) or root.id not in scope.variables or not scope.outer:
        return -1
    if root.id in scope.parameters:  # what it holds belongs to the caller, but the variable does not
        return -1 if root is not state or any(each.target for each in writes_to(scope, state)) else scope.node.start
    making = Ref(scope.index.names[root.id][0], scope)
    holder = making.parent
    return holder.start - 1 if isinstance(holder, Loop) else making.node.start


def looked_up(scope: Scope, variable: Name) -> list[Node]:
    """What a variable was looked up in. Go's `v, ok := m[k]` is two assignments with one span."""
    starts = {holder.start for each in writes_to(scope, variable) if (holder := each.mention.parent)}
    return [each.value for each in scope.index.all(Assign) if each.start in starts and each.value]


def is_same(one: Node, other: Node) -> bool:
    if isinstance(one, Attribute) and isinstance(other, Attribute):
        return one.name == other.name and is_same(one.base, other.base)
    if isinstance(one, Call) and isinstance(other, Call) and len(one.items) == len(other.items):
        return all(map(is_same, (one.callee, *one.items), (other.callee, *other.items)))
    if isinstance(one, Constant) and isinstance(other, Constant):
        return one.value == other.value
    return isinstance(one, Name) and isinstance(other, Name) and one.id == other.id
