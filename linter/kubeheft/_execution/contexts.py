"""One call of a function. Calls that are alike in all that the walk has asked of them count as one."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from kubeheft._execution.constants import UNKNOWN, Held, among, either, is_of_another_program
from kubeheft._execution.runs import OUTSIDER, Given, Run
from kubeheft._flow.evaluate.startup import StartupValue
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Invocation, Ref, Scope
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import OWNER, AccessPath, Instance, Missing, Mode
from kubeheft._syntax.tree import Name, Parameter, last_name

T = TypeVar("T")

MOST_CONTEXTS = 24  # of one function. Past that, it is taken to get what any of its callers passes.
_MOST_CALLERS = 12


_ON_RUN, _ON_CALL = 1, 2


class _Common:
    """The answers that are the same in every run and every call, which is most of them."""

    def __init__(self) -> None:
        self.known: dict[Hashable, Any] = {}
        self.depends = 0  # what the answer that is being worked out has depended on so far


@remembered
def _common(_: Flow) -> _Common:
    return _Common()


class Context:
    def __init__(
        self,
        flow: Flow,
        run: Run,
        scope: Scope | None = None,
        caller: Context | None = None,
        call: Invocation | None = None,
    ) -> None:
        self.flow, self._run, self._scope, self._caller, self._call = flow, run, scope, caller, call
        self.root: Context = caller.root if caller else self
        self.asked: dict[tuple[Ref, AccessPath], Held] = {}  # the parameters that anything has depended on
        self._settings: dict[StartupValue, Given] = {}  # likewise, in the root
        self._known: dict[Hashable, tuple[Any, int]] = {}
        self._common: _Common = caller._common if caller else _common(flow)

    @property
    def run(self) -> Run:
        self._common.depends |= _ON_RUN
        return self._run

    def enter(self, scope: Scope | None, call: Invocation | None) -> Context:
        return Context(self.flow, self._run, scope, self, call)

    def once(self, key: Hashable, compute: Callable[[], T], while_open: T) -> T:
        """An answer that may depend on itself, as a counter's value does."""
        common = self._common
        if key in common.known:
            return common.known[key]  # type: ignore[no-any-return]
        if key not in self._known:
            outer, common.depends = common.depends, 0
            self._known[key] = while_open, 0
            self._known[key] = (answer := compute()), common.depends
            common.known.update({} if common.depends else {key: answer})
            common.depends = outer
        answer, depends = self._known[key]
        common.depends |= depends
        return answer

    def given(self, setting: StartupValue) -> Given:
        return self.root._settings.setdefault(setting, self.run.given(setting))

    def serves(self, run: Run) -> bool:
        """Whether another run agrees with this root's in all that has been asked of it."""
        is_same_role = (run.called_as, run.words, not run.launch) == (
            self.run.called_as,
            self.run.words,
            not self.run.launch,
        )
        return is_same_role and all(run.given(setting) == given for setting, given in self._settings.items())

    def argument(self, parameter: Ref, path: AccessPath) -> Held:
        """What a parameter of this function, or of one that is running, holds at `path`."""
        key, is_of_a_value = (parameter, path), path[:1] != (OWNER,)
        if is_of_a_value and not _may_be_constant(self.flow, parameter, bool(path)):
            return UNKNOWN
        # Only a field that holds different constants in different objects makes the object worth following.
        if is_of_a_value and path and len((in_any := self._in_any_call(parameter, path)).values) < 2:
            return in_any
        self._common.depends |= _ON_CALL
        if not self._caller:
            return self._in_any_call(parameter, path)
        if key not in self.asked:
            self.asked[key] = UNKNOWN
            found = self._passed(self._caller, parameter, path)
            # Whoever uses a library may call the same function with something else.
            self.asked[key] = found._replace(is_sure=False) if self._run is OUTSIDER else found
        return self.asked[key]

    def _passed(self, caller: Context, parameter: Ref, path: AccessPath) -> Held:
        call = self._call
        if parameter.scope is not self._scope:
            return (caller if caller._is_inside(parameter.scope) else self.root).argument(parameter, path)
        if not call or not (call.receiver if parameter.node is parameter.scope.receiver else call.layers):
            return self.root.argument(parameter, path)
        passed = self.flow.calls.passed(parameter, call, path, Mode.LOCAL)
        # A variable that is None until its object is built has no fields to read before that.
        found = among(caller, tuple(each for each in passed if not path or type(each) is not Missing) or passed)
        return found if found.values or not path else self.root.argument(parameter, path)

    def _is_inside(self, function: Scope) -> bool:
        return self._scope is function or bool(self._caller and self._caller._is_inside(function))

    def _in_any_call(self, parameter: Ref, path: AccessPath) -> Held:
        def compute() -> Held:
            found = self.root._from_anywhere(parameter, path)
            self._common.depends &= ~_ON_CALL
            return found

        return self.root.once((parameter, path), compute, UNKNOWN)

    def _from_anywhere(self, parameter: Ref, path: AccessPath) -> Held:
        flow = self.flow
        if path and (own := flow.calls.own_types(parameter)):
            return among(self, flow.members.select(own, path, Mode.LOCAL))
        callers = self.callers_of(parameter.scope)
        return either(among(self, flow.calls.passed(parameter, each, path, Mode.LOCAL)) for each in callers)

    def callers_of(self, function: Scope) -> list[Invocation]:
        """Those that the run may have, or none if they cannot all be told."""
        callers = self.flow.uses.callers(function)
        if not 0 < len(callers) <= _MOST_CALLERS or self.flow.uses.is_handed_out(function):
            return []
        return [each for each in callers if not callers[1:] or not is_of_another_program(self, each.site)]

    def is_like(self, earlier: Context) -> bool:
        """Whether it gives the answers that an earlier call gave."""
        return all(self.argument(*key)[:3] == found[:3] for key, found in list(earlier.asked.items()))


@remembered
def _may_be_constant(flow: Flow, parameter: Ref, is_of_field: bool) -> bool:
    """Whether its type lets it hold a switch or a period. Most parameters are objects, and slow to follow."""
    assert isinstance(parameter.node, Parameter)
    if not flow.language.declares_types:
        return True
    own = (each.scope.declares for each in flow.calls.own_types(parameter) if type(each) is Instance)
    if any(declaration and declaration.kind == "class" for declaration in own):
        return is_of_field
    return not is_of_field and (type(parameter.node.type) is Name or last_name(parameter.node.type) == "Duration")


class Summaries(Generic[T]):
    """What is worked out for a function, once for each kind of call that makes a difference to it."""

    def __init__(self) -> None:
        self._by_code: dict[Hashable, list[tuple[Context, T, int]]] = {}
        self._open: dict[Hashable, T] = {}

    def of(self, code: Hashable, context: Context, start: T, finish: Callable[[Context], T]) -> T:
        """`start` stands for the summary until `finish` gives it. A function that calls itself gets that."""
        if code in self._open:
            return self._open[code]
        known = self._by_code.setdefault(code, [])
        if len(known) >= MOST_CONTEXTS:
            context = context.root.enter(None, None)
        common = context._common
        for earlier, summary, depends in known:
            if context.is_like(earlier):
                common.depends |= depends
                return summary
        outer, common.depends = common.depends, 0
        self._open[code] = start
        try:
            known.append((context, summary := finish(context), common.depends))
        finally:
            del self._open[code]
            common.depends |= outer
        return summary
