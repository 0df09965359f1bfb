"""Finds the subclasses of Python's classes."""

import re
from collections.abc import Iterator

from kubeheft._flow.index.scopes import Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.index.types import Types
from kubeheft._flow.memo import remembered
from kubeheft._syntax.source import words_of
from kubeheft._syntax.tree import Class, last_name

_MAX_SUBCLASSES = 40
# Tells from the text which files are worth lowering.
_BASES = re.compile(rb"class +[^\s(:]+ *[(\[](?=((?:#[^\n]*+|[^#)]|\)(?!\s*:)){0,2000}+))")


class PythonTypes(Types):
    def _tells(self, name: str) -> bool:
        return "." in name and not name.startswith(("typing.", "collections.", "?"))

    def subclasses(self, scope: Scope) -> tuple[Scope, ...]:
        """All descendants of a class, or none if they are so many that it is the root of a whole framework."""
        found = self._descendants(scope)
        return found if len(found) <= _MAX_SUBCLASSES else ()

    def _descendants(self, scope: Scope) -> tuple[Scope, ...]:
        return self._flow.questions.ask(("subclasses", scope), self._subclasses, ())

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
            yield from file.scopes_at(at for at, words in _class_headers(file) if word in words)


@remembered
def _class_headers(file: File) -> list[tuple[int, set[bytes]]]:
    """Where the bases of each class start, with their words."""
    return [(found.end(), words_of(found[1])) for found in file.matches(_BASES)]
