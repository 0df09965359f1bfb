"""The tests by which a controller tells an object's creation and deletion from the rest of its life."""

from kubeheft._flow.control.conditions import Condition, conditions
from kubeheft._flow.index.scopes import Ref
from kubeheft._syntax.tree import Arm, Assign, Attribute, Constant, Operation, is_operation, last_name

_DELETED_AT = ("DeletionTimestamp", "GetDeletionTimestamp")


def at_rest(test: Ref) -> bool | None:
    """What a simple test gives for an object that is set up and is not being deleted. None if it is about neither."""
    node = test.node
    if _moves_on(test) or (
        is_operation(node, "and") and any(at_rest(test.to(each)) is False for each in node.children() if each)
    ):
        return False
    if type(node) is Operation and node.operator in ("==", "!=") and type(node.operands[-1]) is Constant:
        return node.operator == "==" if test.to(node.operands[0]).name in _DELETED_AT else None
    if (
        type(node) is Operation
        and node.operator in ("==", "!=")
        and "ObservedGeneration" in map(last_name, node.operands)
    ):
        return node.operator == "=="
    is_undeleted = test.name == "IsZero" and test.receiver and test.receiver.name in _DELETED_AT
    return {"ContainsFinalizer": True, "AddFinalizer": False}.get(test.name, True if is_undeleted else None)


def finds_it_made(site: Ref, failure: Condition) -> bool:
    """Whether the failure is that of a create whose object exists, as it does for every one but the first."""
    tests = (each.test for each in conditions(site) if each.holds and site.to(each.test).name == "IsAlreadyExists")
    assignments = site.scope.index.all(Assign)
    return any(not any(failure.test.start < each.start < test.start for each in assignments) for test in tests)


def _moves_on(test: Ref) -> bool:
    """Whether its branch changes the field that it tests, as a step from one phase to the next does."""
    node, arm = test.node, test.parent
    if type(node) is not Operation or node.operator != "==" or type(arm) is not Arm:
        return False
    targets = (test.to(each.targets[0]).text for each in arm.body if type(each) is Assign)
    return type(node.operands[0]) is Attribute and test.to(node.operands[0]).text in targets
