"""Works out how far a request reaches from the values that its namespace may have."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from kubeheft._clients.reader import calls_in, place_of
from kubeheft._clients.shared.options import bound_in, choices_in, only_text, text_of
from kubeheft._facts import OpenNamespace, RequestScope, Setting
from kubeheft._flow.control.conditions import conditions, emptiness
from kubeheft._flow.control.failures import gives_up
from kubeheft._flow.evaluate.startup import StartupValue, labels_of, startup_values
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Known, Opaque, Value, Values, is_empty
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Assign, Composite, Jump, Name, Node, Operation, Return, is_operation, last_name

_ALL = ("NamespaceAll", "AllNamespaces")
_OF_AN_OBJECT = re.compile(r"k8s\.io|\.metadata\b")
_OF_THE_POD = re.compile(r"(?i)(pod|my|own|current|operator|system|controller|election|install)[-_]?(namespace|ns)")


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
    settings = [_setting(flow, each, is_only_source) for _, sources in given for each in sources if each.label]
    empty = [value for value in namespace if is_empty(value)]
    naming = min(filter(None, map(_naming, empty)), key=lambda found: (found[0], found[1].order), default=None)
    is_unseen = all(isinstance(value, Opaque) and value.unseen for value, _ in given)
    is_open = settings or empty or not all(_OF_AN_OBJECT.search(getattr(value, "name", "")) for value, _ in given)
    opening = OpenNamespace(
        tuple(dict.fromkeys(settings)),
        naming[0] if naming else None,
        place_of(naming[1]) if naming else None,
        is_mixed=bool(empty),
        bound=bound_in(namespace),
        choices=choices_in(namespace),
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
    is_listed = isinstance(at.parent, Composite) and is_operation(at.parent.type, "[]")  # as the only one to go through
    if last_name(at.parent) in _ALL or at.name in _ALL or is_listed:
        is_default = all(is_empty for _, is_empty in map(emptiness, conditions(at)))
        return "by default" if is_default else "on request", at
    is_local = isinstance(empty, Known) or isinstance(at.node, Name)
    return ("on request", at) if is_local and not isinstance(at.parent, Return) else None


def _setting(flow: Flow, source: StartupValue, is_only_source: bool) -> Setting:
    kind: Literal["environment", "flag"] = "flag" if source.kind == "flag" else "environment"
    texts = {"" if is_empty(value) else text_of(value) for value in source.default or ()} or {""}
    default = texts.pop() if source.default is not None and len(texts) == 1 and HOLE not in texts else None
    # An empty one only gets as far as the request if the code neither replaces nor refuses it.
    if default == "" and (not is_only_source or _OF_THE_POD.search(source.label) or _is_required(flow, source)):
        default = None
    return Setting(kind, source.label, place_of(source.at), default)


def _is_required(flow: Flow, source: StartupValue) -> bool:
    """Whether the file that reads a setting marks it as required, or gives up where it is empty."""
    call, file = source.at, source.at.scope.file
    holder = call.parent.targets[0] if isinstance(call.parent, Assign) else _bound_by(call)
    scopes = file.scopes_with(last_name(holder), None) if last_name(holder) else ()
    exits = (Ref(each, scope) for scope in scopes for each in (*scope.index.all(Return), *scope.index.all(Jump)))
    tested = (emptiness(each) for way_out in exits if gives_up(way_out) for each in conditions(way_out)[:1])
    marks = calls_in(file, ("MarkFlagRequired", "MarkPersistentFlagRequired"))
    is_marked = any(source.label in labels_of(flow, item) for mark in marks for item in mark.items[-1:])
    return is_marked or any(is_empty and last_name(subject) == last_name(holder) for subject, is_empty in tested)


def _bound_by(call: Ref) -> Node | None:
    """The variable whose address a flag is given."""
    first = next(iter(call.items), call).node
    return first.operands[0] if isinstance(first, Operation) and first.operator == "&" else None
