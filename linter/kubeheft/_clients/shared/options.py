"""Turns the values that flow finds into the options of a request."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import starmap, zip_longest

from kubeheft._clients.reader import place_of
from kubeheft._facts import Choice, Mistake, Option, Options, Place, Via
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.failures import branches_around
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Bounded, Input, Known, Missing, Opaque, Value, Values, is_empty
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Call, Composite, Constant

# What each field of Options was found to hold.
Given = Mapping[str, Values]

_MAX_CALLERS = 4
_VERSION_FIELD = re.compile(r"(?i)\.(get)?resource_?version(\(\))?$")


def option_of(values: Iterable[Value]) -> Option:
    texts: dict[str, None] = {}
    literals: dict[Ref, None] = {}
    unset = unknown = False
    values = list(values)
    for value in values:
        if is_empty(value):
            unset = True
        elif isinstance(value, Opaque) and value.unseen:
            unknown = True
        else:
            texts[text_of(value)] = None
            if isinstance(value.at.node, Constant):
                literals[value.at.unframed] = None
    return Option(
        tuple(texts),
        unset,
        unknown or not (texts or unset),
        tuple(map(place_of, literals)),
        bound_in(values),
        choices_in(values, [each if type(each) is Opaque else None for each in values]),
    )


def choices_in(values: Sequence[Value], outside: Sequence[Value | None] = ()) -> tuple[Choice, ...]:
    """The values, if they differ and some arise on a branch, or if some come from `outside`, as a setting does."""
    texts = [
        "" if is_empty(each) else None if isinstance(each, Opaque) and each.unseen else text_of(each) for each in values
    ]
    if len(set(texts)) < 2 and not any(outside):
        return ()
    places = list(map(branches_of, values))
    choices = starmap(Choice, zip_longest(texts, places, outside))
    return tuple(dict.fromkeys(choices)) if any((*places, *outside)) else ()


def branches_of(value: Value) -> tuple[Place, ...]:
    """The places on a value's way that only run if some test passes."""
    way = (value.at, *value.chosen_at) if type(value) is not Missing else ()
    return tuple(place_of(at) for at in way if branches_around(at))


def either(alternatives: Sequence[tuple[Option, tuple[Place, ...]]]) -> Option:
    """One option for several that each arise on a branch, for a run to choose between."""
    options = [option for option, _ in alternatives]
    if len(set(options)) == 1:
        return options[0]
    choices = (
        Choice(each.text, (*each.places, *places), each.value)
        for option, places in alternatives
        for each in option.choices
        or (Choice(text, ()) for text in (*option.values, *[""] * option.unset, *[None] * option.unknown))
    )
    values = tuple(dict.fromkeys(text for each in options for text in each.values))
    unset, unknown = any(each.unset for each in options), any(each.unknown for each in options)
    return Option(values, unset, unknown, choices=tuple(dict.fromkeys(choices)))


def bound_in(values: Iterable[Value]) -> Via | None:
    return min((Via(place_of(each.at), each.bound) for each in values if isinstance(each, Bounded)), default=None)


def options_of(given: Given) -> Options:
    return Options(**{name: option_of(values) for name, values in given.items()})


def text_of(value: Value) -> str:
    if not isinstance(value, Known):
        return HOLE
    return str(value.value).lower() if isinstance(value.value, bool) else str(value.value)


def texts_of(values: Iterable[Value]) -> list[str]:
    """The strings among the values that are known in full."""
    texts = (value.value for value in values if isinstance(value, Known) and isinstance(value.value, str))
    return [text for text in dict.fromkeys(texts) if text and HOLE not in text]


def is_given(values: Values) -> bool:
    """Whether some path gives it a value."""
    return not all(map(is_empty, values))


def is_absent(values: Values) -> bool:
    return all(isinstance(value, Missing) or (isinstance(value, Known) and value.value is None) for value in values)


def only_text(values: Values) -> str | None:
    texts = texts_of(values)
    return texts[0] if len(texts) == 1 and all(isinstance(v, Known) and v.value == texts[0] for v in values) else None


def deciders(call: Ref, given: Given) -> Iterator[tuple[Ref, str]]:
    """The places in other functions and files that decide the options."""
    own = set(call.scope.enclosing())
    values = (value for name in sorted(given, key="resource_version".__ne__) for value in given[name])
    decided = (value.at for value in values if _is_decision(value))
    elsewhere = {at.scope: at for at in decided if at.scope not in own}
    return ((ref, "the options come from here") for ref in list(elsewhere.values())[:_MAX_CALLERS])


def _is_decision(value: Value) -> bool:
    return _is_left_out(value) or (isinstance(value, Known) and value.value is not None)


def _is_left_out(value: Value) -> bool:
    return isinstance(value, Missing) and isinstance(value.at.node, Call | Composite)


def version_with_continue(given: Given) -> tuple[Mistake, ...]:
    """The mistake of naming a version on a later page, if the options make it.

    A later page may name neither a reflector's version, as it relists, nor one read from an object.
    """
    tokens = [
        value for value in given.get("continue_token", ()) if not is_empty(value) and not isinstance(value, Input)
    ]
    versions = given.get("resource_version", ())
    is_cleared = any(map(_clears_version, versions))
    is_named = any(isinstance(version, Opaque) and _VERSION_FIELD.search(version.name) for version in versions)
    if is_named and not is_cleared and option_of(tokens).values:
        return (Mistake("version-with-continue", place_of(tokens[0].at)),)
    return ()


def _clears_version(value: Value) -> bool:
    if _is_left_out(value):  # of the first page's options, or of fresh ones for the next?
        return bool(value.at.keywords("Continue", "_continue"))
    return is_empty(value) and not tests_version(value)


def tests_version(value: Value) -> bool:
    """Whether a write only happens for some resourceVersions, or never for a watch."""
    names = (name for condition in conditions(value.at) for name in value.at.to(condition.test).names)
    return any(name in ("ResourceVersion", "Watch", "TimeoutSeconds") for name in names)
