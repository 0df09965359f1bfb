"""Which runs get past the conditions around a place.

A condition only tells runs apart: it stops one where another passes, or where it tests the run's role. A feature that
is off for everyone is one that someone will turn on.
"""

from collections.abc import Callable, Collection, Iterator

from kubeheft._deploy.shipped import ROLE
from kubeheft._flow import values
from kubeheft._flow.control.conditions import conditions, leaves
from kubeheft._flow.evaluate.startup import StartupValue, startup_values
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Ref, root_of
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Instance, Known, Mode, Opaque, Value, is_empty
from kubeheft._holes import HOLE
from kubeheft._programs.commands import key_texts
from kubeheft._programs.runs import Run
from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Composite,
    Constant,
    Entry,
    Index,
    Loop,
    Name,
    Node,
    Operation,
    is_operation,
    split_block,
)

_EITHER = frozenset({True, False})
_SOMETHING = "\0"  # stands for a function, a container or an object
_READS_A_SETTING = {"Getenv", "getenv", "Base", "basename", "Arg", "string", "ToLower", "GetString", "String", "Bool"}
_OF_THE_MOMENT = {"err", "ok", "exists", "found"}
_MOST_VALUES = 8  # that a setting may have
Truths = frozenset[bool]
Contents = frozenset[str] | None  # None when it could be anything


class Guards:
    def __init__(self, flow: Flow, runs_at: Callable[[Ref], Collection[Run]]) -> None:
        """Sets up the guards. `runs_at` gives the runs that may get to a place, whatever the conditions."""
        self._flow = flow
        self._runs_at = runs_at
        self._is_about_role = False

    def stopped(self, site: Ref, runs: Collection[Run]) -> set[Run]:
        """Those of the runs that enter the function and never get to `site`."""
        found = self._by_table(site, runs)
        for test, holds in _tests(site):
            self._is_about_role = False
            failing = {run for run in runs if holds not in self._truths(site.to(test), run)}
            found |= failing if self._is_about_role or len(failing) < len(runs) else set()
        return found

    def _by_table(self, site: Ref, runs: Collection[Run]) -> set[Run]:
        """The runs that pick another entry, where `site` is a function in a table of sub-commands."""
        keys = key_texts(self._flow, site.to(site.parent)) if isinstance(site.parent, Entry) else []
        chosen = {run for run in runs if not {run.called_as, *run.words[:1]}.isdisjoint(keys)}
        return set(runs) - chosen if chosen else set()

    def _truths(self, test: Ref, run: Run) -> Truths:
        node = test.node
        if not isinstance(node, Operation):
            contents = self._contents(test, run)
            return _EITHER if contents is None else frozenset(map(bool, contents))
        operands = [test.to(each) for each in node.operands]
        if node.operator == "not":
            return frozenset(not each for each in self._truths(operands[0], run))
        if node.operator in ("and", "or"):
            parts, settling = [self._truths(each, run) for each in operands], node.operator == "or"
            can_settle, can_pass = (
                any(settling in each for each in parts),
                all((not settling) in each for each in parts),
            )
            return frozenset([settling] * can_settle + [not settling] * can_pass)
        if node.operator not in ("==", "!=", "in", "not in") or len(operands) != 2:
            return _EITHER
        given, fixed = operands if not isinstance(operands[0].node, Constant) else operands[::-1]
        choices = [fixed.to(each) for each in fixed.node.items] if isinstance(fixed.node, Composite) else [fixed]
        wanted = [value for each in choices for value in self._flow.evaluate(each, (), Mode.NEARBY)]
        is_plain = wanted and all(type(value) is Known for value in wanted)
        if not is_plain or (node.operator.endswith("in") and choices == [fixed]):
            return _EITHER
        contents, texts = self._contents(given, run), set(map(_text, wanted))
        is_positive = node.operator in ("==", "in")
        return _EITHER if contents is None else frozenset((each in texts) == is_positive for each in contents)

    def _contents(self, subject: Ref, run: Run) -> Contents:
        sources = self._sources(subject)
        if not sources:
            return None
        if any(isinstance(value, Opaque) and not inputs and self._belongs(value, run) for value, inputs in sources):
            return None
        own = [(value, inputs) for value, inputs in sources if self._belongs(value, run)]
        inputs = [each for _, found in own for each in found]
        roles = [each for each in inputs if not each.label or ROLE.search(each.label)]
        self._is_about_role |= bool(roles)
        if given := [text for each in inputs if (text := _given(each, run)) is not None]:
            return None if any(HOLE in text for text in given) else frozenset(map(_plain, given))
        if any(each.label and (each.default is None or (each in roles and not run.launch)) for each in inputs):
            return None
        defaults = [value for each in inputs for value in each.default or () if not isinstance(value, Opaque)]
        constants = [value for value, found in own if not found]
        # A field that the program stores to was empty before, as is one that it never fills.
        is_stored = any(_is_stored_in_field(value) for value in constants)
        contents = frozenset([*map(_text, (*constants, *defaults)), *[""] * (is_stored or not constants + defaults)])
        return None if any(HOLE in text for text in contents) else contents

    @remembered
    def _sources(self, subject: Ref) -> list[tuple[Value, list[StartupValue]]]:
        if not self._may_be_setting(subject):
            return []
        held = self._flow.values(subject)
        found = [(value, startup_values(self._flow, value)) for value in held] if len(held) <= _MOST_VALUES else []
        # Asking who gets to a value is dear, so the nearest come first.
        return sorted(found, key=lambda pair: pair[0].at.scope.file is not subject.scope.file)

    def _may_be_setting(self, subject: Ref) -> bool:
        """Whether a tested value may be a setting.

        Most are read from objects or computed, and are ruled out cheaply.
        """
        node = subject.node
        if subject.scope.language.has_block_scopes and _is_computed(subject.to(root_of(node))):
            return False
        if isinstance(node, Attribute) and subject.scope.language.declares_types:
            holders = self._flow.evaluate(subject.to(node.base), (), Mode.CLASSES)
            own = (each for each in holders if isinstance(each, Instance))
            is_field = any(not self._flow.members.is_decoded(each.scope, node.name) for each in own)
            return is_field or any(isinstance(each, values.Package) for each in holders)
        if isinstance(node, Index):
            return subject.to(node.base).name in ("Args", "argv", "args", "environ")
        if isinstance(node, Call):
            return node.name in _READS_A_SETTING or "environ" in subject.text
        return isinstance(node, Name | Attribute) and subject.name not in _OF_THE_MOMENT

    def _belongs(self, value: Value, run: Run) -> bool:
        """Whether the run gets to where the value comes from. A named constant comes from where it is used."""
        at, holder = value.at, value.at.parent
        if (
            type(value) is Known
            and not at.scope.outer
            and isinstance(holder, Assign)
            and not at.scope.language.runs_definitions
        ):
            mentions = self._flow.variables.mentions(Variable(at.scope, at.to(holder.targets[0]).name))
            uses = [
                each for each in mentions if not is_operation(each.parent, "==", "!=") and each.parent is not holder
            ]
            return not uses or any(run in self._runs_at(use) for use in uses)
        return run in self._runs_at(at)


def _tests(site: Ref) -> Iterator[tuple[Node, bool]]:
    yield from ((test, holds) for test, holds, _ in conditions(site))
    for node, child in site.ancestors():
        switches = (each for each in split_block(node, child)[0] if isinstance(each, Branch))
        cases = (arm for switch in switches for arm in switch.arms[1:] if leaves(arm.body))
        yield from ((arm.test, False) for arm in cases if arm.test and is_operation(arm.test, "==", "or"))


def _is_computed(name: Ref) -> bool:
    """Whether a local variable is an item of a loop, or the result of a call that is given more than constants."""
    index = name.scope.index
    mentions = index.names.get(name.node.id, ()) if isinstance(name.node, Name) and "#" in name.node.id else ()
    writes = [index.parents[each] for each in mentions if index.binds(each)]
    calls = [each.value for each in writes if isinstance(each, Assign) and isinstance(each.value, Call)]
    return any(isinstance(each, Loop) for each in writes) or any(
        call.name not in _READS_A_SETTING and any(_is_local(item) for item in call.items) for call in calls
    )


def _is_local(node: Node) -> bool:
    return "#" in getattr(root_of(node), "id", "")


def _given(source: StartupValue, run: Run) -> str | None:
    if source.kind == "name":
        return run.called_as or _SOMETHING
    if source.kind == "argument":
        return run.words[0] if run.words else None
    if not run.launch:
        return None
    return run.launch.flag(source.label) if source.kind == "flag" else run.launch.variable(source.label)


def _is_stored_in_field(value: Value) -> bool:
    holder = value.at.parent
    return isinstance(holder, Assign) and isinstance(holder.targets[0], Attribute)


def _text(value: Value) -> str:
    return "" if is_empty(value) else _plain(str(value.value)) if isinstance(value, Known) else _SOMETHING


def _plain(text: str) -> str:
    """The text with a boolean in one spelling: "true", or empty for false."""
    return {"true": "true", "false": "", "0": ""}.get(text.lower(), text)
