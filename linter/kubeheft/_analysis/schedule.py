"""Who reads what in a pool.

One worker leads each unit and reads it from the front, as a single process would. Spare workers help from the back.
Where flow runs out of questions, its answers depend on what it was asked before, so there only the leader's count.
"""

from kubeheft._analysis.batches import Batch, batches_of
from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Analysis


class _UnitWork:
    def __init__(self, batches: list[Batch]) -> None:
        self.batches = batches
        self.front, self.back = 0, len(batches)  # those between are yet to be given out
        self.leader: object = None
        self.takes_help = True
        self.led: list[Analysis] = []
        self.helped: list[Analysis] = []

    @property
    def left(self) -> int:
        return self.back - self.front


class Schedule:
    def __init__(self, job: Job) -> None:
        self._units = [_UnitWork(batches_of(job, unit)) for unit in range(len(job.units))]

    def next_for(self, worker: object) -> Batch | None:
        for work in self._units:
            if work.leader is worker and work.left:
                work.front += 1
                return work.batches[work.front - 1]
            if work.leader is worker:
                work.leader = None
        waiting = [work for work in self._units if work.left and (work.takes_help or not work.leader)]
        if not (chosen := max(waiting, key=lambda work: (not work.leader, work.left), default=None)):
            return None
        if chosen.leader:
            chosen.back -= 1
            return chosen.batches[chosen.back]
        # If help proved useless after the leader had gone, the new one starts over.
        chosen.leader, chosen.front, chosen.led = worker, 1, []
        return chosen.batches[0]

    def record(self, worker: object, batch: Batch, part: Analysis) -> None:
        work = self._units[batch.unit]
        (work.led if worker is work.leader else work.helped).append(part)
        if part.depends_on_order:
            work.takes_help, work.back = False, len(work.batches)

    def results(self) -> list[Analysis]:
        return [part for work in self._units for part in work.led + (work.helped if work.takes_help else [])]
