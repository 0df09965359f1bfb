"""Go, as flow needs to know it."""

import math

from kubeheft._flow.languages.go.flags import flags
from kubeheft._flow.languages.go.members import GoMembers
from kubeheft._flow.languages.go.names import GoNames
from kubeheft._flow.languages.go.types import GoTypes
from kubeheft._flow.languages.language import Language

LANGUAGE = Language(
    name="go",
    names=GoNames,
    types=GoTypes,
    members=GoMembers,
    flags=flags,
    declares_types=True,
    has_block_scopes=True,
    has_zero_values=True,
    runs_definitions=False,
    passes_self=False,
    has_keywords=False,
    has_pointers=True,
    converts_by_calling=True,
    collects_rest_in_slice=True,
    has_container_methods=False,
    iterates_over_keys=False,
    missing_key_raises=False,
    or_gives_operand=False,
    has_channels=True,
    returns_errors=True,
    most_callers=math.inf,
    follows_computed_keys=False,
    formats_from_afar=False,
)
