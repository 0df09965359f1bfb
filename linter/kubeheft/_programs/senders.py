"""Splits each fact by the programs that reach it, wherever they make something different of it."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from msgspec.structs import replace

from kubeheft._clients.reader import place_of
from kubeheft._deploy.images.shell import option
from kubeheft._deploy.shipped import Shipped
from kubeheft._facts import PACES, Declared, Informer, Located, Override, Place, Repeat, Request, Sender, Via
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.memo import remembered
from kubeheft._programs.definitions import as_defined
from kubeheft._programs.reach import Reach
from kubeheft._programs.runs import Run, Runs
from kubeheft._programs.scopes import scope_as_shipped
from kubeheft._programs.solver import OUTSIDER, START, Way
from kubeheft._programs.streaming import streaming_in

F = TypeVar("F", bound=Located)


class Senders:
    def __init__(self, flow: Flow, shipped: Shipped, declared: Mapping[str, Declared]) -> None:
        self._flow = flow
        self._shipped = shipped
        self._declared = declared
        self.runs = Runs(flow, shipped, declared)
        self._reach = Reach(flow, self.runs)

    @remembered
    def _ways(self, place: Place) -> dict[Run, Way]:
        return self._reach.ways_to(self._ref(place))

    def split(self, fact: F) -> Iterator[F]:
        if isinstance(fact, Request | Informer | Override):
            fact = as_defined(fact, self._shipped.definitions)  # type: ignore[type-var]
        alike: dict[F, list[Sender]] = {}
        # The order in which runs are found depends on what was traced before.
        for run, (place, way) in sorted(self._arrivals(fact).items(), key=lambda pair: self._rank(pair[0])):
            pace = "apart" if run.launch and run.launch.on_occasion else PACES[way.pace]
            own = self._in_run(replace(fact, pace=pace), run, place)
            alike.setdefault(own, []).extend([self._sender(run, way)] if run is not OUTSIDER else [])
        for own, senders in alike.items():
            yield replace(own, senders=tuple(sorted(dict.fromkeys(senders), key=_order)))

    def _arrivals(self, fact: Located) -> dict[Run, tuple[Place, Way]]:
        """Where the fact stands for each run, and how the run gets there."""
        found: dict[Run, tuple[Place, Way]] = {}
        ends = (fact.accessors if isinstance(fact, Informer) else ()) or (fact.place,)
        for place in fact.callers or ends:
            for run, way in self._ways(place).items():
                if not fact.callers:
                    found.setdefault(run, (place, way))
                    continue
                end = next((each for each in ends if self._gets_to(run, each)), None)
                if end and (run not in found or way[:3] < found[run][1][:3]):
                    pace = max(way.pace, self._ways(end).get(run, way).pace)
                    found[run] = end, way._replace(pace=pace, chain=(*way.chain, self._ref(place)))
        if isinstance(fact, Informer) and fact.built_at:
            built = self._ways(fact.built_at).keys() - {OUTSIDER}
            found = {run: each for run, each in found.items() if run in built} or found
        known = {run: each for run, each in found.items() if run is not OUTSIDER}
        # What an executable does before it picks a sub-command is the work of those.
        is_split = {run.executable for run in known if run.words or run.called_as}
        named = {
            r: each for r, each in known.items() if r.launch or r.words or r.called_as or r.executable not in is_split
        }
        return named or {OUTSIDER: (fact.place, found[OUTSIDER][1] if found else START)}

    def _gets_to(self, run: Run, place: Place) -> bool:
        """Whether the run may get to a place. Code that no program is seen to reach may be anyone's."""
        runs = self._ways(place).keys() - {OUTSIDER}
        return run is OUTSIDER or run in runs or not runs

    def _in_run(self, fact: F, run: Run, place: Place) -> F:
        if fact.repeats:
            fact = replace(fact, repeats=tuple(each for each in fact.repeats if self._repeats_in(run, each)))
        if (twin := getattr(fact, "twin", None)) and not self._gets_to(run, twin):
            fact = replace(fact, twin=None)
        if isinstance(fact, Informer):
            fact = self._informer_in(fact, run, place)  # type: ignore[assignment]
        if isinstance(fact, Informer) or (isinstance(fact, Request) and fact.verb != "get"):
            stated = self._declared.get(self._name(run), Declared()).namespaces
            scope, reason = scope_as_shipped(fact, run, self._shipped, stated)
            fact = replace(fact, scope=scope, via=(*fact.via, reason) if reason else fact.via)
        return fact

    def _repeats_in(self, run: Run, repeat: Repeat) -> bool:
        return all(self._gets_to(run, place) for place in repeat.through)

    def _informer_in(self, informer: Informer, run: Run, place: Place) -> Informer:
        if place != informer.place:
            via = (Via(informer.place, each.note) if each.place == place else each for each in informer.via)
            informer = replace(informer, place=place, via=tuple(via))
        if setting := informer.watch_list:
            streaming = streaming_in(setting, run, self._shipped, lambda switch: self._is_loaded(run, switch))
            informer = replace(informer, watch_list=streaming)
        if informer.scoped_at is not None and informer.scope == "cluster" and self._is_scoped(informer, run):
            informer = replace(informer, scope="namespace")
        return informer

    def _is_scoped(self, informer: Informer, run: Run) -> bool:
        """Whether a kopf operator is given namespaces: on its command line, or where the program starts it."""
        words = run.launch.argv if run.launch else ()
        if words[:1] == ("kopf",):
            return bool(option(words, "-n", "--namespace"))
        return any(self._is_loaded(run, start) for start in informer.scoped_at or ())

    def _is_loaded(self, run: Run, place: Place) -> bool:
        """Whether a place belongs to the run: it gets there, or nobody is seen to and it loads the file."""
        runs = self._ways(place).keys() - {OUTSIDER} or self._reach.loaders_of(self._ref(place)).keys() - {OUTSIDER}
        is_common = any(each.executable == run.executable and not each.words for each in runs) and not run.launch
        return run is OUTSIDER or not runs or run in runs or (is_common and not run.called_as)

    def _rank(self, run: Run) -> tuple[object, ...]:
        """Of the manifests that ship one program, that with the shortest path comes first."""
        launch = run.launch
        shipped = (len(launch.container.place.path), launch.container.place, launch.argv) if launch else ()
        return run.executable, run.called_as, run.words, shipped

    def _name(self, run: Run) -> str:
        return "" if run is OUTSIDER else self.runs.program(run).name

    @remembered
    def _sender(self, run: Run, way: Way) -> Sender:
        return Sender(
            program=self.runs.program(run),
            workload=run.launch.container.workload if run.launch else None,
            own_node=None if run.launch else self._own_nodes().get(run),
            chain=tuple(map(place_of, way.chain)),
        )

    @remembered
    def _own_nodes(self) -> dict[Run, Place]:
        found: dict[Run, Place] = {}
        for name, source in self._reach.own_node_selections():
            # A helper may select by the name that one program reads for itself and another is handed.
            for run in (run for run in self._reach.ways_to(name) if self._is_loaded(run, place_of(source))):
                found.setdefault(run, place_of(name))
        return found

    def _ref(self, place: Place) -> Ref:
        return self._flow.sources.files[place.path].ref_at(place.start, place.end)


def _order(sender: Sender) -> tuple[object, ...]:
    return sender.program, (sender.workload.name, sender.workload.place) if sender.workload else ()
