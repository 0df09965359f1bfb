"""The language-neutral tree. Plain data with byte spans; nodes compare by identity."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

from msgspec import Struct

_TAGS = count()  # in the cache, a number stands for each class


class Node(
    Struct, eq=False, array_like=True, omit_defaults=True, tag_field="node", tag=lambda _: next(_TAGS), gc=False
):
    start: int
    end: int

    def children(self) -> Sequence[Node | None]:
        """What runs as part of this node: no types, and no bodies of functions."""
        return ()


class Constant(Node):
    value: str | int | float | bool | None


class Name(Node):
    """A variable. A Go local, or the variable of a Python comprehension, carries a suffix after `#`."""

    id: str


class Attribute(Node):
    base: Expr
    name: str

    def children(self) -> Sequence[Node | None]:
        return (self.base,)


class Index(Node):
    base: Expr
    key: Expr

    def children(self) -> Sequence[Node | None]:
        return (self.base, self.key)


class Entry(Node):
    """A keyword argument, struct field or map entry. With no key it is `**value`."""

    key: Expr | None
    value: Expr

    def children(self) -> Sequence[Node | None]:
        return (self.key, self.value)

    @property
    def label(self) -> str | None:
        return self.key.value if isinstance(self.key, Constant) and isinstance(self.key.value, str) else None


class Call(Node):
    callee: Expr
    items: list[Expr]
    entries: list[Entry] = []

    def children(self) -> Sequence[Node | None]:
        return (self.callee, *self.items, *self.entries)

    @property
    def name(self) -> str:
        """The called name as written, without what precedes its dot."""
        return last_name(self.callee)


class Composite(Node):
    """A struct, slice, map, list, tuple or dict literal."""

    items: list[Expr]
    entries: list[Entry] = []
    type: Expr | None = None

    def children(self) -> Sequence[Node | None]:
        return (*self.items, *self.entries)


class Operation(Node):
    """An operator, in Python's spelling where it has one.

    Beyond those: `?:` (test, then, else), `&` (address), `<-` (receive), `send`, `...` (spread), `as` (value, type),
    `str` (a formatted value), `slice`, `[]` (a collection type), `chan`, `func` (a function type), `struct` (the
    fields of a type with no name), `is of type` (the test of an arm in a type switch) and `other`.
    """

    operator: str
    operands: list[Expr]

    def children(self) -> Sequence[Node | None]:
        return self.operands


class Comprehension(Node):
    loop: Loop

    def children(self) -> Sequence[Node | None]:
        return (self.loop,)


class Parameter(Node):
    name: str
    type: Expr | None = None
    default: Expr | None = None
    kind: str = ""  # "*" and "**" collect the rest; "=" is keyword-only
    copied: bool = False  # passed by value, so the caller never sees a change

    def children(self) -> Sequence[Node | None]:
        return (self.default,)


class Function(Node):
    """A function, or the body of a class or file. `body` is None until the function is first needed."""

    name: str
    body: list[Statement] | None
    parameters: list[Parameter] = []
    results: list[Parameter] = []
    receiver: Parameter | None = None
    decorators: list[Expr] = []
    nonlocals: list[str] = []  # Python names assigned here that live further out

    def children(self) -> Sequence[Node | None]:
        return self.decorators


class Class(Node):
    """A class or named type. Its fields and Python methods are the variables of `body`."""

    body: Function
    bases: list[Expr] = []  # embedded types too
    kind: str = "class"  # or "interface"; "alias" and "named" stand for their one base

    def children(self) -> Sequence[Node | None]:
        return (*self.bases, self.body)


class Assign(Node):
    """An assignment. Several targets take the value apart by position. With no value, it declares a variable."""

    targets: list[Expr]
    value: Expr | None
    type: Expr | None = None
    is_constant: bool = False  # Go's `const`

    def children(self) -> Sequence[Node | None]:
        return (*self.targets, self.value)


class Evaluate(Node):
    value: Expr
    how: str = ""  # "go" or "defer", for a call that Go runs apart or later

    def children(self) -> Sequence[Node | None]:
        return (self.value,)


class Return(Node):
    value: Expr | None

    def children(self) -> Sequence[Node | None]:
        return (self.value,)


class Emit(Node):
    """Adds an element to the enclosing generator or comprehension."""

    value: Expr

    def children(self) -> Sequence[Node | None]:
        return (self.value,)


class Jump(Node):
    kind: str  # break, continue or raise
    levels: int = 1  # of loops
    is_success: bool = False  # a `raise` that stands for an exit with status 0


class Arm(Node):
    test: Expr | None
    body: list[Statement]

    def children(self) -> Sequence[Node | None]:
        return (self.test, *self.body)


class Branch(Node):
    """An if, switch, match or select. A last arm with no test is the default."""

    arms: list[Arm]
    select: bool = False  # waits until one arm is ready

    def children(self) -> Sequence[Node | None]:
        return self.arms


class Loop(Node):
    """Runs `over` a collection, or while `test` holds, or for ever."""

    body: list[Statement]
    test: Expr | None = None
    over: Expr | None = None
    targets: list[Expr] = []  # take each element apart, as in Assign
    key: Expr | None = None  # Go's first range variable
    counted: bool = False  # a three-clause Go loop that runs up to a bound

    def children(self) -> Sequence[Node | None]:
        return (self.over, self.key, *self.targets, self.test, *self.body)


class Try(Node):
    body: list[Statement]
    handlers: list[Arm]
    final: list[Statement] = []

    def children(self) -> Sequence[Node | None]:
        return (*self.body, *self.handlers, *self.final)


class Import(Struct, array_like=True, frozen=True):
    """Binds `alias` to a module or to one of its names. An alias of `*` binds them all."""

    alias: str
    module: str  # a relative Python import keeps its leading dots
    name: str = ""


class Module(Struct, array_like=True):
    top: Function  # named after the Go package
    imports: list[Import]


Expr = Constant | Name | Attribute | Index | Call | Composite | Operation | Comprehension | Function | Class
Statement = Assign | Evaluate | Return | Emit | Jump | Branch | Loop | Try


def last_name(node: Node | None) -> str:
    if type(node) is Attribute:
        return node.name
    return node.id.partition("#")[0] if type(node) is Name else ""


def exit_by(call: Call) -> Jump:
    """The jump that follows a call which ends the program."""
    is_success = call.name.lower().endswith("exit") and all(
        type(each) is Constant and not each.value for each in call.items
    )
    return Jump(call.end, call.end, "raise", is_success=is_success)


def is_operation(node: Node | None, *operators: str) -> bool:
    return type(node) is Operation and node.operator in operators


def split_block(holder: Node, child: Node) -> tuple[list[Statement], list[Statement]]:
    """The statements before and after `child` in the body of `holder`. Both are empty if it stands elsewhere."""
    body = getattr(holder, "body", None)
    if type(body) is not list or child not in body:
        return [], []
    position = body.index(child)
    return body[:position], body[position + 1 :]


def walk(*roots: Node | None) -> Iterator[Node]:
    """The roots and all that runs as part of them, in source order."""
    stack = list(reversed(roots))
    while stack:
        if (node := stack.pop()) is not None:
            yield node
            if inner := node.children():
                stack += inner[::-1]
