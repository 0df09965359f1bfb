"""Go's packages and imports."""

import os.path
import re
from collections.abc import Iterator

from kubeheft._flow.index.names import BUILTINS, Meaning, Names, Own, Variable, within
from kubeheft._flow.index.scopes import Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.index.writes import may_be_written
from kubeheft._flow.memo import remembered
from kubeheft._syntax.tree import Import

# The first rules most places out before the slower pattern is tried.
_LEADS_TO_DECLARED_NAME = (b"func", b"type", b"var", b"const", b"(", b",", b";")
_BEFORE_DECLARED_NAME = re.compile(
    rb"(?:^|;|\b(?:var|const|type)\s*\()\s*(?:(?:func|type|var|const)\s+)?(?:\w+\s*,\s*)*$"
)


class GoNames(Names):
    def _top_level(self, file: File, name: str) -> tuple[Meaning, ...]:
        return (
            tuple(meaning for entry in file.imports.get(name, ()) for meaning in self._imported(entry))
            or self.member(file.folder, name)
            or tuple(self._through_star(file, name, self._imported))
            or self._renamed_package(file, name)
        )

    def _imported(self, entry: Import) -> tuple[Meaning, ...]:
        if (folder := self._folder(entry.module)) is None:
            return (f"{entry.module}.{entry.name}" if entry.name else entry.module,)
        return self.member(folder, entry.name) if entry.name else (Own(folder),)

    def _member(self, location: str, name: str) -> tuple[Meaning, ...]:
        """The variables of that name in a package. Build tags may give a name several declarations."""
        files = [file for file in self._sources.in_folder(location, name) if file.mentions(name, _may_declare)]
        self.consulted.update(files)
        return tuple(Variable(file.top, name) for file in files if name in file.top.variables)

    def seems_to_import(self, file: File, other: File) -> bool:
        return file in self.importers(other.folder)

    def _where_named(self, variable: Variable, for_writing: bool) -> Iterator[tuple[str, Scope]]:
        folder, name = variable.scope.file.folder, variable.name
        if name[0].isupper():
            files = [file for file in self._sources.files_with(name) if file in self.importers(folder)]
        else:
            files = self._sources.in_folder(folder, name)
        return (
            (name, scope) for scope in self._sources.scopes_with(name, may_be_written if for_writing else None, files)
        )

    def _importers(self, location: str) -> frozenset[File]:
        """The files of the package, and those that import it."""
        nearest = max(self._modules.items(), key=lambda item: len(item[1]) * within(location, item[1]), default=None)
        path = (
            nearest[0] + location[len(nearest[1]) :]
            if nearest and within(location, nearest[1])
            else location[len(self._root) :]
        )
        importing = self._sources.files_holding(f'{path}"'.encode(), word=re.split(r"\W", path)[-1]) if path else ()
        return frozenset([*self._sources.folders.get(location, ()), *importing])

    @remembered
    def _folder(self, path: str) -> str | None:
        for module, folder in self._modules.items():
            if within(path, module) and not path.startswith(self._libraries):
                location = folder + path[len(module) :]
                return location if location in self._sources.folders else None
        if self._modules or path.startswith(self._libraries):
            return None
        steps = path.split("/")
        tails = (os.path.join(self._root, *steps[first:]) for first in range(1, len(steps)))
        return next((tail for tail in tails if "." in steps[0] and tail in self._sources.folders), None)

    def _renamed_package(self, file: File, name: str) -> tuple[Meaning, ...]:
        """The imported packages of the program that are called `name`, although their folders are not."""
        if name in BUILTINS or not name.islower():
            return ()
        clause = re.compile(rb"(?m)^package %b\b" % name.encode())
        folders = filter(None, (self._folder(entry.module) for entry in file.module.imports))
        return tuple(Own(f) for f in dict.fromkeys(folders) if self._sources.folders[f][0].matches(clause))


def _may_declare(before: bytes, _after: bytes) -> object:
    lead = before.rstrip()
    return not lead or (lead.endswith(_LEADS_TO_DECLARED_NAME) and _BEFORE_DECLARED_NAME.search(before))
