"""Completes a request with how often it is sent and what becomes of its result."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from kubeheft._clients.reader import Reader, Sketch
from kubeheft._clients.shared.resources import is_cluster_scoped
from kubeheft._clients.usage.fresh_reads import follows_its_write, must_be_fresh
from kubeheft._clients.usage.harmless import is_only_shown
from kubeheft._clients.usage.loops import is_paging
from kubeheft._clients.usage.repeats import trace_repeats
from kubeheft._clients.usage.results import Result
from kubeheft._clients.usage.retries import tight_retry
from kubeheft._clients.usage.shapers import shaping_callers
from kubeheft._facts import Request, Usage
from kubeheft._flow.control.repetition import loops_around
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Value, Values, is_empty
from kubeheft._syntax.tree import last_name


def with_usage(
    reader: Reader,
    request: Request,
    call: Ref,
    identity: Sequence[Ref] = (),
    holders: Sequence[Ref] | None = None,
    iterable: bool = False,
    wrapped_in: str = "",
    version: Values = (),
) -> Request:
    """The request, completed with how often it is sent and what becomes of its result.

    `identity` say what the request is about. `holders` hold its result, where that is not the call itself. `version` is
    what a watch starts from.
    """
    flow = reader.flow
    if is_cluster_scoped(request.resource):
        request = replace(request, scope="cluster", namespace=None)
    is_of_no_interest = request.verb == "get" and reader.gets in ("only mistakes", "what is sent")
    if request.source != "live" or is_of_no_interest or type(call) is Sketch:
        return request
    holders = [call] if holders is None else holders
    if request.verb == "get" and is_unavoidable(reader, call, holders):
        return request
    repeats, bounds = trace_repeats(reader, call, identity, request.verb)
    shaped_by = () if call.frame or request.verb == "get" else shaping_callers(flow, request, call)
    request = replace(request, repeats=repeats, bounds=bounds, shaped_by=shaped_by)
    if request.verb == "get" and not repeats:
        return request
    if request.verb == "watch":
        return replace(request, usage=_of_watch(flow, request, call, version))
    if request.verb == "get":
        is_needed = _must_be_fresh(reader, call, *holders)
        feeds_write = (
            Result(flow, call, holders, iterable, wrapped_in).feeds_write() if is_needed is None else is_needed
        )
        return replace(
            request, usage=Usage(feeds_write=feeds_write, follows_write=follows_its_write(flow, call, holders))
        )
    result = Result(flow, call, holders, iterable, wrapped_in)
    paged = _is_paged(request, call, result)
    usage = Usage(
        completes=any(last_name(each.type) == "ShellCompDirective" for each in call.scope.node.results),
        tight_retry=tight_retry(flow, call),
        waste=result.waste(),
        reads_only_metadata=result.reads_only_metadata(),
        feeds_write=(feeds_write := result.feeds_write()),
        follows_write=follows_its_write(flow, call, holders),
        is_only_shown=feeds_write is False and request.options_at is not None and is_only_shown(flow, call),
    )
    return replace(request, paged=paged, usage=usage)


def is_unavoidable(reader: Reader, get: Ref, holders: Sequence[Ref]) -> bool:
    """Whether the run has no use for a get, as only a fresh read will do. It spares tracing the rest."""
    return reader.gets == "those avoidable" and bool(_must_be_fresh(reader, get, *holders))


@remembered
def _must_be_fresh(reader: Reader, get: Ref, *holders: Ref) -> bool | None:
    return must_be_fresh(reader.flow, get, holders)


def _of_watch(flow: Flow, watch: Request, call: Ref, version: Values) -> Usage:
    loop = next((repeat for repeat in watch.repeats[:1] if repeat.kind in ("forever", "timer", "wait")), None)
    sources, is_stale = [value for value in version if not is_empty(value)], _is_stale(call, version)
    is_listed_afresh = bool(sources) and not is_stale and all(map(_is_from_list, sources))
    return Usage(
        tight_retry=tight_retry(flow, call),
        reopened=loop.place if loop else None,
        long_lived=watch.usage.long_lived or (loop is not None and loop.kind != "wait" and not is_listed_afresh),
        stale_version=is_stale,
    )


def _is_paged(request: Request, call: Ref, result: Result) -> bool | None:
    """Whether the code asks for the later pages of a list, or None when that cannot be told."""
    token = request.options.continue_token
    unsure = token.unknown or (request.options.limit.values and result.reads_token() and not _loops_on_token(call))
    return True if request.paged or token.values else None if unsure else False


def _is_from_list(version: Value) -> bool:
    return bool(
        re.search(r"(?i)list\w*\(\)\.(metadata\.|ListMeta\.)?(get)?resource_?version", getattr(version, "name", ""))
    )


def _is_stale(watch: Ref, version: Values) -> bool:
    loop = next(loops_around(watch), None)
    lists = [v.at for v in version if v.at.name.lower().startswith("list") and v.at.scope is watch.scope]
    return (
        bool(loop and version) and len(lists) == len(version) and all(loop and at.node.end < loop.start for at in lists)
    )


def _loops_on_token(call: Ref) -> bool:
    """Whether the call stands in a loop that goes by the continue token.

    Reading the token may be a check for truncation, but not in a loop that asks for the same page again.
    """
    return any(is_paging(call, loop) and not loop.over for loop in loops_around(call))
