"""Describes a plain library as a table: this callee sends this request, with its options in these arguments."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._clients.go.shared.modules import encoding_of
from kubeheft._clients.go.shared.selectors import selector_values
from kubeheft._clients.go.shared.targets import objects_of
from kubeheft._clients.python.shared.classes import resource_of
from kubeheft._clients.python.shared.keywords import as_sent
from kubeheft._clients.query import Arg, Site
from kubeheft._clients.reader import Reader, calls_in, explain, place_of
from kubeheft._clients.shared.callers import for_each_caller, is_crowded
from kubeheft._clients.shared.namespaces import EVERYWHERE, Extent, extent_of, widest
from kubeheft._clients.shared.options import bound_in, deciders, is_absent, is_given, only_text, options_of
from kubeheft._clients.shared.resources import one_of, part_of
from kubeheft._clients.shared.writes import before_a_write
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import WRITES, Fact, Library, OpenNamespace, Request, Resource, Unresolved, Verb
from kubeheft._flow.evaluate.startup import startup_values
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Known, Opaque, Value, Values
from kubeheft._holes import HOLE


class Namespace(NamedTuple):
    """Where a call takes its namespace, and how it asks for all of them there."""

    at: Arg
    all_text: str | None = None  # such as "*", or "" as in client-go
    all_constant: str | None = None  # the last name of the library's constant


OWN_NAMESPACE = Namespace(Arg())  # for a method of an object, which is about that object


class Sends(Struct, frozen=True, kw_only=True):
    """One row: the calls that send one kind of request."""

    names: tuple[str, ...]  # of the function or method, as written
    callee: str | Callable[[Site], bool]  # a pattern for the whole of `Site.callee`, or a test of the call
    verb: Verb | None  # None for a read that the row cannot describe, which is listed as unresolved
    # Or where a class, an object or a string names it, or a function that works it out.
    resource: Resource | Arg | Literal["receiver"] | Callable[[Site], Resource | None] | None = None
    subresource: str = ""
    namespace: Namespace | None = None  # None for a call that covers the cluster
    options: Mapping[str, Arg] = {}  # by the names of the fields of `Options`
    object_name: Arg | None = None  # for a list that is narrowed to one object with a field selector
    name_field: str = "metadata.name"  # the field of that selector
    page_size: int | None = None  # a limit that the library sets by itself
    follows_pages: bool = False
    returns: Literal["list", "items", "one object"] = "list"  # a list keeps its objects in a field named items
    writes: bool = False  # the call changes the cluster, and only lists to find what to change
    uses_clientset: bool = False  # Go: a typed client sends it, and decides its encoding
    wrapped_in: str = ""  # for a call that returns a response: the attribute of it that holds the result
    # Rules a call out from how it is written, before it is traced. Worth having for a name as common as `get`.
    when: Callable[[Site], bool] = lambda call: True


class LibraryTable:
    def __init__(self, library: Library, text: str, *rows: Sends) -> None:
        """Makes the table from its rows. A project in which `text` stands nowhere does not use the library."""
        self._library = library
        self.text = text.encode()
        self.rows: dict[str, list[Sends]] = {}
        for row in rows:
            for name in row.names:
                self.rows.setdefault(name, []).append(row)

    def find(self, reader: Reader, file: File) -> Iterator[Fact]:
        for ref in calls_in(file, _names_used(reader, self)):
            yield from for_each_caller(reader.flow, ref, partial(self._read, reader))

    def _read(self, reader: Reader, ref: Ref) -> Iterator[Fact]:
        call = Site(reader.flow, ref)
        rows = [row for row in self.rows[ref.name] if _may_fit(row, call)]
        row = next((row for row in rows if _means(row, call)), None)
        if row and row.verb:
            yield from self._requests(reader, row, row.verb, ref)
        elif row or (any(each.verb not in WRITES for each in rows) and is_crowded(reader.flow.calls.callees(ref))):
            yield Unresolved(place_of(ref))

    def _requests(self, reader: Reader, row: Sends, verb: Verb, ref: Ref) -> Iterator[Request]:
        call = Site(reader.flow, ref)
        given, kind = self._options(row, call), _kind(row, call)
        scope, namespace, opening = (
            extent_in(call.flow, row.namespace, call.passed(row.namespace.at)) if row.namespace else EVERYWHERE
        )
        resource = part_of(self._resource(row, call), row.subresource)
        request = Request(
            place=place_of(ref),
            library=self._library,
            verb=verb,
            resource=resource,
            scope=scope,
            namespace=namespace,
            open_namespace=opening,
            options=options_of(given),
            encoding=encoding_of(reader, ref.scope.file, resource, "typed") if row.uses_clientset else "json",
            via=explain(ref, deciders(ref, given)),
            paged=row.follows_pages and is_given(given.get("limit", ())),
            default_limit=row.page_size is not None,
        )
        if row.writes:
            yield before_a_write(request)
            return
        about = (kind, row.namespace and call.argument(row.namespace.at))
        identity = [*filter(None, [ref.receiver]), *(each.ref for each in about if each)]
        holders: list[Ref] | None = [] if row.returns == "one object" else None
        if verb in WRITES:
            holders = [*ref.items[-1:], *(ref.to(each.value) for each in ref.entries)] or [
                *filter(None, [ref.receiver])
            ]
        yield sent_at(request, ref, identity, holders, row.returns != "list", row.wrapped_in)

    def _options(self, row: Sends, call: Site) -> dict[str, Values]:
        given = {name: self._as_sent(call, name, call.passed(arg)) for name, arg in row.options.items()}
        if row.page_size is not None:
            given["limit"] = (Known(call.ref, row.page_size),)
        if row.object_name and not is_absent(names := call.passed(row.object_name)):
            given["field_selector"] = (Known(call.ref, f"{row.name_field}={only_text(names) or HOLE}"),)
        return given

    def _as_sent(self, call: Site, option: str, values: Values) -> Values:
        if self._library.language == "python":
            return as_sent(call.flow, option, values)
        return selector_values(call.flow, values) if "selector" in option else values

    def _resource(self, row: Sends, call: Site) -> Resource | None:
        if callable(row.resource):
            return row.resource(call)
        if isinstance(row.resource, Resource | None):
            return row.resource
        if self._library.language == "python":
            return resource_of(call.flow, call.passed(row.resource if isinstance(row.resource, Arg) else Arg()))
        kind = _kind(row, call)
        return one_of([objects.resource for objects in objects_of(kind.flow, kind.ref)] or [None]) if kind else None


def _may_fit(row: Sends, call: Site) -> bool:
    is_spread = isinstance(row.resource, Arg) and any(not entry.key for entry in call.ref.entries)
    return (not isinstance(row.resource, Arg | str) or is_spread or bool(_kind(row, call))) and row.when(call)


def _means(row: Sends, call: Site) -> bool:
    return bool(re.fullmatch(row.callee, call.callee)) if isinstance(row.callee, str) else row.callee(call)


def _kind(row: Sends, call: Site) -> Site | None:
    """The expression that names the resource."""
    if isinstance(row.resource, Arg):
        return call.argument(row.resource)
    return call.receiver if row.resource == "receiver" else None


def extent_in(flow: Flow, namespace: Namespace, values: Values) -> Extent:
    if namespace.all_text == "":
        return extent_of(flow, values)
    others = tuple(value for value in values if not _means_all(namespace, value))
    if everywhere := next((value.at for value in values if value not in others), None):
        opening = extent_of(flow, others).open if others and all(startup_values(flow, v) for v in others) else None
        if opening:  # as in `args.namespace or pykube.all`
            return Extent("unknown", None, replace(opening, names_all="by default", named_at=place_of(everywhere)))
    bound = bound_in(values)
    one = Extent("namespace", only_text(values), OpenNamespace(bound=bound) if bound else None)
    return widest([EVERYWHERE if _means_all(namespace, value) else one for value in values] or [one])


def _means_all(namespace: Namespace, value: Value) -> bool:
    if isinstance(value, Opaque):
        return value.name.endswith(f".{namespace.all_constant}")
    return isinstance(value, Known) and value.value is not None and value.value == namespace.all_text


@remembered
def _names_used(reader: Reader, table: LibraryTable) -> set[str]:
    return set(filter(reader.uses_any, table.rows)) if reader.has_text(table.text) else set()
