"""Runs the analysis of each unit."""

import gc
import os.path
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from kubeheft._analysis.result import Analysis, combined
from kubeheft._analysis.units import units_of


def analyse(
    files: Sequence[Path],
    *,
    unsaved: Mapping[Path, bytes] | None = None,
    jobs: int = 1,
    cache: bool = False,
    progress: Callable[[int, int], None] | None = None,
    wants_gets: bool = True,
) -> Analysis:
    """The facts that stand in `files`. The rest of their projects is read from disk as needed."""
    from kubeheft._analysis.reading import UnitReader

    texts = {os.path.abspath(path): data for path, data in (unsaved or {}).items()}
    parts = []
    gc.disable()
    for unit in units_of(map(os.path.abspath, files)):
        reader = UnitReader(unit, texts, cache, wants_gets)
        parts += [reader.read(path) for path in unit.wanted]
        reader.lowerer.save()
    return combined(parts)
