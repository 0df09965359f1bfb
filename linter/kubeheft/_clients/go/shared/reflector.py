"""List and watch functions whose options come from a reflector or a pager, not from their own code."""

from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

from kubeheft._clients.go.shared.list_options import read_options
from kubeheft._clients.shared.options import Given, is_given, option_of, tests_version
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.values import Input, Known, Missing, Value, Values, is_empty
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Assign, Attribute, Call, Entry, Return, last_name

PAGE_SIZE = 500

LIST_WATCH_FIELDS = {"ListFunc", "WatchFunc", "ListWithContextFunc", "WatchFuncWithContext"}
LIST_WATCH_METHODS = {"List", "Watch", "ListWithContext", "WatchWithContext"}
_PAGER_METHODS = {"List", "ListWithAlloc", "EachListItem", "EachListItemWithAlloc"}


class Driver(NamedTuple):
    kind: Literal["reflector", "pager"]
    scope: Scope
    pagers: tuple[Ref, ...] = ()  # the calls that set a pager going


def driver_of(flow: Flow, call: Ref, given: Given) -> Driver | None:
    suppliers = [value.at.scope for values in given.values() for value in values if isinstance(value, Input)]
    return next(
        filter(None, (drives(flow, scope) for scope in dict.fromkeys([*call.scope.enclosing(), *suppliers]))), None
    )


def drives(flow: Flow, scope: Scope) -> Driver | None:
    function = scope.node
    parameters = [last_name(parameter.type) for parameter in function.parameters]
    if parameters not in (["ListOptions"], ["Context", "ListOptions"]) or len(function.results) != 2:
        return None
    result = last_name(function.results[0].type)
    if result not in ("Object", "Interface"):
        return None
    ends = [use.ref for use in flow.uses.of_function(scope).ends]
    if pagers := [pager for ref in ends for pager in _pagers(flow, ref)]:
        return Driver("pager", scope, tuple(run for pager in pagers for run in _runs(flow, pager)))
    if any(_is_list_watch_field(ref) for ref in ends):
        return Driver("reflector", scope)
    if function.receiver:
        has_list = any(
            last_name(method.node.results[0].type) == "Object"
            for own in flow.types.type_of_method(scope)
            for name in ("List", "ListWithContext")
            for method in flow.types.methods(own, name)
            if method.node.results
        )
        fits = function.name in LIST_WATCH_METHODS and len(parameters) == 1 + function.name.endswith("Context")
        return Driver("reflector", scope) if fits and has_list else None
    returned_as = (last_name(r.type) for ref in ends if isinstance(ref.parent, Return) for r in ref.scope.node.results)
    return Driver("reflector", scope) if LIST_WATCH_FIELDS.intersection(returned_as) else None


def _is_list_watch_field(ref: Ref) -> bool:
    parent = ref.parent
    if isinstance(parent, Assign):
        return last_name(parent.targets[0]) in LIST_WATCH_FIELDS
    return getattr(parent, "label", None) in LIST_WATCH_FIELDS or getattr(parent, "name", None) in LIST_WATCH_FIELDS


def _pagers(flow: Flow, ref: Ref) -> Iterator[Ref]:
    """The pagers that a function is given to."""
    parent = ref.parent
    if isinstance(parent, Entry) and parent.label == "PageFn":
        yield ref.to(ref.scope.index.parents[parent])
    elif isinstance(parent, Call) and "tools/pager." in flow.callee(call := ref.to(parent)):
        if call.name == "New":
            yield call
        else:
            yield from (pager for use in flow.uses.follow(call).ends for pager in _pagers(flow, use.ref))


def _runs(flow: Flow, pager: Ref) -> Iterator[Ref]:
    for use in flow.uses.follow(pager).ends:
        method = use.ref.parent
        call = use.ref.to(method).parent if isinstance(method, Attribute) and method.name in _PAGER_METHODS else None
        if isinstance(call, Call) and len(call.items) > 1:
            yield use.ref.to(call)


def first_page(flow: Flow, given: Given, runs: tuple[Ref, ...]) -> dict[str, Values]:
    """The options of a pager's first page, filled in from the calls that set it going."""
    passed = [read_options(flow, partial(flow.values, run.items[1])) for run in runs]
    sizes = tuple(size for run in runs if run.receiver for size in flow.values(run.receiver, "PageSize"))

    def filled(name: str, value: Value) -> Values:
        if not isinstance(value, Input) or len(value.path) != 1:
            return (value,)
        own = tuple(each for options in passed for each in options[name])
        if name == "limit" and not is_given(own):
            return sizes if option_of(sizes).state == "set" else (Known(value.at, PAGE_SIZE),)
        return own or (value,)

    names = (name for name in given if name != "continue_token")
    return {name: tuple(each for value in given[name] for each in filled(name, value)) for name in names}


def first_request(given: Given, is_watch: bool) -> dict[str, Values]:
    """The options of the first list or watch, with the reflector's own filled in as it first sends them."""
    sent: dict[str, str | int | bool] = {"resource_version": "0", "limit": PAGE_SIZE}
    if is_watch:
        sent = {"resource_version": HOLE, "allow_watch_bookmarks": True}
    filled = {name: tuple(_filled(value, sent.get(name)) for value in values) for name, values in given.items()}
    # Clearing the version where it is "0" leaves none for the first list.
    if not is_watch and (
        cleared := [v for v in given["resource_version"] if isinstance(v, Known) and is_empty(v) and tests_version(v)]
    ):
        filled["resource_version"] = tuple(cleared)
    return filled


def _filled(value: Value, sent: str | int | bool | None) -> Value:
    if not isinstance(value, Input) or len(value.path) != 1:
        return value
    return Missing(value.at) if sent is None else Known(value.at, sent)


def has_own_limit(given: Given) -> bool:
    return not all(isinstance(value, Input) or is_empty(value) for value in given["limit"])


def overwritten_version(given: Given) -> Value | None:
    """The write that makes a watch forget where the last one stopped."""
    return next(
        (
            v
            for v in given["resource_version"]
            if isinstance(v, Known) and v.value in ("", "0") and not tests_version(v)
        ),
        None,
    )


def drops_options(given: Given) -> bool:
    return all(isinstance(value, Missing) for value in given["resource_version"])
