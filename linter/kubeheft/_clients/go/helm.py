"""The actions of Helm 3 and 4, which keep each revision of a release in a Secret and find those by label."""

import re
from collections.abc import Iterator
from functools import partial

from kubeheft._clients.go.shared.modules import encoding_of
from kubeheft._clients.reader import Reader, calls_in, explain, place_of
from kubeheft._clients.shared.callers import for_each_caller
from kubeheft._clients.shared.namespaces import EVERYWHERE, Extent, extent_of
from kubeheft._clients.shared.options import only_text
from kubeheft._clients.shared.resources import named
from kubeheft._clients.shared.writes import before_a_write
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import Fact, Library, Option, Options, Request
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Known, Opaque, Value
from kubeheft._holes import HOLE

# No action can page, select or name a resourceVersion. Filter, Selector and Limit apply to what has been fetched.
HELM = Library("Helm", "go")

_PACKAGE = r"helm\.sh/helm/v[34]/pkg/action"
_RUN = re.compile(rf"{_PACKAGE}\.(?:New)?(\w+)\(\)\.Run\w*")
_INIT = re.compile(rf"{_PACKAGE}\.(New)?Configuration\(\)\.Init")
_READS = ("List", "History", "Status", "Get", "GetValues", "GetMetadata")
_WRITES = ("Install", "Upgrade", "Rollback", "Uninstall", "ReleaseTesting")
# With one of these fields set, an action only renders a chart, or gets one revision by its key.
_LISTS_NOTHING = {"Install": ("DryRun", "ClientOnly", "DryRunStrategy"), **dict.fromkeys(_READS[2:], ("Version",))}
_KEPT_IN = {"configmap": "configmaps", "configmaps": "configmaps", "memory": None, "sql": None}
_ASSUMPTION = "Helm keeps a large record of each revision. Their share is assumed, and they may be most of the bytes"


def find(reader: Reader, file: File) -> Iterator[Fact]:
    if any(module.module.startswith("helm.sh/helm/") for module in reader.go_mods):
        return  # the library's own source, whose calls are found where they stand
    for call in calls_in(file, ("Run", "RunWithContext")) if reader.has_text(b"helm.sh/helm/v") else ():
        run = _RUN.fullmatch(reader.flow.callee(call))
        if run and run[1] in (*_READS, *_WRITES):
            yield from for_each_caller(reader.flow, call, partial(_requests, reader, run[1]))


def _requests(reader: Reader, kind: str, call: Ref) -> Iterator[Request]:
    flow, action = reader.flow, call.receiver
    if not action or any(all(map(_is_on, flow.values(action, field))) for field in _LISTS_NOTHING.get(kind, ())):
        return
    inits = _inits_of(reader, action)
    driver = only_text(tuple(value for init in inits for value in flow.values(init.items[2])))
    if not (plural := _KEPT_IN.get(driver or "", "secrets")):
        return
    resource, extent = named(plural, ""), _extent(flow, action, inits)
    notes = [(init, "the namespace is chosen here") for init in inits]
    if kind == "List":
        beside = [(value.at, "the list is made here") for value in flow.values(action)]
        notes = [(at, f"{note}. {_ASSUMPTION}") for at, note in notes or beside]
    request = Request(
        place=place_of(call),
        library=HELM,
        verb="list",
        resource=resource,
        scope=extent.scope,
        namespace=extent.namespace,
        open_namespace=extent.open,
        options=Options(label_selector=Option(("owner=helm" if kind == "List" else f"name={HOLE},owner=helm",))),
        encoding=encoding_of(reader, call.scope.file, resource, "typed"),
        via=explain(call, notes),
    )
    identity = [action, *(init.items[1] for init in inits if init.scope is call.scope)]
    yield before_a_write(request) if kind in _WRITES else sent_at(request, call, identity, holders=[])


def _is_on(value: Value) -> bool:
    if isinstance(value, Opaque):
        return value.name.endswith((".DryRunClient", ".DryRunServer"))
    return isinstance(value, Known) and value.value not in (None, False, "", "none")


def _extent(flow: Flow, action: Ref, inits: list[Ref]) -> Extent:
    if inits:
        return extent_of(flow, tuple(value for init in inits for value in flow.values(init.items[1])))
    # Helm never reads this field, but it shows what the Init that is out of sight was given.
    return EVERYWHERE if all(map(_is_on, flow.values(action, "AllNamespaces"))) else Extent()


def _inits_of(reader: Reader, action: Ref) -> list[Ref]:
    """The calls of Init on the Configuration that an action was made from."""
    flow = reader.flow
    made = [value.at for value in flow.origins(action) if value.at.name.startswith("New") and value.at.items]
    configurations = [value.at for call in made for value in flow.origins(call.items[0])]
    # A helper that builds and initialises one has the arguments of the call that asked for it.
    inits = (
        configuration.to(init.node) if init.scope is configuration.scope else init
        for configuration in configurations
        for init, receiver in _all_inits(reader)
        if receiver.node is configuration.node
    )
    return list(dict.fromkeys(inits))


@remembered
def _all_inits(reader: Reader) -> list[tuple[Ref, Ref]]:
    flow = reader.flow
    calls = (call for call in reader.all_calls(("Init",)) if len(call.items) > 2 and _INIT.fullmatch(flow.callee(call)))
    return [(call, value.at) for call in calls if call.receiver for value in flow.origins(call.receiver)]
