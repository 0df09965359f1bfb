"""Which variable, package or library symbol a name stands for."""

from __future__ import annotations

import builtins
import os.path
import re
import sys
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from kubeheft._flow.index.scopes import Scope
from kubeheft._flow.index.sources import File, SourceSet
from kubeheft._syntax.tree import Import


class Variable(NamedTuple):
    scope: Scope
    name: str


class Own(NamedTuple):
    """A package or module of the program."""

    location: str


# A string is the qualified name of something outside the program.
Meaning = Variable | Own | str

_BUILTINS = frozenset(
    (
        *dir(builtins),
        *("append", "byte", "cap", "clear", "close", "copy", "delete", "error", "float64", "int32", "int64", "panic"),
        *("recover", "rune", "string", "uint", "uint32", "uint64"),
    )
)
# The first rules most places out before the slower pattern is tried.
_LEADS_TO_DECLARED_NAME = (b"func", b"type", b"var", b"const", b"(", b",", b";")
_BEFORE_DECLARED_NAME = re.compile(
    rb"(?:^|;|\b(?:var|const|type)\s*\()\s*(?:(?:func|type|var|const)\s+)?(?:\w+\s*,\s*)*$"
)


class Names:
    def __init__(self, sources: SourceSet, root: str, go_modules: Mapping[str, str], libraries: Sequence[str]) -> None:
        """`go_modules` maps module paths to folders. `libraries` are import prefixes that are never the program's."""
        self._sources = sources
        self._root = root
        self._go_modules = dict(sorted(go_modules.items(), key=lambda item: -len(item[0])))
        self._libraries = tuple(libraries)
        self.lookup = cache(self._lookup)
        self.member = cache(self._member)
        self.importers = cache(self._importers)
        self._go_folder = cache(self._find_go_folder)

    def _lookup(self, scope: Scope, name: str) -> tuple[Meaning, ...]:
        file = scope.file
        for candidate in scope.enclosing():
            visible = not candidate.declares or (candidate is scope and not scope.is_go)
            if candidate.outer and visible and name in candidate.variables:
                return (Variable(candidate, name),)
        if found := self._global(file, name, frozenset()):
            return found
        if scope.is_go:
            found = self.member(file.folder, name, True) or self._renamed_go_package(file, name)
        return found or (name,)

    def _global(self, file: File, name: str, seen: frozenset[str]) -> tuple[Meaning, ...]:
        found = [meaning for entry in file.imports.get(name, ()) for meaning in self._imported(file, entry, seen)]
        if file.source.language == "python" and name in file.top.variables:
            found.append(Variable(file.top, name))
        if not found and "*" in file.imports and not (file.top.is_go and self.member(file.folder, name, True)):
            starred = [m for e in file.imports["*"] for m in self._imported(file, Import(name, e.module, name), seen)]
            own = [meaning for meaning in starred if not isinstance(meaning, str)]
            found = [*own] or [m for m in starred if name[0].isupper() or str(m).startswith(self._libraries)]
            found = found if own or name not in _BUILTINS else []
        return tuple(found)

    def _imported(self, file: File, entry: Import, seen: frozenset[str]) -> tuple[Meaning, ...]:
        is_go = file.source.language == "go"
        location = self._go_folder(entry.module) if is_go else self._python_module(file, entry.module)
        if location is None and not is_go and entry.name:
            whole = self._python_module(file, f"{entry.module}.{entry.name}")
            return (Own(whole) if whole else f"{entry.module}.{entry.name}",)
        if location is None:
            return (f"{entry.module}.{entry.name}" if entry.name else entry.module,)
        return self._member(location, entry.name, is_go, seen) if entry.name else (Own(location),)

    def _member(self, location: str, name: str, is_go: bool, seen: frozenset[str] = frozenset()) -> tuple[Meaning, ...]:
        """A name of a package or module. Build tags may give a Go name several declarations."""
        if is_go:
            files = [f for f in self._sources.in_folder(location, name) if f.mentions(name, _may_declare)]
            return tuple(Variable(file.top, name) for file in files if name in file.top.variables)
        file = self._sources.files.get(f"{location}/__init__.py") or self._sources.files.get(f"{location}.py")
        found = self._global(file, name, seen | {location}) if file and location not in seen else ()
        return found or ((Own(f"{location}/{name}"),) if f"{location}/{name}" in self._python_locations else ())

    def _importers(self, folder: str) -> frozenset[File]:
        """The Go files of a package and those that import it."""
        nearest = max(self._go_modules.items(), key=lambda item: len(item[1]) * _within(folder, item[1]), default=None)
        path = (
            nearest[0] + folder[len(nearest[1]) :]
            if nearest and _within(folder, nearest[1])
            else folder[len(self._root) :]
        )
        quoted = f'{path}"'.encode()
        candidates = self._sources.files_with(re.split(r"\W", path)[-1]) if path else []
        return frozenset([*self._sources.folders.get(folder, ()), *(f for f in candidates if quoted in f.source.data)])

    def imports(self, file: File, location: str) -> bool:
        """Whether a Python file imports the module or package, or something out of it."""
        name = os.path.basename(location)
        for entry in file.module.imports:
            if name in (entry.name, *entry.module.split(".")):
                dotted = entry.module + "." * (not entry.module.endswith(".")) + entry.name
                found = (self._python_module(file, each) for each in (entry.module, dotted.rstrip(".") or "."))
                if any(each and _within(each, location) for each in found):
                    return True
        return False

    def _find_go_folder(self, path: str) -> str | None:
        for module, folder in self._go_modules.items():
            if _within(path, module) and not path.startswith(self._libraries):
                location = folder + path[len(module) :]
                return location if location in self._sources.folders else None
        if self._go_modules or path.startswith(self._libraries):
            return None
        steps = path.split("/")
        tails = (os.path.join(self._root, *steps[first:]) for first in range(1, len(steps)))
        return next((tail for tail in tails if "." in steps[0] and tail in self._sources.folders), None)

    def _renamed_go_package(self, file: File, name: str) -> tuple[Meaning, ...]:
        """An imported package of the program whose name is not that of its folder."""
        if name in _BUILTINS or not name.islower():
            return ()
        clause = re.compile(rb"(?m)^package %b\b" % name.encode())
        folders = filter(None, (self._go_folder(entry.module) for entry in file.module.imports))
        return tuple(Own(f) for f in dict.fromkeys(folders) if clause.search(self._sources.folders[f][0].source.data))

    def _python_module(self, file: File, module: str) -> str | None:
        tail = module.lstrip(".").replace(".", "/")
        if dots := len(module) - len(module.lstrip(".")):
            location = os.path.normpath(os.path.join(file.folder, "../" * (dots - 1), tail))
            return location if location in self._python_locations else None
        steps = module.split(".")
        if steps[0] in sys.stdlib_module_names or steps[0] in self._libraries:
            return None
        candidates = []
        for location in self._python_by_name.get(steps[-1], ()):
            if location.endswith(f"/{tail}") and f"{location}.py" != file.path:
                base = location[: -len(tail) - 1]
                is_source_root = f"{base}/__init__.py" not in self._sources.files
                is_package = f"{base}/{steps[0]}/__init__.py" in self._sources.files
                if (
                    base == file.folder
                    or len(steps) > 2
                    or (is_source_root and (is_package or _within(file.folder, base)))
                ):
                    candidates.append(location)
            # The project may be installed below a package of another name, as an Ansible collection is.
            elif (inside := location[len(self._root) :]).count("/") > 1 and tail.endswith(inside):
                candidates.append(location)
        return max(candidates, key=lambda found: len(os.path.commonpath([found, file.folder])), default=None)

    @cached_property
    def _python_locations(self) -> dict[str, None]:
        locations = dict.fromkeys(path.removesuffix(".py") for path in self._sources.files)
        for folder in self._sources.folders:
            while _within(folder, self._root) and folder != os.path.dirname(folder):
                locations[folder] = None
                folder = os.path.dirname(folder)
        return locations

    @cached_property
    def _python_by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for location in self._python_locations:
            by_name.setdefault(os.path.basename(location), []).append(location)
        return by_name


def _may_declare(before: bytes, _after: bytes) -> object:
    lead = before.rstrip()
    return not lead or (lead.endswith(_LEADS_TO_DECLARED_NAME) and _BEFORE_DECLARED_NAME.search(before))


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")
