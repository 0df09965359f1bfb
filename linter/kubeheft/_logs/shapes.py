"""The shape of a request: its URI without what differs between one sending and the next."""

import re
from functools import lru_cache

from msgspec.structs import replace

from kubeheft._errors import InputError
from kubeheft._holes import HOLE
from kubeheft._server import Query, parse_url

LONGEST_URI = 8192
# Versions, tokens, timeouts and the names in a field selector. Opening with one sign makes the search quick.
_VOLATILE = re.compile(
    r"[=%](?:(?<=Version=)[1-9]\d*+|(?:(?<=continue=)|(?<=timeout=)|(?<=Seconds=))[^&]++"
    r"|(?:(?<=[nN]ame%)|(?<=uid%)|(?<=namespace%))3D[\w.-]++)"
)
_NAMES_ONE = re.compile(r"((?:[nN]ame|uid|namespace)(?:!=|==|=))[^,]+")
_LABEL_VALUE = re.compile(r"(?<==)[^,=]+|(?<=\()[^()]*(?=\))")


@lru_cache(maxsize=10_000)
def outline_of(path: str) -> tuple[str, str | None, str] | None:
    """A path without its names, with the namespace and the resource. None for the likes of /healthz.

    This and `steady_part` are a quick first cut: requests that agree in both have the same shape.
    """
    parts = path.split("/")
    at = 3 if path.startswith("/api/") else 4 if path.startswith("/apis/") else len(parts)
    if len(parts) > at and parts[at] == "watch":
        at += 1
    if len(parts) <= at:
        return None
    namespace = None
    if len(parts) > at + 2 and parts[at] == "namespaces" and parts[at + 2] not in ("status", "finalize"):
        namespace, parts[at + 1] = parts[at + 1], "-"
        at += 2
    if len(parts) > at + 1 and parts[at + 1]:
        parts[at + 1] = "-"
    return "/".join(parts), namespace, parts[at]


@lru_cache(maxsize=10_000)
def steady_part(query: str) -> str:
    return _VOLATILE.sub("=-", query)


def query_of(uri: str) -> Query | None:
    try:
        return parse_url(uri)
    except (InputError, ValueError):
        return None


def shape_of(query: Query) -> Query:
    version = query.resource_version
    return replace(
        query,
        namespace=query.namespace and HOLE,
        name=query.name and HOLE,
        resource_version=version if version in ("", "0") else HOLE,
        continue_token=query.continue_token and HOLE,
        field_selector=_NAMES_ONE.sub(rf"\1{HOLE}", query.field_selector),
        label_selector=_LABEL_VALUE.sub(HOLE, query.label_selector),
        shard_selector=query.shard_selector and HOLE,
    )


def verb_of(uri: str) -> str:
    """The verb of a URI that is taken to be read."""
    query = query_of(uri[:LONGEST_URI])
    return query.verb if query else "get"
