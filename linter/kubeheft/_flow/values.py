"""What an expression may hold. Every value remembers where it arose."""

from __future__ import annotations

from enum import Enum

from msgspec import Struct

from kubeheft._flow.scopes import Arguments, Frame, Ref, Scope

# Stands in a string for a part that is only known at run time.
HOLE = "{?}"


class Any(Enum):
    ITEM = "item"  # `x[?]`: some element, or some value of a map
    EACH = "each"  # what iterating gives: the same, but for the keys of a Python dict
    KEY = "key"


# Steps into a value: a field, attribute or key by name, a position in a tuple, or any element.
Step = str | int | Any
Path = tuple[Step, ...]


class Mode(Enum):
    TYPES = "types"  # stops at declared types: quick, and enough to tell which function a call means
    VALUES = "values"  # follows callers; the instances of one class are not told apart
    OBJECTS = "objects"  # also follows each receiver back to where it was built


class Value(Struct, frozen=True):
    at: Ref


class Known(Value, frozen=True):
    """A constant, or a string with holes."""

    value: str | int | float | bool | None


class Missing(Value, frozen=True):
    """A field, key or argument that was left out, or Go's zero value."""


class Built(Value, frozen=True):
    """A container, or a struct of a library's type."""

    type: str = ""


class Opaque(Value, frozen=True):
    """Comes from outside the program, or could not be followed.

    `name` spells how it was reached, with `()` for a call or for an instance of a type: `net/http.Client().Get()`.
    It starts with `?` where the root is not known. `at` is the last call on the way.
    """

    name: str = "?"
    unseen: bool = False  # a part of something opaque, so it may not be there at all


class Input(Opaque, frozen=True):
    """A parameter, or a part of one, that is filled from outside the program."""

    path: Path = ()


class Callable(Value, frozen=True):
    scope: Scope
    closure: Frame | None = None
    bound: bool = False
    receiver: Ref | None = None
    applied: tuple[Arguments, ...] = ()


class Type(Value, frozen=True):
    scope: Scope
    exact: bool = True  # False: it or any subclass


class Instance(Value, frozen=True):
    """Of one of the program's own types. When `exact`, `at` is where it was built."""

    scope: Scope
    exact: bool = False


class Package(Value, frozen=True):
    """One of the program's own Go packages (a folder) or Python modules (a path with no suffix)."""

    location: str


Values = tuple[Value, ...]


def is_empty(value: Value) -> bool:
    return isinstance(value, Missing) or (isinstance(value, Known) and not value.value)


def dotted(path: Path) -> str:
    return "".join(f".{step}" if isinstance(step, str) else "[]" for step in path)


def opaque(at: Ref, path: Path = (), name: str = "?") -> Values:
    return (Opaque(at, name + dotted(path), bool(path)),)
