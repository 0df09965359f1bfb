"""The price of each request: in full on hover, and in short as an inlay hint."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from lsprotocol import types

from kubeheft._facts import Informer, Place
from kubeheft._lsp.documents import Document
from kubeheft._report.costs import request
from kubeheft._report.markdown import code_span
from kubeheft._report.programs import Quote, figure
from kubeheft._report.terminal import printable
from kubeheft._report.words import allocation, counted, weight
from kubeheft._rules.wording import guessed
from kubeheft._run.inventory import Inventory, Item
from kubeheft._server import Cost, describe_versions, estimate, format_bytes
from kubeheft._settings.replicas import fleet_of
from kubeheft._settings.resolver import Settings

_SERVERS = {"etcd": "Served from etcd", "cache": "Served from the watch cache", "rejected": "Rejected"}
_METHODS = {"create": "POST", "update": "PUT", "patch": "PATCH", "delete": "DELETE"}
_MOST_SHOWN = 4  # of the different requests that one call sends


def hover(document: Document, inventory: Inventory, at: types.Position, form: types.MarkupKind) -> types.Hover | None:
    quote = code_span if form == types.MarkupKind.Markdown else printable
    for place, items in _by_place(document, inventory).items():
        span = document.range(place)
        start, end = document.as_typed(span.start), document.as_typed(span.end)
        if start and end and start <= at <= end:
            settings = _settings(inventory, items[0])
            parts = ["\n".join(_described(item, settings, quote)) for item in items[:_MOST_SHOWN]]
            parts += [f"And {counted(len(items) - _MOST_SHOWN, 'lighter request')}."] * (len(items) > _MOST_SHOWN)
            parts.append(f"Priced for {quote(settings.target.describe())}.")
            return types.Hover(types.MarkupContent(form, "\n\n".join(parts)), types.Range(start, end))
    return None


def inlay_hints(document: Document, inventory: Inventory, shown: types.Range) -> list[types.InlayHint]:
    """One at the end of each line that sends something, for its costliest request."""
    costliest: dict[int, Item] = {}
    for place, items in _by_place(document, inventory).items():
        if sent := next((item for item in items if item.counts), None):
            costliest.setdefault(place.line, sent)
    ends = ((document.as_typed(document.position(line)), item) for line, item in sorted(costliest.items()))
    return [
        types.InlayHint(end, _in_short(item), padding_left=True)
        for end, item in ends
        if end and shown.start.line <= end.line <= shown.end.line
    ]


def _by_place(document: Document, inventory: Inventory) -> dict[Place, list[Item]]:
    """What each call in the document sends, itself or through a wrapper, costliest first."""
    items = defaultdict(list)
    for item in inventory.items:
        others = (each.accessors if isinstance(each, Informer) else each.callers for each in item.facts)
        for place in dict.fromkeys((item.fact.place, *(place for own in others for place in own))):
            if place.path == document.path:
                items[place].append(item)
    return items


def _settings(inventory: Inventory, item: Item) -> Settings:
    return inventory.survey.resolver.for_file(item.fact.place.path)


def _in_short(item: Item) -> str:
    cost = item.estimate.worst
    if cost.served_by == "rejected":
        return "rejected"
    what = "from etcd" if cost.etcd_bytes > cost.held_bytes else "held"
    is_multiplied = item.fleet.replicas > 1 and not item.is_sent_apart
    replicas = f" x {item.fleet.replicas:,}" if is_multiplied else ""
    return f"{figure(cost.weight, item.is_rough)} {what}{replicas} on {cost.kube_version}"


def _described(item: Item, settings: Settings, quote: Quote) -> Iterator[str]:
    kind = "An informer: " if isinstance(item.fact, Informer) else ""
    yield f"{kind}{quote(request(item))}\n"
    if cost := item.cost:
        yield f"- {quote(_METHODS.get(item.verb, 'GET') + ' ' + item.url)}"
        newest_first = reversed(estimate(item.fact, settings.target).costs)
        for (server, price), alike in groupby(newest_first, partial(_served, quote)):
            yield f"- {server} on {describe_versions(reversed([each.kube_version for each in alike]))}: {price}."
        if cost.served_by != "rejected":
            assumed = " The size of these objects is assumed." * item.is_assumed
            sizes = f"returns {format_bytes(cost.returned_bytes)} and allocates {allocation(cost)}"
            yield f"- On {cost.kube_version} it {sizes}.{assumed}"
        yield from [f"- {guessed(item.guesses)}."] * bool(item.guesses)
        yield from ["- It may be a read of the program's own cache, which is free."] * (item.source == "unknown")
    else:
        yield "- Served from the program's own cache, so it sends nothing."
    yield from dict.fromkeys(_senders(item, settings, quote)) or ["- No program of this project is seen to run it."]


def _served(quote: Quote, cost: Cost) -> tuple[str, str]:
    return _SERVERS[cost.served_by], quote(cost.reason) if cost.served_by == "rejected" else weight(cost)


def _senders(item: Item, settings: Settings, quote: Quote) -> Iterator[str]:
    for sender in item.senders:
        fleet, workload = fleet_of(settings, sender), sender.workload
        shipped = f", as {workload.kind} {quote(workload.name)}" if workload else ""
        is_counted = workload or fleet.replicas > 1
        replicas = (
            f"on each of {fleet.replicas:,} nodes" if fleet.per_node else f"in {counted(fleet.replicas, 'replica')}"
        )
        yield f"- Run by {quote(sender.program.name)}{shipped}{f', {replicas}' if is_counted else ''}."
