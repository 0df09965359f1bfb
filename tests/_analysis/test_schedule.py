"""However the workers' turns fall, each file counts once, and in order where the order matters."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from kubeheft._analysis.job import Job
from kubeheft._analysis.result import Analysis
from kubeheft._analysis.schedule import Schedule
from kubeheft._analysis.shipping import Shipping
from kubeheft._analysis.units import Unit


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 60), min_size=1, max_size=3), st.sets(st.integers(0, 59), max_size=2), st.randoms())
def test_any_turns(sizes, running_out, random):
    files = [[(unit, number) for number in range(size)] for unit, size in enumerate(sizes)]
    schedule = Schedule(
        Job([Unit("go", Path(), wanted, wanted, []) for wanted in files], {}, None, "followed", Shipping(), {})
    )
    busy = {worker: batch for worker in "abc" if (batch := schedule.next_for(worker))}
    while busy:
        batch = busy.pop(worker := random.choice(sorted(busy)))
        runs_out = any(number in running_out for _, number in batch.paths)
        schedule.record(worker, batch, Analysis(tuple((file, worker) for file in batch.paths), (), runs_out))
        if batch := schedule.next_for(worker):
            busy[worker] = batch

    read = [fact for part in schedule.results() for fact in part.facts]
    for wanted in files:
        own = [(file, worker) for file, worker in read if file in wanted]
        assert sorted(file for file, _ in own) == wanted
        if min(running_out, default=len(wanted)) < len(wanted):
            assert own == [(file, own[0][1]) for file in wanted]
