"""The attributes, methods and properties of Python's classes."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from kubeheft._flow.evaluate.members import Members, declaration_of, follows_dot
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Arguments, Frame, Invocation, Ref, Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.index.writes import Write
from kubeheft._flow.languages.python.flags import reads_environment
from kubeheft._flow.values import (
    TOO_FAR,
    AccessPath,
    FunctionValue,
    Instance,
    Mode,
    TypeValue,
    Value,
    Values,
    bounded,
    is_empty,
    opaque,
)
from kubeheft._syntax.source import words_of
from kubeheft._syntax.tree import Call

_RETURN_TYPE = re.compile(rb"""\ndef (\w+)\([^()]*\) *-> *([\w."']*)""")
_FEW_FILES = 24
_FEW_SUBCLASSES = 8


class PythonMembers(Members):
    def _declared_by(
        self, value: Instance | TypeValue, owners: list[Scope], name: str, rest: AccessPath, mode: Mode
    ) -> Iterable[Value]:
        if methods := [m for owner in owners for m in owner.inner.values() if m.node.name == name and not m.declares]:
            return [part for method in methods for part in self._method(value, method, rest, mode)]
        found: list[Value] = []
        for owner in owners:
            declaration = declaration_of(owner, name)
            if declared := self._declared(declaration, owner, rest, mode):
                return declared
            defaults = self._flow.variables.at_exit(Variable(owner, name), None, rest, mode)
            is_field = declaration and declaration.type and isinstance(value, Instance)
            if declaration and is_field and not (mode.is_types or rest) and reads_environment(self._flow, owner):
                defaults = list(opaque(Ref(declaration, owner)))
            found += self._constructed(value, owner, name, rest, mode, defaults) if is_field else defaults
        # A placeholder in a base class is not what its subclasses run with.
        if len(owners) > 1 and not rest:
            found = [v for v in found if not (is_empty(v) and v.at.scope is owners[0])] or found
        if not mode.after_hop and not value.exact:
            return [*found, *bounded(value.at, TOO_FAR, rest)]
        further = mode if value.exact else mode.after_hop or mode
        stores = self._stores_to(value.scope, name, rest, further)
        return found + self._left_by(self._in_frames(value, stores), rest, further)

    def _in_frames(self, value: Instance | TypeValue, writes: Iterable[Write]) -> Iterator[tuple[Write, Frame | None]]:
        """The writes that concern an object, each with the frame that it runs in, if that is known.

        For an object whose construction is known, `__init__` runs with the arguments of that call alone.
        """
        types, is_known = self._flow.types, value.exact and isinstance(value.at.node, Call)
        for write in writes:
            method = write.mention.scope
            if not is_known or method.node.name != "__init__":
                yield write, None
            elif method.outer in types.lineage(value.scope):
                is_first = method.outer is types.owner(value.scope, "__init__")
                bound = FunctionValue(value.at, method, bound=True)
                yield write, self._flow.calls.enter(bound, value.at) if is_first else None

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
        """What a field of a dataclass or the like may hold, given that its constructor fills it."""
        if self._flow.types.owner(value.scope, "__init__"):
            return defaults
        if not value.exact and not mode.after_hop:
            return list(bounded(owner.definition, TOO_FAR, rest))
        mode = mode if value.exact else mode.after_hop or mode
        fields = self.record_fields(value.scope)
        position = fields.index(name) if name in fields else None
        made = [Invocation((Arguments(value.at),))] if value.exact else self._flow.uses.constructions(value.scope)
        given = [
            v for call in made for v in self._flow.calls.argument(call, position, name, rest, mode, tuple(defaults))
        ]
        # With no constructor call in sight, something else, such as a parser, makes them.
        return given if made else [*defaults, *opaque(owner.definition, rest)]

    def when_called(self, instance: Instance) -> Values:
        has_method = self._flow.types.owner(instance.scope, "__call__")
        return self.select([instance], ("__call__",), Mode.CLASSES) if has_method else ()

    def built_at(self, scope: Scope) -> list[Ref]:
        return [each.site for each in self._flow.uses.constructions(scope)]

    def _shares_member(self, value: Instance | TypeValue, types: set[Scope], name: str) -> bool:
        lineage = self._flow.types.lineage
        ancestors = lineage(value.scope)
        return any(own in ancestors or (not value.exact and value.scope in lineage(own)) for own in types)

    def only_owner(self, name: str) -> Scope | None:
        """The one class that defines a method of this name, if the name is too particular to be a library's too."""
        if "_" not in name.strip("_") and not name.startswith("_"):
            return None
        holders = self._flow.sources.scopes_with(name, _follows_def)
        definitions = [holder for holder in holders if holder.node.name == name]
        return definitions[0].outer if len(definitions) == 1 and definitions[0].receiver else None

    def _files_that_see(self, types: set[Scope], name: str) -> Collection[File]:
        scope, files = next(iter(types)), self._flow.sources.files_with(name)
        selecting = (file for file in files if file.mentions(name, follows_dot))
        if len(first := list(islice(selecting, _FEW_FILES + 1))) <= _FEW_FILES:
            return first
        family = (*self._flow.types.lineage(scope), *self._flow.types.subclasses(scope)[:_FEW_SUBCLASSES])
        near = {file for own in family for file in self._flow.sources.files_with(own.node.name)}
        makers = {name for file in near for name in _functions_that_return(file, scope.node.name)}
        near.update(file for name in makers for file in self._flow.sources.files_with(name))
        return [file for file in files if file in near]


def _functions_that_return(file: File, kind: str) -> list[str]:
    """The top-level functions that are annotated to return a class. Their callers need not name it."""
    return [found[1].decode() for found in file.matches(_RETURN_TYPE) if kind.encode() in words_of(found[2])]


def _follows_def(before: bytes, _after: bytes) -> bool:
    return before.endswith(b"def ")
