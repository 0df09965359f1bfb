"""Settles the options and the namespace of a request, where the settings of a run decide them."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec.structs import asdict, replace

from kubeheft._execution import constants
from kubeheft._execution.contexts import Context
from kubeheft._execution.operators import SOMETHING
from kubeheft._execution.runs import OUTSIDER
from kubeheft._facts import Choice, Informer, Located, Option, Override, Place, Request, Via
from kubeheft._flow.control.conditions import Condition, emptiness
from kubeheft._flow.control.state import writes_to
from kubeheft._flow.evaluate.calls import positional
from kubeheft._flow.evaluate.startup import read_at_start
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Built
from kubeheft._syntax.tree import Constant, Name, is_operation

F = TypeVar("F", Request, Informer, Override)
L = TypeVar("L", bound=Located)
IsTaken = Callable[[tuple[Place, ...]], bool | None]


def as_chosen(fact: F, context: Context, ref_at: Callable[[Place], Ref]) -> F:
    def is_taken(places: tuple[Place, ...]) -> bool | None:
        return _is_taken(context, tuple(map(ref_at, places)))

    options = asdict(fact.options).items()
    settled = {name: _option(context, option, is_taken) for name, option in options if option.choices}
    fact = replace(fact, options=replace(fact.options, **settled)) if settled else fact
    if (
        isinstance(fact, Override)
        or not (opening := fact.open_namespace)
        or fact.scope == "cluster"
        or not opening.choices
    ):
        return fact
    texts = {each.text for each in _chosen(opening.choices, is_taken)}
    if texts == {""}:
        place = next(each.places[-1] for each in opening.choices if each.places)
        reason = Via(place, "as shipped, this branch leaves the namespace empty: all namespaces")
        return replace(fact, scope="cluster", open_namespace=None, via=(*fact.via, reason))
    return fact if "" in texts else replace(fact, open_namespace=replace(opening, names_all=None, is_mixed=False))


def as_cached(fact: L, context: Context, ref_at: Callable[[Place], Ref]) -> L | None:
    """A read that a branch may take out of the cache is live if the run takes that, and else starts its informer."""
    is_live = _is_taken(context, (ref_at(fact.uncached_at),)) if fact.uncached_at else None
    if not isinstance(fact, Request):
        return None if fact.uncached_at and is_live is not False else fact
    return fact if is_live is None else replace(fact, source="live" if is_live else "cache")


@remembered
def _is_taken(context: Context, way: tuple[Ref, ...]) -> bool | None:
    return constants.is_taken(way, partial(_passes, context))


@remembered
def _passes(context: Context, test: Ref, condition: Condition) -> bool | None:
    found = constants.truth(context, test)
    if found.truth is not None and found.is_sure:
        return found.truth == condition.holds
    subject, must_be_empty = emptiness(condition)
    is_filled = _is_filled(context, test, subject) if type(subject) is Name else None
    return None if is_filled is None else is_filled != must_be_empty


def _is_filled(context: Context, test: Ref, name: Name) -> bool | None:
    """Whether all the run's callers give an optional argument, or all leave it nil."""
    function = test.scope
    if name.id not in function.parameters:
        return None
    if (given := context.flow.values(test.to(name))) and all(type(each) is Built for each in given):
        return True
    if not function.language.declares_types or context.run is OUTSIDER or writes_to(function, name):
        return None
    passed = [
        argument.node
        for call in context.callers_of(function)
        for declared, argument in zip(function.node.parameters, positional(call), strict=False)
        if declared.name == name.id and not declared.kind
    ]
    if passed and all(is_operation(each, "&") for each in passed):
        return True
    return False if passed and all(type(each) is Constant and each.value is None for each in passed) else None


def _option(context: Context, option: Option, is_taken: IsTaken) -> Option:
    texts = dict.fromkeys(_as_given(context, each) for each in _chosen(option.choices, is_taken))
    return replace(option, values=tuple(filter(None, texts)), unset="" in texts, unknown=None in texts, choices=())


def _as_given(context: Context, choice: Choice) -> str | None:
    """The text of a choice, or that of the setting which it is, if the run leaves no doubt of that."""
    if not choice.value or not read_at_start(context.flow, choice.value):
        return choice.text
    found = constants.among(context, (choice.value,))
    given = next(iter(found.values)) if found.is_sure and len(found.values) == 1 else SOMETHING
    return choice.text if given == SOMETHING else f"{given:.0f}" if given and type(given) is float else str(given or "")


def _chosen(choices: tuple[Choice, ...], is_taken: IsTaken) -> list[Choice]:
    """A value that is surely chosen takes the place of the default."""
    decided = [(each, is_taken(each.places)) for each in choices]
    is_overridden = any(taken for _, taken in decided)
    live = [each for each, taken in decided if taken is not False and (each.places or not is_overridden)]
    return live or list(choices)
