"""The places, other than its own, that make a finding what it is."""

from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import CLIENT_ORIGIN, Chain, Informer, Located, Override, Place, Request, Sender
from kubeheft._findings import Finding


def with_causes(finding: Finding) -> Finding:
    """The causes that say what is sent come first, then those that say how often, then those that say by how many."""
    shown = {step.place for step in finding.via}
    repeated = [fact for fact in finding.facts if any(repeat.place in shown for repeat in fact.repeats)]
    chains = [chain for fact in finding.facts for chain in [(each,) for each in fact.callers] or fact.shaped_by]
    # Where the fault is in how often it is sent, a caller that sends it once has no part in that.
    on_the_way = {place for fact in repeated for repeat in fact.repeats for place in repeat.through}
    guilty = [chain for chain in chains if not on_the_way.isdisjoint(chain)] or chains
    innocent = _functions(chains) - _functions(guilty)
    senders = (each for each in finding.senders if (run := each.workload) and (run.period or run.place in shown))
    entries = {sender.program.entry for sender in finding.senders}
    places = (
        *(place for fact in finding.facts for place in shaping(fact)),
        *(place for fact in repeated for place in repeating(fact)),
        *(place for sender in senders for place in multiplying(sender)),
        *(step.place for step in finding.via if step.note != CLIENT_ORIGIN and step.place not in entries),
    )
    causes = (place for place in places if (place.path, place.function) not in innocent or place in on_the_way)
    return replace(finding, callers=tuple(guilty), causes=tuple(dict.fromkeys(causes)))


def shaping(fact: Located) -> Iterator[Place]:
    """The places that decide the options and the scope."""
    yield from fact.callers
    if isinstance(fact, Request | Informer | Override):
        yield from (step.place for step in fact.via if step.note != CLIENT_ORIGIN)
    yield from (place for chain in fact.shaped_by for place in chain)


def repeating(fact: Located) -> Iterator[Place]:
    """Where the periods are written, then the loops and handlers, and the calls that lead on from those."""
    yield from (place for repeat in fact.repeats for place in repeat.period_at)
    yield from (place for repeat in fact.repeats for place in (repeat.place, *repeat.through))


def multiplying(sender: Sender) -> tuple[Place, ...]:
    """The places that say how many replicas run the program, and how often."""
    if sender.workload:
        return sender.workload.place, *sender.workload.sized_at
    return (sender.own_node,) if sender.own_node else ()


def _functions(chains: list[Chain]) -> set[tuple[str, str]]:
    return {(place.path, place.function) for chain in chains for place in chain}
