"""From files to facts."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from kubeheft._facts import Fact


class Skipped(Struct, frozen=True, order=True):
    """A file that may hold Kubernetes code and was not analysed."""

    path: str
    reason: str


class Analysis(Struct, frozen=True):
    facts: tuple[Fact, ...]
    skipped: tuple[Skipped, ...]


def analyse(
    files: Sequence[Path],
    *,
    unsaved: Mapping[Path, bytes] | None = None,
    jobs: int = 1,
    cache: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Analysis:
    """The facts that stand in `files`. The rest of their projects is read from disk as needed."""
    raise NotImplementedError
