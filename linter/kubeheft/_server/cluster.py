"""How many objects of each kind a cluster holds, and how large they are."""

from collections.abc import Mapping
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import Resource
from kubeheft._server.multiples import one_for_each
from kubeheft._server.resources import family_of, key_of
from kubeheft._server.shapes import Shape

_POD_RECORD_BYTES = 2_000  # about that of a CiliumEndpoint


class ResourceSize(Struct, frozen=True):
    """The number and size of the objects of one resource."""

    count: int
    json_bytes: int  # the mean of one object
    stored_bytes: int
    selectable_fields: tuple[str, ...] = ()  # those that a custom resource's definition declares
    changes_per_hour: float | None = None  # writes to one object, on average; None leaves it to an assumption
    shape: Shape | None = None  # the mean of one object; None leaves it to the usual one for the kind


class Cluster(Struct, frozen=True, kw_only=True):
    name: str  # a preset's, or a profile's path
    nodes: int
    namespaces: int
    collections: Mapping[str, ResourceSize]  # by `key_of`
    other_built_in: ResourceSize
    other_custom: ResourceSize  # also stands for a resource that the code does not show
    kube_version: str | None = None
    sized: frozenset[str] = frozenset()  # the keys whose size is published or measured, and not assumed

    def __hash__(self) -> int:
        return hash(self.name)  # a mapping has no hash

    def collection(self, resource: Resource | None) -> ResourceSize:
        if key := self._key(resource):
            return self.collections[key]
        if family_of(resource) != "custom":
            return self.other_built_in
        match resource and one_for_each(resource.plural):
            case "nodes":
                return replace(self.other_custom, count=self.collections["nodes"].count)
            case "pods":
                return ResourceSize(self.collections["pods"].count, _POD_RECORD_BYTES, _POD_RECORD_BYTES)
        return self.other_custom

    def is_assumed(self, resource: Resource | None) -> bool:
        return self._key(resource) not in self.sized

    def is_guess(self, resource: Resource | None) -> bool:
        """Whether the resource has no entry of its own, not even an assumed one."""
        return self._key(resource) is None

    def _key(self, resource: Resource | None) -> str | None:
        if resource is None:
            return None
        key = key_of(resource)
        if key in self.collections:
            return key
        is_unplaced = resource.group is None and family_of(resource) == "custom"
        return _by_plural(self).get(key.replace("-", "")) if is_unplaced else None


@cache
def _by_plural(cluster: Cluster) -> dict[str, str]:
    """The cluster's resource keys by their plural with no hyphens, which is how Go code spells it."""
    return {key.partition(".")[0].replace("-", ""): key for key in reversed(list(cluster.collections))}
