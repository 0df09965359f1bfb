"""What a variable holds at a given point."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, get_args

from kubeheft._flow.control.conditions import conditions, emptiness, surely_filled
from kubeheft._flow.control.reaching import ON_ENTRY, Effect, Reaching, bits_of
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Frame, Ref, Scope
from kubeheft._flow.index.writes import Write, may_overlap, passed_argument, passes_address, writes_at
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import (
    AccessPath,
    FunctionValue,
    Instance,
    Known,
    Missing,
    Mode,
    Opaque,
    Value,
    Values,
    Wildcard,
    chosen,
    is_empty,
    opaque,
)
from kubeheft._syntax.tree import Attribute, Class, Function, Name, Node, Parameter, Statement, is_operation, last_name

if TYPE_CHECKING:
    from kubeheft._flow.flow import Flow

# A library call is taken to fill in what it gets the address of, unless it only prints it or it holds options.
_ONLY_READS = ("append", "Print", "Sprint", "Info", "Debug")
# These also fill in what a pointer variable points to.
_FILLS = ("Unmarshal", "Decode", "Convert", "ApplyTo", "DeepCopyInto", "Get", "List", "Create", "Update", "Patch")
_TAKES_OPTIONS = ("Get", "List", "Watch", "Delete", "VersionedParams")
_HOLD_POINTERS = ("any", "Object", "ObjectList")  # interfaces, which are written like structs
_STATEMENTS = frozenset(get_args(Statement))


class Variables:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow

    def read(self, ref: Ref, variable: Variable, path: AccessPath, mode: Mode) -> list[Value]:
        frame = ref.frame_around(variable.scope)
        if mode.is_types and (declared := self._declared(variable, path)):
            return list(declared)
        home = variable.scope
        if ref.scope is home and (home.outer or home.language.runs_definitions):
            values = self._at(variable, frame, ref.node, path, mode)
        elif home.outer is None or home.declares:
            values = self.at_exit(variable, frame, path, mode)
        else:
            point = next((s.node for s in ref.scope.enclosing() if s.outer is home), ref.node)
            values = self._at(variable, frame, point, path, mode, and_later=point is not ref.node)
        if not path and any(map(is_empty, values)) and surely_filled(ref):
            return [value for value in values if not is_empty(value)]
        return values

    def at_exit(self, variable: Variable, frame: Frame | None, path: AccessPath, mode: Mode) -> list[Value]:
        return self._at(variable, frame, None, path, mode)

    def is_unused_fallback(self, at: Ref, mode: Mode) -> bool:
        """Whether Go code only runs for a nil, in a field that is given a library's object wherever it is set."""
        is_asked = mode in (Mode.ORIGINS, Mode.OBJECTS) and at.scope.language.declares_types
        tested = map(emptiness, conditions(at)) if is_asked else ()
        for subject, must_be_empty in tested:
            writes = self._own_writes(Variable(at.scope, subject.id)) if type(subject) is Name else []
            field = writes[0].value if writes else subject
            if must_be_empty and type(field) is Attribute:
                values = self._flow.evaluate(at.to(field), (), mode)
                if values and all(type(each) is Opaque and each.name.endswith("()") for each in values):
                    return True
        return False

    def reads_of(self, writer: Node | None, variable: Variable) -> list[Ref]:
        """The reads that can see what an assignment or parameter gave the variable. With no `writer`, all of them."""
        reads, by_writer = self._reads(variable)
        if writer not in by_writer:
            return reads
        return [reads[position] for position in sorted({*by_writer[writer], *by_writer[variable]})]

    @remembered
    def _reads(self, variable: Variable) -> tuple[list[Ref], dict[object, list[int]]]:
        """The reads of a variable, and their positions by the writer that they see.

        Those that may see any, as in a closure, stand under the variable itself.
        """
        scope = variable.scope
        reads = [mention for mention in self.mentions(variable) if not mention.scope.index.binds(mention.node)]
        if scope.outer is None or not (writes := self._relevant(variable, (), Mode.CLASSES)):
            return reads, {}
        before = self._reaching(scope, writes).before
        writers = [scope.parameters.get(variable.name, scope), *(_statement_of(write.mention) for write in writes)]
        by_writer: dict[object, list[int]] = {each: [] for each in (variable, *writers)}
        for position, read in enumerate(reads):
            state = before.get(_statement_of(read)) if read.scope is scope else None
            for writer in [variable] if state is None else (writers[bit] for bit in bits_of(state)):
                by_writer[writer].append(position)
        return reads, by_writer

    def written(self, write: Write, frame: Frame | None, path: AccessPath, mode: Mode) -> Values:
        """What a write leaves at `path` of the variable or field."""
        at, rest = Ref(write.mention.node, write.mention.scope, frame), path[len(write.target) :]
        if write.kind == "pass":
            return self._after_passing(write, at, rest, mode)
        if write.kind == "escape":
            return () if mode.is_types else opaque(at, rest)
        if write.value:
            values = self._flow.evaluate(at.to(write.value), write.taken + rest, mode)
            values = values if rest or not write.taken else self._flow.members.as_whole(values)
            if any(own is Wildcard.ITEM and type(key) is str for own, key in zip(write.target, path, strict=False)):
                # A constant under a computed key may just as well stand under another.
                return tuple(Opaque(v.at, unseen=True) if type(v) is Known else v for v in values)
            return tuple(v for v in values if not isinstance(v, Missing)) if write.kind == "merge" else values
        if not at.scope.language.has_zero_values and write.type:
            return ()
        own = self._flow.types.declared(at.to(write.type), ()) if write.type else ()
        if own and isinstance(own[0], Instance) and (rest or self._flow.types.is_concrete(own[0].scope)):
            return self._flow.members.select(own, rest, mode)
        return (Missing(at),)

    def _at(
        self,
        variable: Variable,
        frame: Frame | None,
        point: Node | None,
        path: AccessPath,
        mode: Mode,
        and_later: bool = False,
    ) -> list[Value]:
        scope = variable.scope
        writes = self._relevant(variable, path, mode)
        parameter = scope.parameters.get(variable.name)
        if not writes:
            state = ON_ENTRY
        elif len(writes) == 1 and not parameter:
            state = 2
        else:
            reaching = self._reaching(scope, writes)
            state = reaching.before.get(_statement_of(Ref(point, scope)), -1) if point else reaching.at_exit
        values: list[Value] = []
        if state & ON_ENTRY and parameter:
            entered = frame if frame and frame.scope is scope else None
            values += self._flow.calls.parameter(Ref(parameter, scope, entered), path, mode)
        for position, write in enumerate(writes):
            if state & (2 << position) or (and_later and point and write.mention.node.start > point.start):
                if self.is_unused_fallback(Ref(write.mention.node, scope, frame), mode):
                    continue
                written = self.written(write, frame, path, mode)
                has_rivals = state.bit_count() > 1 and conditions(write.mention)
                values += chosen(written, Ref(write.mention.node, scope, frame), mode) if has_rivals else written
        if not (elsewhere := self._writes_elsewhere(variable)):
            return values
        elsewhere = [write for write in elsewhere if may_overlap(write.target, path)]
        if elsewhere and scope.outer is None and not path:
            values = [value for value in values if not isinstance(value, Missing)]
        return values + [value for write in elsewhere for value in self.written(write, frame, path, mode)]

    def _relevant(self, variable: Variable, path: AccessPath, mode: Mode) -> tuple[Write, ...]:
        return tuple(
            write
            for write in self._own_writes(variable)
            if (write.kind != "pass" or not mode.is_types)
            and (not write.target or may_overlap(write.target, path))
            and (write.kind != "pass" or self._may_change(write, path))
        )

    @remembered
    def _writes_elsewhere(self, variable: Variable) -> list[Write]:
        """The writes to a variable outside its own scope: in closures, or for a global in any function."""
        if variable.scope.outer and not variable.scope.index.functions:
            return []
        mentions = (mention for mention in self._mentions(variable, True) if mention.scope is not variable.scope)
        return [w for mention in mentions for w in writes_at(mention) if w.kind != "pass" or passes_address(w)]

    @remembered
    def _own_writes(self, variable: Variable) -> list[Write]:
        names = variable.scope.index.names.get(variable.name, ())
        return [write for name in names for write in writes_at(Ref(name, variable.scope))]

    @remembered
    def inputs(self, variable: Variable) -> list[Ref]:
        """The expressions that a local variable is given, its default among them."""
        writes = (write for mention in self.mentions(variable) for write in writes_at(mention))
        given = [write.mention.to(write.value) for write in writes if write.value and write.kind != "pass"]
        parameter, outer = variable.scope.parameters.get(variable.name), variable.scope.outer
        return given + ([Ref(parameter.default, outer)] if parameter and parameter.default and outer else [])

    def mentions(self, variable: Variable) -> list[Ref]:
        return self._mentions(variable, False)

    @remembered
    def _mentions(self, variable: Variable, for_writing: bool) -> list[Ref]:
        scope, name = variable
        if scope.outer is not None:
            inner = [
                s for s in scope.nested() if name in s.index.names and variable in self._flow.names.lookup(s, name)
            ]
            return [Ref(node, s) for s in inner for node in s.index.names[name]]
        if for_writing and not any(map(_may_vary, self._own_writes(variable))):
            return []
        return list(self._flow.names.mentions_of_global(variable, for_writing))

    @remembered
    def _reaching(self, scope: Scope, writes: tuple[Write, ...]) -> Reaching:
        effects = defaultdict(list)
        for position, write in sorted(enumerate(writes), key=lambda item: item[1].kind != "pass"):
            # A callee's result for a variable that is passed by address includes what it left alone.
            effects[_statement_of(write.mention)].append(Effect(2 << position, write.kind in ("assign", "pass")))
        return Reaching(scope.body, effects)

    def _declared(self, variable: Variable, path: AccessPath) -> Values:
        scope = variable.scope
        parameter = scope.parameters.get(variable.name)
        if parameter and (parameter is not scope.receiver or scope.language.declares_types) and parameter.type:
            return self._flow.types.declared(Ref(parameter.type, scope.outer or scope), path)
        typed = next((write.type for write in self._own_writes(variable) if write.type), None)
        return self._flow.types.declared(Ref(typed, scope), path) if typed else ()

    def _may_change(self, write: Write, path: AccessPath) -> bool:
        call = write.mention.to(write.value or write.mention.node)
        has_pointers = call.scope.language.has_pointers
        if not passes_address(write) and (not path or (has_pointers and not self._is_pointer(write.mention))):
            return False
        if call.name.startswith(_ONLY_READS):
            return False
        # What happens to the program's own objects is known from the stores to their fields.
        types = self._flow.evaluate(write.mention, write.target, Mode.CLASSES)
        if any(isinstance(value, Instance) for value in types):
            return False
        if call.name.startswith(_TAKES_OPTIONS) and any(getattr(v, "name", "").endswith("Options()") for v in types):
            return False
        if any(isinstance(target, FunctionValue) for target in self._flow.calls.targets(call, Mode.CLASSES)):
            return True
        return has_pointers and (passes_address(write) or call.name.startswith(_FILLS) or not call.receiver)

    def _is_pointer(self, mention: Ref) -> bool:
        for variable in self._flow.names.lookup(mention.scope, getattr(mention.node, "id", "")):
            if isinstance(variable, Variable):
                if parameter := variable.scope.parameters.get(variable.name):
                    return _is_shared(parameter) and not parameter.kind
                return any(is_operation(write.value, "&") for write in self._own_writes(variable))
        return False

    def _after_passing(self, write: Write, mention: Ref, path: AccessPath, mode: Mode) -> Values:
        call = mention.to(write.value or mention.node)
        argument = passed_argument(write)
        if not path and call.name.endswith(("Var", "VarP")):
            return opaque(call)  # bound to a command-line flag
        values: list[Value] = []
        for target in self._flow.calls.targets(call, Mode.CLASSES):
            if not isinstance(target, FunctionValue):
                # A nil function is never called.
                values += () if is_empty(target) else opaque(call, path)
                continue
            frame = self._flow.calls.enter(target, call)
            parameter, inside = self._flow.calls.receiving(target, call, argument)
            if frame and parameter and _is_shared(parameter) and not inside:
                values += self.at_exit(Variable(target.scope, parameter.name), frame, path, mode)
            elif not frame:
                values += opaque(call, path)
        return tuple(values) or self._flow.evaluate(mention, write.target + path, mode)


def _is_shared(parameter: Parameter) -> bool:
    """Whether the caller sees what its function changes in it."""
    return not parameter.copied or last_name(parameter.type) in _HOLD_POINTERS


def _may_vary(write: Write) -> bool:
    """Whether the variable may be written again later: False for the definition of a function or class."""
    return not (isinstance(write.value, Class) or (isinstance(write.value, Function) and write.value.name))


def _statement_of(ref: Ref) -> Node:
    if type(ref.node) in _STATEMENTS:
        return ref.node
    return next((node for node, _ in ref.ancestors() if type(node) in _STATEMENTS or type(node) is Function), ref.node)
