"""What lies between the start of a function and one place in it, in one call of that function."""

from kubeheft._clients.shared.at_rest import at_rest, finds_it_made
from kubeheft._clients.usage.writes import is_never_equal
from kubeheft._deploy.shipped import ROLE
from kubeheft._execution.blocking import after_its_time, of_limiter
from kubeheft._execution.commands import key_texts
from kubeheft._execution.constants import UNKNOWN, Held, held, truth
from kubeheft._execution.contexts import Context
from kubeheft._execution.cycles import cycle_of
from kubeheft._execution.doubts import IN_A_BRANCH, contains, option_of, undecided
from kubeheft._execution.durations import NONE, SOME_TIME, lasting
from kubeheft._execution.effects import Cycle, Effect, Occasion, Sometimes, Switch
from kubeheft._execution.exclusions import for_most_objects
from kubeheft._execution.operators import SOMETHING
from kubeheft._execution.pauses import of_function
from kubeheft._execution.per_object import requeue_after
from kubeheft._execution.queues import says_queue_is_closed
from kubeheft._execution.rounds import written_out
from kubeheft._execution.runs import main_guard
from kubeheft._facts import MANY_DOUBTS
from kubeheft._flow.control.conditions import Condition, conditions, emptiness, leaves, nested_exits, split
from kubeheft._flow.control.dependence import inputs_of
from kubeheft._flow.control.failures import is_a_check, shows_failure
from kubeheft._flow.control.gates import Gate, after_missing_key, gate_of, keeps_result
from kubeheft._flow.control.loops import loops_around
from kubeheft._flow.control.state import helpers_of, looked_up
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref, Scope
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import FunctionValue, Mode
from kubeheft._syntax.tree import (
    Arm,
    Attribute,
    Branch,
    Call,
    Composite,
    Constant,
    Entry,
    Evaluate,
    Index,
    Loop,
    Name,
    Node,
    Return,
    Try,
    is_operation,
    split_block,
    walk,
)


def passage(context: Context, site: Ref) -> list[Effect]:
    """The loops and tests around a site, outermost first."""
    return context.once((site, "passage"), lambda: _passage(context, site), list[Effect]()).copy()


def _passage(context: Context, site: Ref) -> list[Effect]:
    effects = [*_decorated(context, site.scope), *_recursion(context, site.scope), *requeue_after(context, site)]
    counted: set[Node] = set()  # tests that the rounds of a loop already allow for
    for each in _parts(context.flow, site):
        if type(each) is Loop:
            effects += filter(None, [cycle_of(context, site, each)])
            counted.update(*written_out(context, site.to(each)))
        elif type(each) is not Condition:
            effects.append(Occasion("event" if after_missing_key(site) else "error"))
        elif not _is_of_loop(each) and (gate := gate_of(context.flow, site.scope, each)):
            effects = _gated(context, gate, effects)
        elif each.test not in counted:
            effects += _past(context, site, each)
    return effects + _in_table(context, site) + _by_lookup(site)


@remembered
def _parts(flow: Flow, site: Ref) -> list[Node | Condition]:
    loops = list(loops_around(site))
    tests = [each for each in conditions(site) if not (type(each.branch) is Branch and each.branch.select)]
    tests += nested_exits(site)
    tests += [
        each
        for loop in loops
        if not loop.counted
        for each in split(loop.test, True, loop)
        if not contains(each.test, site)
    ]
    parts: list[Node | Condition] = [each for each in tests if _needs_a_flag(each) or not is_a_check(flow, site, each)]
    repeating = (loop for loop in loops if not _calls_its_element(site, loop))
    handlers = ((node, child) for node, child in site.ancestors() if type(node) is Try and type(child) is Arm)
    parts += [*repeating, *(arm for block, arm in handlers if arm is not after_its_time(block))]
    # What follows `try: return ...` only runs if that has failed.
    earlier = (each for node, child in site.ancestors() for each in split_block(node, child)[0])
    parts += [each for each in earlier if type(each) is Try and leaves(each.body) and not after_its_time(each)]
    return sorted(parts, key=_position)


def _needs_a_flag(condition: Condition) -> bool:
    """Whether a field must be true, as for a feature that gives an error unless it is enabled."""
    return condition.holds and type(condition.test) is Attribute


def _is_of_loop(condition: Condition) -> bool:
    """Whether it is part of a loop's own test."""
    return type(condition.branch) is Loop and condition.test in walk(condition.branch.test)


def _calls_its_element(site: Ref, loop: Loop) -> bool:
    """A loop over a list of steps calls each of them once."""
    callee = site.node.callee if type(site.node) is Call else None
    steps = {each.id for each in loop.targets if type(each) is Name}
    return type(callee) is Name and callee.id in steps and type(loop.over) is Composite


def _decorated(context: Context, function: Scope) -> list[Effect]:
    """What a decorator that keeps results makes of the calls. One that is only named like it leaves them in doubt."""
    if keeps_result(function):
        parts = map(function.definition.to, walk(*function.node.decorators))
        if lifetime := next((each for part in parts for each in part.keywords("ttl")), None):
            return [Sometimes(at_most_every=lasting(context, lifetime))]
        return [Occasion("event" if function.node.parameters[bool(function.receiver) :] else "start")]
    names = (function.definition.to(each).name.lower() for each in function.node.decorators)
    if any("cache" in name or "memo" in name for name in names):
        return [Sometimes(doubts=MANY_DOUBTS, is_own_state=True)]
    return [each for own in function.node.decorators for each in _wrapped(context, function.definition.to(own))]


def _wrapped(context: Context, decorator: Ref) -> list[Effect]:
    """The timers around the one call by which a decorator of the program's own runs its function."""
    flow = context.flow
    for maker in helpers_of(flow, decorator):  # `@every(10)` is a call that gives the decorator
        context = context.enter(maker, Invocation((Arguments(decorator),)))
    calls = [
        Ref(call, scope)
        for value in flow.evaluate(decorator, (), Mode.NEARBY)
        if type(value) is FunctionValue
        for scope in value.scope.nested()
        for call in scope.index.calls
        if type(call.callee) is Name and call.callee.id in value.scope.parameters
    ]
    effects = passage(context, calls[0]) if len(calls) == 1 else []
    return effects if any(type(each) is Cycle and each.kind == "timer" for each in effects) else []


def _recursion(context: Context, function: Scope) -> list[Effect]:
    """A function that sleeps, and always ends by calling itself, is a timer."""
    last = function.body[-1] if function.body else None
    call = Ref(last.value, function) if isinstance(last, Evaluate | Return) and last.value else None
    if (
        not call
        or call.name != function.node.name
        or conditions(call)
        or function not in helpers_of(context.flow, call)
    ):
        return []
    pause = of_function(context, function, None)
    return [Cycle("timer", function.definition, pause)] if pause.length else []


def _position(part: Node | Condition) -> int:
    return part.test.start if isinstance(part, Condition) else part.start


def _past(context: Context, site: Ref, condition: Condition) -> list[Effect]:
    test = site.to(condition.test)
    if shows_failure(context.flow, site, condition):
        return [] if finds_it_made(site, condition) else [Occasion("error")]
    if test.name in ("Allow", "TryAccept") and condition.holds and (limit := of_limiter(context, test)):
        return [Sometimes(at_most_every=limit)]
    if (usual := _usual_result(context.flow, test)) is not None:
        return [] if usual == condition.holds else [Occasion()]
    if condition.holds and not contains(condition.branch, site) and _is_type_check(test):
        return []
    if any(each.over for each in loops_around(test)) and for_most_objects(context.flow, test) == condition.holds:
        return []
    found = context.once((test, "truth"), lambda: truth(context, test), UNKNOWN)
    is_off = found.truth is False and found.setting and all(type(each) is bool for each in found.values)
    if not is_off and _needs_a_flag(condition) and is_a_check(context.flow, site, condition):
        return []
    if found.truth is not None and found.truth != condition.holds:
        return [_switch(found, test)]
    if found.truth is not None:
        # An object that some code puts in a field is not there until that code has run.
        option = None if found.is_sure else option_of(site, condition)
        field = site.to(emptiness(condition)[0])
        is_object = option and held(context, field).values == {SOMETHING} and not _is_built_in(context.flow, field)
        return [Sometimes(may_compare=False, option=option)] if is_object else []
    is_plain = _is_of_loop(condition) or condition.branch is main_guard(site.scope.file)
    return [] if is_plain else undecided(context.flow, site, condition)


def _is_built_in(flow: Flow, field: Ref) -> bool:
    """Whether a literal of its package gives a struct this field."""
    files = flow.sources.in_folder(field.scope.file.folder, field.name)
    scopes = flow.sources.scopes_with(field.name, files=files) if flow.language.declares_types else ()
    return any(each.label == field.name for scope in scopes for each in scope.index.all(Entry))


def _is_type_check(test: Ref) -> bool:
    """Whether it is the `ok` of a Go type assertion, which code makes of what it has put there itself."""
    sources = looked_up(test.scope, test.node) if type(test.node) is Name else []
    return bool(sources) and all(is_operation(each, "as", "other") for each in sources)


@remembered
def _usual_result(flow: Flow, test: Ref) -> bool | None:
    return False if is_never_equal(flow, test) or says_queue_is_closed(flow, test) else at_rest(test)


def _switch(found: Held, test: Ref) -> Switch:
    setting = found.setting
    return Switch(
        test,
        found.is_sure,
        setting,
        bool(setting and found.is_sure and (not setting.label or ROLE.search(setting.label))),
    )


def _gated(context: Context, gate: Gate, effects: list[Effect]) -> list[Effect]:
    """A local variable only holds back the loops that it outlives."""
    held_back = [each for each in effects if type(each) is Cycle and each.at.node.start > gate.since]
    if gate.kind == "count":
        amounts = [held(context, each).numbers for each in gate.amounts]
        count = max(abs(max(amounts[0]) - sum(max(each) for each in amounts[1:])), 1) if all(amounts) else None
        return [*effects, Sometimes(count) if count else Sometimes(doubts=1, is_own_state=True)]
    if gate.kind == "clock":
        pause = NONE
        for each in gate.amounts:
            pause = pause.then(lasting(context, each))
        return [*effects, Sometimes(at_most_every=pause if pause.length else SOME_TIME)]
    if gate.kind == "flag" and held_back:
        return [*effects, Cycle("event", held_back[-1].at)]
    if gate.kind in ("flag", "change", "reset"):
        return [*effects, Occasion(is_apart=gate.kind == "change")]
    if gate.since < 0 or gate.kind == "memo":
        return (
            [*effects, Occasion("start" if gate.kind == "once" else "event")]
            if gate.since < 0 or any(each.is_clock for each in held_back)
            else [each for each in effects if each not in held_back]
        )
    return [each for each in effects if each not in held_back]


def _by_lookup(site: Ref) -> list[Effect]:
    """Calling a function from a table is like a `switch` on its key, as in a state machine."""
    callee = site.node.callee if type(site.node) is Call else None
    given = inputs_of(site.to(callee))[:2] if type(callee) in (Name, Index) and callee else ()
    is_picked = any(type(each) is Index and type(each.key) is not Constant for each in given)
    return [Sometimes(doubts=IN_A_BRANCH)] if is_picked else []


def _in_table(context: Context, site: Ref) -> list[Effect]:
    """A function in a table of sub-commands only runs for its own word."""
    if not isinstance(entry := site.parent, Entry) or not (words := {context.run.called_as, *context.run.words} - {""}):
        return []
    table = site.to(site.scope.index.parents[entry])
    keys = [key for each in table.entries for key in key_texts(context.flow, table.to(each))]
    is_other = not words.isdisjoint(keys) and words.isdisjoint(key_texts(context.flow, site.to(entry)))
    return [Switch(site, True, None, is_role=True)] * is_other
