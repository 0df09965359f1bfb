"""Reads a wrapper's call once for each of its callers, where they make it send different things."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import astuple, replace

from kubeheft._clients.reader import place_of
from kubeheft._facts import OF_COLLECTIONS, Fact, Informer, Option, Options, Request, Unresolved, Via, bounds_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Frame, Invocation, Ref, Scope
from kubeheft._flow.values import TOO_MANY_CALLERS, Bounded, Values

F = TypeVar("F", bound=Fact)
T = TypeVar("T")
_Chain = tuple[Invocation, ...]
_MOST_CALLS_OUT = 3
_MOST_UNDECIDED = 200  # callers at one level, for their own callers to be read too


class _Reading(NamedTuple, Generic[T]):
    """What is found at a call for one chain of callers, innermost first."""

    chain: _Chain
    found: T
    is_cut_short: bool = False


def for_each_caller(flow: Flow, call: Ref, read: Callable[[Ref], Iterable[F]]) -> list[F]:
    """The facts of a call, with one for each different thing that its callers make it send.

    `read` gives the facts of the call as some chain of callers reaches it, or `Unresolved` if it takes more of them.
    """
    whole = list(read(call))
    if call.frame or not _may_differ(whole):
        return whole

    def read_for(reached: Ref, is_parted: bool) -> list[F]:
        return list(read(reached)) if is_parted or _is_unknown(whole) else whole  # a lone caller makes no difference

    def is_open(facts: list[F], function: Scope) -> bool:
        # What a library makes it send would be lost, which only matters if something is known of that.
        is_blank = all(isinstance(fact, Unresolved) for fact in facts)
        return _may_differ(facts) and (is_blank or not flow.uses.is_handed_out(function))

    by_shape: dict[object, list[F]] = {}
    for each in _by_chain(flow, call, whole, read_for, is_open):
        for fact in each.found:
            marked = _cut_short(fact, call, each.chain) if each.is_cut_short else fact
            by_shape.setdefault(_shape(marked), []).append(_through(marked, each.chain))
    merged = list(map(_merged, by_shape.values()))
    is_as_whole = len(merged) == len(whole) == 1 and all(key(merged[0]) == key(whole[0]) for key in (_shape, _bounds))
    return whole if is_as_whole or not (merged or _is_unknown(whole)) else merged


def is_crowded(values: Values) -> bool:
    """Whether the values come from so many callers that flow takes in none, and each must be asked by itself."""
    return any(isinstance(value, Bounded) and value.bound == TOO_MANY_CALLERS for value in values)


def deciding_calls(flow: Flow, call: Ref, is_decided: Callable[[Ref], bool]) -> Iterator[tuple[Ref, Ref]]:
    """The nearest calls whose arguments decide what a call in a general helper does, each with that call as it runs."""
    for each in _by_chain(flow, call, call, lambda reached, _: reached, lambda reached, _: not is_decided(reached)):
        yield each.chain[-1].site.unframed if each.chain else call, each.found


def called_from(invocation: Invocation, frame: Frame | None) -> Invocation:
    """The invocation, as it is made in one frame of the function that it stands in."""

    def moved(ref: Ref) -> Ref:
        return Ref(ref.node, ref.scope, frame) if frame and frame.scope in ref.scope.enclosing() else ref

    layers = tuple(Arguments(moved(call), skip) for call, skip in invocation.layers)
    return Invocation(layers, invocation.receiver and moved(invocation.receiver), invocation.bound)


def _by_chain(
    flow: Flow, call: Ref, whole: T, read: Callable[[Ref, bool], T], is_open: Callable[[T, Scope], bool]
) -> Iterator[_Reading[T]]:
    """The call for each chain of callers that is long enough to decide what it sends.

    Chains of one length are extended all or none, so that the order of files does not matter.
    """
    level, is_parted = [_Reading((), whole)], False
    while level:
        undecided: list[tuple[_Reading[T], _Chain]] = []
        for each in level:
            function = _function_of(each.chain[-1].site if each.chain else call).scope
            if function.node.parameters and is_open(each.found, function) and (callers := flow.uses.callers(function)):
                undecided.append((each, callers))
            else:
                yield each
        if undecided and (len(level[0].chain) == _MOST_CALLS_OUT or len(undecided) > _MOST_UNDECIDED):
            yield from (each._replace(is_cut_short=True) for each, _ in undecided)
            return
        is_parted |= any(len(callers) > 1 for _, callers in undecided)
        level = [
            _Reading(chain, read(reached, is_parted))
            for chain in ((*each.chain, caller) for each, callers in undecided for caller in callers)
            if (reached := as_reached(flow, call, chain))
        ]


def _cut_short(fact: F, call: Ref, chain: _Chain) -> F:
    if not isinstance(fact, Request) or not _is_mixed(fact):
        return fact
    bound = Via(place_of(chain[-1].site if chain else call), "its callers differ, and are too many or too far away")
    return replace(fact, bounds=(*fact.bounds, bound))


def as_reached(flow: Flow, call: Ref, chain: tuple[Invocation, ...]) -> Ref | None:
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


def _may_differ(facts: list[F]) -> bool:
    """Whether what a call sends may be a blend of what several callers ask for."""
    sent = [fact for fact in facts if isinstance(fact, Request) and fact.source in ("live", "unknown")]
    is_open = any(_is_mixed(each) or (each.source == "unknown" and each.verb in OF_COLLECTIONS) for each in sent)
    return is_open or len(sent) > 1 or _is_unknown(facts)


def _is_unknown(facts: list[F]) -> bool:
    live = (fact for fact in facts if isinstance(fact, Request) and fact.source in ("live", "unknown"))
    return any(isinstance(fact, Unresolved) for fact in facts) or not all(
        fact.resource or fact.verb == "discovery" for fact in live
    )


def _is_mixed(request: Request) -> bool:
    """Whether its kind, its options or its namespace have several values, or too many to follow."""
    if request.verb not in OF_COLLECTIONS or (request.resource and request.resource.stands_in):
        return bool(request.resource and request.resource.stands_in)
    options: tuple[Option, ...] = astuple(replace(request.options, continue_token=Option()))
    opening = request.open_namespace
    return bool(opening and (opening.is_mixed or opening.bound)) or any(
        len(option.values) + option.unset + option.unknown > 1 or option.bound for option in options
    )


def _bounds(fact: Fact) -> set[str]:
    return {each.note for each in bounds_of(fact)}


def _shape(fact: Fact) -> object:
    if not isinstance(fact, Request | Informer):
        return type(fact)
    options = tuple(replace(option, written_at=(), bound=None, choices=()) for option in astuple(fact.options))
    opening = fact.open_namespace
    is_open = replace(opening, choices=()) if opening and opening.names_all else None
    return getattr(fact, "source", ""), getattr(fact, "verb", ""), fact.resource, fact.scope, is_open, options


def _through(fact: F, chain: tuple[Invocation, ...]) -> F:
    if not chain or not isinstance(fact, Request):
        return fact
    via = [Via(place_of(invocation.site), "sent for this caller") for invocation in reversed(chain)]
    # A fix would change what the other callers get.
    return replace(fact, callers=(via[0].place,), via=_one_a_line(*via, *fact.via), options_at=None)


def _merged(alike: list[F]) -> F:
    """One fact for the callers that send the same."""
    first, requests = alike[0], [fact for fact in alike if isinstance(fact, Request)]
    if not isinstance(first, Request) or len(requests) == 1:
        return first
    options = zip(*(astuple(request.options) for request in requests), strict=True)
    return replace(
        first,
        options=Options(*map(_of_all, options)),
        namespace=first.namespace if all(request.namespace == first.namespace for request in requests) else None,
        callers=tuple(dict.fromkeys(caller for request in requests for caller in request.callers)),
        via=_one_a_line(*(step for request in requests for step in request.via)),
        bounds=tuple(sorted({bound for request in requests for bound in request.bounds})),
        sites=tuple(dict.fromkeys(site for request in requests for site in request.sites)),
    )


def _of_all(options: tuple[Option, ...]) -> Option:
    """A run can only decide the option if it can for every caller."""
    choices = dict.fromkeys(choice for each in options for choice in each.choices)
    return replace(options[0], choices=tuple(choices) if all(each.choices for each in options) else ())


def _one_a_line(*via: Via) -> tuple[Via, ...]:
    by_line: dict[tuple[str, int], Via] = {}
    for step in via:
        by_line.setdefault((step.place.path, step.place.line), step)
    return tuple(by_line.values())
