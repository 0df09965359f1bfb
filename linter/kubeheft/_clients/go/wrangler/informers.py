"""The informer that a controller starts once it is asked for its cache or given a handler."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._clients.go.shared.informer_facts import FIRST_LIST, Feed, Plan, informer_facts
from kubeheft._clients.go.wrangler.controllers import GENERATED, controlled_by
from kubeheft._clients.reader import Reader, calls_in
from kubeheft._clients.shared.namespaces import EVERYWHERE, extent_of
from kubeheft._clients.shared.options import is_given
from kubeheft._facts import UNKNOWN, UNSET, Informer, Library, Resource
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Opaque

_LIBRARY = Library("wrangler", "go")
_METHODS = ("Cache", "OnChange", "OnRemove", "AddGenericHandler", "AddGenericRemoveHandler")
_REGISTERS = re.compile(rb"Register\w+(?:Status|Generating)Handler")  # these take the controller after a context
# lasso, which runs the informers, asks for JSON, and clears the "0" of the first list so that it is paged.
_FIRST_LIST = replace(FIRST_LIST, resource_version=UNSET)
_WHOLE = Feed(None, EVERYWHERE, _FIRST_LIST, flavour="dynamic")
_UNSEEN = Feed(options=replace(_FIRST_LIST, field_selector=UNKNOWN, label_selector=UNKNOWN), flavour="dynamic")


def find(reader: Reader, file: File) -> list[Informer]:
    if not reader.has_text(GENERATED.encode()) or not _starts_in(reader, file):
        return []
    return informer_facts(reader, [plan for plan in _plans(reader) if plan.stands_in(file)])


@remembered
def _starts_in(reader: Reader, file: File) -> list[tuple[Ref, Ref, Resource]]:
    """Each call that needs an informer, with the controller and its resource."""
    starts = []
    for call in calls_in(file, {*_METHODS, *(found[0].decode() for found in file.matches(_REGISTERS))}):
        controller = call.receiver if call.name in _METHODS else next(iter(call.items[1:]), None)
        kinds = reader.flow.kinds(controller) if controller else []
        if controller and (resource := next(filter(None, (controlled_by(f"{kind}.Cache") for kind in kinds)), None)):
            starts.append((call, controller, resource))
    return starts


@remembered
def _plans(reader: Reader) -> list[Plan]:
    """One for each resource of each factory."""
    flow = reader.flow
    calls: dict[Resource, dict[Ref | None, list[Ref]]] = {}
    for file in flow.sources.files.values():
        for call, controller, resource in _starts_in(reader, file):
            factories: list[Ref | None] = [*dict.fromkeys(_factories(flow, controller))]
            for factory in factories or [None]:
                calls.setdefault(resource, {}).setdefault(factory, []).append(call)
    plans = []
    for resource, by_factory in calls.items():
        # A controller that cannot be traced is most likely one of those that can.
        untraced = by_factory.pop(None, []) if len(by_factory) > 1 else []
        for factory, own in by_factory.items():
            first, *others = own + untraced
            notes = [(factory, "its factory is built here")] if factory else []
            notes += [(call, "the same informer") for call in others]
            feed = (_feed(flow, factory) if factory else _UNSEEN)._replace(resource=resource)
            plans.append(Plan(first, factory, feed, tuple(notes), (first, *others), _LIBRARY))
    return plans


def _factories(flow: Flow, ref: Ref, depth: int = 5) -> Iterator[Ref]:
    for made in (value.at for value in flow.origins(ref) if isinstance(value, Opaque)):
        if made.name.startswith("NewFactoryFromConfig"):
            yield made.unframed
        elif made.receiver and depth:
            yield from _factories(flow, made.receiver, depth - 1)


def _feed(flow: Flow, made: Ref, depth: int = 3) -> Feed:
    """What the informers of a factory cover, be it wrangler's or one of the two kinds of lasso's beneath it."""
    name, items = made.name.removesuffix("OrDie"), made.items
    if name in ("NewFactoryFromConfig", "NewSharedControllerFactoryFromConfig"):
        return _WHOLE
    if len(items) != 2 or not depth:
        return _UNSEEN
    if name == "NewFactoryFromConfigWithNamespace":
        return _WHOLE._replace(extent=extent_of(flow, flow.values(items[1])))
    if name == "NewSharedCachedFactory":
        narrowings = (flow.values(items[1], field) for field in ("DefaultTweakList", "KindTweakList", "KindNamespace"))
        extent = extent_of(flow, flow.values(items[1], "DefaultNamespace"))
        return _UNSEEN if any(map(is_given, narrowings)) else _WHOLE._replace(extent=extent)
    if name == "NewSharedControllerFactory":
        beneath = flow.origins(items[0])
    elif name == "NewFactoryFromConfigWithOptions":
        # A factory that is handed one of lasso's pays no heed to its own Namespace.
        shared = (flow.origins(items[1], field) for field in ("SharedControllerFactory", "SharedCacheFactory"))
        if not (beneath := next(filter(is_given, shared), ())):
            return _WHOLE._replace(extent=extent_of(flow, flow.values(items[1], "Namespace")))
    else:
        return _UNSEEN
    feeds = {_feed(flow, value.at, depth - 1) for value in beneath}
    return feeds.pop() if len(feeds) == 1 else _UNSEEN
