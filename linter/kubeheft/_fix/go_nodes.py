"""What the Go fixes share: finding their way in the tree, and adding to a literal."""

from collections.abc import Iterator
from itertools import count

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from kubeheft._fix.edits import Edit, line_at, line_before

_LONGEST_ONE_LINE_FUNCTION = 100  # gofmt unfolds a longer one
_FUNCTIONS = ("func_literal", "function_declaration", "method_declaration")


def parse(text: bytes) -> Node:
    return Parser(Language(tree_sitter_go.language())).parse(text).root_node


def text_of(node: Node | None) -> bytes:
    return node.text or b"" if node else b""


def parts(node: Node | None, field: str = "") -> list[Node]:
    """The children of a node, or of one of its fields, without comments."""
    node = node.child_by_field_name(field) if node and field else node
    return [child for child in node.named_children if child.type != "comment"] if node else []


def walk(node: Node, *not_into: str) -> Iterator[Node]:
    """All that lies below a node, in the order of the text."""
    pending = node.named_children[::-1]
    while pending:
        yield (node := pending.pop())
        pending += node.named_children[::-1] if node.type not in not_into else ()


def mentions(node: Node, name: bytes) -> list[Node]:
    return [each for each in walk(node) if each.type == "identifier" and each.text == name]


def functions_around(node: Node) -> Iterator[Node]:
    """Innermost first."""
    while node.parent:
        node = node.parent
        if node.type in _FUNCTIONS:
            yield node


def unused_name(name: bytes, node: Node) -> bytes:
    taken = {each.text for each in walk(node) if each.type in ("identifier", "package_identifier", "label_name")}
    return next(each for number in count(1) if (each := name + b"%d" % number if number > 1 else name) not in taken)


def key_of(field: Node) -> bytes:
    return text_of(field.named_children[0])


def fields_of(literal: Node) -> dict[bytes, Node] | None:
    """The values of a struct literal by their keys. None for anything else."""
    fields = parts(literal, "body")
    if literal.type != "composite_literal" or any(field.type != "keyed_element" for field in fields):
        return None
    return {key_of(field): parts(parts(field)[1])[0] for field in fields}


def behind_pointer(node: Node) -> Node:
    return parts(node)[0] if node.type == "unary_expression" and text_of(node).startswith(b"&") else node


def is_unfolded(text: bytes, literal: Node) -> bool:
    """Whether its closing brace has a line of its own."""
    return line_at(text, literal.end_byte - 1).opens_with(literal.end_byte - 1)


def add_to_literal(text: bytes, literal: Node, *lines: bytes) -> Edit | None:
    """Adds items at the end of a composite literal: on these lines if it is unfolded, and else side by side."""
    items, joined, close = parts(literal, "body"), b", ".join(lines), line_at(text, literal.end_byte - 1)
    body = literal.child_by_field_name("body")
    for function in functions_around(literal):
        is_one_line = function.start_point[0] == function.end_point[0]
        if is_one_line and len(text_of(function) + joined) > _LONGEST_ONE_LINE_FUNCTION:
            return None
    if is_unfolded(text, literal):
        at, indent, newline = close.start, close.indent + b"\t", line_before(text, close).newline
        if body and items and (last := line_at(text, items[-1].start_byte)).start > body.start_byte:
            at, indent = line_at(text, items[-1].end_byte).next, last.indent
        return Edit(at, at, b"".join(indent + line + b"," * (not line.endswith(b"{")) + newline for line in lines))
    if items:
        return Edit(items[-1].end_byte, items[-1].end_byte, b", " + joined)
    return Edit(body.start_byte + 1, body.end_byte - 1, joined) if body and not body.named_children else None
