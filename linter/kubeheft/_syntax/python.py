"""Lowers a Python file from the standard library's `ast`."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from kubeheft._syntax.python_expressions import PythonExpressions
from kubeheft._syntax.python_skim import skim
from kubeheft._syntax.source import TOO_DEEP, Source, UnreadableSource, line_starts
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Branch,
    Call,
    Class,
    Constant,
    Emit,
    Evaluate,
    Expr,
    Function,
    Import,
    Index,
    Jump,
    Loop,
    Module,
    Name,
    Operation,
    Return,
    Statement,
    Try,
    exit_by,
)

_TREE_BYTES_A_BYTE = 150


def lower_file(source: Source, whole: bool) -> Module:
    """The tree of a Python file.

    Unless it is wanted `whole`, bodies wait until they are needed, and their syntax errors with them.
    """
    with _as_unreadable(source):
        source.data.decode()  # a wrong encoding is a fault of the whole file
        if not whole and (outline := _outline(source)):
            return outline
        parsed, tree = _parse(source.data)
        return _Statements(line_starts(parsed)).module(tree, len(parsed))


def lower_body(source: Source, function: Function) -> list[Statement]:
    line, column = source.position(function.start)
    start = function.start - column + 1
    # Blank lines keep the function's own line numbers, and an `if` lets it keep its indentation.
    opening = (b"if 1:" if column > 1 else b"") + b"\n" * (line - 1)
    with _as_unreadable(source):
        parsed, tree = _parse(opening + source.data[start : function.end])
        definition = next(n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
        lines = [0] * (line - 1) + [start + at for at in line_starts(parsed[len(opening) :])]
        return _Statements(lines).block(definition.body)


def _outline(source: Source) -> Module | None:
    text, taken_out = skim(source.data)
    lowering = _Statements(source.line_starts, skimmed=True)
    with suppress(SyntaxError):
        module = lowering.module(_parse_natively(text), len(source.data))
        return module if lowering.waiting == taken_out else None
    return None


@contextmanager
def _as_unreadable(source: Source) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        line = source.line_of(error.start)
        raise UnreadableSource(f"line {line} is not in the file's encoding (UTF-8, or its coding line)") from None
    except RecursionError:
        raise UnreadableSource(TOO_DEEP) from None
    except MemoryError:
        # CPython's parser also raises this for deep nesting. If there is room for a tree, that was the cause.
        bytes(_TREE_BYTES_A_BYTE * len(source.data))
        raise UnreadableSource(TOO_DEEP) from None


def _parse(data: bytes) -> tuple[bytes, ast.Module]:
    """The text that was parsed and its tree. Masking newer syntax may move the text's line ends."""
    try:
        return data, _parse_natively(data)
    except SyntaxError as error:
        problem = UnreadableSource(f"syntax error on line {error.lineno}: {error.msg}")
        if "too many" in error.msg:
            raise problem from None
    from kubeheft._syntax.python_newer import mask_newer_syntax

    try:
        masked = mask_newer_syntax(data)
        return masked, _parse_natively(masked)
    except SyntaxError:
        raise problem from None


def _parse_natively(data: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(data.decode())


class _Statements(PythonExpressions):
    def __init__(self, lines: Sequence[int], skimmed: bool = False) -> None:
        super().__init__(lines)
        self.skimmed = skimmed
        self.waiting = 0
        self.imports: list[Import] = []
        self.nonlocals: list[str] = []

    def module(self, tree: ast.Module, length: int) -> Module:
        return Module(Function(0, length, "", self.block(tree.body)), self.imports)

    def block(self, nodes: Iterable[ast.stmt]) -> list[Statement]:
        self.descend()
        outer = self.hoisted
        lowered: list[Statement] = []
        for node in nodes:
            self.hoisted = []
            statements = self._statement(node, *self.span(node))
            lowered += self.hoisted + [each for each in statements if not _decorates(each, lowered)]
        self.hoisted = outer
        self.depth -= 1
        return lowered

    def _statement(self, node: ast.stmt, start: int, end: int) -> list[Statement]:
        match node:
            case ast.Expr(ast.Constant()):
                return []
            case ast.Expr(ast.Yield(given)):
                return [Emit(start, end, self.optional(given) or Constant(start, end, None))]
            case ast.Expr(ast.YieldFrom(value)):
                return [Emit(start, end, Operation(start, end, "...", [self.expression(value)]))]
            case ast.Expr(value):
                lowered = self.expression(value)
                exits = [exit_by(lowered)] if isinstance(lowered, Call) and lowered.name in ("exit", "_exit") else []
                return [Evaluate(start, end, lowered), *exits]
            case ast.Assign([target], value):
                return [Assign(start, end, self.targets(target), self.expression(value))]
            case ast.Assign(targets, value):
                shared = f"#{start}"
                copies = [Assign(start, end, self.targets(target), Name(start, start, shared)) for target in targets]
                return [Assign(start, end, [Name(start, start, shared)], self.expression(value)), *copies]
            case ast.AnnAssign(target, annotation, initial):
                return [Assign(start, end, self.targets(target), self.optional(initial), self.type(annotation))]
            case ast.AugAssign(target, operator, value):
                changed = Operation(
                    start, end, self.operator(operator), [self.expression(target), self.expression(value)]
                )
                return [Assign(start, end, self.targets(target), changed)]
            case ast.Return(result):
                return [Return(start, end, self.optional(result))]
            case ast.If():
                return [self._if(node)]
            case ast.For() | ast.AsyncFor():
                over, taken = self.expression(node.iter), self.targets(node.target)
                return [Loop(start, end, self.block(node.body), None, over, taken), *self.block(node.orelse)]
            case ast.While(test, body, orelse):
                condition = None if isinstance(test, ast.Constant) and test.value else self.expression(test)
                each_round, self.hoisted = self.hoisted, []
                return [Loop(start, end, each_round + self.block(body), condition), *self.block(orelse)]
            case ast.With() | ast.AsyncWith():
                return self._with(node)
            case ast.Try() | ast.TryStar():
                handlers = [self._handler(handler) for handler in node.handlers]
                return [Try(start, end, self.block(node.body + node.orelse), handlers, self.block(node.finalbody))]
            case ast.Match(subject, cases):
                lowered, shared = self.expression(subject), f"#{start}"
                kept = Assign(lowered.start, lowered.end, [Name(lowered.start, lowered.start, shared)], lowered)
                return [kept, Branch(start, end, [self._case(case, shared) for case in cases])]
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                return [Assign(start, end, [Name(start, start, node.name)], self._definition(node))]
            case ast.Raise(error):
                raised: list[Statement] = [Evaluate(start, end, self.expression(error))] if error else []
                return [*raised, Jump(start, end, "raise")]
            case ast.Break() | ast.Continue():
                return [Jump(start, end, type(node).__name__.lower())]
            case ast.Assert(test):
                return [Evaluate(start, end, Operation(start, end, "not", [self.expression(test)]))]
            case ast.Delete(targets):
                keys = [target for target in map(self.expression, targets) if isinstance(target, Index)]
                return [Assign(start, end, [key], Constant(start, end, None)) for key in keys]
            case ast.Global(names) | ast.Nonlocal(names):
                self.nonlocals += names
            case ast.Import(aliases):
                for alias in aliases:
                    top = alias.name.partition(".")[0]
                    self.imports.append(Import(alias.asname or top, alias.name if alias.asname else top))
                    self.imports += [Import("", alias.name)] if "." in alias.name else []  # it binds no name, but runs
            case ast.ImportFrom(module, aliases, level):
                origin = "." * level + (module or "")
                self.imports += [Import(alias.asname or alias.name, origin, alias.name) for alias in aliases]
        return []

    def _if(self, node: ast.If) -> Branch:
        branch = Branch(*self.span(node), [])
        while True:
            branch.arms.append(Arm(*self.span(node), self.expression(node.test), self.block(node.body)))
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                break
            node = node.orelse[0]
        if node.orelse:
            branch.arms.append(Arm(self.span(node.orelse[0])[0], branch.end, None, self.block(node.orelse)))
        return branch

    def _case(self, case: ast.match_case, subject: str) -> Arm:
        start, end = self.span(case.pattern)[0], self.span(case.body[-1])[1]
        tests = [*filter(None, [self._pattern(case.pattern, subject), self.optional(case.guard)])]
        test = Operation(start, tests[-1].end, "and", tests) if tests[1:] else next(iter(tests), None)
        return Arm(start, end, test, self.block(case.body))

    def _pattern(self, pattern: ast.pattern, subject: str) -> Expr | None:
        """The test that a pattern makes. None for one that takes anything."""
        start, end = self.span(pattern)
        match pattern:
            case ast.MatchValue(value):
                return Operation(start, end, "==", [Name(start, start, subject), self.expression(value)])
            case ast.MatchOr(patterns) if all(type(each) is ast.MatchValue for each in patterns):
                return Operation(start, end, "or", [*filter(None, (self._pattern(each, subject) for each in patterns))])
            case ast.MatchAs(None):
                return None
        return Operation(start, end, "other", [])

    def _with(self, node: ast.With | ast.AsyncWith) -> list[Statement]:
        entered: list[Statement] = []
        suppresses = False
        for item in node.items:
            value = self.expression(item.context_expr)
            suppresses |= isinstance(value, Call) and value.name == "suppress"
            if item.optional_vars:
                entered.append(Assign(value.start, value.end, self.targets(item.optional_vars), value))
            else:
                entered.append(Evaluate(value.start, value.end, value))
        span, body = self.span(node), self.block(node.body)
        return [*entered, Try(*span, body, [Arm(*span, None, [])])] if suppresses else entered + body

    def _handler(self, node: ast.ExceptHandler) -> Arm:
        start, end = self.span(node)
        caught: list[Statement] = []
        if node.name:
            caught.append(Assign(start, start, [Name(start, start, node.name)], Operation(start, start, "other", [])))
        return Arm(start, end, self.optional(node.type), caught + self.block(node.body))

    def _definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> Function | Class:
        decorators = [self.expression(decorator) for decorator in node.decorator_list]
        outer, self.nonlocals = self.nonlocals, []
        function = Function(*self.span(node), node.name, self.block(node.body), decorators=decorators)
        function.nonlocals, self.nonlocals = self.nonlocals, outer
        if isinstance(node, ast.ClassDef):
            bases = [base.value if isinstance(base, ast.Subscript) else base for base in node.bases]
            return Class(*self.span(node), function, [self.expression(base) for base in bases])
        match node.body:
            case [ast.Expr(ast.Tuple([]))] if self.skimmed:
                function.body = None
                self.waiting += 1
        function.parameters = self.parameters(node.args)
        function.results = self.results(node.returns)
        return function


def _decorates(statement: Statement, earlier: list[Statement]) -> bool:
    """Takes `route("/")(handler)` for a decorator of the function that stands before it, if it is one."""
    match statement:
        case Evaluate(value=Call(callee=Call() as decorator, items=[Name(id=name)], entries=[])):
            for each in earlier:
                if type(each) is Assign and type(each.value) is Function and each.value.name == name:
                    each.value.decorators = [*each.value.decorators, decorator]
                    return True
    return False
