"""Evaluates operators and string formatting."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from itertools import product
from typing import TYPE_CHECKING

from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import (
    AccessPath,
    Built,
    Known,
    Missing,
    Mode,
    Opaque,
    Value,
    Values,
    Wildcard,
    chosen,
    is_empty,
    opaque,
)
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Composite, Operation

if TYPE_CHECKING:
    from kubeheft._flow.flow import Flow

_MAX_SPELLINGS = 24
_MAX_LENGTH = 2000
_PERCENT_FIELD = re.compile(r"%(?:\(\w+\)|\[\d+\])?[-+# 0-9.]*[a-zA-Z]")


def operate(flow: Flow, ref: Ref, path: AccessPath, mode: Mode) -> Iterable[Value]:
    node = ref.node
    assert isinstance(node, Operation)
    operands = [ref.to(operand) for operand in node.operands]
    match node.operator:
        case "&" | "slice" | "str":
            return flow.evaluate(operands[0], path, mode)
        case "as":
            declared = flow.types.declared(operands[1], path) if mode.is_types else ()
            return declared or flow.evaluate(operands[0], path, mode)
        case "?:":
            return [value for each in operands[1:] for value in chosen(flow.evaluate(each, path, mode), each, mode)]
        case "or" if flow.language.or_gives_operand:
            earlier = [v for operand in operands[:-1] for v in flow.evaluate(operand, path, mode)]
            return [*(v for v in earlier if path or not is_empty(v)), *flow.evaluate(operands[-1], path, mode)]
        case "|" if path:
            return merge(flow, operands, path, mode)
        case "|" if any(type(each) is Built for each in flow.evaluate(operands[-1], (), mode)):
            return (Built(ref),)
        case "+" if path:
            return [value for operand in operands for value in flow.evaluate(operand, (Wildcard.EACH, *path[1:]), mode)]
        case "+" | "*" | "/" if not mode.is_types and not path:
            return _combine(ref, node.operator, [flow.evaluate(operand, (), mode) for operand in operands])
        case "%" if not mode.is_types and not path and len(operands) == 2:
            several = operands[1].node
            fillers = [ref.to(item) for item in several.items] if isinstance(several, Composite) else operands[1:]
            return percent_format(flow, ref, operands[0], fillers, mode)
    return opaque(ref, path)


def merge(flow: Flow, maps: Sequence[Ref], path: AccessPath, mode: Mode) -> Values:
    """What stands at `path` once the maps are merged. Later maps win."""
    found: list[Value] = []
    for position, ref in reversed(list(enumerate(maps))):
        values = flow.evaluate(ref, path, mode)
        found += [value for value in values if position == 0 or not isinstance(value, Missing)]
        if isinstance(path[0], str) and not any(isinstance(value, Missing) for value in values):
            break
    return tuple(found)


def spellings(values: Values) -> list[str]:
    texts = (str(v.value) if isinstance(v, Known) and v.value is not None else HOLE for v in values)
    return list(dict.fromkeys(texts)) or [HOLE]


def concatenate(at: Ref, pieces: Sequence[Sequence[str]]) -> Values:
    choices = list(pieces)
    while math.prod(map(len, choices)) > _MAX_SPELLINGS:
        choices[choices.index(max(choices, key=len))] = [HOLE]
    texts = ("".join(choice).replace(HOLE * 2, HOLE) for choice in product(*choices))
    return tuple(Known(at, text if len(text) < _MAX_LENGTH else HOLE) for text in texts)


def join(at: Ref, separator: Sequence[str], parts: Iterable[Sequence[Sequence[str]]]) -> Values:
    """The strings made by joining the parts with `separator`. Each part is a run of pieces for `concatenate`."""
    return concatenate(at, [piece for part in parts for piece in (separator, *part)][1:])


def percent_format(flow: Flow, at: Ref, template: Ref, fillers: Sequence[Ref], mode: Mode) -> Values:
    found: list[Value] = []
    for value in flow.evaluate(template, (), mode):
        if not (isinstance(value, Known) and isinstance(value.value, str)):
            found.append(Opaque(at))
            continue
        first, *literals = _PERCENT_FIELD.split(value.value)
        pieces = [[first]]
        for position, literal in enumerate(literals):
            filled = position < len(fillers) and len(fillers) == len(literals)
            pieces += [
                spellings(
                    flow.evaluate(fillers[position], (), mode if flow.language.formats_from_afar else Mode.NEARBY)
                )
                if filled
                else [HOLE],
                [literal],
            ]
        found += concatenate(at, pieces)
    return tuple(found)


def _combine(at: Ref, operator: str, operands: list[Values]) -> Values:
    known = [[value.value for value in values if isinstance(value, Known)] for values in operands]
    if operator == "+" and any(isinstance(value, str) for values in known for value in values):
        # Go's zero value is an empty string.
        blanked = [tuple(Known(v.at, "") if isinstance(v, Missing) else v for v in values) for values in operands]
        return concatenate(at, list(map(spellings, blanked)))
    numbers = [k[0] for k, values in zip(known, operands, strict=True) if len(k) == len(values) == 1]
    terms = [number for number in numbers if isinstance(number, int | float)]
    if len(terms) != len(operands) or (operator == "/" and 0 in terms[1:]):
        return opaque(at)
    total = sum(terms) if operator == "+" else math.prod(terms) if operator == "*" else terms[0] / math.prod(terms[1:])
    return (Known(at, total),) if abs(total) < 2**63 else opaque(at)
