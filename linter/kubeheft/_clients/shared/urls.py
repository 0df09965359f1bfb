"""Reads API paths and query strings that code puts together by hand."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from kubeheft._clients.shared.resources import named, part_of
from kubeheft._facts import Resource
from kubeheft._holes import HOLE

PARAMETERS = {
    "resourceVersion": "resource_version",
    "resourceVersionMatch": "resource_version_match",
    "limit": "limit",
    "continue": "continue_token",
    "fieldSelector": "field_selector",
    "labelSelector": "label_selector",
    "allowWatchBookmarks": "allow_watch_bookmarks",
    "sendInitialEvents": "send_initial_events",
    "shardSelector": "shard_selector",
}
_GAP = "\0"  # HOLE has a question mark of its own
_PATH = re.compile(
    r"(?:^|/|\0)(?:api/v1|apis/(?P<group>[^/]+)/(?P<version>v\d\w*|\0))(?P<watch>/watch)?"
    r"(?:/namespaces/(?P<namespace>[^/]+)(?=/[^/]))?/(?P<plural>[a-z0-9]+|\0)(?:/(?P<name>[^/]+)(?:/(?P<subresource>status|scale|log|proxy)(?:(?<=proxy)/.*)?)?)?"
    r"/?(?P<open>\0)?$"
)


class Url(NamedTuple):
    resource: Resource | None
    namespace: str | None
    names_one: bool
    query: dict[str, str]
    open_ended: bool  # more parameters may follow at run time


def parse_url(text: str) -> Url | None:
    path, _, query = text.replace(HOLE, _GAP).partition("?")
    if not (found := _PATH.search(path)):
        return None
    group, version = (None if _GAP in part else part for part in (found["group"] or "", found["version"] or "v1"))
    resource = None if found["plural"] == _GAP else named(found["plural"], group, version)
    resource = part_of(resource, found["subresource"])
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    parameters = {key: unquote(value).replace(_GAP, HOLE) for key, _, value in pairs if _GAP not in key}
    parameters |= {"watch": "true"} if found["watch"] else {}
    open_ended = bool(found["open"]) or any(_GAP in key for key, _, _ in pairs)
    namespace = found["namespace"] and found["namespace"].replace(_GAP, HOLE)
    return Url(resource, namespace, bool(found["name"]), parameters, open_ended)


def meant_parameter(written: str) -> str | None:
    """The query parameter that a misspelt one stands for."""
    squeezed = re.sub(r"[-_]", "", written).lower()
    return next(
        (name for name in PARAMETERS if name != written and squeezed in (name.lower(), name.lower() + "s")), None
    )
