"""The requests that kube-apiserver refuses, and why."""

import re
from functools import lru_cache

from kubeheft._api import find_resource, selectable_fields
from kubeheft._facts import Resource
from kubeheft._holes import HOLE
from kubeheft._server.cluster import Cluster
from kubeheft._server.query import Query
from kubeheft._server.resources import key_of
from kubeheft._server.routes import has_watch_cache, replays
from kubeheft._server.selectors import SelectorError, parse_fields, parse_labels
from kubeheft._server.shards import shard_share
from kubeheft._server.versions import Server

_MATCHES = ("Exact", "NotOlderThan")


def rejection(query: Query, server: Server, cluster: Cluster) -> str | None:
    """Why the server refuses a query, whatever its holes turn out to hold. None if it may accept it."""
    problem = _problem_on_any_server(query)
    if problem or query.verb == "get":
        return problem
    problem = _watch_problem(query, server) if query.verb == "watch" else _list_problem(query, server)
    selects = query.label_selector or query.field_selector or query.shard_selector
    return problem or (_selector_problem(query, server, cluster) if selects else None)


def accepted_fields(resource: Resource, server: Server, cluster: Cluster) -> tuple[str, ...]:
    """The fields that a selector is known to be able to name."""
    if built_in := find_resource(resource.plural, resource.group):
        return tuple(field for field, since in selectable_fields(built_in).items() if server.minor >= since)
    declared = cluster.collection(resource).selectable_fields if server.has("custom_field_selectors") else ()
    return ("metadata.name", "metadata.namespace", *declared)


@lru_cache(maxsize=100)
def _problem_on_any_server(query: Query) -> str | None:
    return _path_problem(query) or _number_problem(query)


def _path_problem(query: Query) -> str | None:
    resource, built_in = query.resource, query.built_in
    if query.from_code or resource is None or HOLE in resource.plural:
        return None
    if resource.group == "" and not built_in:
        return f"the core group has no resource {resource.plural!r}"
    if not built_in:
        return None
    if resource.plural != built_in.plural:
        return f"a URL names this resource {built_in.plural!r}"
    if query.namespace and not built_in.namespaced:
        return f"{built_in.plural} do not belong to a namespace"
    if query.name and built_in.namespaced and not query.namespace:
        return f"a get of one of the {built_in.plural} needs its namespace"
    return None


def _number_problem(query: Query) -> str | None:
    version, limit = query.resource_version, query.limit
    if _known(version) and not (re.fullmatch(r"[0-9]{1,20}", version) and int(version) < 2**64):
        return f"resourceVersion {version!r} is not a number"
    if query.verb != "get" and _known(limit) and not re.fullmatch(r"[-+]?[0-9]{1,19}", limit):
        return f"limit {limit!r} is not a number"
    return None


def _list_problem(query: Query, server: Server) -> str | None:
    version, match = query.resource_version, query.resource_version_match
    if _known(query.send_initial_events) and server.has("send_initial_events_parameter"):
        return "sendInitialEvents is only allowed on a watch"
    if _known(match):
        if not version:
            return "resourceVersionMatch needs a resourceVersion"
        if query.continue_token:
            return "resourceVersionMatch is not allowed with a continue token"
        if match not in _MATCHES:
            return f"resourceVersionMatch must be Exact or NotOlderThan, not {match!r}"
        if match == "Exact" and version == "0":
            return 'resourceVersionMatch=Exact is not allowed with resourceVersion "0"'
    if query.continue_token and _known(version) and version != "0":
        return 'a continue token is not allowed with a resourceVersion other than "0"'
    return None


def _watch_problem(query: Query, server: Server) -> str | None:
    match = query.resource_version_match
    if query.continue_token and server.has("watch_list_gate") and replays(query, server):
        return "a continue token is not allowed on a watch that starts with the existing objects"
    if not (query.send_initial_events and server.has("send_initial_events_parameter")):
        if not _known(match):
            return None
        if query.send_initial_events:
            return "this release has no watch-list, and refuses resourceVersionMatch on a watch"
        return "resourceVersionMatch is not allowed on a watch without sendInitialEvents"
    if HOLE in query.send_initial_events:
        return None
    if HOLE not in match and match != "NotOlderThan":
        return "sendInitialEvents needs resourceVersionMatch=NotOlderThan"
    if query.continue_token:
        return "resourceVersionMatch is not allowed with a continue token"
    if not server.has("watch_list_gate"):
        return "sendInitialEvents needs the WatchList feature gate, which is off by default in this release"
    if not server.has("watch_list") and replays(query, server) and has_watch_cache(query.resource):
        return "a watch-list needs etcd 3.4.31, 3.5.13 or later"
    return None


def _selector_problem(query: Query, server: Server, cluster: Cluster) -> str | None:
    try:
        parse_labels(query.label_selector)
        terms = parse_fields(query.field_selector)
        if server.has("shard_selectors"):
            shard_share(query.shard_selector)
    except SelectorError as error:
        return str(error)
    resource = query.resource
    # Outside the built-in kinds, a definition or an aggregated API may accept any field.
    if not terms or resource is None or (query.from_code and not query.built_in):
        return None
    accepted = accepted_fields(resource, server, cluster)
    for term in terms:
        if term.key == HOLE or term.key in accepted or term.values == (term.key,) == ("",):
            continue
        problem = f"{key_of(resource)} cannot be selected by field {term.key!r}"
        if not query.built_in and server.has("custom_field_selectors"):
            return (
                f"{problem} unless their definition declares it; if it does, add it to the profile's selectable_fields"
            )
        return f"{problem}, only by {', '.join(accepted)}"
    return None


def _known(value: str) -> bool:
    return bool(value) and HOLE not in value
