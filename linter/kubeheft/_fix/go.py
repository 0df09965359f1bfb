"""Fixes to Go source."""

from collections.abc import Iterator

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from kubeheft._findings import Fix
from kubeheft._fix.edits import Edit, add_line_after, apply, line_at, line_before, remove_item, remove_statement
from kubeheft._fix.go_alignment import align_comments, align_values

_FIELD = b"ResourceVersion"
_ITEM = _FIELD + b': "0"'
_LONGEST_ONE_LINE_FUNCTION = 100  # gofmt unfolds a longer one
_FUNCTIONS = ("func_literal", "function_declaration", "method_declaration")


class GoSource:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._root = _parse(text)

    def edits(self, fix: Fix) -> list[Edit]:
        """The edits that make a fix. Empty when the code at its place has no shape that can be changed with care."""
        node = self._root.named_descendant_for_byte_range(fix.place.start, fix.place.end)
        if node is None or node.byte_range != (fix.place.start, fix.place.end):
            return []
        edit = self._add_version(node) if fix.action == "add-version" else self._drop_version(node)
        return [edit] if edit else []

    def rewritten(self, edits: list[Edit]) -> bytes | None:
        """The text with `edits` made and their neighbours aligned again, unless it no longer parses."""
        text = apply(self._text, edits)
        rows = set(self._touched_rows(edits))
        values, aligned_rows = align_values(text, _parse(text), rows)
        text = apply(text, values)
        text = apply(text, align_comments(text, _parse(text), rows | aligned_rows))
        # The grammar lags behind Go, so a sound file may have errors to begin with.
        return text if _count_errors(_parse(text)) <= _count_errors(self._root) else None

    def _touched_rows(self, edits: list[Edit]) -> Iterator[int]:
        """Rows of the new text, counted from 0, where an edit may have changed the width of a column."""
        shift = 0
        for edit in sorted(edits):
            row = self._text.count(b"\n", 0, edit.start) + shift
            removed = self._text.count(b"\n", edit.start, edit.end)
            yield from (row - 1, row, row + 1) if edit.end > edit.start else (row,)
            shift += edit.text.count(b"\n") - removed

    def _add_version(self, node: Node) -> Edit | None:
        literal = node.child_by_field_name("operand") or node  # &ListOptions{}
        body = literal.child_by_field_name("body")
        if literal.type != "composite_literal" or body is None or _in_long_one_line_function(literal):
            return None
        fields = [child for child in body.named_children if child.type != "comment"]
        if any(field.type != "keyed_element" or _key(field) == _FIELD for field in fields):
            return None
        close = line_at(self._text, body.end_byte - 1)
        if close.opens_with(body.end_byte - 1):
            newline = line_before(self._text, close).newline
            if fields and not line_at(self._text, fields[-1].start_byte).start < body.start_byte:
                return add_line_after(self._text, fields[-1].start_byte, fields[-1].end_byte, _ITEM + b",")
            return Edit(close.start, close.start, close.indent + b"\t" + _ITEM + b"," + newline)
        if fields:
            return Edit(fields[-1].end_byte, fields[-1].end_byte, b", " + _ITEM)
        return None if body.named_children else Edit(body.start_byte + 1, body.end_byte - 1, _ITEM)

    def _drop_version(self, value: Node) -> Edit | None:
        setter = value.parent and value.parent.parent
        if value.text not in (b'"0"', b"`0`") or setter is None:
            return None
        if setter.type == "assignment_statement":
            target = setter.named_children[0].named_children
            field = target[0].child_by_field_name("field") if len(target) == 1 else None
            return remove_statement(self._text, *setter.byte_range, b"//") if field and field.text == _FIELD else None
        if setter.type != "keyed_element" or _key(setter) != _FIELD or (body := setter.parent) is None:
            return None
        if body.named_child_count == 1:
            return Edit(body.start_byte + 1, body.end_byte - 1)
        others = [child for child in body.named_children if child.type != "comment" and child != setter]
        folds = not others or others[-1].end_point[0] == body.start_point[0] < body.end_point[0]
        commented = any(c.type == "comment" and c.start_point[0] == setter.end_point[0] for c in body.named_children)
        blanked = Edit(*value.byte_range, b'""')  # keeps the layout, where gofmt would move what is left
        return blanked if folds or commented else remove_item(self._text, *setter.byte_range, b"//") or blanked


def _parse(text: bytes) -> Node:
    return Parser(Language(tree_sitter_go.language())).parse(text).root_node


def _key(field: Node) -> bytes | None:
    return field.named_children[0].text


def _in_long_one_line_function(literal: Node) -> bool:
    node = literal.parent
    while node and node.start_point[0] == node.end_point[0]:
        if node.type in _FUNCTIONS and node.end_byte - node.start_byte + len(_ITEM) > _LONGEST_ONE_LINE_FUNCTION:
            return True
        node = node.parent
    return False


def _count_errors(root: Node) -> int:
    count, pending = 0, [root]
    while pending:
        node = pending.pop()
        count += node.is_error or node.is_missing
        pending += [child for child in node.children if child.has_error]
    return count
