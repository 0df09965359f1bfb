"""Which resource a class of kr8s, lightkube or pykube stands for."""

from kubeheft._clients.shared.options import only_text, texts_of
from kubeheft._clients.shared.resources import named, one_of
from kubeheft._facts import Resource
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Instance, Known, Mode, Opaque, TypeValue, Value

# Where the factories of classes take the kind, and the plural.
_FACTORIES = {
    "new_class": (0, None),
    "object_factory": (2, None),
    "create_namespaced_resource": (2, 3),
    "create_global_resource": (2, 3),
}


def resource_of(flow: Flow, ref: Ref) -> Resource | None:
    """The resource that a class stands for, or a string such as `pods` or `deployments.apps`."""
    return one_of([_resource(flow, value) for value in flow.values(ref)])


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
    if value.at.name in _FACTORIES and value.name.endswith("()"):
        kind_at, plural_at = _FACTORIES[value.at.name]
        name = only_text(flow.argument(value.at, plural_at, "plural")) or only_text(
            flow.argument(value.at, kind_at, "kind")
        )
        groups = [text for text in texts_of(v for item in value.at.items for v in flow.values(item)) if "." in text]
        return named(name.partition(".")[0], groups[0].partition("/")[0] if groups else None) if name else None
    kind = value.name.rpartition(".")[2]
    return (
        named(kind)
        if kind.isidentifier() and kind[0].isupper() and not value.name.startswith("?") and "APIObject" not in kind
        else None
    )
