"""Decides which worker reads which files, and in which order.

Facts are first found in their files, and then traced to the programs that send them. Finding is shared out. Tracing
leads through much the same code for every fact, so one worker does all of it for a unit.
"""

from collections import deque

from kubeheft._analysis.batches import Batch
from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Analysis

_SHARE = 8  # a batch takes this fraction of the files that are left, so that the last ones are small


class _UnitWork:
    def __init__(self, job: Job, unit: int, is_alone: bool = False) -> None:
        self.whole = Batch(unit, job.units[unit].wanted, is_alone=is_alone)
        self.unread = deque(self.whole.paths)
        self.untraced: list[Analysis] = []
        self.done: list[Analysis] = []
        self.crew: list[object] = []  # the first reads from the front, the others from the back, and the second traces
        self.is_shared = False
        self.takes_help = not is_alone

    def next_for(self, worker: object) -> Batch | None:
        if self.untraced and worker is self.crew[:2][-1] and (len(self.crew) > 1 or not self.unread):
            found = {path: facts for part in self.untraced for path, facts in part.untraced.items()}
            self.untraced = []
            return self.whole._replace(paths=list(found), found=found)
        take = self.unread.popleft if worker is self.crew[0] else self.unread.pop
        paths = [take() for _ in range(-(-len(self.unread) // _SHARE))]
        return self.whole._replace(paths=paths) if paths else None


class Schedule:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._units = [_UnitWork(job, unit) for unit in range(len(job.units))]
        self._work_of: dict[object, _UnitWork] = {}

    def next_for(self, worker: object) -> Batch | None:
        """The next batch for a worker. One that gets None must ask again after each answer of another."""
        own = self._work_of.get(worker)
        if own in self._units and (batch := own.next_for(worker)):
            return batch
        waiting = [work for work in self._units if work.unread and (work.takes_help or not work.crew)]
        if not (chosen := max(waiting, key=lambda work: (not work.crew, len(work.unread)), default=None)):
            return None
        if own:
            own.crew.remove(worker)
        chosen.is_shared |= bool(chosen.crew)
        chosen.crew.append(worker)
        self._work_of[worker] = chosen
        return chosen.next_for(worker)

    def record(self, worker: object, part: Analysis) -> None:
        work = self._work_of[worker]
        work.done.append(part)
        work.untraced += [part] if part.untraced else []
        # Where flow ran out of questions, its answers depend on what it was asked before. One worker starts over.
        work.takes_help &= not part.depends_on_order
        if part.depends_on_order and work.is_shared and work in self._units:
            self._units[work.whole.unit] = _UnitWork(self._job, work.whole.unit, is_alone=True)

    def results(self) -> list[Analysis]:
        return [part for work in self._units for part in work.done]
