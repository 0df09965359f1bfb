"""Fixes to Go source."""

from collections.abc import Iterator

from tree_sitter import Node

from kubeheft._findings import Fix
from kubeheft._fix.edits import Edit, apply, remove_item, remove_statement
from kubeheft._fix.go_alignment import align_comments, align_values
from kubeheft._fix.go_nodes import add_to_literal, behind_pointer, fields_of, key_of, parse
from kubeheft._fix.go_paging import page
from kubeheft._fix.go_uncached import uncache

_FIELD = b"ResourceVersion"


class GoSource:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._root = parse(text)

    def edits(self, fix: Fix) -> list[Edit]:
        """The edits that make a fix. Empty when the code at its place has no shape that can be changed with care."""
        node = self._root.named_descendant_for_byte_range(fix.place.start, fix.place.end)
        if node is None or node.byte_range != (fix.place.start, fix.place.end):
            return []
        if fix.kind:
            return uncache(self._text, self._root, node, fix.kind)
        if fix.action == "page":
            return page(self._text, node)
        edit = self._add_version(node) if fix.action == "add-version" else self._drop_version(node)
        return [edit] if edit else []

    def passes(self, edits: list[Edit]) -> list[list[Edit]]:
        """`edits`, and then those that align their neighbours again. Empty if the text would no longer parse."""
        text = apply(self._text, edits)
        rows = set(self._touched_rows(edits))
        values, aligned_rows = align_values(text, parse(text), rows)
        text = apply(text, values)
        comments = align_comments(text, parse(text), rows | aligned_rows)
        # The grammar lags behind Go, so a sound file may have errors to begin with.
        is_sound = _count_errors(parse(apply(text, comments))) <= _count_errors(self._root)
        return [edits, values, comments] if is_sound else []

    def _touched_rows(self, edits: list[Edit]) -> Iterator[int]:
        """Rows of the new text, counted from 0, where an edit may have changed the width of a column."""
        shift = 0
        for edit in sorted(edits):
            row = self._text.count(b"\n", 0, edit.start) + shift
            added, removed = edit.text.count(b"\n"), self._text.count(b"\n", edit.start, edit.end)
            if edit.end > edit.start or added:
                yield from range(row - 1, row + added + 2)
            elif not edit.text.isspace():  # lines that are indented together stay aligned
                yield row
            shift += added - removed

    def _add_version(self, node: Node) -> Edit | None:
        fields = fields_of(literal := behind_pointer(node))
        return None if fields is None or _FIELD in fields else add_to_literal(self._text, literal, _FIELD + b': "0"')

    def _drop_version(self, value: Node) -> Edit | None:
        setter = value.parent and value.parent.parent
        if value.text not in (b'"0"', b"`0`") or setter is None:
            return None
        if setter.type == "assignment_statement":
            target = setter.named_children[0].named_children
            field = target[0].child_by_field_name("field") if len(target) == 1 else None
            return remove_statement(self._text, *setter.byte_range, b"//") if field and field.text == _FIELD else None
        if setter.type != "keyed_element" or key_of(setter) != _FIELD or (body := setter.parent) is None:
            return None
        if body.named_child_count == 1:
            return Edit(body.start_byte + 1, body.end_byte - 1)
        others = [child for child in body.named_children if child.type != "comment" and child != setter]
        folds = not others or others[-1].end_point[0] == body.start_point[0] < body.end_point[0]
        commented = any(c.type == "comment" and c.start_point[0] == setter.end_point[0] for c in body.named_children)
        blanked = Edit(*value.byte_range, b'""')  # keeps the layout, where gofmt would move what is left
        return blanked if folds or commented else remove_item(self._text, *setter.byte_range, b"//") or blanked


def _count_errors(root: Node) -> int:
    count, pending = 0, [root]
    while pending:
        node = pending.pop()
        count += node.is_error or node.is_missing
        pending += [child for child in node.children if child.has_error]
    return count
