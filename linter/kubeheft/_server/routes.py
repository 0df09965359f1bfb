"""Who answers a request that the server accepts: the watch cache, or etcd."""

from typing import Literal

from msgspec import Struct

from kubeheft._facts import Resource
from kubeheft._holes import HOLE
from kubeheft._server.query import Query, is_true
from kubeheft._server.resources import key_of
from kubeheft._server.versions import Server

USUAL_PAGE = 500  # client-go's page size; stands for a limit whose value is not known


class Route(Struct, frozen=True):
    served_by: Literal["etcd", "cache"]
    reason: str
    limit: int = 0  # the page size that the server keeps to; 0 is none


def has_watch_cache(resource: Resource | None) -> bool:
    return resource is None or key_of(resource) != "events"


def is_proxied(resource: Resource | None) -> bool:
    """Whether it is of a metrics API, which another server answers from memory while kube-apiserver relays it."""
    return resource is not None and f".{resource.group}".endswith(".metrics.k8s.io")


def asked_limit(query: Query) -> int:
    if query.verb == "get" or not query.limit:
        return 0
    return USUAL_PAGE if HOLE in query.limit else max(int(query.limit), 0)


def replays(query: Query, server: Server) -> bool:
    """Whether a watch starts by sending every object that exists."""
    if query.send_initial_events and server.has("send_initial_events_parameter"):
        return is_true(query.send_initial_events)
    return query.resource_version in ("", "0")


def route(query: Query, server: Server) -> Route:
    limit = asked_limit(query) if query.verb == "list" else 0
    if is_proxied(query.resource):
        return Route("cache", "the metrics server answers from its own memory")
    if not has_watch_cache(query.resource):
        return Route("etcd", "Events have no watch cache", limit)
    if query.verb == "list":
        return _route_list(query, server, limit)
    if query.verb == "get" and not query.resource_version:
        if server.has("consistent_get_from_cache"):
            return Route("cache", "the watch cache serves a consistent get, unless the resource is encrypted at rest")
        return Route("etcd", "a get with no resourceVersion reads its key from etcd")
    if query.verb == "watch" and not query.resource_version and server.has("unversioned_watch_from_etcd"):
        return Route("etcd", "this patch release sends a watch with no resourceVersion to etcd")
    return Route("cache", f"the watch cache serves this {query.verb}")


def _route_list(query: Query, server: Server, limit: int) -> Route:
    version, match = query.resource_version, query.resource_version_match
    if query.continue_token:
        # Over an old etcd the first page comes from etcd, at a revision that the cache has not seen.
        if not (server.has("cache_snapshots") and server.has("consistent_list_from_cache")):
            return Route("etcd", "pages after the first are read from etcd", limit)
        return Route("cache", "a snapshot of the watch cache serves later pages", 0 if version == "0" else limit)
    if not version:
        if server.has("consistent_list_from_cache"):
            return Route("cache", "the watch cache serves a consistent list", limit)
        if server.has("cache_answers_pages"):
            return Route("etcd", "etcd is too old for the watch cache to serve a consistent list", limit)
        return Route("etcd", "a list with no resourceVersion is read from etcd", limit)
    if version == "0":
        return Route("cache", 'the watch cache serves resourceVersion "0"' + (" and ignores limit" if limit else ""))
    if match == "Exact" or (limit and not match):
        if server.has("cache_snapshots"):
            return Route("cache", "a snapshot of the watch cache serves a recent exact resourceVersion", limit)
        return Route("etcd", "a list at an exact resourceVersion is read from etcd", limit)
    if limit and not server.has("cache_answers_pages"):
        return Route("etcd", "the watch cache of this release cannot serve a page", limit)
    return Route("cache", "the watch cache serves a list that is not older than a resourceVersion", limit)
