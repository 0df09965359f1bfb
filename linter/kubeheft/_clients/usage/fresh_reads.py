"""Tells whether a read has to be fresh, as a write rests on what it returns or has just come before it."""

from collections.abc import Collection, Iterable, Sequence

from kubeheft._clients.usage import guesses
from kubeheft._clients.usage.results import calls_after, is_write
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.dependence import arguments_of, is_computed_from
from kubeheft._flow.control.state import helpers_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref, Scope, root_of
from kubeheft._flow.memo import remembered
from kubeheft._syntax.tree import Arm, Assign, Attribute, Call, Name, Node, Return, Try, last_name

_MOST_HELPERS = 2


def must_be_fresh(flow: Flow, get: Ref, holders: Sequence[Ref]) -> bool | None:
    """Whether a write takes a part of the object or hangs on it. None when the object leaves its function."""
    later = list(calls_after(get.scope, get))
    if _asks_whether_it_exists(get, later):
        return True
    if not (variables := _variables(flow, get, holders)):
        return None
    tests = {call: [call.to(each.test) for each in conditions(call)] for call in later}
    deciding = {test for test in set().union(*tests.values()) if is_computed_from(flow, [test], variables, _is_error)}
    decided = (call for call in later if not deciding.isdisjoint(tests[call]))
    if any(_leads_to_a_write(flow, call) for call in decided) or _is_written(flow, later, variables, _MOST_HELPERS):
        return True
    returned = (get.to(each.value) for each in get.scope.index.all(Return) if each.value and each.start > get.node.end)
    return None if _is_from(flow, variables, returned) else False


def follows_its_write(flow: Flow, read: Ref, holders: Sequence[Ref]) -> bool:
    """Whether its function has, on the way to a read, written the same object or to the same collection."""
    serves_any_kind = list(holders) != [read]  # such a client fills the object that it is given

    scope = read.scope
    names = {each.text for each in _given(read) if guesses.NAMES_AN_OBJECT.search(each.name)}
    alike = [call for name in sorted(names) for call in _calls_by_argument(scope).get(name, ())]
    alike += () if serves_any_kind else (call for call in _writes(scope) if _writes_its_collection(call, read))
    earlier = (read.to(call.node) for call in alike if call.node.end <= read.node.start)
    return any(_is_on_the_way(call, read) and _leads_to_a_write(flow, call, _MOST_HELPERS) for call in earlier)


def _given(call: Ref) -> list[Ref]:
    return [*call.items, *call.keywords("name")]


@remembered
def _calls_by_argument(scope: Scope) -> dict[str, list[Ref]]:
    found: dict[str, list[Ref]] = {}
    for call in (Ref(each, scope) for each in scope.index.calls):
        for each in _given(call):
            found.setdefault(each.text, []).append(call)
    return found


@remembered
def _writes(scope: Scope) -> list[Ref]:
    return [call for each in scope.index.calls if is_write(call := Ref(each, scope))]


def _writes_its_collection(call: Ref, read: Ref) -> bool:
    """As `pods.Create` does before `pods.List`, or `api.create_node` before `api.list_node`."""
    if not (call.receiver and read.receiver):
        return False
    return call.receiver.text == read.receiver.text and call.name.partition("_")[2] == read.name.partition("_")[2]


def _is_on_the_way(call: Ref, read: Ref) -> bool:
    """Whether no branch lies between them that runs one or the other."""
    needed = {(each.test, each.holds) for each in conditions(read)}
    return all((each.test, not each.holds) not in needed for each in conditions(call))


def _variables(flow: Flow, get: Ref, holders: Sequence[Ref]) -> set[Variable]:
    """The variables that take the object, or none unless all of them are local."""
    roots = [root_of(holder.node) for holder in holders]
    if isinstance(get.parent, Assign) and list(holders) == [get]:
        roots = [root_of(get.parent.targets[0])]
    meant = [each for root in roots for each in (flow.names.lookup(get.scope, root.id) if type(root) is Name else [""])]
    local = [each for each in meant if isinstance(each, Variable) and each.scope is get.scope]
    return set(local) if len(local) == len(meant) else set()


def _asks_whether_it_exists(get: Ref, later: list[Ref]) -> bool:
    """Whether the code acts on the object's absence, as in get-or-create. A copy that lags would mislead it."""
    attempts = [node for node, _ in get.ancestors() if isinstance(node, Try)]
    handling = (call for call in later if any(n in attempts and type(arm) is Arm for n, arm in call.ancestors()))
    acts = [*later, *map(get.to, get.scope.index.all(Return))]
    tests = (act.to(c.test) for act in acts for c in conditions(act) if c.holds and c.branch.end > get.node.end)
    error = get.to(get.parent.targets[-1]).text if isinstance(get.parent, Assign) else get.text
    absences = (test for test in tests if test.name == "IsNotFound" and test.items)
    return any(map(is_write, handling)) or any(test.items[0].text == error for test in absences)


def _is_written(flow: Flow, calls: Iterable[Ref], variables: Collection[Variable], depth: int) -> bool:
    for call in calls:
        if not _is_from(flow, variables, (call.to(child) for child in call.node.children() if child)):
            continue
        helpers = helpers_of(flow, call) if depth else []
        if is_write(call) and not helpers:
            return True
        for helper in helpers:
            given = arguments_of(Invocation((Arguments(call),), call.receiver), helper)
            parameters = [Variable(helper, name) for name, argument in given if _is_from(flow, variables, [argument])]
            if _is_written(flow, calls_after(helper, None), parameters, depth - 1):
                return True
    return False


def _leads_to_a_write(flow: Flow, call: Ref, depth: int = 1) -> bool:
    inner = (each for helper in (helpers_of(flow, call) if depth else ()) for each in calls_after(helper, None))
    return is_write(call) or any(_leads_to_a_write(flow, each, depth - 1) for each in inner)


def _is_from(flow: Flow, variables: Collection[Variable], expressions: Iterable[Ref]) -> bool:
    return is_computed_from(flow, list(expressions), variables, _cannot_be_stale)


def _cannot_be_stale(node: Node) -> bool:
    return _is_error(node) or (type(node) is Attribute and node.name.lower() in ("name", "namespace"))


def _is_error(node: Node) -> bool:
    """Whether it is an error, which may speak of the object without carrying it."""
    return bool(guesses.ERROR.fullmatch(node.name if isinstance(node, Call) else last_name(node)))
