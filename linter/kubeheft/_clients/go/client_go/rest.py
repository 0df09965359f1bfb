"""client-go's RESTClient: `.Get().Namespace(…).Resource(…).VersionedParams(…).Do(ctx)`."""

import re
from collections.abc import Iterator
from functools import partial

from kubeheft._clients.go.shared import reflector
from kubeheft._clients.go.shared.libraries import REST_CLIENT
from kubeheft._clients.go.shared.list_options import own_literal, read_options
from kubeheft._clients.reader import Reader, calls_in, explain, place_of
from kubeheft._clients.shared.callers import for_each_caller
from kubeheft._clients.shared.namespaces import extent_of
from kubeheft._clients.shared.options import deciders, is_given, options_of, texts_of
from kubeheft._clients.shared.resources import in_short_group, one_of, part_of
from kubeheft._clients.shared.urls import PARAMETERS, meant_parameter, parse_url
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import Fact, Mistake, Request, Unresolved
from kubeheft._flow.evaluate.operations import spellings
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.values import Known, Missing, Opaque, Values
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Call

_SENDS = ("Do", "DoRaw", "Stream", "Watch")
_PATHS = ("AbsPath", "RequestURI")


def find(reader: Reader, file: File) -> Iterator[Fact]:
    if not re.search(rb"\b(Resource|AbsPath|RequestURI)\(", file.source.data):
        return
    for call in calls_in(file, _SENDS):
        if _is_read(reader.flow, call):
            yield from for_each_caller(reader.flow, call, partial(_read, reader))


def read_chain(reader: Reader, call: Ref) -> Iterator[Fact]:
    """The read that a call sends, if it ends a chain of this client."""
    if call.name in _SENDS and _is_read(reader.flow, call):
        yield from _read(reader, call)


def _is_read(flow: Flow, call: Ref) -> bool:
    steps = _steps(flow, call)
    return any(_is_get(flow, step) for step in steps) and any(step.name in ("Resource", *_PATHS) for step in steps)


def _is_get(flow: Flow, step: Ref) -> bool:
    return not step.items if step.name == "Get" else step.name == "Verb" and "GET" in texts_of(flow.argument(step, 0))


def _steps(flow: Flow, call: Ref, depth: int = 16) -> list[Ref]:
    """The calls that built the request, first to last."""
    built = flow.values(call.receiver) if call.receiver and depth and call.name != "Get" else ()
    earlier = [value.at for value in built if isinstance(value, Opaque) and isinstance(value.at.node, Call)]
    longest = max((_steps(flow, step, depth - 1) for step in earlier[:2] if step != call), key=len, default=[])
    return [*longest, call]


def _read(reader: Reader, call: Ref) -> Iterator[Fact]:
    flow = reader.flow
    steps = _steps(flow, call)
    given: dict[str, Values] = {name: (Missing(call),) for name in PARAMETERS.values()}
    namespace: Values = (Missing(call),)
    resource, names_one, is_watch = None, False, call.name == "Watch"
    mistakes, literal, subresource = [], None, ""
    for step in (step for step in steps if step.items):
        first = flow.values(step.items[0])
        if step.name == "Resource":
            group = re.search(r"\.(\w+?)V\d\w*\(\)\.RESTClient", flow.callee(call))
            resource = one_of([in_short_group(text, group and group[1].lower()) for text in texts_of(first)] or [None])
        elif step.name in ("Namespace", "NamespaceIfScoped"):
            namespace = first
        elif step.name == "Name":
            names_one = True
        elif step.name in ("SubResource", "Suffix"):
            subresource = subresource or spellings(first)[0].strip("/").partition("/")[0]
        elif step.name in ("VersionedParams", "SpecificallyVersionedParams"):
            given |= read_options(flow, partial(flow.values, step.items[0]))
            is_watch |= any(isinstance(v, Known) and v.value is True for v in flow.values(step.items[0], "Watch"))
            literal = own_literal(flow, step.items[0])
        elif step.name == "Param" and len(step.items) == 2:
            for key in texts_of(first):
                given |= {PARAMETERS[key]: flow.values(step.items[1])} if key in PARAMETERS else {}
                is_watch |= key == "watch"
                mistakes += (
                    [Mistake("misspelt-parameter", place_of(step), key, meant)]
                    if (meant := meant_parameter(key))
                    else []
                )
        elif step.name in _PATHS:
            path = "/".join(spellings(flow.values(item))[0] for item in step.items).replace("//", "/")
            if not (url := parse_url(path)):
                if any(other.name == "Resource" for other in steps):
                    continue
                yield from [Unresolved(place_of(call))] if path.startswith(HOLE) else ()
                return
            resource, names_one, namespace = url.resource, url.names_one, (Known(step, url.namespace),)
            given |= {PARAMETERS[key]: (Known(step, text),) for key, text in url.query.items() if key in PARAMETERS}
    driver = reflector.driver_of(flow, call, given)
    in_informer = bool(driver and driver.kind == "reflector")
    sent = reflector.first_request(given, is_watch) if in_informer else given
    scope, name, opening = extent_of(flow, namespace)
    request = Request(
        place=place_of(call),
        library=REST_CLIENT,
        verb="watch" if is_watch else "get" if names_one else "list",
        source="informer" if in_informer else "live",
        resource=part_of(resource, subresource),
        scope=scope,
        namespace=name,
        open_namespace=opening,
        options=options_of({"resource_version": sent["resource_version"]} if names_one else sent),
        via=explain(call, [(steps[0], "the request starts here"), *deciders(call, sent)]),
        default_limit=in_informer and not reflector.has_own_limit(given),
        paged=bool(driver) and (not in_informer or is_given(sent["continue_token"])),
        mistakes=tuple(mistakes),
        options_at=None if is_watch else literal,
    )
    yield sent_at(
        request,
        call,
        [item for step in steps for item in step.items[:1] if step.name in ("Namespace", "Resource")],
    )
