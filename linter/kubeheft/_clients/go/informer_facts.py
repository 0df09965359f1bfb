"""Turns the informers of a program into facts, with what only shows when they are seen together."""

from collections.abc import Sequence
from typing import NamedTuple

from kubeheft._clients.go.libraries import CLIENT_GO
from kubeheft._clients.go.modules import encoding_by_form, encoding_of, watch_list_setting
from kubeheft._clients.go.own_node import own_node_evidence
from kubeheft._clients.reader import Reader, explain, place_of
from kubeheft._clients.resources import is_cluster_scoped
from kubeheft._clients.usage.repeats import repeats_of, runs_each_time
from kubeheft._facts import UNKNOWN, Fact, Informer, Library, Option, Options, Override, Resource, Scope
from kubeheft._flow.flow import Flow
from kubeheft._flow.repetition import meeting
from kubeheft._flow.scopes import Ref

FIRST_LIST = Options(resource_version=Option(("0",)), limit=Option(("500",)))
_UNSEEN = Options(FIRST_LIST.resource_version, limit=FIRST_LIST.limit, field_selector=UNKNOWN, label_selector=UNKNOWN)


class Feed(NamedTuple):
    """What an informer lists and watches."""

    resource: Resource | None = None
    scope: Scope = "unknown"
    namespace: str | None = None
    options: Options | None = FIRST_LIST  # None when they cannot be followed
    spoiler: Ref | None = None  # overwrites the resourceVersion of its watches
    flavour: str = "typed"


class Plan(NamedTuple):
    at: Ref
    built: Ref | None  # the call that makes the informer or its factory
    feed: Feed
    notes: Sequence[tuple[Ref, str]] = ()
    accessors: tuple[Ref, ...] = ()
    library: Library = CLIENT_GO
    hidden: bool = False


def informer_facts(reader: Reader, plans: Sequence[Plan], find_twins: bool = True) -> list[Fact]:
    plans = sorted(map(_with_true_scope, plans), key=lambda plan: plan.at.order)
    facts: list[Fact] = []
    spoilers = set()
    for position, plan in enumerate(plans):
        twin = _twin(reader.flow, plan, plans[: position + 1]) if find_twins else None
        informer = _informer(reader, plan, twin)
        facts.append(informer)
        if (spoiler := plan.feed.spoiler) and spoiler.node not in spoilers:
            spoilers.add(spoiler.node)
            facts.append(
                Override(
                    place=place_of(spoiler),
                    library=plan.library,
                    kind="watch-version-overwritten",
                    resource=informer.resource,
                    scope=informer.scope,
                    options=informer.options,
                    via=explain(spoiler, [(plan.at, "this informer uses the tweak")]),
                )
            )
    return facts


def _with_true_scope(plan: Plan) -> Plan:
    is_whole = is_cluster_scoped(plan.feed.resource)
    return plan._replace(feed=plan.feed._replace(scope="cluster", namespace=None)) if is_whole else plan


def _informer(reader: Reader, plan: Plan, twin: Ref | None) -> Informer:
    feed, file = plan.feed, plan.at.scope.file
    own_node = own_node_evidence(reader.flow, feed.resource, plan.accessors or (plan.at,))
    kind = feed.resource, feed.flavour
    built = plan.built if plan.library is CLIENT_GO else None  # a manager is built once
    return Informer(
        place=place_of(plan.at),
        library=plan.library,
        resource=feed.resource,
        scope=feed.scope,
        namespace=feed.namespace,
        options=feed.options or _UNSEEN,
        encoding=encoding_of(reader, file, *kind) if plan.library is CLIENT_GO else encoding_by_form(*kind),
        metadata_only=feed.flavour == "metadata",
        via=explain(plan.at, plan.notes),
        watch_list=watch_list_setting(reader, file),
        hidden=plan.hidden,
        own_node=place_of(own_node) if own_node else None,
        twin=place_of(twin) if twin else None,
        repeats=repeats_of(reader.flow, built, built.items) if built else (),
    )


def _twin(flow: Flow, plan: Plan, earlier: Sequence[Plan]) -> Ref | None:
    """`earlier` ends with the plan itself, which is its own twin when its constructor is reached twice."""
    feed = plan.feed
    if not plan.built or not feed.resource or not _is_definite(feed):
        return None
    for other in earlier:
        if (
            not other.built
            or other.feed[:4] != feed[:4]
            or (other.feed.flavour == "metadata") != (feed.flavour == "metadata")
        ):
            continue
        if (met := meeting(flow, other.built, plan.built, runs_each_time)) and _same_cluster(
            flow, other.built, plan.built
        ):
            if other is not plan:
                return other.at
            # Two factories from one helper are only twins if both are asked for this resource.
            asks_twice = plan.at is plan.built or meeting(flow, plan.at, plan.at, runs_each_time)
            if asks_twice and [item.text for item in met[0].ref.items] == [item.text for item in met[1].ref.items]:
                return met[0].ref
    return None


def _is_definite(feed: Feed) -> bool:
    selectors = (feed.options.field_selector, feed.options.label_selector) if feed.options else (UNKNOWN,)
    return (feed.scope == "cluster" or bool(feed.namespace)) and all(s.state == "unset" or s.value for s in selectors)


def _same_cluster(flow: Flow, one: Ref, other: Ref) -> bool:
    if "tools/cache" in flow.callee(one) + flow.callee(other):
        return True
    origins = [{value.at.node for value in flow.values(call.items[0])} for call in (one, other)]
    return origins[0] == origins[1] and len(origins[0]) == 1
