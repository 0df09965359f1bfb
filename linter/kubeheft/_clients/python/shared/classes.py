"""Which resource a class of kr8s, lightkube or pykube stands for."""

from kubeheft._clients.shared.options import only_text, texts_of
from kubeheft._clients.shared.resources import ANY_DISCOVERED, named, one_of, part_of
from kubeheft._facts import Resource
from kubeheft._flow.flow import Flow
from kubeheft._flow.values import Instance, Known, Mode, Opaque, TypeValue, Value, Values, is_empty

# Where the factories of classes take the kind, and the plural.
_FACTORIES = {
    "new_class": (0, 6),
    "object_factory": (2, None),
    "create_namespaced_resource": (2, 3),
    "create_global_resource": (2, 3),
}
# Where the server's APIResourceList names a resource, whichever library fetched it.
_IN_DISCOVERY = (".resources[].name", ".resources[].kind", ".api_resources()[].name", ".api_resources()[].kind")
_NO_KIND = ("APIObject", "NamespacedAPIObject", "APIObjectSyncMixin", "Api", "Client", "AsyncClient", "HTTPClient")


def resource_of(flow: Flow, values: Values) -> Resource | None:
    """The resource that a class stands for, or a string such as `pods` or `deployments.apps`."""
    return one_of([_resource(flow, value) for value in values if not is_empty(value)] or [None])


def is_discovered(value: Value) -> bool:
    return isinstance(value, Opaque) and value.name.endswith(_IN_DISCOVERY)


def _resource(flow: Flow, value: Value) -> Resource | None:
    if isinstance(value, Known):
        short, _, group = "".join(texts_of([value])).partition("/")[0].partition(".")
        return named(short, group or None) if short else None
    if isinstance(value, TypeValue | Instance):
        for attribute in ("endpoint", "plural", "kind"):
            if name := only_text(flow.members.select([value], (attribute,), Mode.VALUES)):
                version = only_text(flow.members.select([value], ("version",), Mode.VALUES))
                return named(name, version.rpartition("/")[0] if version else None)
        return one_of([_resource(flow, base) for base in flow.types.library_bases(value.scope)] or [None])
    if not isinstance(value, Opaque):
        return None
    if is_discovered(value):
        return ANY_DISCOVERED
    if value.at.name == "type" and len(value.at.items) == 3:
        return resource_of(flow, flow.values(value.at.items[2], "endpoint"))
    if value.at.name in _FACTORIES and value.name.endswith("()"):
        kind_at, plural_at = _FACTORIES[value.at.name]
        kinds = flow.argument(value.at, kind_at, "kind")
        if any(map(is_discovered, kinds)):
            return ANY_DISCOVERED
        name = only_text(flow.argument(value.at, plural_at, "plural")) or only_text(kinds)
        groups = [text for text in texts_of(v for item in value.at.items for v in flow.values(item)) if "." in text]
        return named(name.partition(".")[0], groups[0].partition("/")[0] if groups else None) if name else None
    # An object is of the class that it was built or fetched with: `pykube.Pod.objects().get()`.
    library, *steps = value.name.replace("()", "").split(".")
    classes = [
        step for step in (steps if library in ("pykube", "kr8s", "lightkube") else steps[-1:]) if step[:1].isupper()
    ]
    if not classes or library == "?" or not classes[0].isidentifier() or classes[0] in _NO_KIND:
        return None
    return part_of(named(classes[0]), "".join(classes[1:]).lower())  # lightkube has `Deployment.Scale`
