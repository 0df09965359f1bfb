"""Python, as flow needs to know it."""

from kubeheft._flow.languages.language import Language
from kubeheft._flow.languages.python.flags import flags
from kubeheft._flow.languages.python.members import PythonMembers
from kubeheft._flow.languages.python.names import PythonNames
from kubeheft._flow.languages.python.types import PythonTypes

LANGUAGE = Language(
    name="python",
    names=PythonNames,
    types=PythonTypes,
    members=PythonMembers,
    flags=flags,
    declares_types=False,
    has_block_scopes=False,
    has_zero_values=False,
    runs_definitions=True,
    passes_self=True,
    has_keywords=True,
    has_pointers=False,
    converts_by_calling=False,
    collects_rest_in_slice=False,
    has_container_methods=True,
    iterates_over_keys=True,
    missing_key_raises=True,
    or_gives_operand=True,
    has_channels=False,
    returns_errors=False,
    most_callers=24,  # more is a general helper, and with no types to stop at, anything may go in
    follows_computed_keys=True,
    formats_from_afar=True,
)
