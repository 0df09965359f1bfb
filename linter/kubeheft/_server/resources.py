"""What the model calls a resource, and how the server keeps its objects."""

from functools import cache
from typing import Literal

from kubeheft._api import find_resource
from kubeheft._facts import Resource

# built-in: a Go struct, stored as protobuf. custom: nested maps, stored as JSON.
Family = Literal["built-in", "custom"]


@cache
def key_of(resource: Resource) -> str:
    """The name of a resource in a profile: `pods`, `deployments.apps`."""
    plural, group = resource.plural, resource.group
    if known := find_resource(plural, group):
        plural, group = known.plural, known.group
    if not group or (plural, group) == ("events", "events.k8s.io"):  # two views of the same stored objects
        return plural
    return f"{plural}.{group}"


def resource_of(key: str) -> Resource:
    plural, _, group = key.partition(".")
    return Resource(plural, group or None)


def family_of(resource: Resource | None) -> Family:
    return "built-in" if resource and find_resource(resource.plural, resource.group) else "custom"


def holds_binary(resource: Resource | None) -> bool:
    """Whether its data is byte slices, which Go copies with the object where it would share strings."""
    return resource is not None and key_of(resource) in ("secrets", "controllerrevisions.apps")
