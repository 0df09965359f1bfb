"""The program's own types: what they declare, inherit, embed and implement."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.values import AccessPath, Instance, Mode, Opaque, TypeValue, Value, Values, opaque
from kubeheft._syntax.source import words_of
from kubeheft._syntax.tree import Class, Function, Operation, is_operation, last_name

if TYPE_CHECKING:
    from kubeheft._flow.flow import Flow

_MAX_SUBCLASSES = 40
# These tell from the text which files are worth lowering.
_BASES = re.compile(rb"class +[^\s(:]+ *[(\[](?=((?:#[^\n]*+|[^#)]|\)(?!\s*:)){0,2000}+))")
_METHOD = re.compile(rb"func\b[^\n]{0,200}?\)[ \t]*([\w\x80-\xff]+)[ \t]*[(\[]")


class Types:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self.methods = cache(self._methods)
        self._method_names = cache(_method_names)
        self._headers = cache(_class_headers)
        self._declared_methods = cache(self._methods_of_file)

    def declared(self, annotation: Ref, path: AccessPath) -> Values:
        """Any value of a type, or the part of one at `path`. Empty when the type does not tell."""
        node = annotation.node
        if isinstance(node, Operation):
            if node.operator != "[]":
                return ()
            return self.declared(annotation.to(node.operands[0]), path[1:]) if path else opaque(annotation)
        found: list[Value] = []
        for value in self._flow.evaluate(Ref(node, annotation.scope), (), Mode.CLASSES):
            if isinstance(value, TypeValue):
                found += self._instance(value.scope, path)
            elif isinstance(value, Opaque) and _tells(value.name, annotation.scope.is_go):
                found += opaque(annotation, path, f"{value.name}()")
        return tuple(found)

    def _instance(self, scope: Scope, path: AccessPath) -> Values:
        declaration = scope.declares
        if declaration and declaration.kind in ("alias", "named") and scope.outer:
            base = Ref(declaration.bases[0], scope.outer)
            is_element = path and not isinstance(path[0], str)
            if declaration.kind == "alias" or is_element or (not path and is_operation(base.node, "func")):
                return self._flow.memo.ask(("underlying", base, path), self.declared, ())
        return self._flow.members.select((Instance(scope.definition, scope),), path, Mode.CLASSES)

    def is_concrete(self, scope: Scope) -> bool:
        return bool(scope.declares and scope.declares.kind == "class")

    def is_interface(self, scope: Scope) -> bool:
        return bool(scope.declares and scope.declares.kind == "interface")

    def bases(self, scope: Scope) -> Iterator[tuple[str, Value]]:
        """Each base or embedded type, with the name that it has as a Go field."""
        for base in scope.declares.bases if scope.declares and scope.outer else ():
            for value in self._flow.evaluate(Ref(base, scope.outer or scope), (), Mode.CLASSES):
                yield last_name(base), value

    def lineage(self, scope: Scope) -> tuple[Scope, ...]:
        """The type, then its own ancestors."""
        return self._flow.memo.ask(("lineage", scope), self._lineage, ())

    def _lineage(self, scope: Scope) -> tuple[Scope, ...]:
        parents = [base.scope for _, base in self.bases(scope) if isinstance(base, TypeValue)]
        return tuple(dict.fromkeys([scope, *(ancestor for parent in parents for ancestor in self.lineage(parent))]))

    def library_bases(self, scope: Scope) -> list[Opaque]:
        return [base for own in self.lineage(scope) for _, base in self.bases(own) if isinstance(base, Opaque)]

    def subclasses(self, scope: Scope) -> tuple[Scope, ...]:
        """None of them for the root of a whole framework."""
        found = () if scope.is_go else self._descendants(scope)
        return found if len(found) <= _MAX_SUBCLASSES else ()

    def _descendants(self, scope: Scope) -> tuple[Scope, ...]:
        return self._flow.memo.ask(("subclasses", scope), self._subclasses, ())

    def _subclasses(self, scope: Scope) -> tuple[Scope, ...]:
        found: dict[Scope, None] = {}
        name = scope.node.name
        for holder in self._where_inherited(name):
            for declaration in holder.index.all(Class):
                child = holder.inner[declaration.body]
                named = any(last_name(base) == name for base in declaration.bases)
                if named and child is not scope and scope in self.lineage(child):
                    found |= dict.fromkeys([child, *self._descendants(child)])
            if len(found) > _MAX_SUBCLASSES:
                break
        return tuple(found)

    def _where_inherited(self, name: str) -> Iterator[Scope]:
        word = name.encode()
        for file in self._flow.sources.files_with(name):
            yield from file.scopes_at(at for at, words in self._headers(file) if word in words)

    def owner(self, scope: Scope, name: str) -> Scope | None:
        """The type, or else its nearest ancestor, that declares a member."""
        return next((own for own in self.lineage(scope) if name in own.variables or self.methods(own, name)), None)

    def type_of_method(self, method: Scope) -> list[Scope]:
        if not method.is_go or not method.node.receiver:
            return [method.outer] if method.outer and method.outer.declares else []
        meanings = self._flow.names.member(method.file.folder, last_name(method.node.receiver.type), True)
        values = (
            v
            for m in meanings
            if isinstance(m, Variable)
            for v in self._flow.variables.at_exit(m, None, (), Mode.CLASSES)
        )
        return [value.scope for value in values if isinstance(value, TypeValue)]

    def _methods(self, scope: Scope, name: str) -> tuple[Scope, ...]:
        """Go methods, which stand apart from their type."""
        if not scope.is_go or self.is_interface(scope):
            return ()
        files = (
            file for file in self._flow.sources.in_folder(scope.file.folder, name) if file.mentions(scope.node.name)
        )
        found = (method for file in files for method in self._methods_named(file, name))
        return tuple(m for m in found if m.node.receiver and last_name(m.node.receiver.type) == scope.node.name)

    def _methods_named(self, file: File, name: str) -> list[Scope]:
        return self._declared_methods(file).get(name, []) if name.encode() in self._method_names(file) else []

    def _methods_of_file(self, file: File) -> dict[str, list[Scope]]:
        by_name: dict[str, list[Scope]] = {}
        for function, scope in file.top.inner.items():
            if function.receiver:
                by_name.setdefault(function.name, []).append(scope)
        return by_name

    def implementations(self, abstract: Scope) -> tuple[Scope, ...]:
        """The Go methods that a method of an interface may stand for."""
        return self._flow.memo.ask(("implementations", abstract), self._implementations, ())

    def _implementations(self, abstract: Scope) -> tuple[Scope, ...]:
        name = abstract.node.name
        methods = (m for file in self._flow.sources.files_with(name) for m in self._methods_named(file, name))
        return tuple(method for method in methods if self.implements(method, abstract))

    def implements(self, method: Scope, abstract: Scope) -> bool:
        if not _same_signature(method.node, abstract.node) or not abstract.outer:
            return False
        required = sorted(abstract.outer.variables)
        return any(all(self.owner(own, name) for name in required) for own in self.type_of_method(method))

    def abstractions(self, method: Scope) -> list[Scope]:
        """The methods of interfaces that a Go method implements."""
        name = method.node.name
        files = self._flow.sources.files_with(name)
        listed = (file for file in files if file.mentions("interface") and file.mentions(name, _lists_method))
        interfaces = (scope for file in listed for scope in file.top.inner.values() if self.is_interface(scope))
        candidates = (s for interface in interfaces for s in interface.inner.values() if s.node.name == name)
        return [abstract for abstract in candidates if self.implements(method, abstract)]


def _same_signature(one: Function, other: Function) -> bool:
    """By the names of the types. A short name may be a type parameter, which fits anything."""
    if (len(one.parameters), len(one.results)) != (len(other.parameters), len(other.results)):
        return False
    pairs = zip(one.parameters + one.results, other.parameters + other.results, strict=True)
    names = ((last_name(left.type), last_name(right.type)) for left, right in pairs)
    return all(left == right or 0 < len(left) <= 3 or 0 < len(right) <= 3 for left, right in names)


def _method_names(file: File) -> set[bytes]:
    return set(_METHOD.findall(file.source.data))


def _lists_method(before: bytes, after: bytes) -> bool:
    return after.startswith(b"(") and not before.rstrip().endswith((b".", b")", b"func", b"="))


def _class_headers(file: File) -> list[tuple[int, set[bytes]]]:
    """Where the bases of each class start, with their words."""
    return [(found.end(), words_of(found[1])) for found in _BASES.finditer(file.source.data)]


def _tells(name: str, is_go: bool) -> bool:
    """Whether a type says something of the value, as `any` and type parameters do not."""
    if is_go:
        return "." in name or (name.islower() and name != "any")
    return "." in name and not name.startswith(("typing.", "collections.", "?"))
