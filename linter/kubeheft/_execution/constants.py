"""What an expression is known to hold in one call of its function, given what the run ships."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from kubeheft._execution.operators import (
    BOOLEANS,
    COMMAND_LINES,
    FUNCTIONS,
    INFINITE,
    METHODS,
    OPERATORS,
    RANDOM,
    SOMETHING,
    TAKE_TWO,
    Scalar,
    number_of,
    on_numbers,
)
from kubeheft._execution.runs import OUTSIDER
from kubeheft._flow.control.conditions import Condition
from kubeheft._flow.control.failures import branches_around, follows_failure, on_success
from kubeheft._flow.evaluate.startup import StartupValue, read_at_start
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Bounded, Built, Input, Known, Missing, Mode, Opaque, Value, Values
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Call,
    Composite,
    Constant,
    Entry,
    Index,
    Name,
    Operation,
    Parameter,
    is_operation,
    last_name,
)

if TYPE_CHECKING:
    from kubeheft._execution.contexts import Context
    from kubeheft._flow.flow import Flow

_MOST_VALUES = 8
_TIMEDELTA = {"days": 86_400, "seconds": 1, "microseconds": 1e-6, "milliseconds": 0.001, "minutes": 60, "hours": 3600}


class Held(NamedTuple):
    """The values that something may have. With none, it may be anything."""

    values: frozenset[Scalar] = frozenset()
    setting: StartupValue | None = None  # that it comes from
    is_sure: bool = True  # False if it may be set out of sight: a field, or a variable of an unknown container
    written_at: tuple[Ref, ...] = ()

    @property
    def numbers(self) -> list[float]:
        """Empty unless all of its values are numbers."""
        numbers = list(map(number_of, self.values))
        return [] if None in numbers else [each for each in numbers if each is not None]

    @property
    def truth(self) -> bool | None:
        truths = set(map(bool, self.values))
        return truths.pop() if len(truths) == 1 else None


UNKNOWN = Held()


def held(context: Context, ref: Ref) -> Held:
    node = ref.node
    if type(node) is Constant:
        return Held(frozenset([node.value]), written_at=(ref,))
    if type(node) is Operation and node.operator != "&":
        return _operation(context, ref, node)
    return context.once(ref, lambda: among(context, context.flow.evaluate(ref, (), Mode.LOCAL)), UNKNOWN)


def truth(context: Context, test: Ref) -> Held:
    """What a test gives while no call fails."""
    healthy = on_success(context.flow, test)
    return held(context, test) if healthy is None else Held(frozenset([healthy]), is_sure=False)


def among(context: Context, values: Values) -> Held:
    """What some values come to. One that is born on a branch which this run does not take is dropped."""
    if not 0 < len(values) <= _MOST_VALUES:
        return UNKNOWN
    # What another program's main package stores is not there in this one.
    if not (values := tuple(each for each in values if _is_part_of_run(context, each))):
        return Held(frozenset([None]), is_sure=False)
    usual = tuple(each for each in values if not any(follows_failure(context.flow, at) for at in _way_of(each)))
    if usual and usual != values and all(type(each) is Known and type(each.value) in (int, float) for each in usual):
        return among(context, usual)._replace(is_sure=False)  # as a pause that only a failure changes
    beyond = [each for each in values if _is_beyond_telling(context, each)]
    if not all(each.chosen_at for each in beyond):
        return UNKNOWN
    values, deciding = _as_chosen(context, values) if values[1:] else (values, [])
    if any(each in values for each in beyond):
        return UNKNOWN
    if any(isinstance(each, Opaque) and read_at_start(context.flow, each) for each in values):
        values = tuple(each for each in values if type(each) is not Missing)  # as it was until the setting was read
    parts = [_one(context, value) for value in values]
    given = [each for each in parts if each.setting and each.values and context.given(each.setting).text is not None]
    # Code that reads a setting falls back on its other values only where that is empty.
    unset = [each for each in parts if each.setting and each.values and not any(each.values)]
    chosen = [each for each in given if each not in unset] or [each for each in parts if each not in unset] or parts
    found = either(chosen)._replace(is_sure=all(each.is_sure for each in (*chosen, *unset, *deciding)))
    if not found.setting and all(type(each) is bool for each in found.values):  # it is as a setting left it
        return found._replace(setting=next((each.setting for each in (*unset, *deciding) if each.setting), None))
    return found


def _is_part_of_run(context: Context, value: Value) -> bool:
    file, function = value.at.scope.file, value.at.scope
    is_of_plain_function = type(value) is Input and not (function.receiver or function.node.decorators)
    if is_of_plain_function and file.language.declares_types and not context.flow.uses.of_function(function).ends:
        return context.run is OUTSIDER  # as the argument of an option that the program leaves out
    return not is_of_another_program(context, value.at)


def is_of_another_program(context: Context, at: Ref) -> bool:
    """Whether it stands in the main package of a Go program that is not the run's."""
    file = at.scope.file
    is_go_main = file.language.declares_types and file.module.top.name == "main"
    return is_go_main and context.run is not OUTSIDER and context.run.executable.location != file.folder


def _is_beyond_telling(context: Context, value: Value) -> bool:
    """Whether it is a container, or was not followed."""
    if type(value) is Opaque and value.name[0] == "?" and type(value.at.node) is not Operation:
        return value.at.name not in METHODS and not read_at_start(context.flow, value)
    is_chosen_empty = bool(value.chosen_at) and isinstance(value.at.node, Composite) and not value.at.node.children()
    if type(value) is Built and not value.type:
        return not is_chosen_empty or context.flow.uses.is_added_to(value.at)
    return type(value) is Bounded


def _way_of(value: Value) -> tuple[Ref, ...]:
    return value.at, *value.chosen_at


def _last_step(value: Value) -> Ref:
    return _way_of(value)[-1]


def either(parts: Iterable[Held]) -> Held:
    known = _all_known(parts)
    return _from(known, frozenset().union(*(each.values for each in known)))


def _all_known(parts: Iterable[Held]) -> list[Held]:
    """The parts, or none if one is unknown. Those after it are not worked out."""
    known = []
    for each in parts:
        if not each.values:
            return []
        known.append(each)
    return known


def _from(parts: list[Held], values: Iterable[Scalar]) -> Held:
    setting = next((each.setting for each in parts if each.setting), None)
    places = tuple(at for each in parts for at in each.written_at)[:_MOST_VALUES]
    found = frozenset(values)
    return Held(found, setting, all(each.is_sure for each in parts), places) if len(found) <= _MOST_VALUES else UNKNOWN


def _as_chosen(context: Context, values: Values) -> tuple[Values, list[Held]]:
    """The values that are left by the branches which the run takes, and the tests that decided those."""
    deciding: list[Held] = []

    def passes(test: Ref, condition: Condition) -> bool | None:
        found = truth(context, test)
        if found.truth is None or not (found.is_sure or found.setting):
            return None
        deciding.append(found)
        return found.truth == condition.holds

    taken = [(value, is_taken(_way_of(value), passes)) for value in values]
    taken = [
        (value, is_taken(_only_call(context.flow, value.at), passes) is not False and is_run) for value, is_run in taken
    ]
    values = tuple(value for value, is_run in taken if is_run is not False)
    written = (_last_step(value) for value, is_run in taken if is_run and type(value) is not Missing)
    last = max(written, key=lambda at: at.order, default=None)
    if last and all(at.scope is last.scope and at.order <= last.order for at in map(_last_step, values)):
        values = tuple(each for each in values if _last_step(each) == last)
    return values, deciding


def _only_call(flow: Flow, born: Ref) -> list[Ref]:
    """The call of the Go function that a constant stands in, if there is just one."""
    is_asked = type(born.node) is Constant and born.scope.language.declares_types and born.scope.node.name
    uses = flow.uses.of_function(born.scope).ends if is_asked and born.scope.outer and not born.frame else ()
    return [uses[0].ref] if len(uses) == 1 else []


def is_taken(way: Iterable[Ref], passes: Callable[[Ref, Condition], bool | None]) -> bool | None:
    """Whether all the branches on the way of a value are taken. None where nothing decides it, or there is none."""
    results = [passes(place.to(each.test), each) for at in way for place, each in branches_around(at)]
    return False if False in results else True if results and all(results) else None


def _one(context: Context, value: Value) -> Held:
    at = value.at
    if type(value) is Known:
        is_text_with_gaps = isinstance(value.value, str) and HOLE in value.value
        is_set_later = value.value is None or _is_stored_in_field(at) or _may_be_set_elsewhere(value)
        return (
            UNKNOWN
            if is_text_with_gaps or _is_step(at)
            else Held(frozenset([value.value]), None, not is_set_later, (at,))
        )
    if type(value) is Missing:
        return UNKNOWN if _is_of_the_api(context.flow, at) else Held(frozenset([None]), is_sure=False)
    if not isinstance(value, Opaque):
        content = () if type(value) is Built and not value.type else SOMETHING
        return Held(frozenset([content]), is_sure=False)  # it may be filled later, or be missing from a table
    if settings := read_at_start(context.flow, value):
        return context.once((at, value.name), lambda: _setting(context, settings), UNKNOWN)
    if type(value) is Input and type(at.node) is Parameter:
        return context.argument(at, value.path)
    if value.unseen:
        return UNKNOWN
    if type(at.node) is Operation:
        return context.once(at, lambda: held(context, at), UNKNOWN)
    return context.once((at, "call"), lambda: _call(context, at, value.name), UNKNOWN)


def _is_of_the_api(flow: Flow, made: Ref) -> bool:
    """Whether it is an object that a client fills in, in ways that flow does not always see."""
    return made.scope.language.declares_types and any(each.startswith("k8s.io/api/") for each in flow.kinds(made))


def _is_step(result: Ref) -> bool:
    """Whether it is the `n + 1` of `n = n + 1`, of which flow only gives the first round."""
    holder = result.parent if type(result.node) is Operation else None
    return type(holder) is Assign and any(
        last_name(each) == last_name(holder.targets[0]) for each in result.node.children()
    )


def _may_be_set_elsewhere(value: Known) -> bool:
    """Whether it is the first value of a Go variable whose address is taken, or of a string that the linker may set."""
    holder, scope = value.at.parent, value.at.scope
    if not scope.language.has_pointers or type(holder) is not Assign or type(target := holder.targets[0]) is not Name:
        return False
    is_pointed_to = any(is_operation(scope.index.parents[each], "&") for each in scope.index.names[target.id])
    return is_pointed_to or (not scope.outer and isinstance(value.value, str) and not holder.is_constant)


def _is_stored_in_field(constant: Ref) -> bool:
    """Whether it is put in an object or a table, of which others may lack it."""
    holder = constant.parent
    is_in_literal = isinstance(holder, Entry) and isinstance(constant.to(holder).parent, Composite)
    is_stored = isinstance(holder, Assign) and isinstance(holder.targets[0], Attribute | Index)
    return bool(constant.scope.declares) or is_in_literal or is_stored


def _setting(context: Context, settings: list[StartupValue]) -> Held:
    """The value that the run gives under any of the names of one setting, or else its default."""
    setting = min(settings, key=lambda each: (context.given(each).text is None, context.given(each).text == HOLE))
    written = setting.default or ()
    default = among(context, written) if written else Held(frozenset([_unset(setting)]))
    given, is_shown = context.given(setting)
    if given is None:
        # A default that is read from a field may have been put there by a decoder.
        is_sure = all(type(each) is Known and not _is_stored_in_field(each.at) for each in written) or (
            default.is_sure and bool(default.setting)
        )
        # With no manifest, someone types the command line. Only a switch is taken to be left alone.
        is_sure &= bool(context.run.launch) or all(type(each) is bool for each in default.values)
        is_sure &= not setting.is_in_a_file
        found = default._replace(is_sure=is_sure and all(context.given(each).is_sure for each in settings))
        is_required = setting.default is None and setting.at.name != "LookupEnv"
        return UNKNOWN if is_required else found._replace(setting=default.setting or setting)
    if HOLE in given:
        return Held(frozenset([SOMETHING]), setting) if is_shown else UNKNOWN
    is_option = settings[0].kind == "flag" or setting.at.name not in ("getenv", "get")  # its default gives its type
    is_switch = is_option and (settings[0].stores is not None or any(type(each) is bool for each in default.values))
    value: Scalar = setting.stores if setting.stores is not None else BOOLEANS.get(given.lower(), True)
    is_number = is_option and any(type(each) in (int, float) for each in default.values)
    value = value if is_switch and not is_number else number_of(given) if is_number else given
    return Held(frozenset([value]), setting, written_at=(setting.at,))


def _unset(setting: StartupValue) -> Scalar:
    return "" if setting.at.scope.language.has_zero_values else None


def _operation(context: Context, ref: Ref, node: Operation) -> Held:
    operands, operator = [ref.to(each) for each in node.operands], node.operator
    if operator in ("and", "or"):
        return _logic((truth(context, each) for each in operands), settling=operator == "or")
    if operator == "not":
        inner = truth(context, operands[0])
        return _from([inner], (not each for each in inner.values))
    if operator == "?:":
        test = truth(context, operands[0]).truth
        return either(held(context, each) for each in (operands[1:] if test is None else [operands[2 - test]]))
    if operator in ("in", "not in") and operands[1].is_literal_collection:
        subject, members = held(context, operands[0]), either(held(context, each) for each in operands[1].elements)
        found = ((each in members.values) == (operator == "in") for each in subject.values)
        return _from([subject], found) if members.values and SOMETHING not in subject.values else UNKNOWN
    if not (function := OPERATORS[ref.scope.language.name].get(operator)) or len(operands) < 2:
        return held(context, operands[0]) if operator in ("str", "as") else UNKNOWN
    # What is left of a period, once the work has taken its time.
    if operator == "-" and (whole := held(context, operands[0])).values and not held(context, operands[1]).values:
        return whole._replace(is_sure=False)
    return _combined(context, operands, function)


def _logic(operands: Iterator[Held], settling: bool) -> Held:
    """`a or b`, which in Python is also the way to give a default."""
    passed: list[Held] = []
    for each in operands:
        if each.truth is settling:
            is_first = all(other.truth is not None for other in passed)
            # An earlier operand that is not known may be the result, of which only the truth can be told.
            result = settling if all(type(value) is bool for value in each.values) else settling and SOMETHING
            return _from([*passed, each], each.values) if is_first else _from([each], [result])
        passed.append(each)
    return _from(passed, passed[-1].values) if all(each.truth is not None for each in passed) else UNKNOWN


def _combined(context: Context, operands: Iterable[Ref], function: Callable[..., Scalar]) -> Held:
    if not (parts := _all_known(held(context, each) for each in operands)):
        return UNKNOWN
    try:
        return _from(parts, [function(*choice) for choice in product(*(each.values for each in parts[:4]))])
    except (TypeError, ValueError, ArithmeticError):
        return UNKNOWN


def _call(context: Context, call: Ref, name: str) -> Held:
    """What a library's function makes of its arguments."""
    if type(call.node) is not Call:
        return Held(frozenset([math.inf])) if name in INFINITE else UNKNOWN
    if name.endswith(("timedelta()", "timedelta().seconds")):
        units = [_TIMEDELTA.get(entry.label or "", math.nan) for entry in call.entries] + [86_400] * len(call.items)
        parts = *(call.to(entry.value) for entry in call.entries), *call.items
        return _combined(context, parts, on_numbers(lambda *each: sum(map(math.prod, zip(each, units, strict=False)))))
    if name.removesuffix("()") in RANDOM:
        ends = either(held(context, each) for each in call.items).numbers if call.items else [1]
        return Held(frozenset([*ends, *[0] * (len(call.items) < 2)]), is_sure=False) if ends else UNKNOWN
    if name == "len()" and (before := _before_first_argument(context.flow, call)) is not None and context.run.words:
        return Held(frozenset(range(before + 1, before + 1 + _MOST_VALUES)))  # the sub-command, and perhaps more
    if function := FUNCTIONS.get(name.removesuffix("()")):
        return _combined(context, call.items[: 2 if name.removesuffix("()") in TAKE_TWO else 1], function)
    if (method := METHODS.get(call.name)) and call.receiver and not name.startswith("time."):
        return _combined(context, (call.receiver, *call.items), method)
    return UNKNOWN


def _before_first_argument(flow: Flow, length: Ref) -> int | None:
    """For the length of the command line, how many of its words are not arguments."""
    words = flow.evaluate(length.items[0], (), Mode.NEARBY) if length.items else ()
    return COMMAND_LINES.get(words[0].name) if len(words) == 1 and type(words[0]) is Opaque else None
