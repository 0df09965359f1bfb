"""Follows links backwards from some code to the runs that get there, and remembers what it found."""

from collections import defaultdict, deque
from collections.abc import Callable
from typing import NamedTuple

from kubeheft._deploy.shipped import Executable
from kubeheft._flow.evidence import Evidence
from kubeheft._flow.index.scopes import Ref
from kubeheft._programs.links import Code, Link, Links
from kubeheft._programs.runs import Run, Runs

# Stands for whoever calls the code that nothing in the repository does.
OUTSIDER = Run(Executable(""))


class Way(NamedTuple):
    """How a run gets somewhere. The least is the best: the most in step with other replicas, then the shortest."""

    pace: int  # among PACES
    length: int
    order: tuple[tuple[str, int, int], ...]
    chain: tuple[Ref, ...]


Ways = dict[Run, Way]
START = Way(0, 0, (), ())
_Readers = dict[object, list[tuple[Code, Link]]]  # the links that lead on from each piece of code, with where they end


class Solver:
    """Finds the runs that get to some code.

    It takes in all that leads there before it settles any of it, so no answer depends on the order of asking.
    """

    def __init__(self, evidence: Evidence, links: Links, runs: Runs, through: Callable[[Ref, Ways], Ways]) -> None:
        self._evidence = evidence
        self._links = links
        self._runs = runs
        self._through = through
        self._ways: dict[Code, Ways] = {}
        self._rests_on: dict[object, int] = defaultdict(int)  # the evidence for the ways to each piece of code

    def ways(self, code: Code) -> Ways:
        if code not in self._ways:
            self._settle(self._discover(code))
        self._evidence.used |= self._rests_on[code]
        return self._ways[code]

    def _settle(self, fresh: list[Code]) -> None:
        readers: _Readers = defaultdict(list)
        pending = deque((each, link) for each in reversed(fresh) for link in self._links.to(each))
        for each, link in pending:
            for source in {link.source, link.needs}:
                readers[source].append((each, link))
        is_waiting = set(pending)
        # A way is only ever replaced by a better one, so this ends.
        while pending:
            each, link = step = pending.popleft()
            is_waiting.remove(step)
            better, used = self._evidence.behind(self._better_ways, self._ways[each], link)
            self._rests_on[each] |= used
            if better:
                self._ways[each] |= better
                pending += (following := [step for step in readers[each] if step not in is_waiting])
                is_waiting.update(following)
        self._pass_on_evidence(readers)

    def _pass_on_evidence(self, readers: _Readers) -> None:
        """Makes each piece of code rest on all that the code which leads to it rests on."""
        rests_on, pending = self._rests_on, deque(readers)
        while pending:
            source = pending.popleft()
            for each, _ in readers.get(source, ()):
                if rests_on[source] & ~rests_on[each]:
                    rests_on[each] |= rests_on[source]
                    pending.append(each)

    def _discover(self, code: Code) -> list[Code]:
        fresh, found = [code], {code}
        for each in fresh:
            links, self._rests_on[each] = self._evidence.behind(self._links.to, each)
            for link in links:
                for other in (link.source, link.needs):
                    if other and not isinstance(other, Executable) and other not in self._ways and other not in found:
                        found.add(other)
                        fresh.append(other)
        self._ways |= {each: {} if self._links.to(each) else {OUTSIDER: START} for each in fresh}
        return fresh

    def _better_ways(self, known: Ways, link: Link) -> Ways:
        """The ways along a link that beat those known."""
        source, site, needs = link
        if isinstance(source, Executable):
            return {run: START for run in self._runs.of(source) if known.get(run) != START}
        ways = self._ways[source]
        ways = self._through(site, ways) if site and ways else ways
        builders = self._ways[needs] if needs else ways
        better: Ways = {}
        step = site and site.order
        for run, way in ways.items():
            pace, length, order, chain = way
            if (rival := known.get(run)) and rival[:2] < (pace, length + bool(site)):
                continue
            # What an executable builds before it picks a sub-command is there for all of them.
            if run in builders or run is OUTSIDER or any(_is_above(other, run) for other in builders):
                longer = Way(pace, length + 1, (*order, step), (*chain, site)) if site and step else way
                better |= {run: longer} if not rival or longer[:3] < rival[:3] else {}
        return better


def _is_above(one: Run, other: Run) -> bool:
    return one.executable == other.executable and not one.launch and not one.words and not one.called_as
