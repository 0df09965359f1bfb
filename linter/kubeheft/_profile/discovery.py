"""Which resources a cluster stores."""

from msgspec import Struct

from kubeheft._api import find_resource
from kubeheft._facts import Resource
from kubeheft._profile.connection import Connection, RefusedError
from kubeheft._server import key_of


class Served(Struct, frozen=True):
    root: str  # "/apis/apps/v1"
    resource: Resource
    namespaced: bool
    built_in: bool

    def path(self, namespace: str = "") -> str:
        home = f"{self.root}/namespaces/{namespace}" if namespace else self.root
        return f"{home}/{self.resource.plural}"


class _Version(Struct):
    version: str


class _Group(Struct):
    name: str
    versions: list[_Version]  # the preferred one first


class _Groups(Struct):
    groups: list[_Group]


class _Resource(Struct, rename="camel"):
    name: str
    namespaced: bool
    verbs: list[str] | None = None
    storage_version_hash: str = ""


class _Resources(Struct):
    resources: list[_Resource] | None = None


def discover(connection: Connection) -> tuple[dict[str, Served], dict[str, str]]:
    """The resources that are safe to list, by profile key, and the reason for each that is left out."""
    served: dict[str, Served] = {}
    skipped: dict[str, str] = {}
    roots = [("", "/api/v1")]
    for each in connection.get(_Groups, "/apis").groups:
        roots += ((each.name, f"/apis/{each.name}/{version.version}") for version in each.versions)
    for group, root in roots:
        try:
            resources = connection.get(_Resources, root).resources or []
        except RefusedError as refusal:
            skipped[group or "the core group"] = str(refusal)
            continue
        for resource in resources:
            if "list" not in (resource.verbs or ()) or "/" in resource.name:
                continue
            named = Resource(resource.name, group)
            key = key_of(named)
            built_in = find_resource(resource.name, group) is not None
            # An API that computes its answers, as the metrics APIs do, may ignore `limit` and send everything.
            if "watch" in (resource.verbs or ()) and (built_in or resource.storage_version_hash):
                served.setdefault(key, Served(root, named, resource.namespaced, built_in))
            elif not built_in:
                skipped[key] = "not stored by the server, so it may not page"
    return served, skipped
