"""Turns the informers of a program into facts, with what only shows when they are seen together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kubeheft._clients.go.shared.informer_uses import interest_in
from kubeheft._clients.go.shared.libraries import CLIENT_GO
from kubeheft._clients.go.shared.modules import encoding_by_form, encoding_of, watch_list_setting
from kubeheft._clients.reader import Reader, built_by, explain, place_of
from kubeheft._clients.shared.namespaces import EVERYWHERE, Extent
from kubeheft._clients.shared.resources import is_cluster_scoped
from kubeheft._facts import UNKNOWN, Fact, Informer, Library, Option, Options, Override, Resource, Uncaching
from kubeheft._flow.control.callers import meeting
from kubeheft._flow.control.dependence import arguments_behind
from kubeheft._flow.control.gates import runs_each_time
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered

FIRST_LIST = Options(resource_version=Option(("0",)), limit=Option(("500",)))
_UNSEEN = Options(FIRST_LIST.resource_version, limit=FIRST_LIST.limit, field_selector=UNKNOWN, label_selector=UNKNOWN)


class Feed(NamedTuple):
    """What an informer lists and watches."""

    resource: Resource | None = None
    extent: Extent = Extent()
    options: Options | None = FIRST_LIST  # None when they cannot be followed
    version_reset: Ref | None = None  # overwrites the resourceVersion of its watches
    flavour: str = "typed"


class Plan(NamedTuple):
    at: Ref
    built: Ref | None  # the call that makes the informer or its factory
    feed: Feed
    notes: tuple[tuple[Ref, str], ...] = ()
    accessors: tuple[Ref, ...] = ()
    library: Library = CLIENT_GO
    hidden: bool = False
    uncaching: Uncaching | None = None
    callers: tuple[Ref, ...] = ()  # where an accessor stands in a helper, the calls that ask for this informer

    def stands_in(self, file: File) -> bool:
        """Whether the informer may stand in a file. For each program, it stands at the first accessor reached."""
        return any(ref.scope.file is file for ref in (self.at, *self.accessors))


# Gives the informers that one may be a twin of. They are slow to find, and most informers can have no twin.
Rivals = Callable[[], Sequence[Plan]]


def informer_facts(reader: Reader, plans: Sequence[Plan], rivals: Rivals = tuple) -> list[Informer]:
    return [_informer(reader, plan, _twin(reader.flow, plan, rivals)) for plan in _in_order(plans)]


def override_facts(plans: Sequence[Plan]) -> list[Fact]:
    """An Override for each tweak that resets the version of watches, however many informers use it."""
    resetting = {
        plan.feed.version_reset.node: (plan.feed.version_reset, plan)
        for plan in reversed(plans)
        if plan.feed.version_reset
    }
    return [
        Override(
            place=place_of(version_reset),
            library=plan.library,
            kind="watch-version-overwritten",
            resource=plan.feed.resource,
            scope=_with_true_scope(plan).feed.extent.scope,
            options=plan.feed.options or _UNSEEN,
            via=explain(version_reset, [(plan.at, "the tweak is used here")]),
        )
        for version_reset, plan in resetting.values()
    ]


def _in_order(plans: Sequence[Plan]) -> list[Plan]:
    return sorted(map(_with_true_scope, plans), key=lambda plan: plan.at.order)


def _with_true_scope(plan: Plan) -> Plan:
    is_whole = is_cluster_scoped(plan.feed.resource)
    return plan._replace(feed=plan.feed._replace(extent=EVERYWHERE)) if is_whole else plan


@remembered
def _informer(reader: Reader, plan: Plan, twin: Ref | None) -> Informer:
    feed, file = plan.feed, plan.at.scope.file
    is_wide = feed.options is not None and not feed.extent.namespace
    kind = feed.resource, feed.flavour
    built = plan.built if plan.library is CLIENT_GO else None  # a manager is built once
    return Informer(
        place=place_of(plan.at),
        library=plan.library,
        callers=tuple(map(place_of, plan.callers)),
        resource=feed.resource,
        scope=feed.extent.scope,
        namespace=feed.extent.namespace,
        open_namespace=feed.extent.open,
        accessors=tuple(map(place_of, plan.accessors)),
        built_at=place_of(plan.built) if plan.built else None,
        options=feed.options or _UNSEEN,
        encoding=encoding_of(reader, file, *kind) if plan.library is CLIENT_GO else encoding_by_form(*kind),
        metadata_only=feed.flavour == "metadata",
        via=explain(plan.at, plan.notes),
        watch_list=watch_list_setting(reader, file),
        hidden=plan.hidden,
        uncaching=plan.uncaching,
        interest=interest_in(reader.flow, feed.resource, plan.accessors or (plan.at,)) if is_wide else None,
        twin=place_of(twin) if twin else None,
        sites=built_by(built, built.items) if built else (),
    )


def _twin(flow: Flow, plan: Plan, rivals: Rivals) -> Ref | None:
    """Where another informer on the same objects stands, if any.

    A plan is its own twin when its constructor is reached twice.
    """
    if not plan.built or not plan.feed.resource or not _is_definite(plan.feed):
        return None
    for other in (rival for rival in _in_order(rivals()) if _objects(rival.feed) == _objects(plan.feed)):
        if not other.built or (other.library is plan.library and other.at.order > plan.at.order):
            continue
        if not (met := meeting(flow, other.built, plan.built, runs_each_time)):
            continue
        if other.library is not plan.library or (other != plan and _same_cluster(flow, other.built, plan.built)):
            return other.at
        # Two factories from one helper are only twins if both are asked for this resource.
        if other == plan and (plan.at is plan.built or meeting(flow, plan.at, plan.at, runs_each_time)):
            first, second = (arguments_behind(flow, level, plan.built.items[:1]) for level in met)
            if first == second:
                return met[0].ref
    return None


def _objects(feed: Feed) -> object:
    return feed.resource and feed.resource.plural, feed.extent[:2], feed.options, feed.flavour == "metadata"


def _is_definite(feed: Feed) -> bool:
    options = feed.options or _UNSEEN
    selectors = options.field_selector, options.label_selector, options.shard_selector
    is_placed = feed.extent.scope == "cluster" or bool(feed.extent.namespace)
    return is_placed and all(s.state == "unset" or s.value for s in selectors)


def _same_cluster(flow: Flow, one: Ref, other: Ref) -> bool:
    if "tools/cache" in flow.callee(one) + flow.callee(other):
        return True
    origins = [{_origin(value.at) for value in flow.values(call.items[0])} for call in (one, other)]
    return origins[0] == origins[1] and len(origins[0]) == 1


def _origin(made: Ref) -> object:
    """A helper that takes arguments may build a client for another cluster in each call."""
    frame = made.frame
    return made.node, frame.invocation.site.node if frame and frame.scope.node.parameters else None
