"""Works out how far a request reaches from the values that its namespace may have."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from kubeheft._clients.reader import place_of
from kubeheft._clients.shared.options import bound_in, only_text, text_of
from kubeheft._facts import OpenNamespace, RequestScope, Setting
from kubeheft._flow.control.conditions import conditions, emptiness
from kubeheft._flow.evaluate.startup import StartupValue, startup_values
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Known, Opaque, Value, Values, is_empty
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Assign, Attribute, Name, Return, last_name

_ALL = ("NamespaceAll", "AllNamespaces")
_OF_AN_OBJECT = re.compile(r"k8s\.io|\.metadata\b")
_OF_THE_POD = re.compile(r"(?i)(pod|my|own|current|operator|system|controller|election|install)[-_]?(namespace|ns)")
_REFUSES = (
    rb'(?:\b%b\s*==\s*""|len\(\S*%b\) == 0|not \S*%b:|%b is None:)[^}]{0,200}?(?:Error|Fatal|[eE]xit|panic|errors\.)'
)


class Extent(NamedTuple):
    scope: RequestScope = "unknown"
    namespace: str | None = None  # where it is a constant
    open: OpenNamespace | None = None


EVERYWHERE = Extent("cluster")


def extent_of(flow: Flow, namespace: Values) -> Extent:
    """How far a request reaches, for a client to which no namespace means all of them.

    What an open namespace means is settled for each program.
    """
    if all(map(is_empty, namespace)):
        return EVERYWHERE
    if text := only_text(namespace):
        return Extent("namespace", text)
    given = [(value, startup_values(flow, value)) for value in namespace if not is_empty(value)]
    is_only_source = all(sources for _, sources in given)
    settings = [_setting(each, is_only_source) for _, sources in given for each in sources if each.label]
    empty = [value for value in namespace if is_empty(value)]
    naming = min(filter(None, map(_naming, empty)), key=lambda found: (found[0], found[1].order), default=None)
    is_unseen = all(isinstance(value, Opaque) and value.unseen for value, _ in given)
    is_open = settings or empty or not all(_OF_AN_OBJECT.search(getattr(value, "name", "")) for value, _ in given)
    opening = OpenNamespace(
        tuple(dict.fromkeys(settings)),
        naming[0] if naming else None,
        place_of(naming[1]) if naming else None,
        narrowed_by=_switch(flow, [value for value, _ in given]) if empty else None,
        is_mixed=bool(empty),
        bound=bound_in(namespace),
    )
    return Extent("unknown" if is_unseen else "namespace", None, opening if is_open else None)


def widest(extents: Iterable[Extent]) -> Extent:
    """One extent that stands for all those that a call may have."""
    distinct = list(dict.fromkeys(extents))
    if len(distinct) == 1:
        return distinct[0]
    opening = next((each.open for each in distinct if each.open), None)
    if any(each.scope == "cluster" for each in distinct):
        opening = OpenNamespace(opening.settings if opening else (), "on request", is_mixed=True)
    return Extent("namespace" if any(each.scope == "namespace" for each in distinct) else "unknown", None, opening)


def _naming(empty: Value) -> tuple[Literal["by default", "on request"], Ref] | None:
    """How and where an empty value asks for all namespaces, or None if it is not meant to.

    One that a helper returns is as often a failure.
    """
    at = empty.at
    if last_name(at.parent) in _ALL or at.name in _ALL:
        is_default = all(is_empty for _, is_empty in map(emptiness, conditions(at)))
        return "by default" if is_default else "on request", at
    is_local = isinstance(empty, Known) or isinstance(at.node, Name)
    return ("on request", at) if is_local and not isinstance(at.parent, Return) else None


def _switch(flow: Flow, namespaces: list[Value]) -> Setting | None:
    """The boolean flag that must be changed from its default for the one namespace to be used."""
    tests = conditions(namespaces[0].at) if len(namespaces) == 1 else ()
    for test, holds, _ in (each for each in tests if isinstance(each.test, Name | Attribute)):
        sources = [each for value in flow.values(namespaces[0].at.to(test)) for each in startup_values(flow, value)]
        defaults = [getattr(value, "value", None) for each in sources for value in each.default or ()]
        if len(sources) == 1 and sources[0].kind == "flag" and defaults == [not holds]:
            return Setting("flag", sources[0].label, place_of(sources[0].at), str(not holds).lower())
    return None


def _setting(source: StartupValue, is_only_source: bool) -> Setting:
    kind: Literal["environment", "flag"] = "flag" if source.kind == "flag" else "environment"
    texts = {"" if is_empty(value) or _is_empty_list(value) else text_of(value) for value in source.default or ()} or {
        ""
    }
    default = texts.pop() if source.default is not None and len(texts) == 1 and HOLE not in texts else None
    # An empty one only gets as far as the request if the code neither replaces nor refuses it.
    if default == "" and (not is_only_source or _OF_THE_POD.search(source.label) or _is_required(source)):
        default = None
    return Setting(kind, source.label, place_of(source.at), default)


def _is_empty_list(value: Value) -> bool:
    return value.at.text in ("[]string{}", "[]")


def _is_required(source: StartupValue) -> bool:
    call = source.at
    holder = call.parent.targets[0] if isinstance(call.parent, Assign) else None
    name = last_name(holder) if holder else re.split(r"\W", call.items[0].text)[-1] if call.items else ""
    refusal = _REFUSES.replace(b"%b", re.escape(name.encode()) or b"(?!)")
    marked = rb'Required\("%b"' % re.escape(source.label.encode())
    return bool(call.scope.file.matches(re.compile(b"%b|%b" % (refusal, marked))))
