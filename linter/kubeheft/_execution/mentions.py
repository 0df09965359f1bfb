"""What must run, or be loaded, for a piece of code to run. Naming a function counts as calling or registering it."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kubeheft._deploy.shipped import Executable
from kubeheft._execution.runs import Runs, main_guard
from kubeheft._execution.triggers import signature_of
from kubeheft._flow import values
from kubeheft._flow.evaluate.uses import Trail
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Mode, Opaque, Value
from kubeheft._syntax.tree import Assign, Attribute, Call, Class, Entry, Function, Name, Return, is_operation, last_name

_ONLY_WRAPS = ("cache", "contextmanager", "retry", "wraps", "backoff", "staticmethod", "dataclass", "trace", "time")
_PLAIN_BASES = ("object", "abc.", "typing.", "enum.")
_IMPORTS_BY_NAME = ("importlib", "__import__", "pkgutil", "import_string", "django", "stevedore")
_FEW_FILES = 24


class PackageLoad(NamedTuple):
    """The loading of a Go package."""

    folder: str


# A scope is a function, a Python module, or the building of a type. A variable is one at the top level.
Code = Scope | Variable | PackageLoad


class Link(NamedTuple):
    source: Code | Executable
    site: Ref | None = None  # where the source names the code
    needs: Code | None = None  # a type that the program must build too, for a call to end in one of its methods
    is_guess: bool = False  # the site only has the method's name


class Links:
    def __init__(self, flow: Flow, runs: Runs) -> None:
        self._flow = flow
        self._runs = runs
        self._is_go = flow.language.name == "go"

    @remembered
    def to(self, code: Code) -> tuple[Link, ...]:
        return tuple(dict.fromkeys(self._to(code)))

    def holder(self, site: Ref) -> Code:
        """The code that an expression runs with."""
        scope = site.scope
        if scope.outer:
            return scope
        around = [node for node, _ in site.ancestors()]
        stored = next((node.targets[0] for node in around if isinstance(node, Assign)), None)
        calls = [node for node in (site.node, *around) if isinstance(node, Call)]
        # A call runs as the file is loaded. What is only kept in a variable waits for someone to use that.
        is_kept = (
            all(call.callee is not site.node and call is not site.node for call in calls) if self._is_go else not calls
        )
        is_definition = type(site.node) is Class or (type(site.node) is Function and bool(site.node.name))
        if isinstance(stored, Name) and stored.id != "_" and is_kept and not is_definition:
            return Variable(scope, stored.id)
        return self.loading(scope.file)

    def is_private_to_a_program(self, function: Scope) -> bool:
        """Whether only the program that it stands in could call a function, so that with no mention it is dead."""
        file = function.file
        if function.receiver or function.outer is not file.top or not self._runs.executables_in(file):
            return False
        if self._is_go:
            return any(
                each.node.name == "main"
                for other in self._flow.sources.folders[file.folder]
                for each in other.top.inner.values()
            )
        return not self._is_imported(file) and not file.mentions("globals") and not file.mentions("getattr")

    def is_out_of_reach(self, file: File) -> bool:
        """Whether only its own project imports it: it is in an internal Go package, or in no Python package."""
        if self._is_go:
            return "internal" in os.path.relpath(file.folder, self._runs.root).split(os.sep)
        return f"{file.folder}/__init__.py" not in self._flow.sources.files and self._is_imported(file)

    def may_be_loaded_by_name(self, file: File) -> bool:
        """Whether a Python module may be imported out of sight: by the program's own loader, or by a framework."""
        is_registered = any(map(_is_registered, file.top.inner.values()))
        return is_registered or any(map(self._flow.sources.files_with, _IMPORTS_BY_NAME))

    def loading(self, file: File) -> Code:
        return PackageLoad(file.folder) if self._is_go else file.top

    def _at(self, sites: Iterable[Ref], needs: Code | None = None) -> Iterator[Link]:
        return (Link(self.holder(site), site, needs) for site in sites)

    def _to(self, code: Code) -> Iterator[Link]:
        if isinstance(code, PackageLoad):
            return self._to_package(code.folder)
        if isinstance(code, Variable):
            return self._at(self._mentions(code))
        if not code.outer:
            return self._to_module(code.file)
        if code.declares:
            return self._to_type(code, code.declares, code.outer)
        is_method = code.node.receiver or (code.outer.declares and code.node.name)
        return self._to_method(code) if is_method else self._to_function(code, code.outer)

    def _mentions(self, variable: Variable) -> list[Ref]:
        return [each for each in self._flow.variables.mentions(variable) if not each.scope.index.binds(each.node)]

    def _to_package(self, folder: str) -> Iterator[Link]:
        files = self._flow.sources.folders[folder]
        # A file with a build constraint may be a generator, with a package clause of its own.
        member = next((file for file in files if not file.has_any(b"//go:build", b"// +build")), files[0])
        yield from map(Link, self._runs.executables_in(member))
        yield from (
            Link(PackageLoad(other))
            for other in sorted({f.folder for f in self._flow.names.importers(folder)} - {folder})
        )

    def _to_module(self, file: File) -> Iterator[Link]:
        location = file.path.removesuffix(".py").removesuffix("/__init__")
        inside = (each for each in self._flow.sources.folders.get(location, ()) if each.top is not file.top)
        importers = [other for other in self._flow.names.importers(location) if other is not file]
        yield from (Link(other.top) for other in importers)
        yield from map(Link, self._runs.executables_in(file))
        if file.path.endswith("/__init__.py"):  # it is loaded before any module of its package
            yield from (Link(other.top) for other in inside)
        elif not importers:
            yield from map(Link, self._runs.as_loose_script(file))

    def _to_function(self, function: Scope, outer: Scope) -> Iterator[Link]:
        definition, name = function.definition, function.node.name
        stored = definition.parent.targets[0] if isinstance(definition.parent, Assign) else None
        if not isinstance(stored, Name) or (self._is_go and name == "init") or _is_registered(function):
            yield from self._at([definition])
        if isinstance(stored, Name) and not (self._is_go and name in ("init", "main")):
            meanings = self._flow.names.lookup(outer, stored.id)
            variables = [
                each for each in meanings if isinstance(each, Variable) and (outer.outer or each.scope is outer)
            ]
            reads = (read for each in variables for read in self._flow.variables.reads_of(definition.parent, each))
            yield from (link for site in reads for link in self._named_at(site))
        is_called_as_it_loads = not self._is_go and len(outer.index.names.get(name, ())) > 1
        if (
            name
            and not outer.outer
            and not (name == "main" and is_called_as_it_loads and not main_guard(function.file))
        ):
            yield from map(Link, self._runs.started_at(function))
            if name == "main" and not self._is_go and not self._is_imported(function.file):
                yield from map(Link, self._runs.as_loose_script(function.file))

    def _named_at(self, site: Ref) -> Iterator[Link]:
        """The links that one mention of a function makes.

        A function that is only stored in a field runs where that is called, if all those places are in sight.
        """
        stored = site.parent
        if isinstance(stored, Assign) and stored.value is site.node and isinstance(stored.targets[0], Attribute):
            trail = self._flow.uses.follow(site)
            calls = [
                self._flow.uses.invocation(use) for use in trail.ends if not is_operation(use.ref.parent, "==", "!=")
            ]
            if trail.complete and calls and all(calls):
                return self._at((call.site.unframed for call in calls if call), needs=self.holder(site))
        return self._at([site])

    def _is_imported(self, file: File) -> bool:
        return any(isinstance(link.source, Scope) for link in self.to(file.top))

    def _to_type(self, scope: Scope, declaration: Class, outer: Scope) -> Iterator[Link]:
        if self._is_go:
            literals = [each for each in self._flow.members.built_at(scope) if not _is_assertion(each)]
            # With no literal in sight it is a zero value somewhere, in any program that loads its package.
            yield from self._at(literals) if literals else [Link(self.loading(scope.file))]
            return
        for site in self._mentions(Variable(outer, scope.node.name)):
            heir = site.parent if isinstance(site.parent, Class) else None
            yield Link(site.scope.inner[heir.body], site) if heir else Link(self.holder(site), site)
        if _is_registered(scope):
            yield from self._at([Ref(declaration, outer)])

    def _to_method(self, method: Scope) -> Iterator[Link]:
        flow, name = self._flow, method.node.name
        for owner in flow.types.type_of_method(method):
            is_special = name.startswith("__") and name.endswith("__")
            known = () if is_special else flow.members.reads(owner, name)
            sites = known or (() if is_special else self._of_unknown_type(method))
            is_one_of_several = (
                flow.types.abstractions(method) if self._is_go else owner.declares and owner.declares.bases
            )
            needs = None if known and not is_one_of_several else owner
            # A property is set by an assignment, and read by anything else.
            used = (each for each in sites if each.scope.index.binds(each.node) == method.decorated("setter"))
            yield from (Link(self.holder(site), site, needs, not known) for site in used)
            row = signature_of(flow, method)
            # What a library would run once, the program may just as well start itself.
            is_handler = is_special or (row and (row.kind or not known))
            if is_handler or ((row or not sites) and self._is_for_a_library(method, owner)):
                yield Link(owner, method.definition)
        if not self._is_go and _is_registered(method):
            yield Link(method.file.top, method.definition)
        if self._is_go:
            yield from map(Link, self._runs.started_at(method))

    def _of_unknown_type(self, method: Scope) -> list[Ref]:
        """The mentions of a method's name on values that flow could not trace, or that are known by an interface."""
        flow, name = self._flow, method.node.name
        files = [file for file in flow.sources.files_with(name) if file.mentions(name, _follows_dot)]
        scopes = flow.sources.scopes_with(name, _follows_dot, files) if len(files) <= _FEW_FILES else ()
        sites = (Ref(node, scope) for scope in scopes for node in scope.index.attributes.get(name, ()))
        return [
            site
            for site in sites
            if _fits(site, method) and any(map(self._is_open, flow.evaluate(site, (), Mode.CLASSES)))
        ]

    def _is_open(self, method: Value) -> bool:
        if isinstance(method, values.FunctionValue):
            return bool(method.scope.outer and self._flow.types.is_interface(method.scope.outer))
        # What a library's call gives is the library's own, but a variable of its interface may hold anything.
        return isinstance(method, Opaque) and (method.name[0] == "?" or (self._is_go and method.name.count("()") < 2))

    def _is_for_a_library(self, method: Scope, owner: Scope) -> bool:
        """Whether an instance goes where a library may call the method. Otherwise nothing calls it."""
        flow, name = self._flow, method.node.name
        if name[0] == "_" or (self._is_go and not name[0].isupper()):
            return False
        if any(not base.name.startswith((*_PLAIN_BASES, "sync.")) for base in flow.types.library_bases(owner)):
            return True
        made = flow.members.built_at(owner)
        return any(map(_is_assertion, made)) or any(_leaves_sight(flow.uses.follow(each)) for each in made)


def _leaves_sight(trail: Trail) -> bool:
    return not trail.complete or any(isinstance(use.ref.parent, Call | Entry | Return) for use in trail.ends)


def _fits(mention: Ref, method: Scope) -> bool:
    """Whether the mention is a call that passes as many arguments as the method takes."""
    call = mention.parent
    listed = [each for each in method.node.parameters if each is not method.receiver]
    if not isinstance(call, Call) or call.callee is not mention.node:
        return not mention.scope.language.declares_types and not method.decorated("property", "setter")
    if any(each.kind for each in listed):
        return True
    return sum(not each.default for each in listed) <= len(call.items) + len(call.entries) <= len(listed)


def _is_registered(scope: Scope) -> bool:
    """Whether a decorator may hand a Python function or class to a framework. Some are known only to wrap it."""
    decorators = (each.callee if isinstance(each, Call) else each for each in scope.node.decorators)
    names = [(last_name(each.base) if type(each) is Attribute else "", last_name(each)) for each in decorators]
    is_member = bool(scope.outer and scope.outer.declares)
    return any(
        holder != "click"
        and bool(holder or not is_member)
        and not any(word in f"{holder}.{name}" for word in _ONLY_WRAPS)
        for holder, name in names
        if name not in ("setter", "deleter") and (holder or name not in ("command", "option", "argument"))
    ) or any(name == "timer" for _, name in names)


def _is_assertion(literal: Ref) -> bool:
    """Whether a literal stands in `var _ Interface = &Type{}`, which builds nothing that is used."""
    holder = next((node for node, _ in literal.ancestors() if isinstance(node, Assign)), None)
    return bool(holder and holder.type and last_name(holder.targets[0]) == "_")


def _follows_dot(before: bytes, _after: bytes) -> bool:
    return before.endswith(b".")
