"""Shared informer factories: client-go's typed, dynamic and metadata ones, and generated ones."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._clients.go.client_go.list_watches import tweaked
from kubeheft._clients.go.client_go.typed import is_fake
from kubeheft._clients.go.shared.informer_facts import Feed, Plan
from kubeheft._clients.go.shared.list_options import spread
from kubeheft._clients.go.shared.targets import Objects, objects_of, resource_of_accessor, resources_of_gvr
from kubeheft._clients.reader import Reader
from kubeheft._clients.shared.namespaces import extent_of
from kubeheft._facts import SOME_SHARD, Resource
from kubeheft._flow.control.failures import branches_around
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Input, Known, Missing, Opaque, Values
from kubeheft._syntax.tree import Call

ACCESSORS = ("Informer", "TypedInformer", "Lister")
_FACTORY = re.compile(r"New(Typed)?(Filtered)?(Dynamic)?SharedInformerFactory(WithOptions)?")
_ACCESSOR = re.compile(r"(\.V\d\w*\(\)|/informers\b.*(\.Interface|/v\d\w*\.New)\(\))\.\w+\(\)$")


def is_factory(call: Ref) -> bool:
    return bool(_FACTORY.fullmatch(call.name))


def _is_group(flow: Flow, call: Ref) -> bool:
    """Whether it is a group's `New(factory, namespace, tweak)`, whose own scope replaces that of the factory."""
    return call.name == "New" and len(call.items) == 3 and "/informers/" in flow.callee(call)


def factory_plans(reader: Reader, constructors: list[Ref]) -> Iterator[Plan]:
    """A plan for each resource that a factory is asked for, at its first accessor; or else one for the factory."""
    flow = reader.flow
    factories = [call for call in constructors if is_factory(call) and not is_fake(flow, call.items[0])]
    accessors: dict[tuple[Ref, Resource | None], list[Ref]] = {}
    for call in reader.all_calls(ACCESSORS):
        for value in flow.origins(call.receiver) if call.receiver and not call.items else ():
            for resource in _accessed(flow, value) if isinstance(value, Opaque) else ():
                origins = _factories_behind(flow, value.at)
                out_of_sight = [origin for origin in origins if not is_factory(origin)]
                for factory in [origin for origin in origins if origin.unframed in factories] or out_of_sight[:1]:
                    accessors.setdefault((factory, resource), []).append(call)
    replaced = set(_replaced(reader))
    for (factory, resource), calls in accessors.items():
        if (factory, Objects(resource).name) in replaced:
            continue
        built = factory if factory.unframed in factories or _is_group(flow, factory) else None
        feed = _factory_feed(flow, built) if built else Feed(options=None)
        first, *others = dict.fromkeys(calls)
        notes = ((factory, "its factory is built here"), *((call, "the same informer") for call in others))
        yield Plan(first, built, feed._replace(resource=resource), notes, (first, *others))
    used = {factory.unframed for factory, _ in (*accessors, *replaced)}
    used |= {each.at.unframed for group in used if _is_group(flow, group) for each in flow.origins(group.items[0])}
    yield from (Plan(factory, factory, _factory_feed(flow, factory)) for factory in factories if factory not in used)


def _replaced(reader: Reader) -> Iterator[tuple[Ref, str]]:
    """Each factory that is handed an informer, with the resource. That informer is found where it is built."""
    for call in reader.all_calls(("InformerFor",)):
        kinds = objects_of(reader.flow, call.items[0]) if len(call.items) == 2 else []
        for name in filter(None, (objects.name for objects in kinds)):
            yield from ((factory, name) for factory in _factories_behind(reader.flow, call))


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
            found.append(_for_its_caller(flow, at))
    return list(dict.fromkeys(found))


def _for_its_caller(flow: Flow, factory: Ref) -> Ref:
    """A helper that builds and returns a factory makes another for each of its callers."""
    frame = factory.frame_of(factory.scope)
    callers = flow.uses.callers(factory.scope) if frame and is_factory(factory) else ()
    own = [each for each in callers if frame and callers[1:] and each.site.node is frame.invocation.site.node]
    return Ref(factory.node, factory.scope, flow.calls.frame(factory.scope, own[0], None) if own else None)


def _factory_feed(flow: Flow, factory: Ref) -> Feed:
    items, flavour = factory.items, flavour_of(flow, factory)
    namespace: Values = (Missing(factory),)
    tweaks: Values = ()
    is_sharded = False
    if "Filtered" in factory.name and len(items) == 4:
        namespace, tweaks = flow.values(items[2]), flow.values(items[3])
    elif factory.name == "New":
        namespace, tweaks = flow.values(items[1]), flow.values(items[2])
    elif factory.name.endswith("WithOptions"):
        for option in (value for item in items[2:] for value in spread(flow, item)):
            given = flow.values(option.at.items[0]) if option.at.items else ()
            if option.at.name == "WithNamespace":
                namespace = (
                    *(each for each in namespace if each.at is not factory),
                    *_named(option.at, factory, given),
                )
            elif option.at.name == "WithTweakListOptions":
                tweaks += given
            elif option.at.name == "WithShardSelector":
                is_sharded = True
            elif isinstance(option, Input) or (getattr(option, "name", "").startswith("?") and not given):
                return Feed(options=None, flavour=flavour)
    options, version_reset = tweaked(flow, factory, tweaks)
    if options and is_sharded:
        options = replace(options, shard_selector=SOME_SHARD)
    return Feed(None, extent_of(flow, namespace), options, version_reset, flavour)


def _named(option: Ref, factory: Ref, given: Values) -> Values:
    """An option that is only added on some paths leaves the others with all namespaces."""
    shared = [condition for _, condition in branches_around(factory)]
    if all(condition in shared for _, condition in branches_around(option)):
        return given
    return Known(factory, ""), *(replace(each, chosen_at=(*each.chosen_at, option)) for each in given)


def flavour_of(flow: Flow, call: Ref) -> str:
    name = flow.callee(call)
    return "metadata" if "metadatainformer" in name else "dynamic" if "dynamicinformer" in name else "typed"
