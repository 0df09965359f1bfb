"""Completes a request with how often it is sent and what becomes of its result."""

from collections.abc import Sequence

from msgspec.structs import replace

from kubeheft._clients.reader import Reader
from kubeheft._clients.resources import is_cluster_scoped
from kubeheft._clients.usage.repeats import repeats_of
from kubeheft._clients.usage.results import Result
from kubeheft._clients.usage.retries import tight_retry
from kubeheft._facts import Request
from kubeheft._flow.scopes import Ref


def with_usage(
    reader: Reader,
    request: Request,
    call: Ref,
    identity: Sequence[Ref] = (),
    holders: Sequence[Ref] | None = None,
    iterable: bool = False,
) -> Request:
    """`identity` say what the request is about. `holders` hold its result, where that is not the call itself."""
    flow = reader.flow
    if is_cluster_scoped(request.resource):
        request = replace(request, scope="cluster", namespace=None)
    if request.source != "live" or (request.verb == "get" and reader.gets != "followed"):
        return request
    repeats = repeats_of(flow, call, identity, is_watch=request.verb == "watch")
    request = replace(request, repeats=repeats)
    if request.verb == "watch":
        reopened = next((repeat.place for repeat in repeats[:1] if repeat.kind in ("forever", "timer", "wait")), None)
        long_lived = request.long_lived or (reopened is not None and repeats[0].kind != "wait")
        return replace(request, tight_retry=tight_retry(flow, call), reopened=reopened, long_lived=long_lived)
    result = Result(flow, call, [call] if holders is None else holders, iterable)
    if request.verb == "get":
        return replace(request, feeds_write=result.feeds_write())
    token = request.options.continue_token
    paged = request.paged or bool(token.values)
    unsure = token.unknown or (request.options.limit.values and result.reads_token())
    return replace(
        request,
        paged=True if paged else None if unsure else False,
        tight_retry=tight_retry(flow, call),
        waste=result.waste(),
        feeds_write=result.feeds_write(),
    )
