"""The watches that a RetryWatcher keeps open, with no informer around them."""

from msgspec.structs import replace

from kubeheft._clients.reader import Reader, built_by, calls_in
from kubeheft._clients.shared.options import option_of
from kubeheft._facts import Override
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import FunctionValue
from kubeheft._syntax.tree import Constant, Node, Return, walk

# The position of the first version among the arguments. The watcher comes next.
_STARTERS = {"NewRetryWatcher": 0, "NewRetryWatcherWithContext": 1, "Until": 1}
_OPENERS = ("WatchFunc", "WatchFuncWithContext", "Watch", "WatchWithContext")


def as_retried(reader: Reader, override: Override, opener: Scope) -> Override:
    """The override, with what is known of the RetryWatcher that opens its watches with this function, if any."""
    if not (starter := _starter_of(reader, opener)):
        return override
    version = reader.flow.values(starter.items[_STARTERS[starter.name]])
    is_a_wait = starter.name == "Until" or _returns_on_an_event(starter)
    sites = built_by(starter, starter.items)
    starts_from = replace(option_of(version), choices=())
    return replace(override, starts_from=starts_from, is_a_wait=is_a_wait, sites=sites)


def _starter_of(reader: Reader, opener: Scope) -> Ref | None:
    """The call that is given the function. One that is given something untraced is taken to have those inside it."""
    starters = _openers_by_starter(reader)
    traced = (call for call, openers in starters.items() if opener in openers)
    around = (call for call, openers in starters.items() if not openers and call.scope in opener.enclosing())
    return next(traced, None) or next(around, None)


@remembered
def _openers_by_starter(reader: Reader) -> dict[Ref, set[Scope]]:
    flow, found = reader.flow, {}
    for file in flow.sources.files_holding(b'client-go/tools/watch"'):
        for call in calls_in(file, _STARTERS):
            watchers = call.items[_STARTERS[call.name] + 1 :]
            if watchers and "tools/watch." in flow.callee(call):
                values = (value for name in _OPENERS for value in flow.values(watchers[0], name))
                found[call] = {value.scope for value in values if isinstance(value, FunctionValue)}
    return found


def _returns_on_an_event(starter: Ref) -> bool:
    """Whether the function succeeds on some object that is added or changed, and not only when it is told to stop."""
    successes = (each for each in map(starter.to, starter.scope.index.all(Return)) if _ends_in_nil(each.node))
    return any("Modified" in ref.to(each.test).names for ref in successes for each in conditions(ref) if each.holds)


def _ends_in_nil(statement: Node) -> bool:
    last = list(walk(statement))[-1]
    return type(last) is Constant and last.value is None
