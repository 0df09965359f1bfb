"""Which variable, package or library symbol a name stands for."""

from __future__ import annotations

import builtins
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.index.sources import File, SourceSet
from kubeheft._flow.memo import remembered
from kubeheft._syntax.tree import Attribute, Import, Name, Node


class Variable(NamedTuple):
    scope: Scope
    name: str


class Own(NamedTuple):
    """A package or module of the program."""

    location: str


# A string is the qualified name of something outside the program.
Meaning = Variable | Own | str

BUILTINS = frozenset(
    (
        *dir(builtins),
        *("append", "byte", "cap", "clear", "close", "copy", "delete", "error", "float64", "int32", "int64", "panic"),
        *("recover", "rune", "string", "uint", "uint32", "uint64"),
    )
)


class Names(ABC):
    def __init__(self, sources: SourceSet, root: str, modules: Mapping[str, str], libraries: Sequence[str]) -> None:
        """`modules` maps the paths of Go modules to folders. `libraries` are import prefixes that are never ours."""
        self._sources = sources
        self._root = root
        self._modules = dict(sorted(modules.items(), key=lambda item: -len(item[0])))
        self._libraries = tuple(libraries)
        self.consulted: set[File] = set()  # the files in which an imported name was looked for

    @remembered
    def member(self, location: str, name: str) -> tuple[Meaning, ...]:
        return self._member(location, name)

    @remembered
    def importers(self, location: str) -> Collection[File]:
        return self._importers(location)

    @remembered
    def lookup(self, scope: Scope, name: str) -> tuple[Meaning, ...]:
        """What a name may stand for where it is written in `scope`."""
        for candidate in scope.enclosing():
            visible = not candidate.declares or (candidate is scope and scope.language.runs_definitions)
            if candidate.outer and visible and name in candidate.variables:
                return (Variable(candidate, name),)
        return self._top_level(scope.file, name) or (name,)

    def mentions_of_global(self, variable: Variable, for_writing: bool) -> Iterator[Ref]:
        """The places that name a top-level variable. `for_writing` lets it leave out those that only read it."""
        for word, scope in self._where_named(variable, for_writing):
            if word in scope.index.names and variable in self.lookup(scope, word):
                yield from (Ref(node, scope) for node in scope.index.names[word])
            for node in scope.index.attributes.get(word, ()):
                if variable in self._qualified(node, scope):
                    yield Ref(node, scope)

    def _qualified(self, node: Node, scope: Scope) -> tuple[Meaning, ...]:
        """What `package.name` stands for, from imports alone."""
        if isinstance(node, Name):
            return self.lookup(scope, node.id)
        if not isinstance(node, Attribute):
            return ()
        packages = [meaning for meaning in self._qualified(node.base, scope) if isinstance(meaning, Own)]
        return tuple(meaning for package in packages for meaning in self.member(package.location, node.name))

    def _through_star(self, file: File, name: str, imported: Callable[[Import], Iterable[Meaning]]) -> list[Meaning]:
        """What a name may mean through imports of everything. A library's contents can only be guessed."""
        starred = [m for entry in file.imports.get("*", ()) for m in imported(Import(name, entry.module, name))]
        if (own := [meaning for meaning in starred if not isinstance(meaning, str)]) or name in BUILTINS:
            return [*own]
        return [meaning for meaning in starred if name[0].isupper() or str(meaning).startswith(self._libraries)]

    @abstractmethod
    def _top_level(self, file: File, name: str) -> tuple[Meaning, ...]:
        """What a name that is no local means in a file. Empty for a built-in or an unknown one."""

    @abstractmethod
    def _member(self, location: str, name: str) -> tuple[Meaning, ...]:
        """What a name of one of the program's packages or modules stands for."""

    @abstractmethod
    def _importers(self, location: str) -> Collection[File]:
        """The files that see one of the program's packages or modules."""

    @abstractmethod
    def seems_to_import(self, file: File, other: File) -> bool:
        """Whether a file sees the names of another, as far as can be told without parsing it."""

    @abstractmethod
    def _where_named(self, variable: Variable, for_writing: bool) -> Iterator[tuple[str, Scope]]:
        """The scopes that may mention a top-level variable, each with the word that they would use."""


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")
