"""The watches that a RetryWatcher keeps open, with no informer around them."""

from msgspec.structs import replace

from kubeheft._clients.shared.options import option_of
from kubeheft._facts import Override
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._syntax.tree import Return

_STARTERS = ("NewRetryWatcher", "NewRetryWatcherWithContext", "Until")


def as_retried(flow: Flow, override: Override, watch: Ref) -> Override:
    """The override, with what is known of the RetryWatcher that the function around its ListWatch starts, if any."""
    function = watch.scope.outer
    calls = (Ref(call, function) for call in function.index.calls if call.name in _STARTERS) if function else ()
    starter = next((call for call in calls if "tools/watch." in flow.callee(call) and len(call.items) > 1), None)
    if not starter:
        return override
    version = starter.items[starter.name != "NewRetryWatcher"]
    is_a_wait = starter.name == "Until" or _returns_on_an_event(starter)
    return replace(override, starts_from=option_of(flow.values(version)), is_a_wait=is_a_wait)


def _returns_on_an_event(starter: Ref) -> bool:
    """Whether the function succeeds on some object that is added or changed, and not only when it is told to stop."""
    successes = (ref for ref in map(starter.to, starter.scope.index.all(Return)) if ref.text.endswith("nil"))
    tests = (ref.to(each.test).text for ref in successes for each in conditions(ref) if each.holds)
    return any(".Modified" in test for test in tests)
