"""Reads a wrapper's call once for each of its callers, where they make it send different things."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import astuple, replace

from kubeheft._clients.reader import Sketch, place_of
from kubeheft._facts import Fact, Informer, Option, Request, Via, bounds_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Frame, Invocation, Ref

F = TypeVar("F", bound=Fact)
_Chain = tuple[Invocation, ...]
_MOST_CALLS_OUT = 3
_MOST_CALLERS_OF_A_HELPER = 200
_MOST_CALLERS = 24  # at one level, for their own callers to be read too


class _Reading(NamedTuple, Generic[F]):
    """What a call sends for one chain of callers, innermost first."""

    chain: _Chain
    reached: Ref | None  # None while a lone caller makes no difference, and the call is not read again for it
    facts: list[F]
    is_cut_short: bool = False

    def stated(self, call: Ref, facts: Iterable[F]) -> list[F]:
        marked = (_cut_short(fact, call, self.chain) if self.is_cut_short else fact for fact in facts)
        return [_through(fact, self.chain) for fact in marked]


def for_each_caller(flow: Flow, call: Ref, read: Callable[[Ref], Iterable[F]]) -> list[F]:
    """The facts of a call, with one for each different thing that its callers make it send.

    `read` gives the facts of the call as some chain of callers reaches it.
    """
    whole = list(read(call))
    if call.frame or len(whole) != 1 or not _may_differ(whole[0], call):
        return whole
    sketches = list(_by_chain(flow, call, lambda at: read(Sketch(at.node, at.scope, at.frame)), whole))
    if _are_as_whole([fact for each in sketches for fact in each.stated(call, each.facts)], whole[0]):
        return whole
    by_shape: dict[object, list[F]] = {}
    for each in sketches:
        for fact in each.stated(call, read(each.reached) if each.reached else whole):
            by_shape.setdefault(_shape(fact), []).append(fact)
    merged = list(map(_merged, by_shape.values()))
    return whole if _are_as_whole(merged, whole[0]) else merged


def _are_as_whole(facts: list[F], whole: F) -> bool:
    return len(set(map(_shape, facts))) < 2 and all(_bounds(each) == _bounds(whole) for each in facts)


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


def _by_chain(flow: Flow, call: Ref, read: Callable[[Ref], Iterable[F]], whole: list[F]) -> Iterator[_Reading[F]]:
    """The call for each chain of callers that is long enough to decide what it sends.

    Chains of one length are extended all or none, so that the order of files does not matter.
    """
    level, is_parted = [_Reading((), None, whole)], False
    while level:
        undecided: list[tuple[_Reading[F], _Chain]] = []
        for each in level:
            may_differ = any(_may_differ(fact, call) for fact in each.facts)
            if may_differ and (callers := _callers_above(flow, call, each.chain)):
                undecided.append((each, callers))
            else:
                yield each
        if undecided and (len(level[0].chain) == _MOST_CALLS_OUT or len(undecided) > _MOST_CALLERS):
            yield from (each._replace(is_cut_short=True) for each, _ in undecided)
            return
        is_parted |= any(len(callers) > 1 for _, callers in undecided)
        level = [
            _Reading(chain, reached, list(read(reached))) if is_parted else _Reading(chain, None, whole)
            for chain in ((*each.chain, caller) for each, callers in undecided for caller in callers)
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
            follows_write=any(usage.follows_write for usage in usages),
            feeds_write=True if True in writes else None if None in writes else False,
        ),
    )


def _one_a_line(*via: Via) -> tuple[Via, ...]:
    by_line: dict[tuple[str, int], Via] = {}
    for step in via:
        by_line.setdefault((step.place.path, step.place.line), step)
    return tuple(by_line.values())
