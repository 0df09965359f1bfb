"""Which resource and namespace a typed, dynamic or metadata client is for."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kubeheft._api import find_resource
from kubeheft._clients.shared.namespaces import EVERYWHERE, Extent, extent_of, widest
from kubeheft._clients.shared.options import only_text, texts_of
from kubeheft._clients.shared.resources import (
    ANY_DISCOVERED,
    in_short_group,
    is_cluster_scoped,
    named,
    of_go_type,
    one_of,
)
from kubeheft._facts import Resource
from kubeheft._flow.control.dependence import inputs_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Built, Instance, Missing, Mode, Opaque, Value, is_empty
from kubeheft._syntax.tree import Call

_VERSION = r"V\d+(?:(?:alpha|beta)\d+)?"
_GROUP_CALL = re.compile(rf"\.(\w+?)(?:\(\)\.)?({_VERSION})(?:Interface|Client)?\(\)\.\w+\(\)$")
_DISCOVERED = re.compile(r"\.(ServerPreferred(Namespaced)?Resources|ServerGroupsAndResources)\(\)")
_TYPED_PACKAGE = re.compile(r"/(?:typed|informers)/(\w+)/(v\d\w*)\.")


class ClientTarget(NamedTuple):
    resource: Resource | None = None
    extent: Extent = Extent()
    flavour: str = "typed"  # or dynamic, metadata


def target_of(flow: Flow, client: Ref) -> ClientTarget | None:
    """The resource and namespace that a client is for, or None when nothing shows that it is a Kubernetes client."""
    found = [c for value in flow.origins(client) if isinstance(value, Opaque) and (c := _target(flow, value))]
    found = found or [
        c for v in flow.evaluate(client, (), Mode.TYPES) if isinstance(v, Opaque) and (c := _target(flow, v))
    ]
    if not found:
        return None
    return ClientTarget(one_of(c.resource for c in found), widest(c.extent for c in found), found[0].flavour)


def _target(flow: Flow, value: Opaque) -> ClientTarget | None:
    at, name = value.at, value.name
    flavour = "metadata" if "client-go/metadata" in name else "dynamic"
    if not (isinstance(at.node, Call) and name.endswith(f".{at.name}()") and at.receiver):
        declared = re.search(r"\.(\w+)Interface\(\)$", name)
        if not declared:
            return None
        if declared[1] in ("Resource", "NamespaceableResource"):
            return ClientTarget(None, EVERYWHERE if declared[1] != "Resource" else Extent(), flavour)
        resource = resource_of_accessor(declared[1], name)
        return ClientTarget(resource, EVERYWHERE if is_cluster_scoped(resource) else Extent())
    if at.name == "Namespace" and len(at.items) == 1:
        whole = target_of(flow, at.receiver) or ClientTarget(flavour=flavour)
        return ClientTarget(whole.resource, extent_of(flow, flow.values(at.items[0])), whole.flavour)
    if at.name == "Resource" and len(at.items) == 1:
        return ClientTarget(one_of(resources_of_gvr(flow, at.items[0])), EVERYWHERE, flavour)
    if len(at.items) > 1 or not re.fullmatch(r"[A-Z]\w*(s|Endpoints|ata)", at.name):
        # A client that is written by hand may name its accessors in the singular.
        is_accessor = [item.name for item in at.items] == ["NamespaceAll"]
        return ClientTarget(resource_of_accessor(at.name, name), EVERYWHERE) if is_accessor else None
    extent = extent_of(flow, flow.values(at.items[0])) if at.items else EVERYWHERE
    return ClientTarget(resource_of_accessor(at.name.lower(), name), extent)


def resource_of_accessor(name: str, chain: str) -> Resource:
    """The resource that an accessor names. The `chain` that reached it shows the group: `….CoreV1().Pods()`."""
    found = _GROUP_CALL.search(chain) or _TYPED_PACKAGE.search(chain)
    if found:
        return in_short_group(name, found[1].lower(), found[2].lower())
    return in_short_group(name, None)


def resources_of_gvr(flow: Flow, gvr: Ref) -> list[Resource | None]:
    """The resources that a schema.GroupVersionResource may name."""
    return [resource for value in flow.values(gvr) for resource in _gvr(flow, value)]


def _gvr(flow: Flow, value: Value) -> list[Resource | None]:
    at = value.at
    if isinstance(value, Built):
        groups = flow.values(at, "Group")
        group = "" if all(map(is_empty, groups)) else only_text(groups)
        version = only_text(flow.values(at, "Version"))
        given = flow.values(at, "Resource")
        if any(_DISCOVERED.search(getattr(each, "name", "")) for each in given):
            return [ANY_DISCOVERED]
        return [named(plural, group, version) for plural in texts_of(given)] or [None]
    if isinstance(value, Opaque) and at.name == "WithResource" and at.items and at.receiver:
        chain = "".join(flow.kinds(at.receiver)[:1])
        package = re.search(r"k8s\.io/api/(\w+)/", chain)
        plurals = texts_of(flow.values(at.items[0]))
        return [in_short_group(plural, package[1] if package else "custom") for plural in plurals] or [None]
    return [] if is_empty(value) else [None]


InformerKey = tuple[str | None, str]


class Objects(NamedTuple):
    resource: Resource | None
    form: str = "typed"  # or unstructured, metadata

    @property
    def name(self) -> str | None:
        """The plural, and the group too where it is a namesake of a built-in resource."""
        if not (resource := self.resource):
            return None
        is_namesake = find_resource(resource.plural) and not find_resource(resource.plural, resource.group)
        return f"{resource.plural}.{resource.group}" if is_namesake else resource.plural

    @property
    def identity(self) -> InformerKey:
        """What a cache keeps one informer for."""
        return self.name, self.form


def objects_of(flow: Flow, ref: Ref) -> list[Objects]:
    """What kinds of API object or list an expression may be."""
    return list(dict.fromkeys(objects for _, objects in typed_values(flow, ref)))


def typed_values(flow: Flow, ref: Ref) -> list[tuple[Value, Objects]]:
    """Its declared types if they are kinds, and otherwise the objects that get there."""

    def among(values: Iterable[Value]) -> list[tuple[Value, Objects]]:
        return [(value, objects) for value in values if (objects := _objects(flow, value, ref))]

    return among(flow.evaluate(ref, (), Mode.TYPES)) or among(_examples(flow, ref))


def _examples(flow: Flow, ref: Ref) -> Iterator[Value]:
    for value in flow.values(ref):
        if name_of_type(value).startswith("reflect.New()"):  # of the type of some other object
            models = (each for each in inputs_of(value.at) if type(each) is Call and each.name in ("TypeOf", "ValueOf"))
            yield from (found for each in models for found in flow.values(value.at.to(each.items[0])))
        else:
            yield from flow.evaluate(value.at, (), Mode.TYPES) if isinstance(value, Missing) else (value,)


def name_of_type(value: Value) -> str:
    return value.type if isinstance(value, Built) else value.name if isinstance(value, Opaque) else ""


def _objects(flow: Flow, value: Value, ref: Ref) -> Objects | None:
    if isinstance(value, Instance):
        is_struct = flow.types.is_concrete(value.scope)
        return (
            Objects(of_go_type(f"{value.scope.file.folder.replace('k8s.io/', '')}.{value.scope.node.name}"))
            if is_struct
            else None
        )
    name = name_of_type(value).removesuffix(".Items[]")  # an item is of the kind of its list
    if re.search(r"\.(Unstructured|PartialObjectMetadata)(List)?(\(\))?$", name):
        return Objects(_stated_kind(flow, ref), "unstructured" if "Unstructured" in name else "metadata")
    is_type = isinstance(value, Built) or (
        name.endswith("()") and name.count("()") == 1 and not isinstance(value.at.node, Call)
    )
    resource = of_go_type(name) if is_type and not re.search(r"\.Object(List)?\(\)$", name) else None
    return Objects(resource) if resource else None


def _stated_kind(flow: Flow, ref: Ref) -> Resource | None:
    """The resource of an unstructured or metadata object, from SetGroupVersionKind and its kin, or TypeMeta."""
    kinds: list[tuple[str, str | None]] = [(kind, None) for kind in texts_of(flow.values(ref, "TypeMeta", "Kind"))]
    holders = [ref, *(value.at for value in flow.values(ref))]
    for scope in dict.fromkeys(holder.scope for holder in holders):
        names = {h.text.lstrip("&") for h in holders} | {
            h.to(t).text for h in holders for t in getattr(h.to(h.parent or h.node).parent, "targets", ())
        }
        for call in kind_setters(Ref(scope.node, scope, ref.frame)):
            if call.receiver and call.receiver.text in names and call.items:
                kinds += _kinds_set_by(flow, call)
    return one_of(named(kind.removesuffix("List"), group) for kind, group in kinds) if kinds else None


def kind_setters(ref: Ref) -> list[Ref]:
    """The calls in the function of `ref` that give an object its kind."""
    return [ref.to(call) for call in ref.scope.index.calls if call.name in ("SetKind", "SetGroupVersionKind")]


def _kinds_set_by(flow: Flow, call: Ref) -> list[tuple[str, str | None]]:
    given = call.items[0]
    if call.name == "SetKind":
        return [(kind, None) for kind in texts_of(flow.values(given))]
    groups = flow.values(given, "Group")
    group = "" if all(map(is_empty, groups)) else only_text(groups)
    with_kind = [v.at.items[0] for v in flow.values(given) if v.at.name == "WithKind" and v.at.items]
    return [
        (kind, group)
        for kind in texts_of([*flow.values(given, "Kind"), *(v for k in with_kind for v in flow.values(k))])
    ]
