"""Takes a kind out of a controller-runtime manager's cache."""

from tree_sitter import Node

from kubeheft._facts import Uncaching
from kubeheft._fix.edits import Edit
from kubeheft._fix.go_imports import imported
from kubeheft._fix.go_nodes import (
    add_to_literal,
    behind_pointer,
    fields_of,
    functions_around,
    is_unfolded,
    mentions,
    parts,
    text_of,
)

_CLIENT = b"sigs.k8s.io/controller-runtime/pkg/client"
# The fields that lead to the list of kinds, each with its type in that package.
_FIELDS = {b"Client": b"%s.Options", b"Cache": b"&%s.CacheOptions", b"DisableFor": b"[]%s.Object"}
_OLD_FIELDS = {b"ClientDisableCacheFor": b"[]%s.Object"}
_OWN_CLIENT = (b"NewClient", b"ClientBuilder")  # such a client may ignore the list


def uncache(text: bytes, root: Node, manager: Node, kind: Uncaching) -> list[Edit]:
    """`manager` is the call that builds it."""
    literal = _options_of(manager)
    missing = list((_OLD_FIELDS if kind.is_old else _FIELDS).items())
    while literal and missing:
        if (fields := fields_of(literal)) is None or any(name in fields for name in _OWN_CLIENT):
            return []
        if missing[0][0] not in fields:
            break
        literal = behind_pointer(fields[missing.pop(0)[0]])
    if literal is None or literal.type != "composite_literal":
        return []
    package = kind.package.encode()
    # Not `client`: another file of the package may declare that name, which would not compile.
    aliases = {package: b"".join(package.split(b"/")[-2:])} | ({_CLIENT: b"ctrlclient"} if missing else {})
    if not (found := imported(text, root, literal, aliases)):
        return []
    names, imports = found
    lines = [b"&%s.%s{}" % (names[0], kind.name.encode())]
    if lines[0] in map(text_of, parts(literal, "body")):
        return []
    is_spread = is_unfolded(text, literal)
    for field, type_name in reversed(missing):
        opening = b"%s: %s{" % (field, type_name % names[1])
        lines = [opening, *(b"\t" + line for line in lines), b"}"] if is_spread else [opening + lines[0] + b"}"]
    edit = add_to_literal(text, literal, *lines)
    return [*imports, edit] if edit else []


def _options_of(manager: Node) -> Node | None:
    """The last argument, or else the value of a local variable there, if nothing else can set its client."""
    given = next(reversed(parts(manager, "arguments")), None)
    function = next(functions_around(manager), None)
    if given is None or function is None or given.type != "identifier":
        return given
    first, *others = mentions(function, text_of(given))
    for use in others:
        field = use.parent and use.parent.child_by_field_name("field")
        if use != given and (field is None or field.text in (b"Client", *_OLD_FIELDS, *_OWN_CLIENT)):
            return None
    declaration = first.parent and first.parent.parent
    is_declared = declaration and declaration.type == "short_var_declaration" and parts(declaration, "left") == [first]
    return parts(declaration, "right")[0] if is_declared else None
