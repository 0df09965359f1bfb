"""API paths sent through `call_api`, requests, httpx, aiohttp or urllib."""

import re
from collections.abc import Iterator
from functools import partial

from kubeheft._api import find_resource
from kubeheft._clients.python.shared.keywords import is_true
from kubeheft._clients.reader import Reader, calls_in, explain, place_of
from kubeheft._clients.shared.callers import for_each_caller, is_crowded
from kubeheft._clients.shared.options import is_absent, options_of, texts_of
from kubeheft._clients.shared.urls import PARAMETERS, Url, meant_parameter, parse_url
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import Fact, Library, Mistake, Request, Unresolved
from kubeheft._flow.evaluate.operations import spellings
from kubeheft._flow.evaluate.standard import library_name
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Built, Known, Missing, Mode, Opaque, Values, Wildcard, opaque
from kubeheft._holes import HOLE
from kubeheft._prefilter import may_matter

HTTP = Library(
    "HTTP",
    "python",
    any_version="resourceVersion=0",
    paging="the limit and continue parameters",
    field_selector="a fieldSelector parameter",
    label_selector="a labelSelector parameter",
    metadata_only="an Accept header for PartialObjectMetadataList",
    informer="one list followed by watch=true",
    recipes="http",
    resume="a resourceVersion parameter",
    bookmarks="allowWatchBookmarks=true",
)

_LIBRARIES = ("requests", "httpx", "aiohttp", "urllib")
# Where each call takes the URL and the method.
_SENDERS = {
    "get": (0, None),
    "urlopen": (0, None),
    "Request": (0, None),
    "request": (1, 0),
    "stream": (1, 0),
    "call_api": (0, 1),
}
_API_PATHS = (b"api/v1", b"apis/")
_SENDING = tuple(name.encode() for name in _LIBRARIES)
_LOOKS_LIKE_HTTP = re.compile(r"(?i)/|url|uri|path|endpoint|params|http|requests|session|client")
_KUBERNETES = (b"kube", b"Kube", b"KUBE", b"k8s", b"K8s", b"K8S")


def find(reader: Reader, file: File) -> Iterator[Fact]:
    flow, data = reader.flow, file.source.data
    has_paths = file.has_any(*_API_PATHS, b"timeoutSeconds")
    if (
        not has_paths
        and not file.has_any(b"call_api")
        and not (file.has_any(*_SENDING) and _has_paths(reader) and file.has_any(*_KUBERNETES))
    ):
        return
    for call in calls_in(file, _SENDERS) if may_matter(data) else ():
        url_at, method_at = _SENDERS[call.name]
        if call.name == "call_api" and call.items and flow.spellings(call.items[0]) == ["GET"]:
            url_at, method_at = 1, 0
        # Nearly every `get` is a dict's.
        if call.name == "get" and not any(map(_LOOKS_LIKE_HTTP.search, (*call.names, *call.strings))):
            continue
        is_client = call.receiver and re.search(r"(?i)session|client|http|api", call.receiver.name)
        name = library_name(flow, call, Mode.TYPES if is_client else Mode.CLASSES)
        if name.startswith(_LIBRARIES) or (name and call.name == "call_api") or (name.startswith("?") and has_paths):
            methods = [text.upper() for text in texts_of(flow.argument(call, method_at, "method"))]
            if "GET" in methods or (method_at is None and not methods):
                yield from for_each_caller(flow, call, partial(_requests, reader, url_at))


@remembered
def _has_paths(reader: Reader) -> bool:
    holding = reader.flow.sources.files_holding
    return not set(holding(*_API_PATHS)).isdisjoint(holding(*_KUBERNETES))


def _requests(reader: Reader, url_at: int, call: Ref) -> Iterator[Fact]:
    flow = reader.flow
    values = flow.argument(call, url_at, "resource_path" if call.name == "call_api" else "url")
    variants: dict[object, list[tuple[str, Url]]] = {}
    for text in (value.value for value in values if isinstance(value, Known) and isinstance(value.value, str)):
        url = parse_url(re.sub(r"\{\w+\}", HOLE, text))
        if url and _is_kubernetes(url, text, call):
            variants.setdefault((url.resource, url.namespace is None, url.names_one), []).append((text, url))
    if not variants and call.entries and _is_watch(flow, call):  # of a kind that only a library's users know
        yield _request(reader, call, [Url(None, HOLE, False, {}, False)])
    elif not variants and _may_hide_a_path(flow, call, values):
        yield Unresolved(place_of(call))
    for alike in variants.values():
        yield _request(reader, call, [url for _, url in alike])


def _may_hide_a_path(flow: Flow, call: Ref, url: Values) -> bool:
    """Whether a URL that shows no API path may have one, for one of many callers or as `call_api` sends it."""
    if not any(HOLE in text for text in spellings(url)):
        return False
    most = 1 if call.scope.file.has_any(*_API_PATHS) else flow.language.most_callers
    is_in_helper = not call.frame and call.scope.parameters and len(flow.uses.callers(call.scope)) > most
    return (
        bool(is_in_helper) or is_crowded(url) or (HOLE in spellings(url) and flow.callee(call).startswith("kubernetes"))
    )


def _is_watch(flow: Flow, call: Ref) -> bool:
    """Whether the parameters of a call can only be those of a Kubernetes watch."""
    beside = _parameters(flow, call)
    return is_true(beside.get("watch", ())) and not beside.keys().isdisjoint(("timeoutSeconds", *PARAMETERS))


def _is_kubernetes(url: Url, text: str, call: Ref) -> bool:
    """Whether a URL is one of the Kubernetes API. Many other APIs live under /api/v1."""
    resource = url.resource
    is_builtin = bool(resource and resource.group is not None and find_resource(resource.plural, resource.group))
    in_context = call.name == "call_api" or "kube" in text or call.scope.file.has_any(*_KUBERNETES)
    if "apis/" in text:
        return is_builtin or (in_context and bool(resource or url.namespace))
    if resource is None:
        return in_context and bool(url.namespace)
    return is_builtin and (in_context or bool(url.namespace) or resource.plural in ("pods", "configmaps"))


def _parameters(flow: Flow, call: Ref) -> dict[str, Values]:
    """The query parameters given beside the URL, as a dict or as pairs. The key `*` stands for any out of sight."""
    position, keyword = (3, "query_params") if call.name == "call_api" else (None, "params")
    containers = flow.argument(call, position, keyword)
    if is_absent(containers):
        return {}
    if not all(isinstance(value, Built) or is_absent((value,)) for value in containers):
        return {"*": opaque(call, ("?",))}
    found: dict[str, Values] = {}
    for pair in (value.at for value in flow.argument(call, position, keyword, Wildcard.ITEM)):
        if len(pair.elements) == 2:
            found |= dict.fromkeys(texts_of(flow.values(pair, 0)), flow.values(pair, 1))
    if found:
        return found
    keys = {*PARAMETERS, *PARAMETERS.values(), "watch", *texts_of(flow.argument(call, position, keyword, Wildcard.KEY))}
    by_key = {key: flow.argument(call, position, keyword, key) for key in sorted(keys)}
    return {
        key: values
        for key, values in by_key.items()
        if not is_absent(values)
        and not all(isinstance(v, Opaque) and v.at.node in (c.at.node for c in containers) for v in values)
    }


def _request(reader: Reader, call: Ref, urls: list[Url]) -> Request:
    flow, first = reader.flow, urls[0]
    beside = _parameters(flow, call)

    def sent(key: str) -> Values:
        if key in beside:
            return beside[key]
        unseen = opaque(call, ("?",))[0]
        return tuple(
            Known(call, url.query[key])
            if key in url.query
            else unseen
            if url.open_ended or "*" in beside
            else Missing(call)
            for url in urls
        )

    given = {name: sent(key) for key, name in PARAMETERS.items() if not first.names_one or name == "resource_version"}
    given = {
        name: tuple(
            Known(v.at, "0") if name == "resource_version" and getattr(v, "value", None) == 0 else v for v in values
        )
        for name, values in given.items()
    }
    written = dict.fromkeys([*beside, *(key for url in urls for key in url.query)])
    request = Request(
        place=place_of(call),
        library=HTTP,
        verb="watch" if is_true(sent("watch")) else "get" if first.names_one else "list",
        resource=first.resource,
        scope="cluster" if first.namespace is None else "namespace",
        namespace=first.namespace if first.namespace and HOLE not in first.namespace else None,
        options=options_of(given),
        metadata_only="PartialObjectMetadata" in "".join(texts_of(flow.argument(call, None, "headers", "Accept"))),
        via=explain(call, ()),
        mistakes=tuple(
            Mistake("misspelt-parameter", place_of(call), key, meant)
            for key in written
            if (meant := meant_parameter(key))
        ),
    )
    return sent_at(request, call, call.items[:2] if first.namespace else ())
