"""Puts a Go list, the test of its error and the loop over its items into a loop over pages."""

from collections.abc import Sequence
from itertools import takewhile

from tree_sitter import Node

from kubeheft._fix.edits import PAGE_SIZE, Edit, line_at, line_before
from kubeheft._fix.go_nodes import (
    add_to_literal,
    fields_of,
    functions_around,
    mentions,
    parts,
    text_of,
    unused_name,
    walk,
)

_DECLARATIONS = ("short_var_declaration", "var_declaration")
_ENDED_BY_BREAK = ("for_statement", "expression_switch_statement", "type_switch_statement", "select_statement")


def page(text: bytes, call: Node) -> list[Edit]:
    """The code must read: `list, err := call`, `if err != nil`, perhaps declarations, and `for range list.Items`."""
    head, options = call.parent and call.parent.parent, parts(call, "arguments")[-1:]
    if not (head and head.type == "short_var_declaration" and options and len(parts(head, "left")) == 2):
        return []
    result, error = map(text_of, parts(head, "left"))
    block, fields = parts(head.parent), fields_of(options[0])
    before, after = block[: block.index(head)], block[block.index(head) + 1 :]
    between = list(takewhile(lambda each: each.type in _DECLARATIONS, after[1:]))
    if fields is None or fields.keys() & {b"Limit", b"Continue"} or len(after) < len(between) + 2:
        return []
    check, loop, later = after[0], after[len(between) + 1], after[len(between) + 2 :]
    if not (
        _only_tests(check, error, result)
        and _only_loops(loop, result)
        and all(_may_go_first(each, head, check) for each in between)
        and all(_may_be_enclosed(name, head, before, later) for name in (result, error))
        and _stays_the_same(call, loop)
        and _can_be_indented(text, [head, check, *between, loop])
    ):
        return []
    function = [head, *functions_around(call)][-1]
    token, label = unused_name(b"continueToken", function), unused_name(b"pages", function)
    if not (paging := add_to_literal(text, options[0], b"Limit: %d" % PAGE_SIZE, b"Continue: " + token)):
        return []
    if paging.text.endswith(b"\n"):  # new lines, which go one step deeper too, and ahead of the next line's indent
        above = line_before(text, line_at(text, paging.start))
        paging = Edit(above.end, above.end, b"".join(above.newline + b"\t" + each for each in paging.text.splitlines()))
    breaks = [each for each in walk(loop, *_ENDED_BY_BREAK) if each.type == "break_statement" and not parts(each)]
    opening = b'for %s := ""; ; {' % token
    closing = [b'\tif %s = %s.GetContinue(); %s == "" {' % (token, result, token), b"\t\tbreak", b"\t}", b"}"]
    wrapping = _wrap(text, [head, check, *between, loop], label + b":" if breaks else b"", opening, closing)
    return [*wrapping, paging, *(Edit(each.end_byte, each.end_byte, b" " + label) for each in breaks)]


def _wrap(text: bytes, statements: list[Node], label: bytes, opening: bytes, closing: list[bytes]) -> list[Edit]:
    """Indents the statements between two new texts. Those after the second and before the last go above it all."""
    first, last = line_at(text, statements[0].start_byte), line_at(text, statements[-1].end_byte)
    indent, newline = first.indent, first.newline
    # The comments above the list may suppress a finding, so they stay with it.
    while text.startswith(indent + b"//", (above := line_before(text, first)).start):
        first = above
    moved = range(line_at(text, statements[1].end_byte).next, line_at(text, statements[-2].end_byte).next)
    top = text[moved.start : moved.stop].lstrip(b"\r\n")
    top += (indent[:-1] + label + newline if label else b"") + indent + opening + newline
    edits, line = [Edit(first.start, first.start, top + b"\t")], first
    while (line := line_at(text, line.next)).start < last.end:
        edits += [] if line.blank or line.start in moved else [Edit(line.start, line.start, b"\t")]
    edits += [Edit(moved.start, moved.stop)] if moved else []
    return [*edits, Edit(last.end, last.end, b"".join(newline + indent + each for each in closing))]


def _only_tests(check: Node, error: bytes, result: bytes) -> bool:
    """A break or continue in the test would come to mean the new loop."""
    jumps = any(each.type in ("break_statement", "continue_statement") and not parts(each) for each in walk(check))
    is_test = check.type == "if_statement" and [text_of(each) for each in parts(check)[:-1]] == [error + b" != nil"]
    return is_test and not jumps and not mentions(check, result)


def _only_loops(loop: Node, result: bytes) -> bool:
    """An index starts again on each page, so it may only pick the item."""
    clause, items = parts(loop)[0] if loop.type == "for_statement" else None, result + b".Items"
    if clause is None or clause.type != "range_clause" or text_of(clause.child_by_field_name("right")) != items:
        return False
    body, index = parts(loop)[1], next(map(text_of, parts(clause, "left")), b"_")
    picks = sum(each.type == "index_expression" and each.text == b"%s[%s]" % (items, index) for each in walk(body))
    return len(mentions(body, result)) == picks and (index == b"_" or len(mentions(body, index)) == picks)


def _may_go_first(declaration: Node, head: Node, check: Node) -> bool:
    """Whether it does nothing but declare, and shares no variable with the statements that it is moved over."""
    inner = list(walk(declaration))
    names = {text_of(each) for each in inner if each.type == "identifier"} - {b"nil", b"make"}
    calls = any(each.type == "call_expression" and parts(each)[0].text != b"make" for each in inner)
    receives = any(each.type == "unary_expression" and text_of(each).startswith(b"<-") for each in inner)
    return not (calls or receives or any(mentions(each, name) for each in (head, check) for name in names))


def _may_be_enclosed(name: bytes, head: Node, before: list[Node], later: list[Node]) -> bool:
    """Whether nothing misses a variable that `head` now declares inside the new loop."""
    results = next(functions_around(head), head).child_by_field_name("result")
    if _uses(later, name) or (results and mentions(results, name)):
        return False
    if not any(each.type in _DECLARATIONS and mentions(each, name) for each in before):
        return True
    # An earlier variable of that name must stay in use to compile, and no closure may wait for its new value.
    closures = (inner for each in before for inner in walk(each) if inner.type == "func_literal")
    tests = (each for each in before if each.type == "if_statement")
    return any(_uses([each], name) for each in tests) and not any(_uses([each], name) for each in closures)


def _uses(nodes: Sequence[Node], name: bytes) -> bool:
    """Whether these nodes use a variable before they declare one of the same name."""
    for node in nodes:
        if node.type == "short_var_declaration" and name in map(text_of, parts(node, "left")):
            return _uses(parts(node, "right"), name)
        if (node.type == "identifier" and node.text == name) or _uses(parts(node), name):
            return True
    return False


def _stays_the_same(call: Node, loop: Node) -> bool:
    """The call is now made again after the loop has run, so the loop must not assign to its arguments."""
    assigned = {
        target.text for each in walk(loop) if each.type == "assignment_statement" for target in parts(each, "left")
    }
    return assigned.isdisjoint(each.text for each in walk(call))


def _can_be_indented(text: bytes, statements: list[Node]) -> bool:
    """Each must have its lines to itself, and a raw string or a comment must not span any."""
    rests = (text[each.end_byte : line_at(text, each.end_byte).end].strip() for each in statements)
    block = statements[0].parent or statements[0]
    spans = (each for each in walk(block) if each.type in ("raw_string_literal", "comment"))
    inside = (each for each in spans if statements[0].start_byte < each.start_byte < statements[-1].end_byte)
    return (
        all(line_at(text, each.start_byte).opens_with(each.start_byte) for each in statements)
        and all(not rest or rest.startswith(b"//") for rest in rests)
        and all(each.start_point[0] == each.end_point[0] for each in inside)
    )
