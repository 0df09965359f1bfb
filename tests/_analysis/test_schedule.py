"""However the workers' turns fall, each file counts once, and in order where the order matters."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from kubeheft._analysis.result import Answer, Found, Reading
from kubeheft._analysis.schedule import Schedule
from kubeheft._analysis.units import Unit


def run(sizes, running_out, random):
    """Each fact that counts, as its file with the workers that found and traced it."""
    files = [[(unit, number) for number in range(size)] for unit, size in enumerate(sizes)]
    units = [Unit("go", Path(), wanted, wanted, []) for wanted in files]
    schedule, busy = Schedule(units, [Reading()] * len(units)), {}
    while busy := busy | {each: batch for each in "abc" if each not in busy and (batch := schedule.next_for(each))}:
        batch = busy.pop(worker := random.choice(sorted(busy)))
        runs_out = any((number, bool(batch.found)) in running_out for _, number in batch.paths)
        found = {} if batch.found else dict.fromkeys(batch.paths, Found(Answer((worker,))))
        traced = {(file, by): Answer((file, by, worker)) for file, [by] in (batch.found or {}).items()}
        schedule.record(worker, Reading(found, traced=traced, depends_on_order=runs_out))
    return files, [each.facts for parts in schedule.results() for part in parts for each in part.traced.values()]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.integers(1, 60), min_size=1, max_size=3),
    st.sets(st.tuples(st.integers(0, 59), st.booleans()), max_size=2),
    st.randoms(),
)
def test_any_turns(sizes, running_out, random):
    files, facts = run(sizes, running_out, random)
    for wanted in files:
        own = [fact for fact in facts if fact[0] in wanted]
        assert sorted(file for file, *_ in own) == wanted
        if any(number < len(wanted) for number, _ in running_out):
            assert own == [(file, own[0][1], own[0][1]) for file in wanted]


@settings(derandomize=True, deadline=None)
@given(st.randoms())
def test_all_workers_find_and_one_traces(random):
    _, facts = run([60], set(), random)
    assert ({finder for _, finder, _ in facts}, {tracer for *_, tracer in facts}) == (set("abc"), {"b"})
