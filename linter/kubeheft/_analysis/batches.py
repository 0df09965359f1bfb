"""The work that one process takes at a time. It keeps the last unit open, as the next batch is often of the same."""

import gc
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from kubeheft._analysis.result import Analysis, combined
from kubeheft._analysis.units import Unit
from kubeheft._facts import Gets

if TYPE_CHECKING:
    from kubeheft._analysis.reading import UnitReader


class Job(NamedTuple):
    unsaved: Mapping[str, bytes]
    cache: bool
    gets: Gets


class Batch(NamedTuple):
    job: Job
    unit: Unit
    paths: list[str]
    lanes: tuple[int, ...] = (0, 1)
    is_last: bool = True  # that this process is sure to get of the unit


_open: list[tuple[Unit, "UnitReader"]] = []


def read_batch(batch: Batch) -> Analysis:
    from kubeheft._analysis.reading import UnitReader

    if _open and _open[0][0] != batch.unit:
        release()
        gc.collect()
    if not _open:
        _open.append((batch.unit, UnitReader(batch.unit, *batch.job)))
    reader = _open[0][1]
    analysis = combined([*(reader.read(path, batch.lanes) for path in batch.paths), reader.broken(batch.unit.wanted)])
    if batch.is_last:
        reader.lowerer.save()
    return analysis


def release() -> None:
    _open.clear()
