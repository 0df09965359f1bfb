"""Lowers Python expressions and annotations."""

import ast
from collections.abc import Sequence

from kubeheft._syntax.source import MAX_DEPTH, TOO_DEEP, UnreadableSource
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Attribute,
    Branch,
    Call,
    Composite,
    Comprehension,
    Constant,
    Emit,
    Entry,
    Expr,
    Function,
    Index,
    Loop,
    Name,
    Operation,
    Parameter,
    Return,
    Statement,
    last_name,
)

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.USub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%", ast.BitOr: "|",
    ast.And: "and", ast.Or: "or", ast.Not: "not", ast.Eq: "==", ast.Is: "==", ast.NotEq: "!=", ast.IsNot: "!=",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.In: "in", ast.NotIn: "not in",
    ast.FloorDiv: "//", ast.Pow: "**",
}  # fmt: skip
_SAME_AS_ARGUMENT = {"Optional", "Union", "Annotated", "Final", "ClassVar", "Awaitable"}
_SEQUENCES = {"list", "set", "frozenset", "sequence", "iterable", "iterator", "collection"}
_MAPPINGS = {"dict", "mapping", "mutablemapping", "defaultdict"}

Positioned = ast.expr | ast.stmt | ast.arg | ast.keyword | ast.excepthandler | ast.pattern


class PythonExpressions:
    def __init__(self, lines: Sequence[int]) -> None:
        self.lines = lines  # where each starts
        self.depth = 0
        self.renamed: dict[str, str] = {}  # comprehension variables
        self.hoisted: list[Statement] = []  # what `:=` and `yield` do before the statement that holds them

    def span(self, node: Positioned) -> tuple[int, int]:
        last = self.lines[(node.end_lineno or node.lineno) - 1]
        return self.lines[node.lineno - 1] + node.col_offset, last + (node.end_col_offset or 0)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise UnreadableSource(TOO_DEEP)

    def operator(self, node: ast.AST) -> str:
        return _OPERATORS.get(type(node), "other")

    def optional(self, node: ast.expr | None) -> Expr | None:
        return self.expression(node) if node else None

    def targets(self, node: ast.expr) -> list[Expr]:
        if not isinstance(node, ast.Tuple | ast.List):
            return [self.expression(node)]
        parts = ((each, self.targets(each)) for each in node.elts)
        flat = [Composite(*self.span(each), own) if own[1:] else own[0] for each, own in parts]
        # One target would mean the whole value.
        return flat if len(flat) > 1 else [*flat, Name(*self.span(node), "_")]

    def expression(self, node: ast.expr) -> Expr:
        start = self.lines[node.lineno - 1] + node.col_offset
        end = self.lines[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        if type(node) is ast.Name:  # half of all nodes
            return Name(start, end, self.renamed.get(node.id, node.id))
        if type(node) is ast.Constant:
            return _constant(node.value, start, end)
        self.descend()
        if type(node) is ast.Attribute:
            lowered: Expr = Attribute(start, end, self.expression(node.value), node.attr)
        elif type(node) is ast.Call:
            callee, items = self.expression(node.func), list(map(self.expression, node.args))
            lowered = Call(start, end, callee, items, list(map(self._keyword, node.keywords)))
        else:
            lowered = self._expression(node, start, end)
        self.depth -= 1
        return lowered

    def _expression(self, node: ast.expr, start: int, end: int) -> Expr:
        lower = self.expression
        match node:
            case ast.Await(inner):
                return lower(inner)
            case ast.Subscript(base, ast.Slice()):
                return Operation(start, end, "slice", [lower(base)])
            case ast.Subscript(base, key):
                return Index(start, end, lower(base), lower(key))
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return Composite(start, end, list(map(lower, items)))
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                return Composite(start, end, [], [Entry(*self.span(v), self.optional(k), lower(v)) for k, v in pairs])
            case ast.JoinedStr(pieces):
                return Operation(start, end, "+", [Constant(start, start, ""), *map(lower, pieces)])
            case ast.FormattedValue(inner):
                return Operation(start, end, "str", [lower(inner)])
            case ast.BinOp():
                return self._binary(node, start, end)
            case ast.BoolOp(joint, operands):
                return Operation(start, end, self.operator(joint), list(map(lower, operands)))
            case ast.UnaryOp(sign, operand):
                return Operation(start, end, self.operator(sign), [lower(operand)])
            case ast.Compare(left, [relation], [right]):
                return Operation(start, end, self.operator(relation), [lower(left), lower(right)])
            case ast.IfExp(test, then, otherwise):
                return Operation(start, end, "?:", [lower(test), lower(then), lower(otherwise)])
            case ast.Starred(inner):
                return Operation(start, end, "...", [lower(inner)])
            case ast.Lambda(signature, result):
                outer, self.hoisted = self.hoisted, []
                returned = Return(start, end, lower(result))
                body, self.hoisted = [*self.hoisted, returned], outer
                return Function(start, end, "", body, self.parameters(signature))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node, start, end)
            case ast.NamedExpr(target, inner):
                self.hoisted.append(Assign(start, end, [lower(target)], lower(inner)))
                return lower(target)
            case ast.Yield(ast.expr() as inner):
                self.hoisted.append(Emit(start, end, lower(inner)))
                return Operation(start, end, "other", [])
        children = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return Operation(start, end, "other", list(map(lower, children)))

    def _keyword(self, node: ast.keyword) -> Entry:
        start, end = self.span(node)
        key = Constant(start, start + len(node.arg.encode()), node.arg) if node.arg else None
        return Entry(start, end, key, self.expression(node.value))

    def _binary(self, node: ast.BinOp, start: int, end: int) -> Operation:
        """Lowers a run of one operator to one flat operation, so that a long concatenation does not count as deep."""
        left: ast.expr = node
        rest = []
        while isinstance(left, ast.BinOp) and type(left.op) is type(node.op):
            rest.append(left.right)
            left = left.left
        return Operation(start, end, self.operator(node.op), [self.expression(o) for o in (left, *reversed(rest))])

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp, start: int, end: int
    ) -> Comprehension:
        outer_names, outer_hoisted = dict(self.renamed), self.hoisted
        loops: list[Loop] = []
        for generator in node.generators:
            over = self.expression(generator.iter)
            names = [name.id for name in ast.walk(generator.target) if isinstance(name, ast.Name)]
            self.renamed |= {name: f"{name}#{start}" for name in names}
            loops.append(Loop(start, end, [], None, over, self.targets(generator.target)))
            if len(loops) > 1:
                self.hoisted.append(loops[-1])
            self.hoisted = loops[-1].body
            for test in generator.ifs:
                arm = Arm(start, end, self.expression(test), [])
                self.hoisted.append(Branch(start, end, [arm]))
                self.hoisted = arm.body
        if isinstance(node, ast.DictComp):
            self.hoisted.append(Assign(start, end, [Name(start, start, "_")], self.expression(node.key)))
        element = self.expression(node.value if isinstance(node, ast.DictComp) else node.elt)
        self.hoisted.append(Emit(element.start, element.end, element))
        self.renamed, self.hoisted = outer_names, outer_hoisted
        return Comprehension(start, end, loops[0])

    def parameters(self, node: ast.arguments) -> list[Parameter]:
        positional = node.posonlyargs + node.args
        defaults = [None] * (len(positional) - len(node.defaults)) + node.defaults
        listed = [(argument, default, "") for argument, default in zip(positional, defaults, strict=True)]
        listed += [(node.vararg, None, "*")] if node.vararg else []
        listed += [
            (argument, default, "=") for argument, default in zip(node.kwonlyargs, node.kw_defaults, strict=True)
        ]
        listed += [(node.kwarg, None, "**")] if node.kwarg else []
        return [
            Parameter(
                *self.span(arg), arg.arg, None if "*" in kind else self.type(arg.annotation), self.optional(d), kind
            )
            for arg, d, kind in listed
        ]

    def results(self, annotation: ast.expr | None) -> list[Parameter]:
        return [Parameter(*self.span(annotation), "", self.type(annotation))] if annotation else []

    def type(self, node: ast.expr | None) -> Expr | None:
        """The one class that an annotation names, or a collection of it."""
        match node:
            case ast.Name() | ast.Attribute():
                return self.expression(node)
            case ast.Constant(str(text)) if all(part.isidentifier() for part in text.split(".", 8)):
                first, *rest = text.split(".")
                named: Expr = Name(*self.span(node), first)
                for part in rest:
                    named = Attribute(named.start, named.end, named, part)
                return named
            case ast.BinOp(only, ast.BitOr(), ast.Constant(None)) | ast.BinOp(ast.Constant(None), ast.BitOr(), only):
                return self.type(only)
            case ast.Subscript(generic, argument):
                name = last_name(self.type(generic))
                arguments = argument.elts if isinstance(argument, ast.Tuple) else [argument]
                if name in _SAME_AS_ARGUMENT and arguments and (name != "Union" or len(arguments) == 1):
                    return self.type(arguments[0])
                if name.lower() in _SEQUENCES | _MAPPINGS and arguments and (element := self.type(arguments[-1])):
                    return Operation(*self.span(node), "[]", [element])
        return None


def _constant(value: object, start: int, end: int) -> Expr:
    if isinstance(value, str):
        return Constant(start, end, value if value.isascii() else value.encode(errors="replace").decode())
    if value is None or (isinstance(value, int | float) and abs(value) < 2**63):
        return Constant(start, end, value)
    return Operation(start, end, "other", [])
