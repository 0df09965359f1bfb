"""How many copies of a program send a request: what the settings say, or else what the repository shows."""

from collections.abc import Sequence

from kubeheft._facts import Sender
from kubeheft._rules import Fleet
from kubeheft._settings.config import Replicas
from kubeheft._settings.resolver import Settings


def fleet_of(settings: Settings, sender: Sender | None) -> Fleet:
    """The replicas that a sender runs as, by the settings or else by what the repository shows.

    A path's override wins over the program's own setting, and that over the one for the whole file.
    """
    nodes, component = settings.target.cluster.nodes, settings.component
    own = settings.programs.get(sender.program.name) if sender else None
    stated: Replicas | None = own.replicas if own else None
    if component and (component.paths or not stated):
        return Fleet(component.replicas, component.per_node, sender, is_stated=True)
    if stated:
        return Fleet(nodes if stated == "per-node" else stated, stated == "per-node", sender, is_stated=True)
    if sender and sender.workload:
        return Fleet(sender.workload.replicas or nodes, sender.workload.replicas is None, sender)
    return Fleet(nodes, True, sender) if sender and sender.own_node else Fleet(sender=sender)


def largest_fleet(settings: Settings, senders: Sequence[Sender]) -> Fleet:
    fleets = [fleet_of(settings, sender) for sender in senders] or [fleet_of(settings, None)]
    return max(fleets, key=lambda fleet: (bool(fleet.per_node), fleet.replicas, fleet.per_node is not None))
