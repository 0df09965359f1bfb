"""What becomes of a request's result."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from kubeheft._clients.reader import Site
from kubeheft._clients.shared.resources import is_cluster_scoped
from kubeheft._clients.usage.fresh_reads import follows_its_write, must_be_fresh
from kubeheft._clients.usage.harmless import is_only_shown
from kubeheft._clients.usage.results import Result, names_token
from kubeheft._clients.usage.shapers import shaping_callers
from kubeheft._clients.usage.writes import as_written
from kubeheft._facts import READS, Request, Usage
from kubeheft._flow.control.loops import loops_around
from kubeheft._flow.control.state import is_same
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Opaque, Value, Values, is_empty
from kubeheft._syntax.tree import Arm, Assign, Attribute, last_name, walk

_VERSION_OF_A_LIST = re.compile(r"(?i)list\w*\(\)\.(metadata\.|ListMeta\.)?(get)?resource_?version")


def sent_at(
    request: Request,
    call: Ref,
    identity: Sequence[Ref] = (),
    holders: Sequence[Ref] | None = None,
    iterable: bool = False,
    wrapped_in: str = "",
    version: Values = (),
) -> Request:
    """The request, with the site that sends it. Its result is held by the call, unless `holders` are given."""
    if is_cluster_scoped(request.resource):
        request = replace(request, scope="cluster", namespace=None)
    site = Site(call, tuple(identity), (call,) if holders is None else tuple(holders), iterable, wrapped_in, version)
    return replace(request, sites=(site,)) if request.source in ("live", "cache") else request


def with_usage(flow: Flow, request: Request, sites: Sequence[Site]) -> Request:
    """The request, with what is done with its result. Its repeats must be known."""
    if request.verb not in READS:
        return as_written(flow, request, sites)
    if request.verb == "get":
        return (
            replace(request, usage=_together([_of_get(flow, each) for each in sites])) if request.repeats else request
        )
    first = sites[0]
    if not request.callers and not first.call.frame:
        request = replace(request, shaped_by=shaping_callers(flow, request, first.call))
    if request.verb == "watch":
        return replace(request, usage=_of_watch(request, first.call, first.version))
    usages = [_of_list(flow, each, request.options_at is not None) for each in sites]
    return replace(request, paged=_is_paged(flow, request, first.call, _result(flow, first)), usage=_together(usages))


@remembered
def _result(flow: Flow, site: Site) -> Result:
    return Result(flow, site.call, site.holders, site.iterable, site.wrapped_in)


@remembered
def _of_get(flow: Flow, site: Site) -> Usage:
    is_needed = must_be_fresh(flow, site.call, site.holders)
    return Usage(
        feeds_write=_result(flow, site).feeds_write() if is_needed is None else is_needed,
        follows_write=follows_its_write(flow, site.call, site.holders),
    )


@remembered
def _of_list(flow: Flow, site: Site, may_be_fixed: bool) -> Usage:
    call, result = site.call, _result(flow, site)
    return Usage(
        completes=any(last_name(each.type) == "ShellCompDirective" for each in call.scope.node.results),
        waste=result.waste(),
        reads_only_metadata=result.reads_only_metadata(),
        feeds_write=(feeds_write := result.feeds_write()),
        follows_write=follows_its_write(flow, call, site.holders),
        is_only_shown=feeds_write is False and may_be_fixed and is_only_shown(flow, call),
    )


def _together(usages: list[Usage]) -> Usage:
    """What holds for all the callers that send the same."""
    writes = {usage.feeds_write for usage in usages}
    return replace(
        usages[0],
        waste=usages[0].waste if len({usage.waste for usage in usages}) == 1 else None,
        reads_only_metadata=all(usage.reads_only_metadata for usage in usages),
        follows_write=any(usage.follows_write for usage in usages),
        feeds_write=True if True in writes else None if None in writes else False,
    )


def _of_watch(watch: Request, call: Ref, version: Values) -> Usage:
    kinds = ("forever", "timer", "wait", "event" if _replaces_what_is_read(call) else "")
    loop = next((repeat for repeat in watch.repeats[:1] if repeat.kind in kinds), None)
    sources, is_stale = [value for value in version if not is_empty(value)], _is_stale(call, version)
    is_listed_afresh = bool(sources) and not is_stale and all(map(_is_from_list, sources))
    return Usage(
        reopened=loop.place if loop else None,
        long_lived=watch.usage.long_lived or (loop is not None and loop.kind != "wait" and not is_listed_afresh),
        stale_version=is_stale,
    )


def _replaces_what_is_read(watch: Ref) -> bool:
    """Whether a watch is opened in the case of a select that receives from the last one."""
    kept = watch.parent.targets[0] if type(watch.parent) is Assign else None
    received = walk(*(node.test for node, _ in watch.ancestors() if type(node) is Arm))
    return any(
        kept and type(each) is Attribute and each.name == "ResultChan" and is_same(each.base, kept) for each in received
    )


def _is_paged(flow: Flow, request: Request, call: Ref, result: Result) -> bool | None:
    """Whether the code asks for the later pages of a list, or None when that cannot be told."""
    token = request.options.continue_token
    unsure = token.unknown or (request.options.limit.values and result.reads_token() and not _loops_on_token(call))
    if request.paged or not token.values:
        return request.paged or (None if unsure else False)
    # A handler with no loop serves the one page that its client asks for.
    is_served = any(each.kind == "request" for each in request.repeats)
    return None if is_served and not _is_looped(flow, call) else True


def _is_looped(flow: Flow, call: Ref) -> bool:
    """Whether a loop or a recursion may lead to the call."""
    sites = [call]
    for site in sites:
        callers = [each.site.unframed for each in flow.uses.callers(site.scope)]
        if any(loops_around(site)) or any(each.scope is site.scope for each in callers):
            return True
        sites += [each for each in callers if each not in sites]
    return False


def _is_from_list(version: Value) -> bool:
    return isinstance(version, Opaque) and bool(_VERSION_OF_A_LIST.search(version.name))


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
    return any(names_token(each) for loop in loops_around(call) if not loop.over for each in walk(loop))
