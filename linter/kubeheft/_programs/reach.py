"""Which runs get to a place, and by which chain."""

from functools import partial

from kubeheft._clients.shared.own_node import own_node_selections
from kubeheft._clients.usage.occasions import pace_at
from kubeheft._deploy.shipped import Executable
from kubeheft._facts import PACES
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.memo import remembered
from kubeheft._programs.commands import SubCommand, command_at, has_commands
from kubeheft._programs.guards import Guards
from kubeheft._programs.links import Links
from kubeheft._programs.runs import Run, Runs
from kubeheft._programs.solver import OUTSIDER, Solver, Ways

_FEW_RUNS = 8


class Reach:
    def __init__(self, flow: Flow, runs: Runs) -> None:
        self._flow = flow
        self._runs = runs
        self._links = Links(flow, runs, self._is_of_one_replica)
        # Each is nearer the truth than the one before, and dearer.
        self._rough = Solver(Links(flow, runs, lambda _: True), runs, partial(self._through, is_guarded=False))
        self._unguarded = Solver(self._links, runs, partial(self._through, is_guarded=False))
        self._guarded = Solver(self._links, runs, partial(self._through, is_guarded=True))
        self._guards = Guards(flow, lambda site: self._unguarded.ways(self._links.holder(site)))

    @remembered
    def _command_at(self, site: Ref) -> SubCommand | None:
        return command_at(self._flow, site)

    @remembered
    def own_node_selections(self) -> list[tuple[Ref, Ref]]:
        return list(own_node_selections(self._flow))

    def ways_to(self, place: Ref) -> Ways:
        holder = self._links.holder(place)
        return self._past(place, self._guarded.ways(holder))

    def loaders_of(self, place: Ref) -> Ways:
        """The runs that load the file of a place, whether or not they get to the place."""
        return self._unguarded.ways(self._links.loading(place.scope.file))

    @remembered
    def _is_of_one_replica(self, owner: Scope) -> bool:
        """Whether only one program builds a type, and nothing multiplies that program. It then needs no exact chain."""
        builders = {run: way for run, way in self._rough.ways(owner).items() if run is not OUTSIDER}
        # What is built before a sub-command is picked may serve any of them.
        is_shared = has_commands(self._flow) and not all(any(map(self._command_at, w.chain)) for w in builders.values())
        if is_shared or len(set(map(self._runs.program, builders))) != 1:
            return False
        return all(map(self._is_single, builders))

    def _is_single(self, run: Run) -> bool:
        return self._runs.is_single(run) and bool(run.launch or run not in self._selecting())

    @remembered
    def _selecting(self) -> set[Run]:
        """The runs that may select by their own node."""
        return {run for name, _ in self.own_node_selections() for run in self._rough.ways(self._links.holder(name))}

    def _through(self, site: Ref, ways: Ways, is_guarded: bool) -> Ways:
        if site.scope.language.runs_definitions and _is_under_main_guard(site):
            ways = {run: way for run, way in ways.items() if run.executable.location == site.scope.file.path}
        if is_guarded:
            ways = self._past(site, ways)
        if command := self._command_at(site):
            ranked = sorted(ways.items(), key=lambda pair: pair[1][:3], reverse=True)
            best = {run.executable: way for run, way in ranked}
            ways = {run: way for each, way in best.items() for run in self._as_command(each, command)}
        return ways

    def _as_command(self, executable: Executable, command: SubCommand) -> tuple[Run, ...]:
        return (OUTSIDER,) if executable == OUTSIDER.executable else self._runs.as_command(executable, command)

    def _past(self, site: Ref, ways: Ways) -> Ways:
        stopped, pace = (self._stopped(site), self._pace(site)) if ways else ((), 0)
        return {
            run: way._replace(pace=pace) if pace > way.pace else way for run, way in ways.items() if run not in stopped
        }

    @remembered
    def _stopped(self, site: Ref) -> set[Run]:
        runs = self._unguarded.ways(self._links.holder(site)).keys() - {OUTSIDER}
        # With no types to go by, tracing each tested value is dear. Among many lone programs it changes no weight.
        is_idle = not self._flow.language.declares_types and len(runs) > _FEW_RUNS and all(map(self._is_single, runs))
        return self._guards.stopped(site, runs) if not is_idle and self._runs.may_part(runs) else set()

    @remembered
    def _pace(self, site: Ref) -> int:
        return PACES.index(pace_at(self._flow, site))


def _is_under_main_guard(site: Ref) -> bool:
    scope: Scope = site.scope
    return not scope.outer and any(c.holds and "__main__" in site.to(c.test).text for c in conditions(site))
