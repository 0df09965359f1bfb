"""Which runs get to a place, and by which chain. It searches backwards from the place, and remembers what it found."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from kubeheft._clients.usage.occasions import pace_at
from kubeheft._deploy.executables import Executable
from kubeheft._facts import PACES
from kubeheft._flow.conditions import conditions
from kubeheft._flow.flow import Flow
from kubeheft._flow.scopes import Ref, Scope
from kubeheft._programs.commands import Command, command_at
from kubeheft._programs.guards import Guards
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


class Reach:
    def __init__(self, flow: Flow, runs: Runs) -> None:
        self._flow = flow
        self._runs = runs
        self._links = Links(flow, runs)
        self._unguarded = _Solver(self._links, runs, lambda site, ways: self._through(site, ways, False))
        self._guarded = _Solver(self._links, runs, lambda site, ways: self._through(site, ways, True))
        self._guards = Guards(flow, lambda site: self._unguarded.ways(self._links.holder(site)))
        self._stopped = cache(self._find_stopped)
        self._command_at = cache(lambda site: command_at(flow, site))
        self._pace = cache(self._find_pace)

    def ways_to(self, place: Ref) -> Ways:
        holder = self._links.holder(place)
        return self._past(place, self._guarded.ways(holder))

    def loaders_of(self, place: Ref) -> Ways:
        """The runs that load its file, whether or not they get to it."""
        return self._unguarded.ways(self._links.loading(place.scope.file))

    def _through(self, site: Ref, ways: Ways, is_guarded: bool) -> Ways:
        if not site.scope.is_go and _is_under_main_guard(site):
            ways = {run: way for run, way in ways.items() if run.executable.location == site.scope.file.path}
        if is_guarded:
            ways = self._past(site, ways)
        if command := self._command_at(site):
            ranked = sorted(ways.items(), key=lambda pair: pair[1][:3], reverse=True)
            best = {run.executable: way for run, way in ranked}
            ways = {run: way for each, way in best.items() for run in self._as_command(each, command)}
        return ways

    def _as_command(self, executable: Executable, command: Command) -> tuple[Run, ...]:
        return (OUTSIDER,) if executable == OUTSIDER.executable else self._runs.as_command(executable, command)

    def _past(self, site: Ref, ways: Ways) -> Ways:
        stopped, pace = (self._stopped(site), self._pace(site)) if ways else ((), 0)
        return {
            run: way._replace(pace=pace) if pace > way.pace else way for run, way in ways.items() if run not in stopped
        }

    def _find_stopped(self, site: Ref) -> set[Run]:
        return self._guards.stopped(site, self._unguarded.ways(self._links.holder(site)).keys() - {OUTSIDER})

    def _find_pace(self, site: Ref) -> int:
        return PACES.index(pace_at(self._flow, site))


class _Solver:
    """Takes in all that leads to some code before it settles any of it, so no answer depends on the order of asking."""

    def __init__(self, links: Links, runs: Runs, through: Callable[[Ref, Ways], Ways]) -> None:
        self._links = links
        self._runs = runs
        self._through = through
        self._ways: dict[Code, Ways] = {}

    def ways(self, code: Code) -> Ways:
        if code not in self._ways:
            fresh = self._discover(code)
            readers: dict[object, list[tuple[Code, Link]]] = defaultdict(list)
            pending = deque((each, link) for each in reversed(fresh) for link in self._links.to(each))
            for each, link in pending:
                readers[link.source].append((each, link))
                readers[link.needs].append((each, link))
            # A way is only ever replaced by a better one, so this ends.
            while pending:
                each, link = pending.popleft()
                ways = self._ways[each]
                if better := {run: way for run, way in self._along(link) if run not in ways or way[:3] < ways[run][:3]}:
                    ways |= better
                    pending += readers[each]
        return self._ways[code]

    def _discover(self, code: Code) -> list[Code]:
        fresh, found = [code], {code}
        for each in fresh:
            for link in self._links.to(each):
                for other in (link.source, link.needs):
                    if other and not isinstance(other, Executable) and other not in self._ways and other not in found:
                        found.add(other)
                        fresh.append(other)
        self._ways |= {each: {} if self._links.to(each) else {OUTSIDER: START} for each in fresh}
        return fresh

    def _along(self, link: Link) -> Iterator[tuple[Run, Way]]:
        source, site, needs = link
        if isinstance(source, Executable):
            yield from ((run, START) for run in self._runs.of(source))
            return
        ways = self._ways[source]
        ways = self._through(site, ways) if site and ways else ways
        builders = self._ways[needs] if needs else ways
        for run, way in ways.items():
            # What an executable builds before it picks a sub-command is there for all of them.
            if run in builders or run is OUTSIDER or any(_is_above(other, run) for other in builders):
                yield run, Way(way.pace, way.length + 1, (*way.order, site.order), (*way.chain, site)) if site else way


def _is_above(one: Run, other: Run) -> bool:
    return one.executable == other.executable and not one.launch and not one.words and not one.called_as


def _is_under_main_guard(site: Ref) -> bool:
    scope: Scope = site.scope
    return not scope.outer and any(c.holds and "__main__" in site.to(c.test).text for c in conditions(site))
