"""The value of what stands between `{{` and `}}`, as far as default values and a few plain functions decide it."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import yaml

from kubeheft._deploy.budget import Budget, steps_in
from kubeheft._deploy.manifests.documents import BLANK, text_at

UNKNOWN: Any = type("Unknown", (), {})()
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|`[^`]*`|\)(?:\.\w+)*|[(|]|[^\s()|]+')
_WORDS = {"true": True, "false": False, "nil": None}
_WIDEST_INDENT = 100
# These go through all that their operands hold. The other functions only look at the top of a list or a map.
_THOROUGH = re.compile(r"to(Yaml|Json)|(must)?[mM]erge\w*|eq|ne|[gl][te]|has|contains|join")

Functions = Mapping[str, Callable[..., Any]]


class Open(dict[str, Any]):
    """A mapping of which an install may know more keys."""


def evaluate(source: str, variables: Mapping[str, Any], functions: Functions, budget: Budget) -> Any:
    """The value of a template expression, or UNKNOWN. `variables` holds the dot under the name "."."""
    tokens = _TOKEN.findall(source)
    budget.spend(len(tokens) + steps_in(source))
    return _pipeline(iter(tokens), variables, functions, budget)


def spelt(value: Any) -> str:
    return BLANK if value is UNKNOWN or isinstance(value, dict | list) else text_at(value)


def _pipeline(tokens: Iterator[str], variables: Mapping[str, Any], functions: Functions, budget: Budget) -> Any:
    """The value of the pipeline that runs to the end of the tokens, or to the bracket that closes it."""
    name, operands = "", list[Any]()
    piped: list[Any] = []
    for token in tokens:
        if token == "|":
            piped, name, operands = [_apply(name, operands + piped, functions, budget)], "", []
        elif token[0] == ")":
            return _field(_apply(name, operands + piped, functions, budget), token[1:])
        elif token == "(":
            operands.append(_pipeline(tokens, variables, functions, budget))
        elif token.isidentifier() and token not in _WORDS and not name and not operands:
            name = token
        else:
            operands.append(_operand(token, variables))
    return _apply(name, operands + piped, functions, budget)


def _operand(token: str, variables: Mapping[str, Any]) -> Any:
    if token[0] in '"`':
        return token[1:-1].replace('\\"', '"').replace("\\n", "\n")
    if token[0] in "$.":
        holder, _, path = token.partition(".")
        return _field(variables.get(holder or ".", UNKNOWN), path)
    if re.fullmatch(r"-?[0-9]{1,9}", token):
        return int(token)
    return {} if token == "dict" else [] if token == "list" else _WORDS.get(token, UNKNOWN)


def _field(value: Any, path: str) -> Any:
    return _index(value, *filter(None, path.split(".")))


def _index(value: Any, *keys: Any) -> Any:
    for key in keys:
        if value is not None:
            value = value.get(key, UNKNOWN if isinstance(value, Open) else None) if isinstance(value, dict) else UNKNOWN
    return value


def _apply(name: str, operands: list[Any], functions: Functions, budget: Budget) -> Any:
    if not name:
        return operands[0] if len(operands) == 1 else UNKNOWN
    tolerant = functions.get(name) or _TOLERANT.get(name)
    function = tolerant or (None if any(operand is UNKNOWN for operand in operands) else _STRICT.get(name))
    budget.spend_on(*(each for each in operands if isinstance(each, str) or _THOROUGH.fullmatch(name)))
    try:
        if function and name == "join" and isinstance(operands[1], list):  # it repeats the separator
            budget.spend_on([operands[0]] * len(operands[1]))
        return function(*operands) if function else UNKNOWN
    except (TypeError, ValueError, LookupError, AttributeError):  # Helm would refuse it too, or knows better
        return UNKNOWN


def _first(wanted: bool) -> Callable[..., Any]:
    """The template function `or` (for True) or `and`: it gives the first operand that settles it, or else the last."""

    def choose(*operands: Any) -> Any:
        settling = [operand for operand in operands if operand is not UNKNOWN and bool(operand) == wanted]
        return settling[0] if settling else UNKNOWN if UNKNOWN in operands else operands[-1]

    return choose


def _indent(width: int, value: Any) -> str:
    block = "" if spelt(value) == BLANK else spelt(value)
    return "\n".join(" " * min(width, _WIDEST_INDENT) + line for line in block.split("\n"))


def merge(*maps: Any) -> Any:
    """The maps merged at every depth. Earlier maps win."""
    merged: dict[str, Any] = Open() if any(isinstance(each, Open) or each is UNKNOWN for each in maps) else {}
    for each in (each for each in reversed(maps) if isinstance(each, dict)):
        merged |= {k: merge(v, merged.get(k)) if isinstance(v, dict) else v for k, v in each.items()}
    return merged


def _printf(template: str, *fillers: Any) -> str:
    remaining = iter(fillers)
    return re.sub(r"%[a-z]", lambda _: spelt(next(remaining, UNKNOWN)), template)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else BLANK if value is UNKNOWN else value


def _to_yaml(value: Any, flow: bool = False) -> str:
    dumper = yaml.CSafeDumper if yaml.__with_libyaml__ else yaml.SafeDumper
    text: str = yaml.dump(_plain(value), Dumper=dumper, default_flow_style=flow, width=1 << 20)
    return text.removesuffix("...\n").rstrip("\n")


def _quote(value: Any) -> str:
    return '"' + spelt(value).replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n") + '"'


# These make sense of an unknown operand.
_TOLERANT: Functions = {
    "and": _first(False),
    **dict.fromkeys(("or", "coalesce"), _first(True)),
    "default": lambda fallback, value=None: value or fallback,
    "required": lambda _, value: value or UNKNOWN,
    **dict.fromkeys(("quote", "squote"), _quote),
    "indent": _indent,
    "nindent": lambda width, value: "\n" + _indent(width, value),
    "printf": _printf,
    "print": lambda *parts: "".join(map(spelt, parts)),
    "dict": lambda *pairs: dict(zip(map(spelt, pairs[::2]), pairs[1::2], strict=False)),
    "list": lambda *items: list(items),
    **dict.fromkeys(("merge", "mustMerge"), merge),
    **dict.fromkeys(("mergeOverwrite", "mustMergeOverwrite"), lambda *maps: merge(*reversed(maps))),
}
_STRICT: Functions = {
    **dict.fromkeys(("not", "empty"), lambda value: not value),
    "eq": lambda one, *others: one in others,
    "ne": lambda one, other: one != other,
    "gt": operator.gt,
    "ge": operator.ge,
    "lt": operator.lt,
    "le": operator.le,
    "ternary": lambda yes, no, test: yes if test else no,
    **dict.fromkeys(("index", "get"), _index),
    "hasKey": lambda table, key: key in table,
    **dict.fromkeys(("has", "contains"), lambda part, whole: part in whole),
    "len": lambda value: len(value or ()),
    **dict.fromkeys(("int", "int64"), lambda value: int(value or 0)),
    **dict.fromkeys(("deepCopy", "mustDeepCopy"), lambda value: value),
    "toString": spelt,
    "toYaml": _to_yaml,
    "toJson": lambda value: _to_yaml(value, flow=True),
    "join": lambda separator, items: separator.join(map(spelt, items)) if isinstance(items, list) else spelt(items),
    "lower": lambda value: spelt(value).lower(),
    "trim": lambda value: spelt(value).strip(),
    "trunc": lambda length, value: value if BLANK in value else value[:length],
    "trimSuffix": lambda suffix, value: value.removesuffix(suffix),
    "trimPrefix": lambda prefix, value: value.removeprefix(prefix),
}
