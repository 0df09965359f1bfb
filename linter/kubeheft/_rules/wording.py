"""The phrases that messages share."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from kubeheft._facts import Informer, Override, Place, Repeat, Request, Via
from kubeheft._load.calls import PricedCall
from kubeheft._load.fleet import Fleet
from kubeheft._load.programs import Load
from kubeheft._load.rates import is_sure
from kubeheft._load.sizes import count_of
from kubeheft._options import always_selects, never_selects
from kubeheft._server import (
    PRESETS,
    Cluster,
    Cost,
    Target,
    describe_versions,
    format_bytes,
    is_proxied,
    key_of,
    queries_of,
    resting_heap,
)

_WHEN = {
    "item": "once per item of a loop",
    "timer": "on a timer",
    "forever": "in an endless loop",
    "wait": "while waiting",
    "reconcile": "on every reconcile",
    "event": "on every event",
    "request": "on every incoming request",
}


def plural(fact: Request | Informer | Override) -> str:
    if not fact.resource:
        return "objects"
    # The metrics APIs borrow the names of what they measure.
    return key_of(fact.resource) if is_proxied(fact.resource) else fact.resource.plural


def collection(fact: Request | Informer) -> str:
    """What a call ranges over, before its selectors: "all pods", "a namespace's pods"."""
    if not queries_of(fact)[0].namespace:
        return f"all {plural(fact)}" if fact.resource else "a whole collection"
    return f"a namespace's {plural(fact)}" if fact.scope == "namespace" else plural(fact)


def a_list(request: Request) -> str:
    if never_selects(request.options):
        return f"A list of {collection(request)}"
    return f"A {'' if always_selects(request.options) else 'possibly '}filtered list of {collection(request)}"


def one_request(request: Request) -> str:
    """A request that is no list or watch: "patch of one of the nodes"."""
    return (
        "round of API discovery" if request.verb == "discovery" else f"{request.verb} of one of the {plural(request)}"
    )


def on(priced: PricedCall) -> str:
    return f"on {describe_versions(priced.estimate.heavy_on_etcd)}"


def when(repeat: Repeat) -> str:
    """How often, at most where a test on the way may skip a round."""
    said = every(repeat.period) if repeat.period and repeat.kind != "item" else _WHEN[repeat.kind]
    return f"as often as {said}" if repeat.doubts and "every" in said else said


def for_each(repeats: Iterable[Repeat], target: Target) -> str:
    """The largest set of objects for each of which a timer or a loop goes round, as a clause."""
    counts = ((count_of(each.over, target).expected, each.over.resource) for each in repeats if each.over)
    count, kind = max(counts, key=lambda pair: pair[0], default=(1, None))
    return f" for each of {count:,.0f} {kind.plural if kind else 'objects'}" * (count > 1)


def every(seconds: float) -> str:
    for unit, length in (("h", 3600), ("min", 60)):
        if seconds >= length and seconds % length == 0:
            return f"every {seconds / length:g} {unit}"
    return f"every {seconds:g} s"


def rebuilding(fact: Informer | Override) -> Repeat | None:
    """What most often builds an informer or a RetryWatcher again, on the same objects."""
    repeat = most_frequent(fact.repeats, "item", "timer", "forever", "reconcile", "event", "request")
    return repeat if repeat and not repeat.disjoint else None


def trail(*repeats: Repeat) -> Iterator[Via]:
    """Where a call is repeated, and the calls that lead from there to it."""
    for repeat in repeats:
        yield Via(
            repeat.place, f"runs {when(replace(repeat, doubts=0))}" + f", as {repeat.set_by} says" * bool(repeat.set_by)
        )
        yield from (Via(place, "called here") for place in repeat.through)


def in_each_replica(fleet: Fleet) -> str:
    if fleet.workload:
        others = f" and {fleet.workloads - 1:,} more" * (fleet.workloads > 1)
        count = f"{'up to ' * (fleet.is_on_some_nodes or fleet.workload.is_autoscaled)}{fleet.replicas:,}"
        return f"in each of {count} replicas of {fleet.workload.kind} {fleet.workload.name}{others}"
    return f"in each of {fleet.replicas:,} replicas" + (f" of {fleet.program.name}" if fleet.program else "")


def way_from_workload(fleet: Fleet, end: Place) -> Iterator[Via]:
    """Why a weight is multiplied: who runs the program, where it starts, and the calls that lead on from there."""
    if not (sender := fleet.sender):
        return
    nodes = "on the nodes that it selects" if fleet.is_on_some_nodes else "on every node"
    name, where = sender.program.name, nodes if fleet.per_node else f"{fleet.replicas:,} times"
    if workload := sender.workload:
        yield Via(workload.place, f"{workload.kind} {workload.name} runs {name} {where}")
    elif sender.own_node and not fleet.is_stated:
        yield Via(sender.own_node, f"{name} selects by its own node here, so it is taken to run on every node")
    yield Via(sender.program.entry, f"{name} starts here")
    for place, following in pairwise((*sender.chain, end)):
        yield Via(
            place, "continues here" if following.function in ("", place.function) else f"leads to {following.function}"
        )


def unknown_scope(everywhere: Cost) -> str:
    size = format_bytes(everywhere.traffic)
    return f"Its scope is unknown: that is for one namespace, and all of them would be {size}"


def guessed(guesses: Sequence[str]) -> str:
    """The sentence that marks figures as resting on guesses."""
    return f"The estimate rests on a guess: {', and '.join(guesses)}"


def too_large_at_rest(cluster: Cluster, memory: int) -> str:
    size = f"{cluster.nodes:,} nodes and {cluster.collections['pods'].count:,} pods"
    return (
        f"The {'assumed ' * (cluster.name in PRESETS)}cluster alone, of {size}, needs"
        f" {format_bytes(resting_heap(cluster))} of apiserver memory at rest,"
        f" which is more than its {format_bytes(memory)}"
    )


def costliest_request(load: Load) -> Iterator[Via]:
    if load.costliest:
        fact, priced = load.costliest
        size = format_bytes(priced.worst.traffic)
        yield Via(
            fact.place, f"its most expensive request reads {size} of {plural(fact)} on {priced.worst.kube_version}"
        )


def most_frequent(repeats: Iterable[Repeat], *kinds: str) -> Repeat | None:
    """The repeat to name: a sure one, with the shortest known period, or else the innermost."""
    chosen = (repeat for repeat in repeats if repeat.kind in kinds)
    return min(
        chosen,
        key=lambda each: (each.disjoint, not is_sure(each), each.period or float("inf"), each.is_unclocked),
        default=None,
    )


def unbounded_wait(repeats: Iterable[Repeat]) -> Repeat | None:
    """A wait with no deadline, if any. It polls for as long as the thing takes, but never raises a severity."""
    return next((repeat for repeat in repeats if repeat.unbounded and repeat.doubts <= 1), None)
