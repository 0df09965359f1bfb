"""What an analysis is asked to do. Each of its processes gets a copy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kubeheft._analysis.cache.store import Store
from kubeheft._analysis.resident import Resident
from kubeheft._analysis.shipping import Shipping
from kubeheft._analysis.units import Unit
from kubeheft._facts import Declared, GetDetail
from kubeheft._project.workspace import Workspace


class Job(NamedTuple):
    units: Sequence[Unit]
    workspace: Workspace
    store: Store  # the cache, or else where the workers of a pool hand one another what they build
    gets: GetDetail
    shipping: Shipping
    declared: Mapping[str, Declared]  # by the name of the program
    keeps_facts: bool = False
    resident: Resident | None = None
