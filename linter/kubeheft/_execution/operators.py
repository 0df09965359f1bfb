"""What operators and the standard libraries' functions make of constants. One that cannot tell raises a TypeError."""

import math
import re
from collections.abc import Callable

SOMETHING = "\0"  # a function, an object, or a text that is filled in later: not empty, and equal to no constant
_DURATION = re.compile(r"([\d.]+)(ns|us|ms|s|m|h)")
_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 0.001, "s": 1, "m": 60, "h": 3600}
BOOLEANS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False, "": False}

Scalar = str | int | float | bool | tuple[str, ...] | None


def number_of(value: Scalar) -> float | None:
    if not isinstance(value, str):
        return None if value is None or isinstance(value, tuple) else float(value)
    try:
        parts = _DURATION.findall(value) if not _DURATION.sub("", value) else []
        return sum(float(amount) * _SECONDS[unit] for amount, unit in parts) if parts else float(value)
    except ValueError:
        return None


def on_numbers(function: Callable[..., Scalar]) -> Callable[..., Scalar]:
    return lambda *values: function(*(math.prod([number_of(each)]) for each in values))  # type: ignore[list-item]


def _is_equal(one: Scalar, other: Scalar) -> bool:
    if SOMETHING in (one, other) and one and other:
        raise TypeError("nothing can be told")
    if (type(one) is str) != (type(other) is str) and one and other and number_of(one) == number_of(other):
        raise TypeError("flow does not tell a number from the text that it was read from")
    return one == other


def _is_equal_in_go(one: Scalar, other: Scalar) -> bool:
    """None stands for any zero value."""
    return _is_equal(one or None, other or None)


def _words(value: Scalar) -> tuple[str, ...]:
    if not isinstance(value, tuple):
        raise TypeError("nothing can be told")
    return value


def _is_among(member: Scalar, whole: Scalar) -> bool:
    return any(_is_equal(member, each) for each in _words(whole))


def _split(text: Scalar, separator: Scalar) -> Scalar:
    if not isinstance(text, str) or text == SOMETHING or not isinstance(separator, str) or not separator:
        raise TypeError("nothing can be told")
    return tuple(text.split(separator))


def _on_text(function: Callable[[str], Scalar]) -> Callable[[Scalar], Scalar]:
    return lambda value: function(value) if isinstance(value, str) and value != SOMETHING else value


COMMAND_LINES = {"os.Args": 1, "sys.argv": 1, "flag.Args()": 0}  # each with the position of its first argument
INFINITE = {"math.inf", "sys.maxsize", "math.MaxInt", "math.MaxInt32", "math.MaxInt64"}
# These give a number between their two arguments, or else up to their one, or else up to 1.
RANDOM = {
    *(f"random.{each}" for each in ("uniform", "randint", "random")),
    *(f"math/rand.{each}" for each in ("Intn", "Int31n", "Int63n", "Float64")),
    *(f"math/rand/v2.{each}" for each in ("N", "IntN", "Int64N", "Float64")),
}
_OF_PYTHON: dict[str, Callable[..., Scalar]] = {
    "==": _is_equal,
    "!=": lambda one, other: not _is_equal(one, other),
    "<": on_numbers(float.__lt__),
    "<=": on_numbers(float.__le__),
    ">": on_numbers(float.__gt__),
    ">=": on_numbers(float.__ge__),
    "+": on_numbers(lambda *terms: sum(terms)),
    "-": on_numbers(lambda first, *rest: first - sum(rest)),
    "*": on_numbers(lambda *terms: math.prod(terms)),
    "in": _is_among,
    "not in": lambda member, whole: not _is_among(member, whole),
    "/": on_numbers(lambda first, *rest: first / math.prod(rest)),
    "//": on_numbers(lambda first, *rest: first // math.prod(rest)),
    "**": on_numbers(math.pow),
}
_OF_GO = _OF_PYTHON | {"==": _is_equal_in_go, "!=": lambda one, other: not _is_equal_in_go(one, other)}
OPERATORS = {"python": _OF_PYTHON, "go": _OF_GO}
_as_number = _on_text(lambda text: number_of(text) if text else None)
FUNCTIONS: dict[str, Callable[..., Scalar]] = {
    **dict.fromkeys(("strconv.Atoi", "strconv.ParseInt", "strconv.ParseFloat", "time.ParseDuration"), _as_number),
    "strconv.ParseBool": _on_text(lambda text: BOOLEANS.get(text.lower(), False)),
    "strings.ToLower": _on_text(str.lower),
    "strings.TrimSpace": _on_text(str.strip),
    **dict.fromkeys(
        ("path/filepath.Base", "path.Base", "os.path.basename"), _on_text(lambda path: path.rpartition("/")[2])
    ),
    "k8s.io/apimachinery/pkg/util/wait.Jitter": lambda period: period,
    "bool": bool,
    "frozenset": _words,
    "strings.Split": _split,
    "slices.Contains": lambda whole, member: _is_among(member, whole),
    "len": lambda value: len(value or "") if value != SOMETHING else 1,
    "max": on_numbers(max),
    "min": on_numbers(min),
}
TAKE_TWO = {"max", "min", "strings.Split", "slices.Contains"}  # of any other function, only the first argument counts
METHODS: dict[str, Callable[..., Scalar]] = {
    "lower": _on_text(str.lower),
    "split": _split,
    "strip": _on_text(str.strip),
    **dict.fromkeys(("Seconds", "total_seconds"), _as_number),
}
