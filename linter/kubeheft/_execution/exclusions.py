"""The tests by which a loop picks out a few objects by their names, and so leaves nearly all on the other side."""

from kubeheft._flow.control.dependence import inputs_of
from kubeheft._flow.evaluate.startup import startup_values
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Known, Opaque, Wildcard
from kubeheft._syntax.tree import Attribute, is_operation

_BY_PREFIX = ("startswith", "HasPrefix")


def for_most_objects(flow: Flow, test: Ref) -> bool | None:
    """What a simple test gives for nearly all of a list's objects. None if it is not of their names."""
    if is_operation(test.node, "==", "!=", "in", "not in"):
        sides = [test.to(each) for each in test.node.children() if each]
    else:
        sides = [each for each in (test.receiver, *test.items) if each][-2:] if test.name in _BY_PREFIX else []
    if len(sides) != 2 or not _is_listed_name(flow, sides[0]):
        return None
    names = flow.values(sides[1], *[Wildcard.EACH] * is_operation(test.node, "in", "not in"))
    are_given = all(type(each) is Known or startup_values(flow, each) for each in names)
    return is_operation(test.node, "!=", "not in") if are_given else None


def _is_listed_name(flow: Flow, ref: Ref) -> bool:
    is_name = any(type(each) is Attribute and each.name.lower() == "name" for each in inputs_of(ref))
    return is_name and all(
        type(each) is Opaque and each.at.name.lower().startswith("list") for each in flow.values(ref)
    )
