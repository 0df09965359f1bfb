"""Reads the keyword arguments that Python clients take as options."""

from collections.abc import Iterable, Mapping, Sequence

from kubeheft._clients.reader import place_of
from kubeheft._clients.shared.urls import PARAMETERS, meant_parameter
from kubeheft._facts import Mistake
from kubeheft._flow.evaluate.operations import join, spellings
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref
from kubeheft._flow.values import Built, Known, Value, Values
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Call, Constant

# The official client's keyword for each option.
KEYWORDS = {name: "_continue" if name == "continue_token" else name for name in PARAMETERS.values()}


def direct(call: Ref) -> Invocation:
    return Invocation((Arguments(call),))


def passed(flow: Flow, invocations: Sequence[Invocation], position: int | None, keyword: str | None) -> Values:
    return tuple(
        dict.fromkeys(v for invocation in invocations for v in flow.calls.argument(invocation, position, keyword))
    )


def read_keywords(flow: Flow, invocations: Sequence[Invocation], keywords: Mapping[str, str]) -> dict[str, Values]:
    return {name: as_sent(flow, name, passed(flow, invocations, None, keyword)) for name, keyword in keywords.items()}


def as_sent(flow: Flow, option: str, values: Values) -> Values:
    """The values of an option as they go into the query string."""
    if "selector" in option:
        return tuple(spelt for value in values for spelt in _selector(flow, value))
    return tuple(Known(v.at, "0") if option == "resource_version" and _is_integer_zero(v) else v for v in values)


def _selector(flow: Flow, value: Value) -> Values:
    """A selector as its query string. Several libraries take a dict."""
    if not isinstance(value, Built):
        return (value,)
    at = value.at
    terms = [
        (spellings(flow.values(at.to(e.key))), spellings(flow.values(at.to(e.value)))) for e in at.entries if e.key
    ]
    return join(at, [","], ((keys, ["="], texts) for keys, texts in terms)) if terms else (Known(at, HOLE),)


def _is_integer_zero(value: Value) -> bool:
    return isinstance(value, Known) and value.value == 0 and type(value.value) is int


def integer_versions(flow: Flow, invocations: Sequence[Invocation]) -> list[Mistake]:
    zeros = [
        v.at
        for v in passed(flow, invocations, None, "resource_version")
        if _is_integer_zero(v) and isinstance(v.at.node, Constant)
    ]
    return [Mistake("integer-version", place_of(zero), "0", '"0"') for zero in zeros]


def wrong_keywords(invocations: Iterable[Invocation], unsupported: Sequence[str] = ()) -> list[Mistake]:
    mistakes = []
    for call in (layer.call for invocation in invocations for layer in invocation.layers):
        assert isinstance(call.node, Call)
        for entry in call.node.entries:
            written = entry.label or ""
            meant = KEYWORDS.get(PARAMETERS.get(meant_parameter(written) or written, ""))
            if written in unsupported:
                mistakes.append(Mistake("unsupported-option", place_of(call.to(entry)), written))
            elif meant and meant != written:
                mistakes.append(Mistake("misspelt-parameter", place_of(call.to(entry)), written, meant))
    return list(dict.fromkeys(mistakes))


def is_true(values: Values) -> bool:
    return any(isinstance(value, Known) and value.value not in (None, False, "", "false", "False") for value in values)
