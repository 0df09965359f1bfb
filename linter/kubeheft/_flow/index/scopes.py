"""Functions with their nodes indexed, and references to nodes inside them."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from msgspec import Struct

from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Call,
    Class,
    Composite,
    Comprehension,
    Constant,
    Entry,
    Function,
    Index,
    Loop,
    Name,
    Node,
    Operation,
    Parameter,
    Statement,
    is_operation,
    last_name,
    walk,
)

if TYPE_CHECKING:
    from kubeheft._flow.index.sources import File


N = TypeVar("N", bound=Node)


class Scope:
    """The body of a function, class or file."""

    def __init__(self, file: File, node: Function, outer: Scope | None) -> None:
        self.file = file
        self.node = node
        self.outer = outer
        self.language = file.language
        declaration = outer.index.parents.get(node) if outer else None
        self.declares = declaration if isinstance(declaration, Class) else None

    @cached_property
    def body(self) -> list[Statement]:
        return self.file.lower(self.node)

    @cached_property
    def index(self) -> ScopeIndex:
        return ScopeIndex(self.node, self.body)

    @cached_property
    def inner(self) -> dict[Function, Scope]:
        return {function: Scope(self.file, function, self) for function in self.index.functions}

    @cached_property
    def variables(self) -> frozenset[str]:
        assigned = {node.id for node in self.index.targets if type(node) is Name}
        if self.language.has_block_scopes and self.outer and not self.declares:
            assigned = {
                name for name in assigned if self.node.start <= int(name.partition("#")[2] or -1) < self.node.end
            }
        return frozenset(assigned.difference(self.node.nonlocals).union(self.parameters))

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        receiver = [self.node.receiver] if self.node.receiver else []
        return {parameter.name: parameter for parameter in receiver + self.node.parameters}

    @cached_property
    def receiver(self) -> Parameter | None:
        """Go's receiver, or a Python method's `self` or `cls`."""
        if not self.language.passes_self or not (self.outer and self.outer.declares) or self.decorated("staticmethod"):
            return self.node.receiver
        return next((first for first in self.node.parameters[:1] if not first.kind), None)

    @cached_property
    def title(self) -> str:
        own = [last_name(self.node.receiver.type), self.node.name] if self.node.receiver else [self.node.name]
        return ".".join(filter(None, [self.outer.title, *own])) if self.outer else ""

    def inner_at(self, offset: int) -> Scope | None:
        starts, functions = self._outermost
        at = bisect_right(starts, offset) - 1
        return self.inner[functions[at]] if at >= 0 and offset < functions[at].end else None

    @cached_property
    def _outermost(self) -> tuple[list[int], list[Function]]:
        """The inner functions in order, less any that stands in the signature of another."""
        functions: list[Function] = []
        for each in sorted(self.index.functions, key=lambda function: function.start):
            functions += [each] if not functions or functions[-1].end <= each.start else []
        return [each.start for each in functions], functions

    def decorated(self, *names: str) -> bool:
        decorators = self.node.decorators
        return bool(decorators) and any(last_name(d.callee if isinstance(d, Call) else d) in names for d in decorators)

    def nested(self) -> Iterator[Scope]:
        """This scope and every one inside it."""
        yield self
        for scope in self.inner.values():
            yield from scope.nested()

    def enclosing(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    @property
    def definition(self) -> Ref:
        """The function as an expression of the scope around it."""
        return Ref(self.node, self.outer or self)

    def __repr__(self) -> str:
        return f"{self.file.path}:{self.title}"


class ScopeIndex:
    """The nodes of one scope by what they are looked up by, each list in source order."""

    def __init__(self, function: Function, body: Sequence[Node]) -> None:
        self.parents: dict[Node, Node] = {}
        self.names: dict[str, list[Name]] = defaultdict(list)
        self.attributes: dict[str, list[Attribute]] = defaultdict(list)
        self.by_type: dict[type[Node], list[Node]] = defaultdict(list)
        self._add(function, [*function.parameters, *body])
        self.functions = self.all(Function)
        self.calls = self.all(Call)
        self.targets: set[Node | None] = {target for assign in self.all(Assign) for target in assign.targets}
        self.targets.update(target for loop in self.all(Loop) for target in (loop.key, *loop.targets))
        for nested in self.all(Composite):  # as in `for key, (a, b) in`
            self.targets.update(nested.items if nested in self.targets else ())

    def _add(self, parent: Node, children: Iterable[Node | None]) -> None:
        """Indexes the children and all below them. It runs for every node, so the commonest kinds take no call."""
        parents = self.parents
        for node in children:
            if node is None:
                continue
            parents[node] = parent
            while type(node) is Attribute:
                self.attributes[node.name].append(node)
                parents[node.base] = node
                node = node.base
            if type(node) is Name:
                self.names[node.id].append(node)
            else:
                self.by_type[type(node)].append(node)
                if type(node) is not Constant:
                    self._add(node, node.children())

    def all(self, kind: type[N]) -> list[N]:
        return self.by_type.get(kind, [])  # type: ignore[return-value]

    def binds(self, node: Node) -> bool:
        """Whether the node is a target of an assignment or a loop."""
        return node in self.targets


class Arguments(NamedTuple):
    """The arguments of a call, less the first `skip`: `partial(f, x)` passes only `x` on to `f`."""

    call: Ref
    skip: int = 0


class Invocation(NamedTuple):
    """One way in which a function is called. Each `partial` adds a layer before the call itself."""

    layers: tuple[Arguments, ...]
    receiver: Ref | None = None
    bound: bool = True  # False when a Python method gets `self` as an ordinary argument

    @property
    def site(self) -> Ref:
        return self.layers[-1].call


class Frame:
    """A function as entered by one invocation. `outer` is the frame that a closure was made in."""

    __slots__ = ("depth", "invocation", "outer", "scope")

    def __init__(self, scope: Scope, invocation: Invocation, outer: Frame | None) -> None:
        self.scope = scope
        self.invocation = invocation
        self.outer = outer
        caller = invocation.site.frame
        self.depth: int = 1 + max(caller.depth if caller else 0, outer.depth if outer else 0)


class Ref(Struct, frozen=True, cache_hash=True):
    """A node where it stands. With no frame, its function may have been called from anywhere."""

    node: Node
    scope: Scope
    frame: Frame | None = None

    def to(self, node: Node) -> Ref:
        return Ref(node, self.scope, self.frame)

    @property
    def unframed(self) -> Ref:
        return Ref(self.node, self.scope)

    def frame_of(self, scope: Scope) -> Frame | None:
        frame = self.frame
        while frame and frame.scope is not scope:
            frame = frame.outer
        return frame

    def frame_around(self, scope: Scope) -> Frame | None:
        """The frame of `scope`, or for a closure that a library calls, the one that it was made in."""
        return next(filter(None, map(self.frame_of, scope.enclosing())), None) if self.frame else None

    @property
    def parent(self) -> Node | None:
        return self.scope.index.parents.get(self.node)

    def ancestors(self) -> Iterator[tuple[Node, Node]]:
        """Each node around this one within its function, innermost first, with the child that leads here."""
        parents, child = self.scope.index.parents, self.node
        while (parent := parents.get(child)) is not None:
            yield parent, child
            if parent is self.scope.node:
                return
            child = parent

    @property
    def in_comprehension(self) -> bool:
        return any(isinstance(node, Comprehension) for node, _ in self.ancestors())

    @property
    def text(self) -> str:
        return self.scope.file.source.data[self.node.start : self.node.end].decode(errors="replace")

    @property
    def names(self) -> set[str]:
        """The identifiers in it, also those of the types of its literals, and none from a comment or a string."""
        types = (each.type for each in walk(self.node) if type(each) is Composite)
        return set(map(last_name, walk(self.node, *types))) - {""}

    @property
    def strings(self) -> list[str]:
        """The string literals in it, and the labels of its keywords and fields."""
        return [each.value for each in walk(self.node) if type(each) is Constant and type(each.value) is str]

    @property
    def order(self) -> tuple[str, int, int]:
        return self.scope.file.path, self.node.start, self.node.end

    @property
    def receiver(self) -> Ref | None:
        """For a call, what stands before the dot."""
        callee = self.node.callee if isinstance(self.node, Call) else None
        return self.to(callee.base) if isinstance(callee, Attribute) else None

    @property
    def method_call(self) -> Ref | None:
        """The call of a method on this expression, if there is one: `x.get()` for `x`."""
        method = self.parent
        call = self.to(method).parent if isinstance(method, Attribute) else None
        return self.to(call) if isinstance(call, Call) and call.callee is method else None

    @property
    def member_taken(self) -> str:
        """The name after the dot that follows it, if any: `get` for the `x` of `x.get`."""
        return self.parent.name if isinstance(self.parent, Attribute) else ""

    @property
    def passed_to(self) -> Ref | None:
        """The call that it is a positional argument of."""
        call = self.parent
        return self.to(call) if isinstance(call, Call) and call.callee is not self.node else None

    @property
    def is_member(self) -> bool:
        """Whether it is read from an object or a package, as `x.get` is."""
        return type(self.node) is Attribute

    @property
    def is_spread(self) -> bool:
        """Whether it is an argument that stands for many, as `words...` does."""
        return is_operation(self.node, "...")

    @property
    def is_literal_collection(self) -> bool:
        return isinstance(self.node, Composite)

    @property
    def elements(self) -> list[Ref]:
        """For a literal list or tuple, what it holds."""
        return [self.to(item) for item in self.node.items] if isinstance(self.node, Composite) else []

    @property
    def items(self) -> list[Ref]:
        """For a call, its positional arguments."""
        return [Ref(item, self.scope, self.frame) for item in self.node.items] if type(self.node) is Call else []

    @property
    def entries(self) -> list[Entry]:
        """The keyword arguments of a call, or the keyed parts of a literal."""
        return self.node.entries if isinstance(self.node, Call | Composite) else []

    def keywords(self, *labels: str) -> list[Ref]:
        return [self.to(entry.value) for entry in self.entries if entry.label in labels]

    @property
    def name(self) -> str:
        return self.node.name if isinstance(self.node, Call) else last_name(self.node)

    def __repr__(self) -> str:
        line = self.scope.file.source.line_of(self.node.start)
        return f"{self.scope.file.path}:{line} `{self.text[:50]}`"


def root_of(node: Node) -> Node:
    """The expression that a chain of fields and indexes starts from: the `a` of `&a.b[0].c`."""
    while isinstance(node, Attribute | Index) or is_operation(node, "&"):
        node = node.operands[0] if isinstance(node, Operation) else cast("Attribute | Index", node).base
    return node
