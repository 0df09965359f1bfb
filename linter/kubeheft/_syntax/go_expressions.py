"""Lowers Go expressions and types."""

import re

from tree_sitter import Node as Syntax

from kubeheft._syntax.go_locals import Locals
from kubeheft._syntax.source import MAX_DEPTH, TOO_DEEP, UnreadableSource
from kubeheft._syntax.tree import (
    Attribute,
    Call,
    Composite,
    Constant,
    Entry,
    Expr,
    Function,
    Index,
    Name,
    Operation,
    is_operation,
)

_OPERATORS = {"&&": "and", "||": "or", "!": "not"}
_KEYWORD_VALUES = {"true": True, "false": False, "nil": None}
_NAMES = {"identifier", "type_identifier", "package_identifier", "field_identifier"}
_SELECTORS = {"selector_expression", "qualified_type"}
_WRAPPERS = {"pointer_type", "literal_element"}
_COLLECTIONS = {"slice_type", "array_type", "implicit_length_array_type", "map_type"}
_ESCAPE = re.compile(r"\\(.)")


def parts(node: Syntax | None) -> list[Syntax]:
    return [child for child in node.named_children if not child.is_extra] if node else []


class GoExpressions:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.locals = Locals()
        self.depth = 0

    def function(self, node: Syntax) -> Function:
        raise NotImplementedError

    def text(self, node: Syntax) -> str:
        return self.data[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def field(self, node: Syntax, name: str) -> Expr | None:
        child = node.child_by_field_name(name)
        return self.expression(child) if child else None

    def expressions(self, node: Syntax | None) -> list[Expr]:
        return [self.expression(child) for child in node.named_children if not child.is_extra] if node else []

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise UnreadableSource(TOO_DEEP)

    def expression(self, node: Syntax) -> Expr:
        """Lowers an expression.

        The commonest kinds come first, and skip `parts`: no comment stands first or last in a node.
        """
        kind, start, end = node.type, node.start_byte, node.end_byte
        if kind in _NAMES:
            name = self.data[start:end].decode()
            return Name(start, end, self.locals.in_sight.get(name, name))
        if kind == "interpreted_string_literal":
            text = self.data[start + 1 : end - 1].decode("utf-8", "replace")
            return Constant(start, end, _ESCAPE.sub(_unescape, text) if "\\" in text else text)
        if kind in _KEYWORD_VALUES:
            return Constant(start, end, _KEYWORD_VALUES[kind])
        if self.depth >= MAX_DEPTH:
            raise UnreadableSource(TOO_DEEP)
        self.depth += 1
        inner = node.named_children
        lowered: Expr
        if kind in _SELECTORS:
            lowered = Attribute(start, end, self.expression(inner[0]), self.data[inner[-1].start_byte : end].decode())
        elif kind == "call_expression":
            lowered = self._call(self.expression(inner[0]), self.expressions(inner[-1]), start, end)
        elif kind in _WRAPPERS:
            lowered = self.expression(inner[-1])
        else:
            lowered = self._compound(node, inner, start, end)
        self.depth -= 1
        return lowered

    def _compound(self, node: Syntax, inner: list[Syntax], start: int, end: int) -> Expr:
        match kind := node.type:
            case "binary_expression":
                return self._binary(node, start, end)
            case "unary_expression":
                operator, operand = node.children[0].type, self.expression(inner[-1])
                return (
                    operand if operator == "*" else Operation(start, end, _OPERATORS.get(operator, operator), [operand])
                )
            case "composite_literal":
                return self._composite(inner[-1], self.expression(inner[0]), start)
            case "struct_type":
                names = (name for field in parts(inner[0]) for name in field.children_by_field_name("name"))
                return Operation(start, end, "struct", [Constant(*each.byte_range, self.text(each)) for each in names])
            case "func_literal":
                return self.function(node)
            case "int_literal" | "float_literal":
                return _number(self.text(node), start, end)
            case "raw_string_literal":
                return Constant(start, end, self.text(node)[1:-1])
            case "parenthesized_expression" | "parenthesized_type" | "type_elem":
                return self.expression(parts(node)[0])
            case "index_expression":
                return Index(start, end, *self.expressions(node)[:2])
            case "slice_expression":
                return Operation(start, end, "slice", self.expressions(node))
            case "variadic_argument":
                return Operation(start, end, "...", self.expressions(node))
            case "type_assertion_expression":
                return Operation(start, end, "as", self.expressions(node))
            case "type_conversion_expression":  # also how the grammar reads `pkg.F[T](x)`
                callee, *arguments = self.expressions(node)
                return Call(start, end, callee, arguments)
            case "generic_type" | "type_instantiation_expression":
                return self.expression(inner[0])
            case "channel_type":
                return Operation(start, end, "chan", [self.expression(inner[-1])])
            case "function_type":
                return Operation(start, end, "func", [])
        if kind in _COLLECTIONS:
            key = [self.expression(parts(node)[0])] if kind == "map_type" else []
            return Operation(start, end, "[]", [self.expression(inner[-1]), *key])
        return Operation(start, end, "other", [])

    def _call(self, callee: Expr, arguments: list[Expr], start: int, end: int) -> Expr:
        if isinstance(callee, Name) and arguments:
            if callee.id == "make":
                return Composite(start, end, [], [], arguments[0])
            if callee.id == "new":
                is_type = isinstance(arguments[0], Attribute | Name) and "#" not in getattr(arguments[0], "id", "")
                made = Composite(start, end, [], [], arguments[0]) if is_type else arguments[0]
                return Operation(start, end, "&", [made])
        return Call(start, end, callee, arguments)

    def _binary(self, node: Syntax, start: int, end: int) -> Expr:
        """Lowers a run of one operator to one flat operation, so that a long concatenation does not count as deep."""
        operator = _operator(node)
        rest: list[Syntax] = []
        while not rest or (node.type == "binary_expression" and _operator(node) == operator):
            node, *_, right = node.named_children
            rest.append(right)
        operands = list(map(self.expression, (node, *reversed(rest))))
        return Operation(start, end, _OPERATORS.get(operator, operator), operands)

    def _composite(self, body: Syntax, type_: Expr | None, start: int) -> Composite:
        self.descend()
        inner_types = type_.operands if isinstance(type_, Operation) and is_operation(type_, "[]") else []
        composite = Composite(start, body.end_byte, [], [], type_)
        for element in parts(body):
            if element.type != "keyed_element":
                composite.items.append(self._element(element, inner_types[:1]))
                continue
            key, *_, value = element.named_children
            is_field = not inner_types and key.children[0].type == "identifier"
            label = Constant(*key.byte_range, self.text(key)) if is_field else self._element(key, inner_types[1:])
            composite.entries.append(Entry(*element.byte_range, label, self._element(value, inner_types[:1])))
        if isinstance(type_, Operation) and type_.operator == "struct" and len(type_.operands) == len(composite.items):
            pairs = zip(type_.operands, composite.items, strict=True)
            composite.entries += [Entry(item.start, item.end, field, item) for field, item in pairs]
            composite.items = []
        self.depth -= 1
        return composite

    def _element(self, element: Syntax, elided_type: list[Expr]) -> Expr:
        node = element.children[0]
        if node.type == "literal_value":
            return self._composite(node, next(iter(elided_type), None), node.start_byte)
        return self.expression(node)


def _operator(node: Syntax) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else "other"


def _unescape(escape: re.Match[str]) -> str:
    return {"n": "\n", "t": "\t"}.get(escape[1], escape[1])


def _number(text: str, start: int, end: int) -> Expr:
    try:
        value = int(text, 0) if text[:2].lower() in ("0x", "0b", "0o") or text.isdigit() else float(text)
    except ValueError:
        return Operation(start, end, "other", [])
    if abs(value) >= 2**63:
        return Operation(start, end, "other", [])
    return Constant(start, end, int(value) if value == int(value) else value)
