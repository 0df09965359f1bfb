"""Where a value goes: the reverse of evaluation. This is also how the callers of a function are found."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._flow.evaluate.standard import COPYING_METHODS, PASS_THROUGH, RUNS_ARGUMENT, WRAPS_ARGUMENT, library_name
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref, Scope
from kubeheft._flow.index.writes import step_of, steps_match
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import AccessPath, FunctionValue, Instance, Mode, Step, TypeValue, Wildcard
from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Call,
    Composite,
    Comprehension,
    Emit,
    Entry,
    Expr,
    Index,
    Loop,
    Name,
    Node,
    Operation,
    Parameter,
    Return,
)

if TYPE_CHECKING:
    from kubeheft._flow.flow import Flow

_MAX_STEPS = 400
_MAX_STEPS_NEARBY = 40
_MAX_PATH = 4
_ADDS = ("append", "extend", "add", "insert", "update", "setdefault")


class Use(Struct, frozen=True):
    """An expression that holds the value, at `path` inside it."""

    ref: Ref
    path: AccessPath = ()
    applied: tuple[Arguments, ...] = ()  # by `partial` on the way
    nearby: bool = False  # given up on once it is stored in a field, or has gone some way
    types: Mode = Mode.CLASSES  # how hard to look for the functions that it is passed to

    def moved(self, ref: Ref, path: AccessPath | None = None) -> Use:
        return Use(ref, self.path if path is None else path, self.applied, self.nearby, self.types)


class Trail(NamedTuple):
    """Where a value goes. `ends` are the uses that do something with it other than move it."""

    ends: tuple[Use, ...] = ()
    complete: bool = True  # False when it also goes somewhere that cannot be followed


class _Lost(Exception):
    pass


class Uses:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow

    @remembered
    def invocation(self, use: Use) -> Invocation | None:
        return _invocation(use)

    def follow(self, ref: Ref, path: AccessPath = (), nearby: bool = False) -> Trail:
        return self._flow.questions.ask(
            ("follow", (Use(ref, path, (), nearby, Mode.CLASSES if nearby else Mode.TYPES),)), self._follow, Trail()
        )

    def of_function(self, scope: Scope) -> Trail:
        return self._flow.questions.ask(("function", scope), self._of_function, Trail())

    def _of_function(self, scope: Scope) -> Trail:
        if not scope.node.receiver:
            return self._follow((Use(scope.definition),))
        owners = self._flow.types.type_of_method(scope)
        return self._follow(
            tuple(Use(read) for owner in owners for read in self._flow.members.reads(owner, scope.node.name))
        )

    def callers(self, scope: Scope) -> tuple[Invocation, ...]:
        if scope.node.name == "__init__" and scope.outer:
            heirs = [
                own
                for own in (scope.outer, *self._flow.types.subclasses(scope.outer))
                if self._flow.types.owner(own, "__init__") is scope.outer
            ]
            made = [invocation for own in heirs for invocation in self.constructions(own)]
            return (*made, *filter(None, map(self.invocation, self.of_function(scope).ends)))
        return tuple(filter(None, map(self.invocation, self.of_function(scope).ends))) if scope.outer else ()

    def is_handed_out(self, scope: Scope) -> bool:
        """Whether a library may call the function too."""
        ends = self.of_function(scope).ends
        return any(not self.invocation(use) and isinstance(use.ref.parent, Call | Entry) for use in ends)

    def is_added_to(self, literal: Ref) -> bool:
        ends = (use.ref for use in self.follow(literal).ends)
        return any(
            each.member_taken in _ADDS or (type(each.parent) is Index and each.scope.index.binds(each.parent))
            for each in ends
        )

    def constructions(self, scope: Scope) -> list[Invocation]:
        starts = (Use(Ref(scope.declares, scope.outer)),) if scope.declares and scope.outer else ()
        trail = self._flow.questions.ask(("follow", starts), self._follow, Trail())
        return [found._replace(receiver=None, bound=True) for found in map(self.invocation, trail.ends) if found]

    def _follow(self, starts: tuple[Use, ...]) -> Trail:
        queue, seen = deque(starts), set(starts)
        ends: list[Use] = []
        complete = True
        steps = _MAX_STEPS_NEARBY if starts and starts[0].nearby else _MAX_STEPS
        while queue:
            use = queue.popleft()
            try:
                for onward in self._step(use):
                    if onward is use:
                        ends.append(use)
                    elif len(seen) > steps or len(onward.path) > _MAX_PATH or len(onward.applied) > _MAX_PATH:
                        complete = False
                    elif onward not in seen:
                        seen.add(onward)
                        queue.append(onward)
            except _Lost:
                complete = False
        return Trail(tuple(ends), complete)

    def _step(self, use: Use) -> Iterator[Use]:
        """Where the value moves next, or the use itself when it ends there."""
        ref, path = use.ref, use.path
        node, parent = ref.node, ref.parent
        if isinstance(parent, Attribute | Index) and parent.base is node and path:
            yield from self._taken_out(use, parent)
        elif isinstance(parent, Assign):
            yield from self._into_targets(use, parent.targets, parent) if node is parent.value else ()
        elif isinstance(parent, Loop) and node is parent.over and path:
            yield from self._into_targets(use.moved(ref, path[1:]), parent.targets, parent)
        elif isinstance(parent, Return):
            yield from self._to_callers(use, path)
        elif isinstance(parent, Emit):
            comprehension = next((n for n, _ in ref.ancestors() if isinstance(n, Comprehension)), None)
            if comprehension:
                yield use.moved(ref.to(comprehension), (Wildcard.ITEM, *path))
            else:
                managed = ref.scope.decorated("contextmanager", "asynccontextmanager")
                yield from self._to_callers(use, path if managed else (Wildcard.ITEM, *path))
        elif isinstance(parent, Operation) and _carries(parent, node, bool(path)):
            yield use.moved(ref.to(parent), path[1:] if parent.operator == "..." else path)
        elif isinstance(parent, Composite):
            step = parent.items.index(node) if not parent.type else Wildcard.ITEM  # type: ignore[arg-type]
            yield from self._into_literal(use, parent, step)
        elif isinstance(parent, Entry) and node is parent.value:
            holder = ref.scope.index.parents[parent]
            if isinstance(holder, Call):
                yield from self._into_call(use, holder, parent)
            elif isinstance(holder, Composite):
                yield from self._into_literal(use, holder, step_of(parent.key) if parent.key else None)
        elif isinstance(parent, Call) and node is not parent.callee:
            yield from self._into_call(use, parent, node)
        elif isinstance(parent, Parameter):
            yield from self._into_variable(use, Variable(ref.scope, parent.name), parent, path)
        elif not path:
            yield use

    def _taken_out(self, use: Use, parent: Attribute | Index) -> Iterator[Use]:
        ref, path = use.ref, use.path
        call = ref.scope.index.parents[parent]
        if isinstance(parent, Index):
            if isinstance(path[0], int) or steps_match(step_of(parent.key), path[0]):
                yield use.moved(ref.to(parent), path[1:])
        elif parent.name == path[0]:
            yield use.moved(ref.to(parent), path[1:])
        elif isinstance(call, Call) and call.callee is parent:
            if (
                parent.name in ("get", "pop", "setdefault")
                and call.items
                and steps_match(step_of(call.items[0]), path[0])
            ):
                yield use.moved(ref.to(call), path[1:])
            elif parent.name in ("Load", "LoadOrStore"):
                yield use.moved(ref.to(call), (0, *path[1:]))
            elif parent.name in ("values", "items"):
                yield use.moved(ref.to(call), (Wildcard.ITEM, *((1,) if parent.name == "items" else ()), *path[1:]))
            elif parent.name in COPYING_METHODS:
                yield use.moved(ref.to(call))

    def _into_targets(self, use: Use, targets: list[Expr], writer: Node | None) -> Iterator[Use]:
        path = use.path
        if len(targets) > 1:
            # A library's call has several results, and the value is the first.
            position, path = (path[0], path[1:]) if path and not isinstance(path[0], str) else (0, path)
            targets = targets[position : position + 1] if isinstance(position, int) else targets
        for target in targets:
            yield from self._into_target(use, target, writer, path)

    def _into_target(self, use: Use, target: Node, writer: Node | None, path: AccessPath) -> Iterator[Use]:
        ref = use.ref
        if isinstance(target, Name):
            for variable in self._flow.names.lookup(ref.scope, target.id):
                if isinstance(variable, Variable):
                    yield from self._into_variable(use, variable, writer, path)
        elif isinstance(target, Composite):
            yield from self._into_targets(use.moved(ref, path), target.items, writer) if path else ()
        elif isinstance(target, Index):
            yield from self._into_target(use, target.base, None, (step_of(target.key), *path))
        elif isinstance(target, Attribute):
            holders = self._flow.evaluate(ref.to(target.base), (), use.types)
            if own := [holder.scope for holder in holders if isinstance(holder, Instance | TypeValue)]:
                yield from (onward for scope in own for onward in self._into_field(use, scope, target.name, path))
            else:
                yield use
                yield from self._into_target(use, target.base, None, (target.name, *path))

    def _into_variable(self, use: Use, variable: Variable, writer: Node | None, path: AccessPath) -> Iterator[Use]:
        scope = variable.scope
        if scope.declares:
            yield from self._into_field(use, scope, variable.name, path)
        frame = use.ref.frame_of(scope)
        for read in self._flow.variables.reads_of(writer, variable):
            yield use.moved(Ref(read.node, read.scope, frame), path)

    def _into_field(self, use: Use, scope: Scope, name: str, path: AccessPath) -> Iterator[Use]:
        if use.nearby:
            raise _Lost
        reads = self._flow.members.reads(self._flow.members.holder_of_field(scope, name), name)
        yield from (use.moved(read, path) for read in reads if not read.scope.index.binds(read.node))

    def _into_literal(self, use: Use, literal: Composite, step: Step | None) -> Iterator[Use]:
        built = self._flow.evaluate(use.ref.to(literal), (), Mode.VALUES) if literal.type else ()
        if own := [value.scope for value in built if isinstance(value, Instance)]:
            if not isinstance(step, str):
                position = literal.items.index(use.ref.node)  # type: ignore[arg-type]
                step = next(iter(self._flow.members.record_fields(own[0])[position:]), "")
            yield from self._into_field(use, own[0], step, use.path)
            return
        if not use.path and any(getattr(value, "type", "") for value in built):
            yield use
        yield use.moved(use.ref.to(literal), use.path if step is None else (step, *use.path))

    def _to_callers(self, use: Use, path: AccessPath) -> Iterator[Use]:
        scope = use.ref.scope
        if scope.decorated("property", "cached_property") and scope.outer:
            yield from self._into_field(use, scope.outer, scope.node.name, path)
            return
        frame = use.ref.frame_of(scope)
        callers = (frame.invocation,) if frame else self.callers(scope)
        yield from (use.moved(caller.site, path) for caller in callers)
        if not callers:
            yield from () if path else (use,)
            raise _Lost

    def _into_call(self, use: Use, node: Call, argument: Node) -> Iterator[Use]:
        call = use.ref.to(node)
        for target in self._flow.calls.targets(call, use.types):
            if isinstance(target, TypeValue) and call.scope.language.converts_by_calling:
                yield use.moved(call)
            elif isinstance(target, TypeValue):
                yield from self._into_constructor(use, call, target.scope, argument)
            elif isinstance(target, FunctionValue):
                yield from self._into_function(use, call, target, argument)
            else:
                yield from self._into_library(use, call, argument)

    def _into_function(
        self, use: Use, call: Ref, target: FunctionValue, argument: Node, skip: int = 0
    ) -> Iterator[Use]:
        parameter, inside = self._flow.calls.receiving(target, call, argument, skip)
        if not parameter:
            raise _Lost
        frame = self._flow.calls.enter(target, call, (Arguments(call, skip),))
        entered = use.moved(Ref(parameter, target.scope, frame))
        yield from self._into_variable(entered, Variable(target.scope, parameter.name), parameter, inside + use.path)

    def _into_constructor(self, use: Use, call: Ref, scope: Scope, argument: Node) -> Iterator[Use]:
        initializers = self._flow.members.select([Instance(call, scope, True)], ("__init__",), Mode.CLASSES)
        if own := [value for value in initializers if isinstance(value, FunctionValue)]:
            yield from self._into_function(use, call, own[0], argument)
            return
        fields = dict(zip((item.node for item in call.items), self._flow.members.record_fields(scope), strict=False))
        if name := argument.label if isinstance(argument, Entry) else fields.get(argument):
            yield from self._into_field(use, scope, name, use.path)

    def _into_library(self, use: Use, call: Ref, argument: Node) -> Iterator[Use]:
        name, items = library_name(self._flow, call, use.types), call.items
        position = next((i for i, item in enumerate(items) if item.node is argument), None)
        runs = RUNS_ARGUMENT.get(call.name)
        if position is not None and PASS_THROUGH.get(name) == position:
            yield use.moved(call)
            yield from (use,) if name in ("list", "tuple", "set", "sorted") and not use.path else ()
        elif position == 0 and call.name in WRAPS_ARGUMENT:
            yield replace(use, ref=call, applied=(*use.applied, Arguments(call, 1)))
        elif name in ("append", "dict"):
            label = argument.label if isinstance(argument, Entry) else None
            step = (label,) if label else (Wildcard.ITEM,) if position else ()
            yield use.moved(call, (*step, *use.path))
        elif (
            call.receiver
            and call.name in ("append", "add", "setdefault", "Store", "LoadOrStore")
            and position == len(items) - 1
        ):
            yield from self._into_target(use, call.receiver.node, None, (Wildcard.ITEM, *use.path))
        elif runs is not None and runs < len(items) and (position is None or position > runs):
            targets = [t for t in self._flow.evaluate(items[runs], (), use.types) if isinstance(t, FunctionValue)]
            yield from (onward for t in targets for onward in self._into_function(use, call, t, argument, runs + 1))
        else:
            yield use


def _invocation(use: Use) -> Invocation | None:
    """How the value is called at this use, if it is."""
    ref, call = use.ref, use.ref.parent
    if use.path or not isinstance(call, Call):
        return None
    position = RUNS_ARGUMENT.get(call.name, len(call.items))
    if ref.node is call.callee:
        last = Arguments(ref.to(call))
    elif ref.node in call.items[position : position + 1]:
        last = Arguments(ref.to(call), position + 1)
    else:
        return None
    direct = ref.to(ref.node.base) if isinstance(ref.node, Attribute) and not use.applied else None
    explicit_self = (
        direct and ref.scope.language.passes_self and ref.name == "__init__" and not isinstance(direct.node, Call)
    )
    return Invocation((*use.applied, last), None if explicit_self else direct, not explicit_self)


def _carries(operation: Operation, operand: Node, inside: bool) -> bool:
    if operation.operator in ("&", "as", "slice"):
        return operand is operation.operands[0]
    if operation.operator == "?:":
        return operand is not operation.operands[0]
    return operation.operator == "or" or (inside and operation.operator in ("...", "+", "|"))
