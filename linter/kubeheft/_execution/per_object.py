"""The timers that a framework runs once for each object: kopf's timers and daemons, and a reconciler's requeue."""

from kubeheft._clients.go.controller_runtime.origins import managers_of, setting
from kubeheft._clients.go.shared.targets import objects_of
from kubeheft._clients.reader import calls_in, place_of
from kubeheft._clients.shared.at_rest import at_rest
from kubeheft._execution.constants import among, held, truth
from kubeheft._execution.contexts import Context
from kubeheft._execution.durations import Pause, lasting
from kubeheft._execution.effects import Requeue
from kubeheft._execution.ways import Turn, Way
from kubeheft._facts import Place, Resource
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.failures import if_successful
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.index.writes import writes_at
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Built, Instance, Mode, is_empty
from kubeheft._syntax.tree import Call, Composite, Constant, Return, last_name

_KOPF_FILTERS = ("labels", "annotations", "when", "field")
_USUAL_RESYNC = 36_000  # a manager's, in seconds, which is too rare to count
# Of controller-runtime's builder and predicate packages.
_JOINS_PREDICATES = ("WithPredicates", "And", "Or")
_PICKS_OBJECTS = ("NewPredicateFuncs", "NewTypedPredicateFuncs", "LabelSelectorPredicate")


def requeue_after(context: Context, site: Ref) -> list[Requeue]:
    """The pause that a function asks for once it has passed the site, and any resync."""
    results = site.scope.node.results
    if not results or last_name(results[0].type) != "Result":
        return []
    asked = _asked_for(context.flow, last)[-1:] if (last := _usual_return(context, site)) else ()
    pauses = [lasting(context, each) for each in asked if not _may_stay_zero(context, each)]
    return list(map(Requeue, (*pauses, *_resync(context, site.scope))))


def _usual_return(context: Context, site: Ref) -> Ref | None:
    """How a pass through the site ends at rest. None if it may end with no requeue, as when a wait is over."""
    for way_out in (site.to(each) for each in site.scope.index.all(Return) if each.end > site.node.start):
        around = [each for each in conditions(way_out) if each.branch.end >= way_out.node.end]
        results = [_at_rest(context, site.to(each.test)) for each in around]
        if any(result is (not each.holds) for result, each in zip(results, around, strict=True)):
            continue
        if None not in results:
            return way_out
        first, *error = way_out.to(way_out.node.children()[0] or way_out.node).elements or [way_out]
        is_done = (
            first.is_literal_collection and not first.entries and all(type(each.node) is Constant for each in error)
        )
        if is_done or set(around) <= set(conditions(site)):
            return None
    return None


def _at_rest(context: Context, test: Ref) -> bool | None:
    if (usual := if_successful(context.flow, test)) is None and (usual := at_rest(test)) is None:
        return truth(context, test).truth
    return usual


def _resync(context: Context, reconcile: Scope) -> list[Pause]:
    """The SyncPeriod of its manager, which wakes a reconciler for each object unless a predicate drops that."""
    flow = context.flow
    builder = _builder_of(flow, reconcile) if flow.sources.files_with("SyncPeriod") else []
    managers = managers_of(flow, builder[-1].items[0]) if _kind_unfiltered(builder) and builder[-1].items else ()
    paths = ("Cache", "SyncPeriod"), ("SyncPeriod",)  # the second up to v0.15
    periods = among(context, tuple(each for own in managers for path in paths for each in setting(flow, own, *path)))
    is_known = len(periods.numbers) == 1 and 0 < periods.numbers[0] < _USUAL_RESYNC
    return [Pause(periods.numbers[0], written_at=periods.written_at, setting=periods.setting)] if is_known else []


def _may_stay_zero(context: Context, pause: Ref) -> bool:
    """Whether only some passes ask for another, as those do in which something has failed."""
    is_left_empty = any(map(is_empty, context.flow.evaluate(pause, (), Mode.NEARBY)))
    is_set = held(context, pause).truth
    return is_set is False or (is_left_empty and not is_set)


@remembered
def _asked_for(flow: Flow, way_out: Ref) -> list[Ref]:
    """What stands as `RequeueAfter` in the result of a return: in its literal, or set since."""
    last, function = way_out.node, way_out.scope
    assert isinstance(last, Return)
    first = last.value.items[0] if type(last.value) is Composite and last.value.items else None
    variable = Variable(function, getattr(first, "id", "") if last.value else function.node.results[0].name)
    if last.value:
        results = flow.evaluate(Ref(last.value, function), (0,), Mode.NEARBY)
    else:
        results = tuple(flow.variables.read(Ref(last, function), variable, (), Mode.NEARBY))
    writes = (each for name in function.index.names.get(variable.name, ()) for each in writes_at(Ref(name, function)))
    sure = (each for each in writes if set(conditions(each.mention)) <= set(conditions(Ref(last, function))))
    stored = [Ref(each.value, function) for each in sure if each.value and each.target == ("RequeueAfter",)]
    return [*(results[0].at.keywords("RequeueAfter") if len(results) == 1 else ()), *stored]


def watches_behind(flow: Flow, way: Way, timer: Turn) -> tuple[Place, ...]:
    """Where the kind is named for each of whose objects a timer runs."""
    functions = [step.enters for step in way.chain[: timer.step + 1] if step.enters]
    if timer.cycle.objects:
        return timer.cycle.objects
    if timer.cycle.woken_as:
        builder = _builder_of(flow, functions[-1])
        filters = (item for each in builder if each.name in ("For", "WithEventFilter") for item in each.items)
        is_for_all = all(_passes_every_object(flow, each) for each in filters)
        return tuple(place_of(each) for each in builder if each.name == "For" and is_for_all)
    decorators = (function.definition.to(each) for function in functions for each in function.node.decorators)
    return tuple(
        place_of(each)
        for each in decorators
        if type(each.node) is Call and each.name in ("timer", "daemon") and flow.callee(each).startswith("kopf.")
        if all(_only_leaves_out_some(given) for given in each.keywords(*_KOPF_FILTERS))
    )


def _passes_every_object(flow: Flow, predicate: Ref) -> bool:
    """Whether it lets each object through as that is first seen. Anything else that `For` takes does so too."""
    for value in flow.values(predicate):
        if value.at.name in _JOINS_PREDICATES:
            if not all(_passes_every_object(flow, each) for each in value.at.items):
                return False
        elif value.at.name in _PICKS_OBJECTS or (type(value) is Built and value.at.keywords("CreateFunc")):
            return False
    return True


def _only_leaves_out_some(given: Ref) -> bool:
    return bool(given.entries) and all(last_name(entry.value) == "ABSENT" for entry in given.entries)


def kind_that_wakes(flow: Flow, way: Way, clock: Turn) -> Resource | None:
    """The kind that a reconciler is for, if no predicate stands between a change to one and the reconciler."""
    function = way.chain[clock.step].enters
    builder = (
        _builder_of(flow, function) if function and "reconcile" in (clock.cycle.kind, clock.cycle.woken_as) else []
    )
    kinds = objects_of(flow, example) if (example := _kind_unfiltered(builder)) else []
    return kinds[0].resource if len(kinds) == 1 else None


def _kind_unfiltered(builder: list[Ref]) -> Ref | None:
    """The object that `For` is given, if it has no predicate."""
    is_filtered = any(each.name == "WithEventFilter" for each in builder)
    plain = (each.items[0] for each in builder if each.name == "For" and len(each.items) == 1)
    return None if is_filtered else next(plain, None)


@remembered
def _builder_of(flow: Flow, reconcile: Scope) -> list[Ref]:
    """The chain of calls that is completed with this reconciler, last first."""
    owners = flow.types.type_of_method(reconcile)
    for call in calls_in(reconcile.file, ("Complete", "Build")):
        built = flow.evaluate(call.items[0], (), Mode.TYPES) if call.items else ()
        if any(type(each) is Instance and each.scope in owners for each in built):
            chain = [call]
            while (link := chain[-1].receiver) and type(link.node) is Call:
                chain.append(link)
            # A builder that is kept in a variable may be given a filter elsewhere.
            return chain if chain[-1].name.endswith("ControllerManagedBy") else []
    return []
