"""Finds the name by which a Go file knows a package, and imports the package if it must."""

from tree_sitter import Node

from kubeheft._fix.edits import Edit, line_at
from kubeheft._fix.go_nodes import functions_around, mentions, parts, text_of, unused_name, walk
from kubeheft._fix.text_edits import alike_at_ends


def imported(text: bytes, root: Node, at: Node, aliases: dict[bytes, bytes]) -> tuple[list[bytes], list[Edit]] | None:
    """The name for each path of `aliases` at a node, and the edits that import those that are missing."""
    declarations = (each for each in parts(root) if each.type == "import_declaration")
    specs = [spec for each in declarations for spec in walk(each) if spec.type == "import_spec" and _name(spec) != b"_"]
    known, names = {_path(spec): _name(spec) for spec in specs}, []
    added: dict[int, dict[bytes, bytes]] = {}  # the new lines at each offset, by path
    for path, alias in aliases.items():
        names.append(name := known.get(path) or unused_name(alias, root))
        if path not in known and (neighbours := _nearest_group(text, specs, path)):
            earlier = [line_at(text, spec.start_byte) for spec in neighbours if _path(spec) < path]
            line = earlier[-1] if earlier else line_at(text, neighbours[0].start_byte)
            new = b'%s%s "%s"%s' % (line.indent, name, path, line.newline)
            added.setdefault(line.next if earlier else line.start, {})[path] = new
        elif path not in known or name == b"." or _is_shadowed(name, at):
            return None
    return names, [Edit(start, start, b"".join(map(new.__getitem__, sorted(new)))) for start, new in added.items()]


def _path(spec: Node) -> bytes:
    return text_of(spec.child_by_field_name("path"))[1:-1]


def _name(spec: Node) -> bytes:
    return text_of(spec.child_by_field_name("name")) or _path(spec).rpartition(b"/")[2]


def _nearest_group(text: bytes, specs: list[Node], path: bytes) -> list[Node]:
    """The adjoining lines, which gofmt keeps sorted, that hold the import most like `path`."""
    listed = [spec for spec in specs if line_at(text, spec.start_byte).opens_with(spec.start_byte)]
    steps = path.decode().split("/")
    nearest = max(listed[::-1], key=lambda spec: alike_at_ends(_path(spec).decode().split("/"), steps)[0], default=None)
    if nearest is None:
        return []
    siblings = parts(nearest.parent)
    offset = nearest.start_point[0] - siblings.index(nearest)
    return [spec for index, spec in enumerate(siblings) if spec.start_point[0] - index == offset]


def _is_shadowed(name: bytes, at: Node) -> bool:
    """Whether the name stands earlier in the function as no package can: with no dot after it."""
    uses = (use for function in functions_around(at) for use in mentions(function, name))
    return any(use.start_byte < at.start_byte and text_of(use.next_sibling) != b"." for use in uses)
