"""Reads a metav1.ListOptions."""

from collections.abc import Callable

from kubeheft._clients.go.shared.selectors import selector_values
from kubeheft._clients.reader import place_of
from kubeheft._facts import Place
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Built, Mode, Values, Wildcard
from kubeheft._syntax.tree import Attribute, Call, Composite, Operation

FIELDS = {
    "resource_version": "ResourceVersion",
    "resource_version_match": "ResourceVersionMatch",
    "limit": "Limit",
    "continue_token": "Continue",
    "field_selector": "FieldSelector",
    "label_selector": "LabelSelector",
    "allow_watch_bookmarks": "AllowWatchBookmarks",
    "send_initial_events": "SendInitialEvents",
    "shard_selector": "ShardSelector",
}


def read_options(flow: Flow, field: Callable[[str], Values], only_version: bool = False) -> dict[str, Values]:
    """The values of each option, by its name in `Options`.

    `field` gives what a field of the struct holds. GetOptions has `only_version`.
    """
    given = {name: field(spelt) for name, spelt in FIELDS.items() if not only_version or name == "resource_version"}
    return {name: selector_values(flow, values) if "selector" in name else values for name, values in given.items()}


def own_literal(flow: Flow, options: Ref) -> Place | None:
    """The literal behind the options, if it serves this call alone and nothing changes its version later."""
    values = flow.values(options)
    if len(values) != 1 or not isinstance(values[0], Built) or not isinstance(values[0].at.node, Composite):
        return None
    literal = values[0].at.unframed
    if literal.node is options.node:
        return place_of(literal)
    trail = flow.uses.follow(literal)
    calls = [use.ref.node for use in trail.ends if isinstance(use.ref.parent, Call)]
    sets_version = any(isinstance(p := use.ref.parent, Attribute) and p.name == "ResourceVersion" for use in trail.ends)
    is_own = (
        trail.complete and calls == [options.node] and not sets_version and literal.scope.file is options.scope.file
    )
    return place_of(literal) if is_own else None


def spread(flow: Flow, argument: Ref) -> Values:
    """What a variadic argument passes."""
    node = argument.node
    if isinstance(node, Operation) and node.operator == "...":
        return flow.evaluate(argument.to(node.operands[0]), (Wildcard.ITEM,), Mode.VALUES)
    return flow.values(argument)
