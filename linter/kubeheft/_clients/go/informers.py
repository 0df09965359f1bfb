"""client-go's informer factories and constructors, and those generated for custom resources."""

import re
from collections.abc import Iterator

from kubeheft._clients.go.client_go import is_fake
from kubeheft._clients.go.collections import objects_of, resource_of_accessor, resources_of_gvr
from kubeheft._clients.go.informer_facts import Feed, Plan, informer_facts, override_facts
from kubeheft._clients.go.list_watches import feeds_of, tweaked
from kubeheft._clients.options import scope_of
from kubeheft._clients.reader import Reader, in_file
from kubeheft._clients.resources import in_short_group
from kubeheft._facts import Fact, Resource
from kubeheft._flow.flow import Flow
from kubeheft._flow.program import File
from kubeheft._flow.scopes import Ref
from kubeheft._flow.values import Any, Input, Missing, Mode, Opaque, Values
from kubeheft._syntax.tree import Call, Operation

_MENTIONS = (b"Informer", b"Reflector", b"Lister(", b"UntilWithSync", b"ListerWatcher", b"ListOptions)")
_CONSTRUCTOR = re.compile(rb"New\w*(?:Informer|Reflector)\w*")
_FACTORY = re.compile(r"New(Typed)?(Filtered)?(Dynamic)?SharedInformerFactory(WithOptions)?")
_TYPED = re.compile(r"New(?:Typed)?(Filtered)?(\w+)Informer(WithOptions)?")
_ACCESSOR = re.compile(r"(\.V\d\w*\(\)|/informers\b.*\.Interface\(\))\.\w+\(\)$")
# The position of the ListerWatcher, which the example object follows.
_FROM_LIST_WATCH = {
    **dict.fromkeys(("NewSharedInformer", "NewSharedIndexInformer", "NewSharedIndexInformerWithOptions"), 0),
    **dict.fromkeys(
        ("NewInformer", "NewIndexerInformer", "NewTransformingInformer", "NewTransformingIndexerInformer"), 0
    ),
    **dict.fromkeys(("NewReflector", "NewReflectorWithOptions", "NewNamespaceKeyedIndexerAndReflector"), 0),
    **{
        "NewIndexerInformerWatcher": 0,
        "NewIndexerInformerWatcherWithLogger": 1,
        "NewNamedReflector": 1,
        "UntilWithSync": 1,
    },
}


def find(reader: Reader, file: File) -> list[Fact]:
    return in_file(file, reader.once(_survey)) if file.has_any(*_MENTIONS) else []


def _survey(reader: Reader) -> list[Fact]:
    plans = reader.once(planned)
    # A tweak does its harm whoever runs the ListWatch.
    loose = [
        Plan(call, None, feed)
        for call in reader.all_calls(("NewFilteredListWatchFromClient",))
        for feed in feeds_of(reader, call, (), ())
    ]
    return [*informer_facts(reader, plans, plans), *override_facts([*plans, *loose])]


def planned(reader: Reader) -> list[Plan]:
    flow = reader.flow
    files = [
        file
        for file in flow.program.files.values()
        if b"Informer" in file.source.data or b"Reflector" in file.source.data
    ]
    names = {name.decode() for file in files for name in _CONSTRUCTOR.findall(file.source.data)}
    calls = [call for call in reader.all_calls({*names, "UntilWithSync"}) if call.items and flow.callee(call)]
    plans = [plan for call in calls for plan in _constructed(reader, call)]
    configs = (f for f in flow.program.files_with("ListerWatcher") if b"Config{" in f.source.data)
    plans += [
        p
        for file in configs
        for scope in file.scopes_at(file.places("ListerWatcher"))
        for node in scope.index.calls
        if node.name == "New"
        for p in _constructed(reader, Ref(node, scope))
    ]
    factories = [call for call in calls if _FACTORY.fullmatch(call.name) and not is_fake(flow, call.items[0])]
    return [*plans, *_of_factories(reader, factories)]


def _of_factories(reader: Reader, factories: list[Ref]) -> Iterator[Plan]:
    flow = reader.flow
    accessors: dict[tuple[Ref, Resource | None], list[Ref]] = {}
    for call in reader.all_calls(("Informer", "Lister")):
        for value in flow.origins(call.receiver) if call.receiver and not call.items else ():
            for resource in _accessed(flow, value) if isinstance(value, Opaque) else ():
                origins = _factories_behind(flow, value.at)
                for factory in [origin for origin in origins if origin in factories] or [
                    o for o in origins if not _FACTORY.fullmatch(o.name)
                ][:1]:
                    accessors.setdefault((factory, resource), []).append(call)
    for (factory, resource), calls in accessors.items():
        feed = _factory_feed(flow, factory) if factory in factories else Feed(options=None)
        first, *others = dict.fromkeys(calls)
        notes = [(factory, "its factory is built here"), *((call, "the same informer") for call in others)]
        yield Plan(
            first, factory if factory in factories else None, feed._replace(resource=resource), notes, (first, *others)
        )
    used = {factory for factory, _ in accessors}
    yield from (Plan(factory, factory, _factory_feed(flow, factory)) for factory in factories if factory not in used)


def _accessed(flow: Flow, value: Opaque) -> list[Resource | None]:
    at = value.at
    if not isinstance(at.node, Call) or not value.name.endswith(f".{at.name}()"):
        return []
    if at.name == "ForResource" and at.items:
        return list(dict.fromkeys(resources_of_gvr(flow, at.items[0]))) or [None]
    return [resource_of_accessor(at.name.lower(), value.name)] if _ACCESSOR.search(value.name) and not at.items else []


def _factories_behind(flow: Flow, accessor: Ref, depth: int = 4) -> list[Ref]:
    """The calls that built the factory, or else where it enters the program."""
    found: list[Ref] = []
    for value in flow.origins(accessor.receiver) if accessor.receiver else ():
        at = value.at
        if isinstance(value, Opaque) and isinstance(at.node, Call) and not at.items and at.receiver and depth:
            found += _factories_behind(flow, at, depth - 1)
        elif isinstance(value, Opaque):
            found.append(at._replace(frame=None))
    return list(dict.fromkeys(found))


def _factory_feed(flow: Flow, factory: Ref) -> Feed:
    items, flavour = factory.items, _flavour(flow, factory)
    namespace: Values = (Missing(factory),)
    tweaks: Values = ()
    if "Filtered" in factory.name and len(items) == 4:
        namespace, tweaks = flow.values(items[2]), flow.values(items[3])
    elif factory.name.endswith("WithOptions"):
        for option in (value for item in items[2:] for value in spread(flow, item)):
            given = flow.values(option.at.items[0]) if option.at.items else ()
            if option.at.name == "WithNamespace":
                namespace += given
            elif option.at.name == "WithTweakListOptions":
                tweaks += given
            elif isinstance(option, Input) or (getattr(option, "name", "").startswith("?") and not given):
                return Feed(options=None, flavour=flavour)
    return Feed(None, *scope_of(namespace), *tweaked(flow, factory, tweaks), flavour)


def spread(flow: Flow, argument: Ref) -> Values:
    """What a variadic argument passes."""
    node = argument.node
    if isinstance(node, Operation) and node.operator == "...":
        return flow.evaluate(argument.to(node.operands[0]), (Any.ITEM,), Mode.VALUES)
    return flow.values(argument)


def _flavour(flow: Flow, call: Ref) -> str:
    name = flow.callee(call)
    return "metadata" if "metadatainformer" in name else "dynamic" if "dynamicinformer" in name else "typed"


def _constructed(reader: Reader, call: Ref) -> Iterator[Plan]:
    flow, items, name = reader.flow, call.items, reader.flow.callee(call)
    feeds: list[Feed] = []
    if "client-go/tools/" in name:
        if (position := _FROM_LIST_WATCH.get(call.name, len(items))) + 1 < len(items):
            kinds = [objects.resource for objects in objects_of(flow, items[position + 1])]
            feeds = feeds_of(reader, items[position], (), kinds)
        elif call.name in ("New", "NewInformerWithOptions") and items:
            examples = [e for value in flow.values(items[0]) for e in value.at.keywords("ObjectType")]
            kinds = [objects.resource for example in examples for objects in objects_of(flow, example)]
            feeds = feeds_of(reader, items[0], ("ListerWatcher",), kinds)
    elif not (typed := _TYPED.fullmatch(call.name)) or len(items) < 2 or is_fake(flow, items[0]):
        return
    elif typed[2] in ("Dynamic", "Metadata") and len(items) == 6:
        feed = Feed(
            None, *scope_of(flow.values(items[2])), *tweaked(flow, call, flow.values(items[5])), _flavour(flow, call)
        )
        feeds = [
            feed._replace(resource=resource) for resource in dict.fromkeys(resources_of_gvr(flow, items[1]) or [None])
        ]
    elif "informer" in name.lower().rpartition(".")[0] or (name.startswith("?") and "Indexers" in call.text):
        is_namespaced = len(items) == (3 if typed[3] else 5 if typed[1] else 4)
        tweaks = flow.values(items[-1], "TweakListOptions") if typed[3] else flow.values(items[-1]) if typed[1] else ()
        group = re.search(r"/(\w+)/(v\d\w*)\.", name)
        resource = in_short_group(typed[2], *(group.groups() if group else (None,)))
        scope = scope_of(flow.values(items[1]) if is_namespaced else ())
        feeds = [Feed(resource, *scope, *tweaked(flow, call, tweaks))]
    yield from (Plan(call, call, feed) for feed in feeds)
