"""Fixes to Python source. libcst finds the spot; the change is a byte edit, as reprinting is not always exact."""

from itertools import accumulate

import libcst as cst
from libcst.metadata import MetadataWrapper, ParentNodeProvider, PositionProvider

from kubeheft._findings import Fix
from kubeheft._fix.edits import Edit, add_line_after, apply, line_at, remove_item, remove_statement

_KEYWORD = "resource_version"
_UNREADABLE = (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError)


class PythonSource:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._lines = text.splitlines(keepends=True)
        self._line_starts = [0, *accumulate(map(len, self._lines))]
        try:
            wrapper = MetadataWrapper(cst.parse_module(text.decode()), unsafe_skip_copy=True)
            self._positions = wrapper.resolve(PositionProvider)
            self._parents = wrapper.resolve(ParentNodeProvider)
        except _UNREADABLE:
            self._positions, self._parents = {}, {}

    def edits(self, fix: Fix) -> list[Edit]:
        """The edits that make a fix. Empty when the code at its place has no shape that can be changed with care."""
        kinds = cst.Call if fix.action == "add-version" else (cst.Integer, cst.SimpleString)
        span = (fix.place.start, fix.place.end)
        node = next((node for node in self._positions if isinstance(node, kinds) and self._span(node) == span), None)
        if isinstance(node, cst.Call):
            return self._add_version(node)
        if node is None or (setter := self._setter(node)) is None:
            return []
        if fix.action == "quote-version":
            return [Edit(*span, self._quoted(node.evaluated_value))] if isinstance(node, cst.Integer) else []
        edit = self._remove(setter) if node.evaluated_value in (0, "0") else None
        return [edit] if edit else []

    def passes(self, edits: list[Edit]) -> list[list[Edit]]:
        """Only `edits`, as nothing needs aligning. Empty if the text would no longer parse."""
        try:
            cst.parse_module(apply(self._text, edits).decode())
        except _UNREADABLE:
            return []
        return [edits]

    def _span(self, node: cst.CSTNode) -> tuple[int, int]:
        start, end = self._positions[node].start, self._positions[node].end
        return self._offset(start.line, start.column), self._offset(end.line, end.column)

    def _offset(self, line: int, column: int) -> int:
        return self._line_starts[line - 1] + len(self._lines[line - 1].decode()[:column].encode())

    def _item_span(self, item: cst.Arg | cst.DictElement) -> tuple[int, int]:
        """The byte span of an item, without its comma and with any parentheses around its value."""
        last = item.value.rpar[-1] if item.value.rpar else item.value
        return self._span(item)[0], self._span(last)[1]

    def _quoted(self, value: object) -> bytes:
        quotes = [node.quote for node in self._positions if isinstance(node, cst.SimpleString)]
        quote = "'" if quotes.count("'") > quotes.count('"') else '"'
        return f"{quote}{value}{quote}".encode()

    def _setter(self, value: cst.CSTNode) -> cst.Arg | cst.DictElement | cst.Assign | None:
        """What gives `value` to resource_version and to nothing else. A named constant may have other readers."""
        match parent := self._parents[value]:
            case cst.Arg(keyword=cst.Name(value=name)) if name == _KEYWORD:
                return parent
            case (
                cst.DictElement(key=cst.SimpleString() as key)
                | cst.Assign(
                    targets=[
                        cst.AssignTarget(
                            target=cst.Subscript(
                                slice=[cst.SubscriptElement(slice=cst.Index(value=cst.SimpleString() as key))]
                            )
                        )
                    ]
                )
            ) if key.evaluated_value in (_KEYWORD, "resourceVersion"):
                return parent
        return None

    def _remove(self, setter: cst.Arg | cst.DictElement | cst.Assign) -> Edit | None:
        if not isinstance(setter, cst.Assign):
            return remove_item(self._text, *self._item_span(setter), b"#")
        block = self._parents[self._parents[setter]]
        has_others = isinstance(block, cst.IndentedBlock | cst.Module) and len(block.body) > 1
        return remove_statement(self._text, *self._span(setter), b"#") if has_others else None

    def _in_f_string(self, node: cst.CSTNode | None) -> bool:
        """Whether a node stands in an f-string, where a new string could, before Python 3.12, close the outer one."""
        while node and not isinstance(node, cst.FormattedString):
            node = self._parents.get(node)
        return node is not None

    def _add_version(self, call: cst.Call) -> list[Edit]:
        # A `**` argument may one day carry the same keyword, which would be a TypeError.
        if any(arg.star == "**" or (arg.keyword and arg.keyword.value == _KEYWORD) for arg in call.args):
            return []
        if self._in_f_string(call):
            return []
        item = _KEYWORD.encode() + b"=" + self._quoted(0)
        close = self._span(call)[1] - 1
        if not call.args:
            return [Edit(close, close, item)]
        last = call.args[-1]
        if isinstance(last.value, cst.GeneratorExp) and not last.value.rpar:
            return []
        start, end = self._item_span(last)
        has_comma = isinstance(last.comma, cst.Comma)
        one_to_a_line = line_at(self._text, start).opens_with(start) and (has_comma or len(call.args) > 1)
        comma_end = self._span(last.comma)[1] if isinstance(last.comma, cst.Comma) else end
        if not one_to_a_line or line_at(self._text, comma_end).end > close:
            return [Edit(end, end, b", " + item)]
        if has_comma:
            return [add_line_after(self._text, start, comma_end, item + b",")]
        return [Edit(end, end, b","), add_line_after(self._text, start, end, item)]
