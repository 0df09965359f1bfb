"""What an analysis is asked to do. Each of its processes gets a copy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kubeheft._analysis.shipping import Shipping
from kubeheft._analysis.units import Unit
from kubeheft._facts import Declared, GetDetail
from kubeheft._project.workspace import Workspace


class Job(NamedTuple):
    units: Sequence[Unit]
    workspace: Workspace
    cache: str | None
    gets: GetDetail
    shipping: Shipping
    declared: Mapping[str, Declared]  # by the name of the program
    scratch: str | None = None  # where workers hand one another what they build, if the cache will not do
