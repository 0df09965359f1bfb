"""Lowers a Go file's declarations. Function bodies wait until they are needed, as most never are."""

import re
from collections.abc import Iterable
from functools import cache

import tree_sitter_go
from tree_sitter import Language, Parser, Range
from tree_sitter import Node as Syntax

from kubeheft._syntax.go_expressions import parts
from kubeheft._syntax.go_statements import Statements
from kubeheft._syntax.source import Source, UnreadableSource
from kubeheft._syntax.tree import Assign, Evaluate, Function, Import, Module, Name, Statement

# Go 1.26 lets `new` take a value, which the grammar rejects. Any other name of that length parses as a call.
_NEW = re.compile(
    rb"\bnew\((?!struct\b|interface\b|func\b|chan\b|\*?(?:\[|map\[)(?:[^{()]|(?:interface|struct)\{\})*\))"
)
_FUNCTION_OPENING = re.compile(rb"\n(?:func [^\n]*|\)[^\n]*) \{\r?\n")
_MAY_SPAN_LINES = (b"`", b"/*", b"\nfunc ")
# The grammar takes these for keywords, and so not for labels.
_LABEL = re.compile(
    rb"\b(?:nil|true|false|iota)(?=:\s)|(?:(?<=goto )|(?<=break )|(?<=continue ))(?:nil|true|false|iota)\b"
)
_METHOD_TYPE_PARAMETERS = re.compile(rb"(?m)^(func\s*\([^()]*\)\s*\w+)(\[(?:[^\[\]]|\[[^\[\]]*\])*\])")


def lower_file(source: Source, whole: bool) -> Module:
    """The tree of a Go file. Unless it is wanted `whole`, the syntax errors in bodies wait with them."""
    skimmed = None if whole else _parse_declarations(source.data)
    root = skimmed or _parse(source, 0, len(source.data))
    lowering = Statements(source.data)
    package = ""
    imports: list[Import] = []
    body: list[Statement] = []
    for node in root.named_children:
        match node.type:
            case "package_clause":
                package = lowering.text(node.named_children[-1])
            case "import_declaration":
                imports += _imports(node, lowering)
            case "function_declaration" | "method_declaration":
                function = lowering.signature(node)
                span = function.start, function.end
                named = Assign(*span, [Name(*span, function.name)], function)
                body.append(Evaluate(*span, function) if function.receiver else named)
            case _:
                body += lowering.statement(node)
    if not package and source.data.count(b"\r") > source.data.count(b"\n"):
        raise UnreadableSource("its lines end in CR alone, which Go does not accept")
    return Module(Function(0, len(source.data), package, body), imports)


def lower_body(source: Source, function: Function) -> list[Statement]:
    declaration = _parse(source, function.start, function.end).named_children[0]
    return Statements(source.data).body(function, declaration)


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_go.language()))


def _parse_spans(data: bytes, spans: Iterable[tuple[int, int]]) -> Syntax:
    _parser().included_ranges = [Range((0, 0), (0, 0), start, end) for start, end in spans]
    return _parser().parse(data).root_node


def _parse_declarations(data: bytes) -> Syntax | None:
    """The file parsed without the bodies that gofmt's layout makes plain to see, or None if that does not parse.

    Those bodies are most of the text.
    """
    spans, start = [], 0
    for opening in _FUNCTION_OPENING.finditer(data):
        end = data.find(b"\n}", opening.end() - 1)
        body = data[opening.end() - 1 : max(end, 0)]
        if opening.start() >= start and len(body) > 1 and not any(map(body.__contains__, _MAY_SPAN_LINES)):
            spans.append((start, opening.end()))
            start = end
    root = _parse_spans(data + b"\n", [*spans, (start, len(data) + 1)])
    return None if root.has_error else root


def _parse(source: Source, start: int, end: int) -> Syntax:
    data = source.data
    root = _parse_spans(data, [(start, end + data.startswith(b"\n", end))])
    if root.has_error:
        root = _parse_spans(data[:start] + _mask_new_syntax(data[start:end]) + b"\n", [(start, end + 1)])
    if root.has_error and (error := _first_error(root)):
        line = source.line_of(min(error.start_byte, end))
        raise UnreadableSource(f"syntax error on line {line}")
    return root


def _mask_new_syntax(text: bytes) -> bytes:
    text = _METHOD_TYPE_PARAMETERS.sub(lambda found: found[1] + b" " * len(found[2]), text)
    text = _LABEL.sub(lambda found: found[0].upper(), _NEW.sub(b"neW(", text))
    return text.decode(errors="surrogateescape").encode(errors="replace")


def _first_error(node: Syntax) -> Syntax | None:
    """The first error node. None when the grammar only missed a semicolon that Go lets one omit before a bracket."""
    stack = [node]
    while stack:
        node = stack.pop()
        if node.is_error or node.is_missing:
            return node
        stack += [child for child in reversed(node.children) if child.has_error]
    return None


def _imports(declaration: Syntax, lowering: Statements) -> list[Import]:
    listed = declaration.named_children[-1]
    explicit, guessed = [], []
    for spec in listed.named_children if listed.type == "import_spec_list" else [listed]:
        if spec.type == "import_spec":
            *named, quoted = parts(spec)
            path = lowering.text(quoted)[1:-1]
            first, *others = [lowering.text(named[0]).replace(".", "*")] if named else _package_names(path)
            explicit.append(Import(first, path))
            guessed += [Import(name, path) for name in others]
    taken = {entry.alias for entry in explicit}
    return explicit + [entry for entry in guessed if entry.alias not in taken]


@cache
def _package_names(path: str) -> list[str]:
    """What a package is likely to call itself, as only its own source says for sure."""
    *parents, last = path.split("/")
    if parents and re.fullmatch(r"v\d+", last):
        return [last, parents[-1].removeprefix("go-"), parents[-1] + last]
    return list(dict.fromkeys([last, last.removeprefix("go-").split(".")[0].replace("-", "")]))
