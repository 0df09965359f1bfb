"""Turns the names in code into API resources."""

import re
from collections.abc import Iterable
from functools import cache

from msgspec.structs import replace

from kubeheft._api import RESOURCES, ApiResource, find_resource
from kubeheft._facts import Resource

# Where one call serves several resources, it is priced as the first of these among them.
_HEAVIEST_FIRST = ("pods", "secrets", "events", "configmaps", "replicasets", "nodes", "jobs", "deployments")
ANY_DISCOVERED = Resource("pods", "", "v1", stands_in=True)  # the heaviest of all that a server has
_VERSION = re.compile(r"v\d+((alpha|beta)\d+)?")


def builtin(resource: ApiResource, version: str | None = None) -> Resource:
    return Resource(resource.plural, resource.group, version or next(iter(resource.versions), None))


def named(name: str, group: str | None = None, version: str | None = None) -> Resource:
    """The resource with this plural, kind or short name, in the group with this full name."""
    if known := find_resource(name, group):
        return builtin(known, version)
    is_plural = name.islower() and name.endswith("s")
    return Resource(name if is_plural else plural_of(name), group, version)


def in_short_group(name: str, short_group: str | None, version: str | None = None) -> Resource:
    """The resource with this plural or kind, in a group named as in Go packages, by its first label: `rbac`."""
    if short_group == "metrics" and (measured := re.fullmatch(r"(pod|node)metrics(es)?", name.lower())):
        return Resource(f"{measured[1]}s", "metrics.k8s.io", version)
    for known in RESOURCES:
        same_name = name.lower() in (known.plural, known.kind.lower())
        if same_name and short_group in (None, known.group.partition(".")[0] or "core", "extensions"):
            return builtin(known, version)
    plural = name.lower() if name.islower() else plural_of(name)
    # A custom resource must not pass for the built-in one of the same name.
    return Resource(plural, short_group if find_resource(plural) else None, version)


@cache
def of_go_type(qualified: str) -> Resource | None:
    """The resource of a Go type, if it has one: `k8s.io/api/core/v1.PodList` gives pods."""
    package, _, kind = qualified.removesuffix("()").rpartition(".")
    steps = package.split("/")
    if not kind[:1].isupper() or "apimachinery" in package or package.endswith("controller-runtime/pkg/client"):
        return None
    version = steps[-1] if _VERSION.fullmatch(steps[-1]) else None
    group = steps[-2] if version and len(steps) > 1 else steps[-1]
    return in_short_group(
        kind.removesuffix("List") or kind, group if "k8s.io/" in package else f"{group}.custom", version
    )


def plural_of(kind: str) -> str:
    word = kind.lower()
    if word.endswith(("s", "x", "ch", "sh")):
        is_plural = re.search(r"[a-z][^aiosu]s$", kind)  # as Endpoints is, and Ingress, Redis and DNS are not
        return word if is_plural else word + "es"
    return word[:-1] + "ies" if re.search(r"[^aeiou]y$", word) else word + "s"


def is_cluster_scoped(resource: Resource | None) -> bool:
    known = find_resource(resource.plural, resource.group) if resource and resource.group is not None else None
    return bool(known and not known.namespaced)


def part_of(resource: Resource | None, subresource: str | None) -> Resource | None:
    return replace(resource, subresource=subresource) if resource and subresource else resource


def one_of(resources: Iterable[Resource | None]) -> Resource | None:
    """The resource of a call that may be for any of these."""
    distinct = list(dict.fromkeys(resources))
    if len({resource and resource.plural for resource in distinct}) == 1:
        return distinct[0]
    heavy = (
        replace(r, stands_in=True)
        for plural in _HEAVIEST_FIRST
        for r in distinct
        if r and r.plural == plural and r.group in ("", "apps", "batch")
    )
    return next(heavy, None)
