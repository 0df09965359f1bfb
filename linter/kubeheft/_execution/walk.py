"""Walks each program forwards from its entry point, as it is shipped, to the sites that were asked about."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from kubeheft._deploy.shipped import Executable
from kubeheft._execution import triggers
from kubeheft._execution.commands import SubCommand, command_at
from kubeheft._execution.constants import among
from kubeheft._execution.contexts import Context, Summaries
from kubeheft._execution.effects import DEAD, OTHER_ROLE, Cycle, Effect, Occasion, Switch, state_behind
from kubeheft._execution.graph import Edge, Graph, Step, order_of
from kubeheft._execution.mentions import Code, Links
from kubeheft._execution.passages import passage
from kubeheft._execution.pauses import of_function
from kubeheft._execution.queues import queued, resync
from kubeheft._execution.runs import OUTSIDER, Run, Runs, main_guard
from kubeheft._execution.ways import Way, merged
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.state import helpers_of
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref, Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import OWNER, Mode
from kubeheft._syntax.tree import Attribute, Call, Entry, Expr, Name, Operation

T = TypeVar("T")
_NOT_A_CALL = Occasion("start")  # the loading of a module, or the building of a type
_UNSEEN_CALLER = Occasion("unknown")


class _Arc(NamedTuple):
    """An edge as one call of its source takes it."""

    edge: Edge
    effects: tuple[tuple[Step, list[Effect]], ...]
    end: "_Call | Ref"
    command: SubCommand | None
    main_of: str  # the file, if the edge only counts where that is run as a script
    switch: Switch | None  # the surest of those on it

    def behind(self, switch: Switch | None) -> "_Arc":
        """The arc, where the type of the method that it calls is only built behind a switch."""
        if not switch or not self.effects:
            return self
        (step, first), *rest = self.effects
        return self._replace(effects=((step, [switch, *first]), *rest))

    @property
    def is_timer(self) -> bool:
        cycles = ((step, each) for step, own in self.effects for each in own if type(each) is Cycle)
        return any(each.kind == "timer" and each.at == step.site for step, each in cycles)


class _Call:
    """Some code, with what it leads to when it gets certain arguments."""

    def __init__(self, code: Code | Executable) -> None:
        self.code = code
        self.arcs: list[_Arc] = []


class Walk:
    def __init__(self, flow: Flow, runs: Runs, sites: Collection[Ref]) -> None:
        self._flow, self._runs = flow, runs
        self.links = Links(flow, runs)
        self._graph = Graph(flow, self.links, sites)
        self._summaries: dict[Run, Summaries[_Call]] = {}
        self._roots: dict[Executable, list[Context]] = {}
        self._followed: dict[object, Run] = {}
        self._ways: dict[Ref, dict[Run, list[Way]]] = {}
        self._reached: set[Code | Executable] = set()
        executables = sorted(each for each in self._graph.leaving if isinstance(each, Executable))
        self._pending = [run for each in executables for run in runs.of(each)]
        self._known_runs = set(self._pending)
        for run in self._pending:
            self._follow(run, [(run.executable, Way())])
        self._follow(OUTSIDER, list(self._unreached()))

    @property
    def with_defaults(self) -> Context:
        return self._root(OUTSIDER)

    def root_of(self, run: Run) -> Context:
        """The context in which to ask what a run's settings come to."""
        return self._root(self._runs.settings_of(run))

    def ways_to(self, site: Ref) -> dict[Run, list[Way]]:
        return self._ways.get(site, {})

    def is_reached(self, site: Ref) -> bool:
        """Whether any program gets to the function of a site."""
        return self.links.holder(site) in self._reached

    def loaders_of(self, site: Ref) -> set[Run]:
        """The runs whose executable holds the file of a site, whether or not they get there."""
        holders = self._holders_of(site.scope.file)
        return {run for run in self._pending if run.executable in holders}

    @remembered
    def _holders_of(self, file: File) -> set[Executable]:
        codes: list[Code | Executable] = [self.links.loading(file)]
        for code in codes:
            sources = (link.source for link in self.links.to(code)) if not isinstance(code, Executable) else ()
            codes += [each for each in dict.fromkeys(sources) if each not in codes]
        return {each for each in codes if isinstance(each, Executable)}

    @remembered
    def is_left_over(self, function: Scope) -> bool:
        """Whether a project that ships programs leaves a function unused: none imports it, or nothing names it."""
        file = function.file
        if not self._holders_of(file):
            if not file.language.runs_definitions:
                return self._runs.are_shipped
            # A folder of its own may be a tool or a library that is used elsewhere.
            package = self._flow.sources.files.get(f"{file.folder}/__init__.py")
            return bool(package and self._is_shipped(package)) and not self.links.may_be_loaded_by_name(file)
        if function not in self._graph.uncalled:
            return False
        # A call through an interface may have been missed.
        name = function.node.name
        is_selected = any(name in each.index.attributes for each in self._flow.sources.scopes_with(name))
        return not is_selected and (self._is_shipped(file) or self.links.is_out_of_reach(file))

    def _is_shipped(self, file: File) -> bool:
        return any(run.launch for each in self._holders_of(file) for run in self._runs.of(each))

    def _unreached(self) -> Iterator[tuple[Code, Way]]:
        """The code whose callers are out of sight: nothing names it, or no program is seen to build its type."""
        sources = (code for code in self._graph.leaving if not isinstance(code, Executable))
        unreached = dict.fromkeys(sorted((code for code in sources if code not in self._reached), key=order_of))

        def targets(code: Code) -> list[Code]:
            ends = (edge.target for edge in self._graph.leaving[code])
            return [each for each in ends if not isinstance(each, Ref) and each in unreached]

        called: set[Code] = set()
        for code in _in_order(unreached, targets):
            yield from () if code in called else [(code, self._from_outside(code))]
            called.update(targets(code))

    def _from_outside(self, code: Code) -> Way:
        if not isinstance(code, Scope) or not code.outer or code.declares:
            return Way()
        if code in self._graph.uncalled and self.links.is_private_to_a_program(code):
            return Way((Step(code.definition, code),), state=DEAD)
        effects = triggers.of_function(self._root(OUTSIDER), code)
        return Way().through(Step(code.definition, code), [_UNSEEN_CALLER] if effects is None else effects)

    @remembered
    def _root(self, settings: Run) -> Context:
        self._summaries[settings] = Summaries()
        return Context(self._flow, settings)

    def _follow(self, run: Run, starts: list[tuple[Code | Executable, Way]]) -> None:
        # A root that has walked an executable has been asked all that the executable's code can ask.
        settings, earlier = self._runs.settings_of(run), self._roots.setdefault(run.executable, [])
        if not (root := next((each for each in earlier if each.serves(settings)), None)):
            earlier.append(root := self._root(settings))
        # Overlays ship one program many times over.
        if (like := self._followed.setdefault((root, run.executable, run.called_as, run.words), run)) is not run:
            for by_run in (each for each in self._ways.values() if like in each):
                by_run[run] = by_run[like]
            return
        calls = [(self._enter(root.enter(None, None), code), way) for code, way in starts]
        reached = self._reach(run, [call for call, _ in calls])
        arriving: dict[_Call | Ref, list[Way]] = {}
        for call, way in calls:
            arriving.setdefault(call, []).append(way)
        order = _in_order(
            [call for call, _ in calls], lambda call: [arc.end for arc in reached[call] if isinstance(arc.end, _Call)]
        )
        position: dict[_Call | Ref, int] = {call: at for at, call in enumerate(order)}
        back: dict[_Call | Ref, list[_Arc]] = {}
        for call in order:
            for arc in (arc for arc in reached[call] if position.get(arc.end, len(order)) <= position[call]):
                back.setdefault(arc.end, []).append(arc)
        for call in order:
            ways = arriving.pop(call, [])
            # Of the ways back to a function, only a timer that it sets for itself is known to repeat it.
            ways = merged([*ways, *(_along(way, arc) for arc in back.get(call, ()) if arc.is_timer for way in ways)])
            self._reached.update([call.code] * (run is not OUTSIDER))
            for arc in (arc for arc in reached[call] if position.get(arc.end, len(order)) > position[call]):
                arriving.setdefault(arc.end, []).extend(_along(way, arc) for way in ways)
        for site, ways in arriving.items():
            if isinstance(site, Ref) and ways:
                # Whoever starts a program by hand may turn any part of it on.
                ways = ways if run.launch else [replace(way, option=None) for way in ways]
                self._ways.setdefault(site, {})[run] = merged(ways)

    def _reach(self, run: Run, starts: list[_Call]) -> dict[_Call, list[_Arc]]:
        """The calls that the run gets to, each with the arcs that it takes."""
        behind: dict[_Call, Switch | None] = {}
        arcs: dict[_Call, list[_Arc]] = {}
        built: dict[object, Switch | None] = {None: None}
        waiting: dict[object, list[tuple[_Call, _Arc]]] = {}
        pending: list[tuple[_Call, Switch | None]] = [(call, None) for call in starts]
        while pending:
            call, switch = pending.pop()
            if call in behind and state_behind(behind[call]) <= state_behind(switch):
                continue
            behind[call] = switch
            if call not in arcs:
                arcs[call] = [arc for arc in call.arcs if self._is_for(run, arc)]
                for arc in arcs[call]:
                    waiting.setdefault(arc.edge.needs, []).append((call, arc))
                    built |= {arc.edge.needs: None} if run is OUTSIDER else {}
            onward = [(call, arc) for arc in arcs[call]]
            if call.code not in built or state_behind(switch) < state_behind(built[call.code]):
                built[call.code] = switch
                onward += waiting.get(call.code, ())
            for source, arc in onward:
                if isinstance(arc.end, _Call) and arc.edge.needs in built:
                    pending.append((arc.end, max(behind[source], arc.switch, built[arc.edge.needs], key=state_behind)))
        taken = {
            call: [arc.behind(built[arc.edge.needs]) for arc in own if arc.edge.needs in built]
            for call, own in arcs.items()
        }
        # One call may be found through several types, and is still one call.
        return {call: list({(arc.edge.steps, arc.end): arc for arc in own}.values()) for call, own in taken.items()}

    def _is_for(self, run: Run, arc: _Arc) -> bool:
        """Whether the run takes an arc that belongs to one script or sub-command. That may bring up another run."""
        if run is OUTSIDER:
            return True
        if arc.main_of and (arc.main_of != run.executable.location or run.executable.function):
            return False
        runs = self._runs.as_command(run.executable, arc.command) if arc.command else (run,)
        self._pending += [each for each in runs if each not in self._known_runs]
        self._known_runs.update(runs)
        return run in runs

    def _enter(self, context: Context, code: Code | Executable) -> _Call:
        call = _Call(code)

        def with_arcs(inner: Context) -> _Call:
            call.arcs = [self._arc(inner, edge) for edge in self._graph.leaving.get(code, ())]
            return call

        return self._summaries[context.run].of(code, context, call, with_arcs)

    def _arc(self, context: Context, edge: Edge) -> _Arc:
        effects = []
        for step in edge.steps:
            own = passage(context, step.site)
            if edge.is_queue:
                own.append(queued(self._flow, step.site))
            elif step.enters and not step.call:
                own += self._called_back(context, step, step.enters)
            elif not step.enters and not isinstance(edge.target, Ref):
                own.append(_NOT_A_CALL)
            elif edge.needs and _means_another_method(context, step):
                own.append(Switch(step.site, True, None))
            # A call that only has the name of a method may show who runs that, but not how often.
            effects.append((step, [*own, _UNSEEN_CALLER] if edge.is_guess and step.call else own))
            context = context.enter(step.enters, step.call or _as_handed(step))
        switch = max(
            (each for _, own in effects for each in own if type(each) is Switch), key=state_behind, default=None
        )
        # What a run never gets to is the same for all, and so is only walked once.
        is_closed = state_behind(switch) >= OTHER_ROLE
        if is_closed or not edge.steps:
            context = (self.with_defaults if is_closed else context).enter(None, None)
        end = edge.target if isinstance(edge.target, Ref) else self._enter(context, edge.target)
        first = edge.steps[0].site if edge.steps else None
        return _Arc(
            edge,
            tuple(effects),
            end,
            self._command(edge),
            first.scope.file.path if first and _is_main(first) else "",
            switch,
        )

    def _called_back(self, context: Context, step: Step, function: Scope) -> list[Effect]:
        effects = triggers.of_registration(context, step.site, function)
        if effects and type(timer := effects[0]) is Cycle and timer.kind == "timer" and timer.pause.is_exact:
            pause = timer.pause.then(of_function(context, function, _as_handed(step)))
            is_timed = pause.length or (pause.is_timed and not pause.awaits)
            cycle = Cycle("timer" if is_timed else "forever", timer.at, pause, watches=pause.awaits == "stream")
            return [] if pause.awaits == "end" else [cycle]
        if effects and isinstance(step.site.parent, Entry) and step.site.parent.label == "UpdateFunc":
            return [*effects, *resync(context, step.site, function)]
        effects = triggers.of_function(context, function) if effects is None else effects
        if effects is None and function.node.name not in ("init", "__init__", "__new__", "__post_init__", "__enter__"):
            return [triggers.UNKNOWN if triggers.call_taking(step.site) else _UNSEEN_CALLER]
        return effects or ([] if triggers.call_taking(step.site) else [_NOT_A_CALL])

    @remembered
    def _command(self, edge: Edge) -> SubCommand | None:
        sites = (edge.mention, *(step.site for step in edge.steps if not step.call))
        return next(filter(None, (command_at(self._flow, site) for site in sites if site)), None)


def _means_another_method(context: Context, step: Step) -> bool:
    """Whether the call is on a parameter, which in this call of its function is of a class with another such method."""
    flow, method, receiver = context.flow, step.enters, step.call and step.call.receiver
    if (
        not method
        or not receiver
        or type(receiver.node) is not Name
        or receiver.node.id not in receiver.scope.parameters
    ):
        return False
    if type(step.site.node) is not Call or helpers_of(flow, step.site) == [method]:
        return False
    owners = among(context, flow.evaluate(receiver, (OWNER, method.node.name), Mode.LOCAL)).values - {None}
    return bool(owners) and owners.isdisjoint(map(repr, flow.types.type_of_method(method)))


def _as_handed(step: Step) -> Invocation | None:
    """What is known of the call that a library makes: the object of a method, and a thread's arguments."""
    site, consumer = step.site, triggers.call_taking(step.site)
    if not step.enters or step.call:
        return None
    receiver = site.to(site.node.base) if isinstance(site.node, Attribute) and step.enters.receiver else None
    if consumer and consumer.keywords("target"):
        spread: list[Expr] = [Operation(0, 0, "...", [each.value]) for each in consumer.entries if each.label == "args"]
        named = [Entry(0, 0, None, each.value) for each in consumer.entries if each.label == "kwargs"]
        call = Call(consumer.node.start, consumer.node.end, Name(0, 0, ""), spread, named)
        return Invocation((Arguments(consumer.to(call)),), receiver)
    return Invocation((), receiver) if receiver else None


def _along(way: Way, arc: _Arc) -> Way:
    way = replace(way, is_of_a_command=True) if arc.command and arc.command.path else way
    for step, effects in arc.effects:
        way = way.through(step, effects)
    return way if arc.effects else replace(way, turns=(), times=1)


def _in_order(starts: Iterable[T], following: Callable[[T], list[T]]) -> list[T]:
    """Each node after all that lead to it, but for those that it leads to itself."""
    finished: list[T] = []
    seen: set[T] = set()
    for start in starts:
        stack = [(start, iter(following(start)))] if start not in seen else []
        seen.add(start)
        while stack:
            if (node := next((each for each in stack[-1][1] if each not in seen), None)) is None:
                finished.append(stack.pop()[0])
            else:
                seen.add(node)
                stack.append((node, iter(following(node))))
    return finished[::-1]


def _is_main(site: Ref) -> bool:
    guard = None if site.scope.outer else main_guard(site.scope.file)
    return bool(guard) and any(each.branch is guard and each.holds for each in conditions(site))
