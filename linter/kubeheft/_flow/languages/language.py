"""What a language must tell flow about itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from kubeheft._flow.evaluate.members import Members
    from kubeheft._flow.evaluate.startup import StartupValue
    from kubeheft._flow.flow import Flow
    from kubeheft._flow.index.names import Names
    from kubeheft._flow.index.types import Types
    from kubeheft._flow.values import Opaque


class Language(Struct, frozen=True, kw_only=True, eq=False):
    name: str

    # The parts that need code of their own.
    names: type[Names]
    types: type[Types]
    members: type[Members]
    flags: Callable[[Flow, Opaque], Iterable[StartupValue]]  # the command-line flags that a value is read from

    # Declarations.
    declares_types: bool  # every parameter and field has one, so a search can stop there
    has_block_scopes: bool  # each local has a name of its own, made from the offset of its declaration
    has_zero_values: bool  # a variable that is declared with no value holds one
    runs_definitions: bool  # files, class bodies and decorators are code that runs from top to bottom

    # Calls.
    passes_self: bool  # a method's receiver is its first parameter
    has_keywords: bool  # an argument may go by its parameter's name
    has_pointers: bool  # a callee only changes a variable whose address it gets
    converts_by_calling: bool  # `T(x)` is `x`, and builds nothing
    collects_rest_in_slice: bool  # so variadic arguments are not told apart by position

    # Containers and operators.
    has_container_methods: bool  # such as `append` and `update`
    iterates_over_keys: bool  # the one target of a loop over a map gets its keys
    missing_key_raises: bool
    or_gives_operand: bool  # and not a boolean

    # Control.
    has_channels: bool
    returns_errors: bool  # and does not raise them

    # How far it pays to look, given how the language is commonly written.
    most_callers: float  # of a function, beyond which its parameters may hold anything
    follows_computed_keys: bool
    formats_from_afar: bool  # the values in a format string are traced to callers
