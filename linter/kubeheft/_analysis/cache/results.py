"""Keeps the facts of a unit, with a digest of all that they were worked out from."""

import os.path
from collections.abc import Iterator

from msgspec import Struct

from kubeheft._analysis.cache.store import Store, digest_of, digest_of_values
from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Analysis
from kubeheft._analysis.units import Unit
from kubeheft._project.reading import Unreadable


class _Entry(Struct):
    inputs: str
    shipped: str  # empty if there is no fact for that to bear on
    analysis: Analysis


class KeptResult:
    def __init__(self, job: Job, unit: Unit) -> None:
        self._job, self._unit = job, unit
        self._store = Store(None) if job.workspace.is_temporary else job.store
        # A new result takes the place of the last, or the cache would grow with each edit.
        self._key = "facts " + digest_of_values(unit.root, unit.language, os.path.commonpath(unit.wanted))
        self._inputs = digest_of_values(unit, job.declared, *self._contents()) if self._store.path else ""

    def get(self) -> Analysis | None:
        entry = self._store.get(self._key, 0, _Entry)
        is_current = entry and entry.inputs == self._inputs and entry.shipped == self._shipped(entry.analysis)
        return entry.analysis if entry and is_current else None

    def put(self, analysis: Analysis) -> None:
        if self._store.path and not analysis.skipped:  # a crash may not happen again
            self._store.put(self._key, 0, _Entry(self._inputs, self._shipped(analysis), analysis))

    def _shipped(self, analysis: Analysis) -> str:
        return self._job.shipping.digest(self._unit.root) if analysis.facts else ""

    def _contents(self) -> Iterator[str]:
        for path in self._unit.files:
            try:
                data = self._job.workspace.source(path)
                yield "generated" if data is None else digest_of(data)
            except Unreadable as error:
                yield error.reason
