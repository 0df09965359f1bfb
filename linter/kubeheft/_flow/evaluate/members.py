"""What a field, attribute, method or element of a value holds."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref, Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.index.writes import Write, lends_address, may_be_written, may_overlap, writes_at
from kubeheft._flow.values import (
    AccessPath,
    FunctionValue,
    Input,
    Instance,
    Known,
    Missing,
    Mode,
    Opaque,
    Package,
    TypeValue,
    Value,
    Values,
    dotted,
    is_empty,
    opaque,
)
from kubeheft._syntax.tree import Assign, Call, Composite, Name, last_name

if TYPE_CHECKING:
    from kubeheft._flow.flow import Flow

_MAX_NAME = 300
_FEW_FILES = 8


class Members:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow

    def select(self, values: Iterable[Value], path: AccessPath, mode: Mode) -> Values:
        if not path:
            return tuple(values)
        return tuple(part for value in values for part in self._part(value, path, mode))

    def as_whole(self, values: Values) -> Values:
        """For values that the code itself took out of something opaque: they are there, whatever they are."""
        return tuple(replace(v, unseen=False) if isinstance(v, Opaque) and v.unseen else v for v in values)

    def _part(self, value: Value, path: AccessPath, mode: Mode) -> Iterable[Value]:
        name = path[0]
        if isinstance(value, Input):
            return (replace(value, name=value.name + dotted(path), unseen=True, path=value.path + path),)
        if isinstance(value, Opaque):
            return opaque(value.at, path, value.name if len(value.name) < _MAX_NAME else "?")
        if isinstance(value, Missing) or (isinstance(value, Known) and value.value is None):
            return () if mode.is_types else (Missing(value.at),)
        if isinstance(value, Package) and isinstance(name, str):
            meanings = self._flow.names.member(value.location, name, value.at.scope.is_go)
            return self._flow.meant(value.at, meanings, path[1:], mode) if meanings else opaque(value.at, path)
        if isinstance(value, Instance | TypeValue) and isinstance(name, str):
            return self._flow.memo.ask(("member", value, name, path[1:], mode), self._member, ())
        return opaque(value.at, path)

    def _member(self, value: Instance | TypeValue, name: str, rest: AccessPath, mode: Mode) -> Values:
        types = self._flow.types
        family = [value.scope, *(() if value.exact else types.subclasses(value.scope))]
        owners = list(dict.fromkeys(filter(None, (types.owner(scope, name) for scope in family))))
        found: list[Value] = []
        if value.scope.is_go:
            for owner in owners:
                found += self._go_member(value, owner, name, rest, mode)
        else:
            found += self._python_member(value, owners, name, rest, mode)
        if found or owners:
            return tuple(found) or opaque(value.at, rest)
        if types.is_interface(value.scope) and not types.library_bases(value.scope):
            return ()
        suffix = "()" if isinstance(value, Instance) else ""
        inherited = [opaque(b.at, (name, *rest), b.name + suffix)[0] for b in types.library_bases(value.scope)]
        return tuple(inherited) or opaque(value.at, (name, *rest))

    def _go_member(
        self, value: Instance | TypeValue, owner: Scope, name: str, rest: AccessPath, mode: Mode
    ) -> Iterable[Value]:
        if methods := self._flow.types.methods(owner, name):
            return [FunctionValue(method.definition, method, bound=True) for method in methods]
        declaration = _declaration(owner, name)
        if self._flow.types.is_interface(owner):
            return [FunctionValue(s.definition, s, bound=True) for s in owner.inner.values() if s.node.name == name]
        if declared := self._declared(declaration, owner, rest, mode):
            return declared
        if not mode.after_hop:
            return opaque(value.at, rest)
        is_built_here = value.exact and value.scope is owner and isinstance(value.at.node, Composite)
        found = list(opaque(Ref(declaration, owner), rest)) if declaration and declaration.value else []
        # A resource's object comes from the server, so what other functions put in such objects says nothing of it.
        is_served = bool(found) and _is_api_object(owner)
        for literal in [value.at] if is_built_here else () if is_served else self.literals(owner):
            if given := self._given(literal, owner, name):
                found += self._flow.evaluate(given, rest, mode if is_built_here else mode.after_hop)
        found += () if is_served else self._stored(owner, name, rest, mode.after_hop, None)
        return found or ([Missing(value.at)] if is_built_here else [])

    def is_decoded(self, scope: Scope, name: str) -> bool:
        """Whether a Go field has a tag, so that it may hold anything."""
        owner = self._flow.types.owner(scope, name)
        return bool(owner and (declaration := _declaration(owner, name)) and declaration.value)

    def _given(self, literal: Ref, owner: Scope, name: str) -> Ref | None:
        assert isinstance(literal.node, Composite)
        fields = (last_name(field.targets[0]) for field in owner.index.all(Assign))
        pairs = [*((e.label, e.value) for e in literal.node.entries), *zip(fields, literal.node.items, strict=False)]
        return next((literal.to(value) for label, value in pairs if label == name), None)

    def _declared(self, declaration: Assign | None, owner: Scope, rest: AccessPath, mode: Mode) -> Values:
        annotation = declaration.type if declaration and mode.is_types else None
        return self._flow.types.declared(Ref(annotation, owner), rest) if annotation else ()

    def _python_member(
        self, value: Instance | TypeValue, owners: list[Scope], name: str, rest: AccessPath, mode: Mode
    ) -> Iterable[Value]:
        if methods := [m for owner in owners for m in owner.inner.values() if m.node.name == name and not m.declares]:
            return [part for method in methods for part in self._method(value, method, rest, mode)]
        found: list[Value] = []
        for owner in owners:
            declaration = _declaration(owner, name)
            if declared := self._declared(declaration, owner, rest, mode):
                return declared
            defaults = self._flow.variables.at_exit(Variable(owner, name), None, rest, mode)
            is_field = declaration and declaration.type and isinstance(value, Instance)
            found += self._constructed(value, owner, name, rest, mode, defaults) if is_field else defaults
        # A placeholder in a base class is not what its subclasses run with.
        if len(owners) > 1 and not rest:
            found = [v for v in found if not (is_empty(v) and v.at.scope is owners[0])] or found
        if not mode.after_hop and not value.exact:
            return [*found, *opaque(value.at, rest)]
        further = mode if value.exact else mode.after_hop or mode
        return found + self._stored(value.scope, name, rest, further, value if value.exact else None)

    def _method(self, value: Instance | TypeValue, method: Scope, rest: AccessPath, mode: Mode) -> Iterable[Value]:
        if method.decorated("setter", "deleter", "overload"):
            return ()
        if method.decorated("property", "cached_property"):
            return self._flow.calls.returned(method, None, rest, mode)
        bound = isinstance(value, Instance) or method.decorated("classmethod")
        return self.select([FunctionValue(method.definition, method, bound=bound)], rest, mode)

    def _constructed(
        self, value: Instance | TypeValue, owner: Scope, name: str, rest: AccessPath, mode: Mode, defaults: list[Value]
    ) -> list[Value]:
        """A field of a dataclass or the like, which its constructor fills."""
        if self._flow.types.owner(value.scope, "__init__"):
            return defaults
        if not value.exact and not mode.after_hop:
            return list(opaque(owner.definition, rest))
        mode = mode if value.exact else mode.after_hop or mode
        fields = self.record_fields(value.scope)
        position = fields.index(name) if name in fields else None
        made = [Invocation((Arguments(value.at),))] if value.exact else self._flow.uses.constructions(value.scope)
        given = [
            v for call in made for v in self._flow.calls.argument(call, position, name, rest, mode, tuple(defaults))
        ]
        # With no constructor call in sight, something else, such as a parser, makes them.
        return given if made else [*defaults, *opaque(owner.definition, rest)]

    def record_fields(self, scope: Scope) -> list[str]:
        own = reversed(self._flow.types.lineage(scope))
        return list(
            dict.fromkeys(last_name(a.targets[0]) for s in own for a in s.index.all(Assign) if a.type or not a.value)
        )

    def _stored(
        self, scope: Scope, name: str, rest: AccessPath, mode: Mode, made: Instance | TypeValue | None
    ) -> list[Value]:
        found: list[Value] = []
        writes: tuple[Write, ...] = self._flow.memo.ask(("stores", scope, name), self._stores, ())
        for write in writes:
            if not may_overlap(write.target, rest) or (write.kind == "lend" and mode.is_types):
                continue
            method, frame = write.mention.scope, None
            if made and method.node.name == "__init__" and isinstance(made.at.node, Call):
                if method.outer not in self._flow.types.lineage(scope):
                    continue
                if method.outer is self._flow.types.owner(scope, "__init__"):
                    frame = self._flow.calls.enter(FunctionValue(made.at, method, bound=True), made.at)
            if (
                mode.is_types
                and write.type
                and (declared := self._flow.types.declared(write.mention.to(write.type), rest))
            ):
                return list(declared)
            found += self._flow.variables.written(write, frame, rest, mode)
        return found

    def _stores(self, scope: Scope, name: str) -> tuple[Write, ...]:
        writes = (write for mention in self._mentions(scope, name, for_writing=True) for write in writes_at(mention))
        return tuple(write for write in writes if write.kind != "lend" or lends_address(write))

    def reads(self, scope: Scope, name: str) -> tuple[Ref, ...]:
        """Every `x.name` in which x may be of the type."""
        return self._flow.memo.ask(("reads", scope, name), self._reads, ())

    def _reads(self, scope: Scope, name: str) -> tuple[Ref, ...]:
        return tuple(self._mentions(scope, name, for_writing=False))

    def _mentions(self, scope: Scope, name: str, for_writing: bool) -> Iterator[Ref]:
        abstractions = [a for m in self._flow.types.methods(scope, name) for a in self._flow.types.abstractions(m)]
        related = {scope, *(abstract.outer for abstract in abstractions if abstract.outer)}
        files = self._files_that_see(related, name)
        for holder in self._flow.sources.scopes_with(name, _may_be_stored if for_writing else _follows_dot, files):
            for node in holder.index.attributes.get(name, ()):
                mention = Ref(node, holder)
                if for_writing and not any(w.kind != "lend" or lends_address(w) for w in writes_at(mention)):
                    continue
                bases = self._flow.evaluate(mention.to(node.base), (), Mode.CLASSES)
                if any(self._may_be(base, related, name) for base in bases):
                    yield mention

    def _may_be(self, value: Value, related: set[Scope], name: str) -> bool:
        types = self._flow.types
        if not isinstance(value, Instance | TypeValue):
            return isinstance(value, Opaque) and value.name[0] == "?" and self.only_owner(name) in related
        if value.scope.is_go:
            return types.owner(value.scope, name) in related
        lineage = types.lineage(value.scope)
        return any(own in lineage or (not value.exact and value.scope in types.lineage(own)) for own in related)

    def only_owner(self, name: str) -> Scope | None:
        """The one Python class with a method of this name, if the name is too particular to be a library's too."""
        if "_" not in name.strip("_") and not name.startswith("_"):
            return None
        holders = self._flow.sources.scopes_with(name, _follows_def)
        definitions = [holder for holder in holders if holder.node.name == name]
        return definitions[0].outer if len(definitions) == 1 and definitions[0].receiver else None

    def _files_that_see(self, types: set[Scope], name: str) -> Collection[File]:
        scope = next(iter(types))
        if scope.is_go and not name[0].isupper():
            return self._flow.sources.in_folder(scope.file.folder, name)
        files = self._flow.sources.files_with(name)
        few = _FEW_FILES if scope.is_go else 3 * _FEW_FILES
        selecting = (file for file in files if scope.is_go or file.mentions(name, _follows_dot))
        if len(first := list(islice(selecting, few + 1))) <= few:
            return first
        # A value can reach a file that does not import its package, but with a common name that is too dear to find.
        if scope.is_go:
            homes = [self._flow.names.importers(own.file.folder) for own in types]
        else:
            family = (*self._flow.types.lineage(scope), *self._flow.types.subclasses(scope)[:_FEW_FILES])
            homes = [frozenset(self._flow.sources.files_with(own.node.name)) for own in family]
        near = set[File]().union(*homes)
        return [file for file in files if file in near]

    def literals(self, scope: Scope) -> tuple[Ref, ...]:
        """Everywhere a Go struct is built."""
        return self._flow.memo.ask(("literals", scope), self._literals, ())

    def _literals(self, scope: Scope) -> tuple[Ref, ...]:
        name = scope.node.name
        files = [f for f in self._flow.sources.files_with(name) if f in self._flow.names.importers(scope.file.folder)]
        found = []
        for holder in self._flow.sources.scopes_with(name, _opens_literal, files):
            for literal in holder.index.all(Composite):
                if literal.type and last_name(literal.type) == name:
                    built = self._flow.evaluate(Ref(literal.type, holder), (), Mode.CLASSES)
                    found += [
                        Ref(literal, holder) for value in built if isinstance(value, TypeValue) and value.scope is scope
                    ]
        return tuple(found)


def _declaration(owner: Scope, name: str) -> Assign | None:
    parents = (owner.index.parents[node] for node in owner.index.names.get(name, ()) if isinstance(node, Name))
    return next((parent for parent in parents if isinstance(parent, Assign)), None)


def _is_api_object(owner: Scope) -> bool:
    return not owner.variables.isdisjoint(("ObjectMeta", "ListMeta"))


def _follows_dot(before: bytes, _after: bytes) -> bool:
    return before.endswith(b".") or not before.strip()


def _follows_def(before: bytes, _after: bytes) -> bool:
    return before.endswith(b"def ")


def _opens_literal(before: bytes, after: bytes) -> bool:
    return after.startswith((b"{", b"[", b" {}")) or b"new(" in before


def _may_be_stored(before: bytes, after: bytes) -> bool:
    return before.endswith(b".") and may_be_written(before, after)
