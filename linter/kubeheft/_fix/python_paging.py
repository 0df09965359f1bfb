"""Pages a Python list through a generator, which leaves the loop over its items as it is.

It reads with `ast`, as every check asks whether the fix can be placed, and libcst is too slow for that.
"""

import ast
import warnings
from collections import defaultdict
from functools import cache
from itertools import dropwhile

from kubeheft._findings import Fix
from kubeheft._fix.edits import PAGE_SIZE, Edit, apply, line_at
from kubeheft._syntax.source import line_starts

_NAME = "_in_pages"
_HELPER = f'''\
def {_NAME}(list_objects, *args, **kwargs):
    """Yield the items of a Kubernetes list, one page at a time."""
    token = ""
    while True:
        page = list_objects(*args, limit={PAGE_SIZE}, _continue=token, **kwargs)
        yield from page.items
        token = page.metadata._continue
        if not token:
            return'''
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Module)
_CLASHING = (None, "limit", "_continue")  # with the helper's keywords; None is `**`


class PythonPaging:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._line_starts = line_starts(text)
        self._module = _parsed(text)
        self._parents = {child: node for node in ast.walk(self._module) for child in ast.iter_child_nodes(node)}
        self._calls = {self._span(node): node for node in self._parents if isinstance(node, ast.Call)}
        self._mentions = cache(_mentions)

    def edits(self, fix: Fix) -> list[Edit]:
        """Turns `api.list(a).items` into `_in_pages(api.list, a)`."""
        call = self._calls.get((fix.place.start, fix.place.end))
        if call is None or any(each.arg in _CLASHING for each in call.keywords):
            return []
        items, helper, (start, end) = self._looped_items(call), self._helper(call), self._span(call.func)
        if items is None or helper is None or not self._text.startswith(b"(", end):
            return []
        suffix = self._span(items.value)[1], self._span(items)[1]
        if self._text[slice(*suffix)] != b".items" or any(isinstance(each, ast.GeneratorExp) for each in call.args):
            return []
        opening, comma = _NAME.encode() + b"(", b", " if call.args or call.keywords else b""
        first, _ = min([*map(self._span, call.args), *map(self._span, call.keywords)], default=(0, 0))
        if first > (line := line_at(self._text, end)).end:  # the arguments have lines of their own
            opening, comma = opening + line.newline + line_at(self._text, first).indent, b","
        return [*helper, Edit(start, start, opening), Edit(end, end + 1, comma), Edit(*suffix)]

    def passes(self, edits: list[Edit]) -> list[list[Edit]]:
        return [edits] if _parsed(apply(self._text, edits)).body else []

    def _span(self, node: ast.expr | ast.stmt | ast.keyword) -> tuple[int, int]:
        start, end = (self._line_starts[(line or 1) - 1] for line in (node.lineno, node.end_lineno))
        return start + node.col_offset, end + (node.end_col_offset or 0)

    def _looped_items(self, call: ast.Call) -> ast.Attribute | None:
        """The `.items` of the result, if one loop over that is all that becomes of it."""
        items = self._parents[self._only_use(call)]
        if not isinstance(items, ast.Attribute) or items.attr != "items":
            return None
        use = self._only_use(items)
        parent = self._parents[use]
        loop = self._parents[parent] if isinstance(parent, ast.comprehension) else parent
        return items if _looped_over(loop) is use else None

    def _only_use(self, value: ast.expr) -> ast.expr:
        """Where a value is used: where it stands, or at the one mention of a variable that holds it.

        The request is now sent by the loop, so only literals may be assigned in between.
        """
        statement = self._parents[value]
        if not (isinstance(statement, ast.Assign) and isinstance(name := statement.targets[0], ast.Name)):
            return value
        scope: ast.AST = statement
        while not isinstance(scope, _SCOPES):
            scope = self._parents[scope]
        blocks = (each for _, each in ast.iter_fields(self._parents[statement]) if isinstance(each, list))
        block = next(each for each in blocks if statement in each)
        looped = _looped_over(next(dropwhile(_assigns_literal, block[block.index(statement) + 1 :]), None))
        use = looped.value if isinstance(looped, ast.Attribute) else looped
        return use if use and self._mentions(scope)[name.id] == {name, use} and len(statement.targets) == 1 else value

    def _helper(self, call: ast.Call) -> list[Edit] | None:
        """Adds the generator below the imports, unless an earlier fix has."""
        if _NAME.encode() in self._text:
            wanted = ast.dump(ast.parse(_HELPER).body[0])
            return [] if any(ast.dump(each) == wanted for each in self._module.body) else None
        imports = [each for each in self._module.body if isinstance(each, ast.Import | ast.ImportFrom)]
        if not imports or (last := line_at(self._text, self._span(imports[-1])[1])).end >= self._span(call)[0]:
            return None
        line = last
        while (below := line_at(self._text, line.next)).blank:
            line = below
        return [Edit(last.next, line.next, f"\n\n{_HELPER}\n\n\n".encode().replace(b"\n", last.newline))]


def _parsed(text: bytes) -> ast.Module:
    """Empty if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.decode())
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def _mentions(scope: ast.AST) -> dict[str, set[ast.AST]]:
    found = defaultdict(set)
    for node in ast.walk(scope):
        names = (
            node.names if isinstance(node, ast.Global | ast.Nonlocal) else [node.id] if type(node) is ast.Name else []
        )
        for name in names:
            found[name].add(node)
    return found


def _looped_over(node: ast.AST | None) -> ast.expr | None:
    """What a loop goes through at once. A generator expression may be kept, and would send the request later."""
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.Return):
        return _looped_over(node.value)
    if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp):
        return node.generators[0].iter
    return node.iter if isinstance(node, ast.For) else None


def _assigns_literal(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or statement.value is None:
        return False
    try:
        ast.literal_eval(statement.value)
    except (ValueError, TypeError):
        return False
    return True
