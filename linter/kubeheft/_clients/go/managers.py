"""The informers that a controller-runtime manager or cache runs: those it is told to, and those that reads start."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from kubeheft._clients.go.collections import Objects, objects_of
from kubeheft._clients.go.controller_runtime import Read, candidates_in, is_used, read_of
from kubeheft._clients.go.informer_facts import FIRST_LIST, Feed, Plan, informer_facts
from kubeheft._clients.go.informers import planned
from kubeheft._clients.go.libraries import CONTROLLER_RUNTIME
from kubeheft._clients.go.origins import PACKAGE, managers_of, setting
from kubeheft._clients.go.selectors import selector_values
from kubeheft._clients.options import option_of, scope_of
from kubeheft._clients.reader import Reader, calls_in, in_file
from kubeheft._facts import UNSET, Fact
from kubeheft._flow.flow import Flow
from kubeheft._flow.program import File
from kubeheft._flow.scopes import Ref
from kubeheft._flow.values import Any, Built, Instance, Known, Missing, Mode, Opaque, Value, is_empty
from kubeheft._syntax.tree import Assign, Call, Entry, Index

# The position of the object among the arguments.
_WATCHES = {"For": 0, "Owns": 0, "Watches": 0, "WatchesMetadata": 0, "Kind": 1, "GetInformer": 1, "IndexField": 1}
_OWN_CACHE = re.compile(rb"(ache|anager|luster)\.\s*New\(")
_BUILDS_CACHE = re.compile(rf"{PACKAGE}(\.NewManager|/pkg/(cache|manager|cluster)\.New)")


class Key(NamedTuple):
    owner: Ref | None
    plural: str | None
    form: str


def find(reader: Reader, file: File) -> list[Fact]:
    if not reader.once(is_used):
        return []
    declared = in_file(file, reader.once(_declared_facts)) if any(map(file.mentions, _WATCHES)) else []
    calls = (call for call in candidates_in(file, ("Get", "List")) if _may_be_unwatched(reader, call))
    hidden = [plan for call in calls if (read := read_of(reader.flow, call)) for plan in _started_by(reader, read)]
    return declared + informer_facts(reader, hidden, ())


def _declared_facts(reader: Reader) -> list[Fact]:
    plans = list(reader.once(_declared).values())
    has_whole_caches = any(plan.built and plan.feed.scope == "cluster" for plan in plans)
    return informer_facts(reader, plans, reader.once(planned) if has_whole_caches else ())


def _declared(reader: Reader) -> dict[Key, Plan]:
    flow = reader.flow
    calls: dict[Key, list[tuple[Ref, Objects]]] = {}
    for call in reader.all_calls(_WATCHES):
        if len(call.items) > _WATCHES[call.name] and flow.callee(call).startswith(PACKAGE):
            example = call.items[_WATCHES[call.name]]
            old_style = flow.values(example, "Type") if "Kind{" in example.text else ()
            only_metadata = call.name == "WatchesMetadata" or any(
                "OnlyMetadata" in item.text for item in call.items[1:]
            )
            for objects in objects_of(flow, old_style[0].at if old_style else example) or [Objects(None)]:
                objects = objects._replace(form="metadata") if only_metadata else objects
                for owner in _owners(reader, _managers(flow, call.items[0] if call.name == "Kind" else call)):
                    calls.setdefault(_key(owner, objects), []).append((call, objects))
    plans = {}
    for key, ((first, objects), *others) in calls.items():
        notes = [*_built_at(key.owner), *((call, "the same informer") for call, _ in others)]
        accessors = (first, *(call for call, _ in others))
        plans[key] = Plan(first, key.owner, _feed(flow, key.owner, objects), notes, accessors, CONTROLLER_RUNTIME)
    return plans


def _key(owner: Ref | None, objects: Objects) -> Key:
    return Key(owner, objects.resource.plural if objects.resource else None, objects.form)


def _built_at(owner: Ref | None) -> list[tuple[Ref, str]]:
    return [(owner, "its cache is set up here")] if owner else []


def _managers(flow: Flow, ref: Ref, depth: int = 24) -> tuple[Ref, ...]:
    """Those behind a builder, a cache or a field indexer."""
    if isinstance(ref.node, Call) and ref.name.endswith("ControllerManagedBy") and ref.items:
        return managers_of(flow, ref.items[0])
    if isinstance(ref.node, Call) and ref.receiver:
        return managers_of(flow, ref.receiver) or (_managers(flow, ref.receiver, depth - 1) if depth else ())
    sources = [v.at for v in flow.values(ref) if isinstance(v, Opaque) and isinstance(v.at.node, Call) and v.at != ref]
    return managers_of(flow, ref) or (
        _managers(flow, min(sources, key=lambda at: at.order), depth - 1) if sources and depth else ()
    )


def _owners(reader: Reader, traced: tuple[Ref, ...]) -> tuple[Ref | None, ...]:
    return traced or reader.once(_only_manager)


def _only_manager(reader: Reader) -> tuple[Ref | None, ...]:
    managers = [call for call in reader.once(_caches) if call.name == "NewManager"]
    return tuple(managers) if len(managers) == 1 else (None,)


def _caches(reader: Reader) -> list[Ref]:
    """The calls that build a manager, or a cache of its own."""
    files = [
        file
        for file in reader.flow.program.files_with("New")
        if file.has_any(PACKAGE.encode()) and _OWN_CACHE.search(file.source.data)
    ]
    calls = [
        *reader.all_calls(("NewManager",)),
        *(call for file in files for call in calls_in(file, ("New",), arguments=2)),
    ]
    return [call for call in calls if len(call.items) > 1 and _BUILDS_CACHE.fullmatch(reader.flow.callee(call))]


def _may_be_unwatched(reader: Reader, call: Ref) -> bool:
    """Spares the search for a client's origin when every manager watches the kind anyway."""
    targets = call.items[2:3] if call.name == "Get" else call.items[1:2]
    kinds = [_key(None, objects) for target in targets for objects in objects_of(reader.flow, target)]
    watchers = {key.owner for key in reader.once(_declared) if kinds and key[1:] == kinds[0][1:]}
    return len(kinds) == 1 and None not in watchers and not (watchers and watchers >= set(reader.once(_caches)))


def _started_by(reader: Reader, read: Read) -> Iterator[Plan]:
    if read.source != "cache" or len(read.objects) != 1 or not read.objects[0].resource:
        return
    flow, objects, declared = reader.flow, read.objects[0], reader.once(_declared)
    for owner in dict.fromkeys(owner for origin in read.origins for owner in _owners(reader, origin.owners)):
        key = _key(owner, objects)
        is_watched = any(
            other[1:] == key[1:] and (None in (other.owner, owner) or other.owner == owner) for other in declared
        )
        if is_watched or (owner and setting(flow, owner, "Cache", "ReaderFailOnMissingInformer")):
            continue
        if reader.once(_first_read, key, _kind_name(flow, read)) in (None, read.call):
            # A watch on a kind that is only known at run time may be this one.
            is_certain = not any(other.plural is None and other.form == "typed" for other in declared)
            yield Plan(
                read.call, owner, _feed(flow, owner, objects), _built_at(owner), (), CONTROLLER_RUNTIME, is_certain
            )


def _kind_name(flow: Flow, read: Read) -> str:
    types = flow.evaluate(read.target, (), Mode.TYPES)
    names = [value.scope.node.name if isinstance(value, Instance) else getattr(value, "name", "") for value in types]
    return names[0].removesuffix("()").rpartition(".")[2].removesuffix("List") if names else ""


def _first_read(reader: Reader, key: Key, kind: str) -> Ref | None:
    """Among the reads in functions that name the kind."""
    words = (kind, f"{kind}List")
    for file in sorted({f for word in words for f in reader.flow.program.files_with(word)}, key=lambda f: f.path):
        naming = [offset for word in words for offset in file.places(word, _is_built)]
        for call in candidates_in(file, ("Get", "List")) if naming else ():
            function = list(call.scope.enclosing())[-2:][0].node
            is_near = any(function.start <= offset < function.end for offset in naming)
            if is_near and (read := read_of(reader.flow, call)) and read.source == "cache" and len(read.objects) == 1:
                owners = [owner for origin in read.origins for owner in _owners(reader, origin.owners)]
                if any(_key(owner, read.objects[0]) == key for owner in owners):
                    return call
    return None


def _is_built(before: bytes, after: bytes) -> bool:
    return after.startswith(b"{") or b"new(" in before or b"var " in before


def _feed(flow: Flow, owner: Ref | None, objects: Objects) -> Feed:
    flavour = {"unstructured": "dynamic"}.get(objects.form, objects.form)
    if not owner or setting(flow, owner, "NewCache"):
        return Feed(objects.resource, options=None, flavour=flavour)
    scoping = setting(flow, owner, "Cache", "ByObject", Any.ITEM)
    keys = [(entry, _key_of(entry.at) if isinstance(entry, Built) else None) for entry in scoping]
    if any(key is None for _, key in keys):
        return Feed(objects.resource, options=None, flavour=flavour)
    wanted = _key(None, objects).plural
    own = [
        entry.at
        for entry, key in keys
        if key and any(_key(None, each).plural == wanted for each in objects_of(flow, key))
    ]

    def chosen(field: str, *defaults: tuple[str, ...]) -> list[Value]:
        specific = [value for entry in own for value in flow.values(entry, field) if not is_empty(value)]
        return specific or [value for path in defaults for value in setting(flow, owner, *path)]

    namespaces = chosen("Namespaces", ("Cache", "DefaultNamespaces"), ("Cache", "Namespaces"), ("Namespace",))
    selectors = {
        "field_selector": chosen("Field", ("Cache", "DefaultFieldSelector")),
        "label_selector": chosen("Label", ("Cache", "DefaultLabelSelector")),
    }
    options = {
        name: option_of(selector_values(flow, tuple(values))) if values else UNSET for name, values in selectors.items()
    }
    names = tuple(name for value in namespaces for name in _namespace_names(flow, value))
    return Feed(objects.resource, *scope_of(names), replace(FIRST_LIST, **options), None, flavour)


def _key_of(entry: Ref) -> Ref | None:
    """The key that a value is stored under in a map."""
    parent = entry.parent
    if isinstance(parent, Entry) and parent.key:
        return entry.to(parent.key)
    return (
        entry.to(parent.targets[0].key) if isinstance(parent, Assign) and isinstance(parent.targets[0], Index) else None
    )


def _namespace_names(flow: Flow, value: Value) -> tuple[Value, ...]:
    if not isinstance(value, Built):
        return (value,)
    keys = flow.values(value.at, Any.KEY) if value.at.entries else (Opaque(value.at),)
    return tuple(key for key in keys if isinstance(key, Known | Opaque | Missing))
