"""Reads a wrapper's call once for each of its callers, where they make it send different things."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from msgspec.structs import astuple, replace

from kubeheft._clients.reader import place_of
from kubeheft._facts import Fact, Informer, Option, Request, Via, bounds_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Frame, Invocation, Ref

F = TypeVar("F", bound=Fact)
_Chain = tuple[Invocation, ...]
_MOST_CALLS_OUT = 3
_MOST_CALLERS_OF_A_HELPER = 200
_MOST_CALLERS = 24  # at one level, for their own callers to be read too


def for_each_caller(flow: Flow, call: Ref, read: Callable[[Ref], Iterable[F]]) -> list[F]:
    """The facts of a call, with one for each different thing that its callers make it send.

    `read` gives the facts of the call as some chain of callers reaches it.
    """
    whole = list(read(call))
    if call.frame or len(whole) != 1 or not _may_differ(whole[0], call):
        return whole
    by_shape: dict[object, list[F]] = {}
    for fact in _by_chain(flow, call, read, whole):
        by_shape.setdefault(_shape(fact), []).append(fact)
    merged = list(map(_merged, by_shape.values()))
    return merged if len(merged) > 1 or any(_bounds(each) != _bounds(whole[0]) for each in merged) else whole


def for_each_naming_caller(flow: Flow, call: Ref, read: Callable[[Ref], Iterable[F]]) -> list[F]:
    """The facts of a call in a general helper, which has so many callers that flow takes in none of them."""
    function, by_shape = _function_of(call).scope, dict[object, list[F]]()
    for caller in flow.uses.callers(function)[:_MOST_CALLERS_OF_A_HELPER]:
        frame = flow.calls.frame(function, caller, None)
        for fact in read(Ref(call.node, call.scope, frame)) if frame else ():
            by_shape.setdefault(_shape(fact), []).append(_through(fact, (caller,)))
    return list(map(_merged, by_shape.values()))


def deciding_calls(
    flow: Flow, call: Ref, is_decided: Callable[[Ref], bool], chain: tuple[Invocation, ...] = ()
) -> Iterator[tuple[Ref, Ref]]:
    """The nearest calls whose arguments decide what a call in a general helper does, each with that call as it runs."""
    if not (reached := _as_reached(flow, call, chain) if chain else call):
        return
    site = chain[-1].site.unframed if chain else call
    function = _function_of(site).scope
    is_last = is_decided(reached) or len(chain) == _MOST_CALLS_OUT or not function.node.parameters
    if is_last or not (callers := flow.uses.callers(function)):
        yield site, reached
        return
    for caller in callers[: _MOST_CALLERS if chain else _MOST_CALLERS_OF_A_HELPER]:
        yield from deciding_calls(flow, call, is_decided, (*chain, caller))


def called_from(invocation: Invocation, frame: Frame | None) -> Invocation:
    """The invocation, as it is made in one frame of the function that it stands in."""

    def moved(ref: Ref) -> Ref:
        return Ref(ref.node, ref.scope, frame) if frame and frame.scope in ref.scope.enclosing() else ref

    layers = tuple(Arguments(moved(call), skip) for call, skip in invocation.layers)
    return Invocation(layers, invocation.receiver and moved(invocation.receiver), invocation.bound)


def _by_chain(flow: Flow, call: Ref, read: Callable[[Ref], Iterable[F]], whole: list[F]) -> Iterator[F]:
    """The facts of the call for each chain of callers, innermost first, that is long enough to decide them.

    Chains of one length are extended all or none, so that the order of files does not matter.
    """
    level: list[tuple[_Chain, list[F]]] = [((), whole)]
    is_parted = False  # until then, a lone caller makes no difference, and the call is not read again for it
    while level:
        undecided: list[tuple[_Chain, list[F], _Chain]] = []
        for chain, facts in level:
            if any(_may_differ(fact, call) for fact in facts) and (callers := _callers_above(flow, call, chain)):
                undecided.append((chain, facts, callers))
            else:
                yield from (_through(fact, chain) for fact in facts)
        if undecided and (len(undecided[0][0]) == _MOST_CALLS_OUT or len(undecided) > _MOST_CALLERS):
            yield from (
                _through(_cut_short(each, call, chain), chain) for chain, facts, _ in undecided for each in facts
            )
            return
        is_parted |= any(len(callers) > 1 for _, _, callers in undecided)
        longer = (((*chain, caller), facts) for chain, facts, callers in undecided for caller in callers)
        level = [
            (chain, list(read(reached)) if is_parted else facts)
            for chain, facts in longer
            if (reached := _as_reached(flow, call, chain))
        ]


def _callers_above(flow: Flow, call: Ref, chain: _Chain) -> _Chain:
    function = _function_of(chain[-1].site if chain else call).scope
    return () if flow.uses.is_handed_out(function) else flow.uses.callers(function)


def _cut_short(fact: F, call: Ref, chain: _Chain) -> F:
    if not isinstance(fact, Request) or not _is_mixed(fact):
        return fact
    bound = Via(place_of(chain[-1].site if chain else call), "its callers differ, and are too many or too far away")
    return replace(fact, bounds=(*fact.bounds, bound))


def _as_reached(flow: Flow, call: Ref, chain: tuple[Invocation, ...]) -> Ref | None:
    """The call as a chain of callers runs it, or None if a function on the chain calls itself."""
    frame = None
    called = [call, *(invocation.site for invocation in chain[:-1])]
    for invocation, inner in reversed(list(zip(chain, called, strict=True))):
        if not (frame := flow.calls.frame(_function_of(inner).scope, called_from(invocation, frame), None)):
            return None
    return Ref(call.node, call.scope, frame)


def _function_of(ref: Ref) -> Ref:
    """The named function around a place: a closure that is handed to a retry helper takes its values from there."""
    scope = next((each for each in ref.scope.enclosing() if each.node.name), ref.scope)
    return Ref(scope.node, scope)


def _may_differ(fact: Fact, call: Ref) -> bool:
    if not isinstance(fact, Request) or fact.source in ("informer", "cache") or fact.verb == "get":
        return False
    # A resource that its function does not name comes from the callers, and stands for the heaviest of theirs.
    is_named = fact.resource and fact.resource.plural[:-3] in _function_of(call).text.lower().replace("_", "")
    return _is_mixed(fact) or not is_named or fact.source == "unknown"


def _is_mixed(request: Request) -> bool:
    """Whether its options or its namespace have several values, or too many to follow."""
    options: tuple[Option, ...] = astuple(replace(request.options, continue_token=Option()))
    return bool(request.open_namespace and request.open_namespace.is_mixed) or any(
        len(option.values) + option.unset + option.unknown > 1 or option.bound for option in options
    )


def _bounds(fact: Fact) -> set[str]:
    return {each.note for each in bounds_of(fact)}


def _shape(fact: Fact) -> object:
    if not isinstance(fact, Request | Informer):
        return type(fact)
    options = tuple(replace(option, written_at=(), bound=None) for option in astuple(fact.options))
    is_open = fact.open_namespace if fact.open_namespace and fact.open_namespace.names_all else None
    return getattr(fact, "source", ""), getattr(fact, "verb", ""), fact.resource, fact.scope, is_open, options


def _through(fact: F, chain: tuple[Invocation, ...]) -> F:
    if not chain or not isinstance(fact, Request):
        return fact
    via = [Via(place_of(invocation.site), "sent for this caller") for invocation in reversed(chain)]
    # A fix would change what the other callers get.
    return replace(fact, callers=(via[0].place,), shaped_by=(), via=_one_a_line(*via, *fact.via), options_at=None)


def _merged(alike: list[F]) -> F:
    """One fact for the callers that send the same."""
    first, requests = alike[0], [fact for fact in alike if isinstance(fact, Request)]
    if not isinstance(first, Request) or len(requests) == 1:
        return first
    usages = [request.usage for request in requests]
    writes = {usage.feeds_write for usage in usages}
    return replace(
        first,
        namespace=first.namespace if all(request.namespace == first.namespace for request in requests) else None,
        callers=tuple(dict.fromkeys(caller for request in requests for caller in request.callers)),
        via=_one_a_line(*(step for request in requests for step in request.via)),
        bounds=tuple(sorted({bound for request in requests for bound in request.bounds})),
        repeats=tuple(dict.fromkeys(repeat for request in requests for repeat in request.repeats)),
        usage=replace(
            first.usage,
            tight_retry=next((usage.tight_retry for usage in usages if usage.tight_retry), None),
            waste=first.usage.waste if len({usage.waste for usage in usages}) == 1 else None,
            reads_only_metadata=all(usage.reads_only_metadata for usage in usages),
            feeds_write=True if True in writes else None if None in writes else False,
        ),
    )


def _one_a_line(*via: Via) -> tuple[Via, ...]:
    by_line: dict[tuple[str, int], Via] = {}
    for step in via:
        by_line.setdefault((step.place.path, step.place.line), step)
    return tuple(by_line.values())
