"""What an analysis is asked to do. Each of its processes gets a copy."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from kubeheft._analysis.cache.store import Store
from kubeheft._analysis.shipping import Shipping
from kubeheft._facts import Declared
from kubeheft._project.workspace import Workspace

if TYPE_CHECKING:
    from kubeheft._analysis.reading import Texts

# What a language server keeps in memory from one analysis to the next, by the language and folder of each unit.
Resident = dict[tuple[str, str], "Texts"]


class Job(NamedTuple):
    workspace: Workspace
    store: Store
    shipping: Shipping
    declared: Mapping[str, Declared]  # by the name of the program
    resident: Resident | None = None
