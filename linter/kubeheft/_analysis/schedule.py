"""Decides which worker reads which files, and in which order.

Facts are first found in their files, and then traced to the programs that send them. Finding is shared out. Tracing
leads through much the same code for every fact, so one worker does all of it for a unit.
"""

from collections import deque
from collections.abc import Sequence

from kubeheft._analysis.batches import Batch
from kubeheft._analysis.result import Reading
from kubeheft._analysis.units import Unit
from kubeheft._facts import Fact

_SHARE = 8  # a batch takes this fraction of the files that are left, so that the last ones are small


class _UnitWork:
    def __init__(self, whole: Batch, recalled: Reading) -> None:
        self.whole = whole
        self.unread = deque(path for path in whole.paths if path not in recalled.found)
        self.untraced: dict[str, tuple[Fact, ...]] = {}
        self.done: list[Reading] = []  # what was recalled comes first
        self.crew: list[object] = []  # the first reads from the front, the others from the back, and the second traces
        self.is_partial = bool(recalled.found or recalled.spared or recalled.traced)
        self.is_shared = False
        self.takes_help = not whole.is_alone
        self.add(recalled)

    @property
    def wants_a_worker(self) -> bool:
        return bool(self.unread and self.takes_help if self.crew else self.unread or self.untraced)

    def add(self, part: Reading) -> None:
        self.done.append(part)
        for path, found in part.found.items():
            if fresh := tuple(fact for fact in found.facts if (path, fact) not in self.done[0].traced):
                self.untraced[path] = fresh

    def next_for(self, worker: object) -> Batch | None:
        if self.untraced and worker is self.crew[:2][-1] and (len(self.crew) > 1 or not self.unread):
            found, self.untraced = self.untraced, {}
            return self.whole._replace(paths=list(found), found=found)
        take = self.unread.popleft if worker is self.crew[0] else self.unread.pop
        paths = [take() for _ in range(-(-len(self.unread) // _SHARE))]
        spared = [call for path in paths for call in self.done[0].spared.get(path, ())]
        return self.whole._replace(paths=paths, spared=spared) if paths else None


class Schedule:
    def __init__(self, units: Sequence[Unit], recalled: Sequence[Reading]) -> None:
        """`recalled` holds, for each unit, the answers that the cache gave."""
        self._units = [_UnitWork(Batch(at, unit.wanted), recalled[at]) for at, unit in enumerate(units)]
        self._work_of: dict[object, _UnitWork] = {}

    @property
    def unread(self) -> int:
        return sum(len(work.unread) for work in self._units)

    def next_for(self, worker: object) -> Batch | None:
        """The next batch for a worker. One that gets None must ask again after each answer of another."""
        own = self._work_of.get(worker)
        if own in self._units and (batch := own.next_for(worker)):
            return batch
        waiting = [work for work in self._units if work.wants_a_worker]
        if not (chosen := max(waiting, key=lambda work: (not work.crew, len(work.unread)), default=None)):
            return None
        if own:
            own.crew.remove(worker)
        chosen.is_shared |= bool(chosen.crew)
        chosen.crew.append(worker)
        self._work_of[worker] = chosen
        return chosen.next_for(worker)

    def record(self, worker: object, part: Reading) -> None:
        work = self._work_of[worker]
        work.add(part)
        # Where flow ran out of questions, its answers depend on what it was asked before. One worker starts over.
        work.takes_help &= not part.depends_on_order
        is_spoilt = part.depends_on_order and work.is_shared
        is_spoilt |= work.is_partial and (part.depends_on_order or part.met_broken_file)
        if is_spoilt and work in self._units:
            self._units[work.whole.unit] = _UnitWork(work.whole._replace(is_alone=True), Reading())

    def results(self) -> list[list[Reading]]:
        """For each unit."""
        return [work.done for work in self._units]
