"""knative's injection, where importing the package of an informer is enough to start it."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from kubeheft._clients.go.shared.informer_facts import FIRST_LIST
from kubeheft._clients.go.shared.list_options import spread
from kubeheft._clients.go.shared.modules import encoding_of, watch_list_setting
from kubeheft._clients.reader import Reader, explain, imports_in, place_of
from kubeheft._clients.shared.namespaces import EVERYWHERE, Extent, extent_of, widest
from kubeheft._clients.shared.options import option_of
from kubeheft._clients.shared.resources import in_short_group, is_cluster_scoped
from kubeheft._facts import UNSET, Fact, Informer, Library, Option, Resource
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._holes import HOLE

KNATIVE = Library("knative injection", "go")

# A generated reconciler imports the informer of its own kind.
_PACKAGE = re.compile(
    r"(?P<root>.*/injection(?:/clients)?(?:/(?P<client>\w+))?)/(?:informers|reconciler)"
    r"/(?P<group>\w+)/(?P<version>v\d\w*)/(?P<kind>\w+)(?P<filtered>/filtered)?"
)
_BUILT_IN = ("kube", "namespacedkube", "apiextensions")


class _Injected(NamedTuple):
    root: str  # each clientset has a factory of its own
    resource: Resource
    is_filtered: bool


def find(reader: Reader, file: File) -> Iterator[Fact]:
    for injected in _imported_by(file):
        yield from _informers(reader, injected, _importers(reader)[injected])


def _imported_by(file: File) -> dict[_Injected, Ref]:
    found = {}
    for path, at in imports_in(file) if file.has_any(b"/injection/") else ():
        if package := _PACKAGE.fullmatch(path):
            group = package["group"] if package["client"] in _BUILT_IN else f"{package['group']}.custom"
            resource = in_short_group(package["kind"].title(), group, package["version"])
            found[_Injected(package["root"], resource, bool(package["filtered"]))] = at
    return found


@remembered
def _importers(reader: Reader) -> dict[_Injected, list[Ref]]:
    importers: dict[_Injected, list[Ref]] = {}
    for file in reader.flow.sources.files_holding(b"/injection/"):
        for injected, at in _imported_by(file).items():
            importers.setdefault(injected, []).append(at)
    return importers


def _informers(reader: Reader, injected: _Injected, imports: list[Ref]) -> Iterator[Informer]:
    first, resource = imports[0], injected.resource
    extent, scoped_at = _scope(reader)
    if is_cluster_scoped(resource):
        extent, scoped_at = EVERYWHERE, []
    elif injected.root.endswith("/namespacedkube"):
        extent = Extent("namespace")  # the one that the program runs in
    for selector in _selectors(reader) if injected.is_filtered else [UNSET]:
        yield Informer(
            place=place_of(first),
            library=KNATIVE,
            resource=resource,
            scope=extent.scope,
            namespace=extent.namespace,
            open_namespace=extent.open,
            scoped_at=tuple(map(place_of, scoped_at)) or None,
            options=replace(FIRST_LIST, label_selector=selector),
            encoding=encoding_of(reader, first.scope.file, resource, "typed"),
            via=explain(first, [(other, "the same informer") for other in imports[1:]]),
            watch_list=watch_list_setting(reader, first.scope.file),
            accessors=tuple(map(place_of, imports)),
        )


@remembered
def _scope(reader: Reader) -> tuple[Extent, list[Ref]]:
    """How far informers reach, and the calls that keep to one namespace in each program that makes them.

    Contexts are not followed, so a namespace that is put in one is taken to hold for all the informers.
    """
    flow = reader.flow
    extents = {call: extent_of(flow, flow.values(call.items[1])) for call in _setters(reader, "WithNamespaceScope")}
    fixed = [call for call, extent in extents.items() if _is_always_one(extent)]
    return EVERYWHERE if fixed or not extents else widest(extents.values()), fixed


def _is_always_one(extent: Extent) -> bool:
    may_be_empty = extent.open and (extent.open.names_all or any(each.default == "" for each in extent.open.settings))
    return extent.scope != "cluster" and not may_be_empty


@remembered
def _selectors(reader: Reader) -> list[Option]:
    """One for each informer of a filtered package. A later call replaces an earlier one, so they are alternatives."""
    calls = ([spread(reader.flow, item) for item in call.items[1:]] for call in _setters(reader, "WithSelectors"))
    selectors = [option_of(value for values in each for value in values) for each in zip_longest(*calls, fillvalue=())]
    return selectors or [Option((HOLE,))]


def _setters(reader: Reader, name: str) -> list[Ref]:
    return [call for call in reader.all_calls((name,)) if call.items[1:] and "/injection" in reader.flow.callee(call)]
