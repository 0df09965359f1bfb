"""Splits each fact by the programs that reach it, wherever they make something different of it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from kubeheft._clients.reader import Site, place_of
from kubeheft._clients.shared.own_node import own_node_selections
from kubeheft._clients.shared.resources import is_cluster_scoped
from kubeheft._clients.usage.request import with_usage
from kubeheft._deploy.images.shell import option
from kubeheft._deploy.shipped import Shipped, widest_allowed
from kubeheft._execution.choices import as_cached, as_chosen
from kubeheft._execution.definitions import as_defined
from kubeheft._execution.effects import OFF, OTHER_ROLE, UNLIKELY
from kubeheft._execution.graph import Step
from kubeheft._execution.repeats import of_role, off_by, repeats_of, supposed, when_of
from kubeheft._execution.retries import tight_retry
from kubeheft._execution.runs import OUTSIDER, Run, Runs
from kubeheft._execution.scopes import scope_as_shipped
from kubeheft._execution.streaming import streaming_in
from kubeheft._execution.walk import Walk
from kubeheft._execution.ways import Way
from kubeheft._facts import (
    OF_COLLECTIONS,
    TIMINGS,
    Declared,
    EtcdClient,
    EtcdRead,
    Informer,
    Located,
    Override,
    Place,
    Request,
    Sender,
    Via,
)
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.memo import remembered

F = TypeVar("F", bound=Located)
_MOST_SENDINGS = 10**9
_UNSEEN = Way(occasion="unknown")


class _Arrival(NamedTuple):
    """Where a fact stands for one run, and the ways by which the run gets there."""

    place: Place
    ways: list[Way]

    @property
    def best(self) -> Way:
        return min(self.ways, key=lambda way: way.rank)


class Senders:
    def __init__(
        self, flow: Flow, shipped: Shipped, declared: Mapping[str, Declared], facts: Sequence[Located]
    ) -> None:
        self._flow = flow
        self._shipped = shipped
        self._declared = declared
        self.runs = Runs(flow, shipped, declared)
        self._selections = list(own_node_selections(flow))
        places = {place for fact in facts for place in _places_of(fact)}
        refs = {*map(self._ref, places), *(site.call for fact in facts for site in fact.sites)}
        self._walk = Walk(flow, self.runs, refs.union(*self._selections))

    def split(self, fact: F) -> Iterator[F]:
        if isinstance(fact, Request | Informer | Override):
            fact = as_defined(fact, self._shipped.definitions)  # type: ignore[type-var]
        alike: dict[F, list[Sender]] = {}
        # The order in which runs are found depends on what else was asked about.
        arrivals = self._arrivals(fact)
        for run, arrival in sorted(arrivals.items(), key=lambda pair: self._rank(pair[0])):
            if not (sent := as_cached(fact, self._walk.root_of(run), self._ref)):
                continue
            own = self._in_run(self._as_reached(sent, run, arrival), run, arrival.place)
            is_sender = run is not OUTSIDER and arrival.best.state < OTHER_ROLE
            senders = [self._sender(run, arrival.best.chain[:-1])] if is_sender else []
            if senders and all(way.fork for way in _taken(arrival.ways, arrival.best.state)):
                # Which role has the call is open, so nothing shows that the one on every node does.
                senders = [replace(senders[0], own_node=None)]
                is_shared = _is_an_agent(run) and any(map(partial(_is_other_role, run), arrivals))
                own = replace(own, supposes=own.supposes or of_role(arrival.best)) if is_shared else own
            alike.setdefault(own, []).extend(senders)
        for own, senders in alike.items():
            yield replace(own, senders=tuple(sorted(dict.fromkeys(senders), key=_order)))

    def _arrivals(self, fact: Located) -> dict[Run, _Arrival]:
        """The runs that send a fact. If none does, those that come nearest to it."""
        found = self._at_sites(fact) if isinstance(fact, Request) and fact.sites else self._at_places(fact)
        if isinstance(fact, Informer) and fact.built_at:
            built = self._runs_at(fact.built_at)
            found = {run: each for run, each in found.items() if run in built} or found
        found = {run: _as_installed(run, each) for run, each in found.items() if self._is_its_own(run, each)}
        states = {run: each.best.state for run, each in found.items()}
        outside = states.pop(OUTSIDER, OFF)
        least = min(states.values(), default=OTHER_ROLE)
        if not states or (least >= OFF and outside <= UNLIKELY):
            return {OUTSIDER: found.get(OUTSIDER, _Arrival(fact.place, [_UNSEEN]))}
        runs = [run for run, state in states.items() if state == least]
        # What an executable does before it picks a sub-command is the work of those.
        is_split = {run.executable for run in runs if run.words or run.called_as}
        return {
            run: found[run]
            for run in runs
            if run.launch or run.words or run.called_as or run.executable not in is_split
        }

    def _is_its_own(self, run: Run, arrival: _Arrival) -> bool:
        """A sub-command that nothing ships is only known from what it leads to, so it has no part in common code."""
        is_known = not run.words or run in self.runs.of(run.executable)
        return is_known or any(way.is_of_a_command for way in arrival.ways)

    def _at_sites(self, request: Request) -> dict[Run, _Arrival]:
        found: dict[Run, _Arrival] = {}
        for site in request.sites:
            for run, ways in self._walk.ways_to(site.call).items():
                if site.call.unframed == self._ref(request.place) or self._gets_to(run, request.place):
                    found.setdefault(run, _Arrival(request.place, [])).ways.extend(self._as_named(run, request, ways))
        return found

    def _as_named(self, run: Run, fact: Located, ways: list[Way]) -> list[Way]:
        """A method that is named in one place and called in another is no more live than the place that names it."""
        named = min(self._ways(fact.place).get(run, ()), key=lambda way: way.state, default=None)
        if not named or not named.switch:
            return ways
        return [
            replace(way, state=named.state, switch=named.switch) if way.state < named.state else way for way in ways
        ]

    def _at_places(self, fact: Located) -> dict[Run, _Arrival]:
        found: dict[Run, _Arrival] = {}
        ends = (fact.accessors if isinstance(fact, Informer) else ()) or (fact.place,)
        for place in fact.callers or ends:
            for run, ways in self._ways(place).items():
                end = next((each for each in ends if self._gets_to(run, each)), None) if fact.callers else place
                if end and fact.callers:
                    timing = min((way.timing for way in self._ways(end).get(run, ())), default=0)
                    last = Step(self._ref(end))
                    ways = [replace(way, timing=max(way.timing, timing), chain=(*way.chain, last)) for way in ways]
                # Of several callers the nearest is shown, and of several accessors the first that is live.
                parts = 3 if fact.callers else 1
                if end and (run not in found or _Arrival(end, ways).best.rank[:parts] < found[run].best.rank[:parts]):
                    found[run] = _Arrival(end, ways)
        return found

    def _as_reached(self, fact: F, run: Run, arrival: _Arrival) -> F:
        """The fact, with when and how often the run gets to it."""
        flow, best = self._flow, arrival.best
        verb = fact.verb if isinstance(fact, Request) else ""
        idle = run.launch and run.launch.container.workload.idle
        reached = [(site, ways) for site in fact.sites if (ways := self._ways_for(run, site.call, best.state))]
        ways = [way for _, own in reached for way in own] if verb and reached else _taken(arrival.ways, best.state)
        cut = next((way.chain[-1].site for way in ways if way.is_cut_short), None)
        once = (way.times for way in ways if way.occasion == "start" and not (way.turns or way.doubts))
        sites = fact.sites
        when = when_of(flow, ways, verb) if fact.when == "unknown" else fact.when  # a library may set its own pace
        found = [each for site, own in reached for each in repeats_of(flow, site, own, verb)]
        if isinstance(fact, Informer):  # a new factory only syncs the informers that it is asked for
            asking = {place_of(turn.cycle.at) for way in ways for turn in way.turns}
            found = [each for each in found if each.place in asking]
        fact = replace(
            fact,
            sites=(),
            timing="apart"
            if fact.timing == "apart" or (run.launch and run.launch.on_occasion)
            else TIMINGS[best.timing],
            when="off" if best.state >= OFF else "unknown" if best.state == UNLIKELY else when,
            off_by=idle or off_by(best) if best.state >= OFF else None,
            supposes=self._supposed(fact, run, ways),
            chains=sum(way.chains for way in ways) if verb else 1,
            at_start=min(max(round(sum(once)), 1), _MOST_SENDINGS) if verb else 1,
            repeats=tuple(dict.fromkeys((*fact.repeats, *found))),
            bounds=(*fact.bounds, *([Via(place_of(cut), "too many timers lead to it")] if cut else [])),
        )
        if isinstance(fact, Informer) and fact.when == "timer" and not fact.repeats:
            return replace(fact, when="start")  # however often it is read, it lists once
        if isinstance(fact, EtcdRead):
            return replace(fact, tight_retry=self._tight_retry(reached))
        if isinstance(fact, Request) and sites and fact.source == "live":
            request = with_usage(flow, fact, [site for site, _ in reached] or sites)
            # A few quick attempts at one object do no harm. A timer whose pause a failure skips does.
            endless = {each.place for each in request.repeats if each.kind == "timer" and not fact.usage.is_deferred}
            retry = self._tight_retry(reached) if verb in OF_COLLECTIONS or endless else None
            retry = retry if verb in OF_COLLECTIONS or retry in endless else None
            return replace(request, usage=replace(request.usage, tight_retry=retry))  # type: ignore[return-value]
        return fact

    def _supposed(self, fact: Located, run: Run, ways: list[Way]) -> str:
        def called(function: Scope | None) -> str:
            is_left_over = function and self._walk.is_left_over(function)
            return f"that something outside the project calls {function.title}" if function and is_left_over else ""

        if isinstance(fact, Informer) and fact.built_at and (builder := called(self._ref(fact.built_at).scope)):
            return builder
        found = (
            called(way.chain[0].enters if way.chain else None) if run is OUTSIDER else supposed(way) for way in ways
        )
        return min(found, default="")

    def _tight_retry(self, reached: list[tuple[Site, list[Way]]]) -> Place | None:
        retries = (self._retry_on(way.chain) for _, ways in reached for way in ways)
        return next((place_of(each) for each in retries if each), None)

    @remembered
    def _retry_on(self, chain: tuple[Step, ...]) -> Ref | None:
        return tight_retry(self._walk.with_defaults, chain)

    def _ways_for(self, run: Run, site: Ref, state: int) -> list[Way]:
        """A run's own ways to a site, and those from code that no program is seen to reach, which may be anyone's."""
        ways = self._walk.ways_to(site)
        repeated = (way for way in ways.get(OUTSIDER, ()) if way.turns and run is not OUTSIDER)
        unseen = [way for way in repeated if self._may_run(run, way.turns[0].cycle.at)]
        return _taken([*ways.get(run, ()), *unseen], state)

    def _may_run(self, run: Run, site: Ref) -> bool:
        """A Go program only holds the packages that it imports."""
        is_held = self._flow.language.runs_definitions or run in self._walk.loaders_of(site)
        return is_held and not self._walk.is_reached(site)

    def _ways(self, place: Place) -> dict[Run, list[Way]]:
        return self._walk.ways_to(self._ref(place))

    @remembered
    def _runs_at(self, place: Place) -> set[Run]:
        states = {run: min(way.state for way in ways) for run, ways in self._ways(place).items() if run is not OUTSIDER}
        return {run for run, state in states.items() if state == min(states.values())}

    def _gets_to(self, run: Run, place: Place) -> bool:
        """Whether the run may get to a place. Code that no program is seen to reach may be anyone's."""
        runs = self._runs_at(place)
        return run is OUTSIDER or run in runs or not runs

    def _in_run(self, fact: F, run: Run, place: Place) -> F:
        if isinstance(fact, Informer | EtcdClient) and fact.twin and not self._gets_to(run, fact.twin):
            fact = replace(fact, twin=None)
        if isinstance(fact, Request | Informer | Override):
            fact = as_chosen(fact, self._walk.root_of(run), self._ref)  # type: ignore[type-var]
        if isinstance(fact, Informer):
            fact = self._informer_in(fact, run, place)  # type: ignore[assignment]
        if isinstance(fact, Informer) or (isinstance(fact, Request) and fact.verb in OF_COLLECTIONS):
            stated = self._declared.get(self._name(run), Declared()).namespaces
            scope, reason = scope_as_shipped(fact, run, self._shipped, stated)
            fact = replace(fact, scope=scope, via=(*fact.via, reason) if reason else fact.via)
        return fact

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
        # With no workload in sight, the project's Roles still show what it was meant for.
        resource = None if run.launch or is_cluster_scoped(informer.resource) else informer.resource
        is_confined = resource is not None and widest_allowed(self._shipped.grants, resource.plural) == "namespace"
        return is_confined or any(self._is_loaded(run, start) for start in informer.scoped_at or ())

    def _is_loaded(self, run: Run, place: Place) -> bool:
        """Whether a place belongs to the run: it gets there, or nobody is seen to and it loads the file."""
        runs = self._runs_at(place) or self._walk.loaders_of(self._ref(place))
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
    def _sender(self, run: Run, chain: tuple[Step, ...]) -> Sender:
        return Sender(
            program=self.runs.program(run),
            workload=run.launch.container.workload if run.launch else None,
            own_node=None if run.launch or self._shipped.has_no_other_agent else self._own_nodes().get(run),
            chain=tuple(place_of(step.site) for step in chain),
        )

    @remembered
    def _own_nodes(self) -> dict[Run, Place]:
        found: dict[Run, Place] = {}
        for name, source in self._selections:
            # A helper may select by the name that one program reads for itself and another is handed.
            for run in (run for run in self._runs_at(place_of(name)) if self._is_loaded(run, place_of(source))):
                found.setdefault(run, place_of(name))
        return found

    @remembered
    def _ref(self, place: Place) -> Ref:
        return self._flow.sources.files[place.path].ref_at(place.start, place.end)


def _is_an_agent(run: Run) -> bool:
    return bool(run.launch and run.launch.container.workload.replicas is None)


def _is_other_role(agent: Run, run: Run) -> bool:
    return run.executable == agent.executable and bool(run.launch) and not _is_an_agent(run)


def _as_installed(run: Run, arrival: _Arrival) -> _Arrival:
    """A workload that runs no pod turns all of its program off."""
    if not (run.launch and run.launch.container.workload.idle):
        return arrival
    return arrival._replace(ways=[replace(way, state=max(way.state, OFF)) for way in arrival.ways])


def _places_of(fact: Located) -> list[Place]:
    """The places for which it matters who gets there."""
    places = [fact.place, *fact.callers, fact.twin if isinstance(fact, Informer | EtcdClient) else None]
    if isinstance(fact, Informer):
        places += [*fact.accessors, fact.built_at, *(fact.scoped_at or ())]
        places += [each.place for each in fact.watch_list.switches] if fact.watch_list else []
    return list(filter(None, places))


def _taken(ways: list[Way], state: int) -> list[Way]:
    """Those that count for a fact whose best way has this state."""
    return [way for way in ways if way.state <= state]


def _order(sender: Sender) -> tuple[object, ...]:
    return sender.program, (sender.workload.name, sender.workload.place) if sender.workload else ()
