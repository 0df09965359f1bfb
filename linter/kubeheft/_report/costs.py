"""The inventory of requests as tables, for a terminal or for a pull-request comment."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kubeheft._facts import OF_COLLECTIONS, Informer, Option
from kubeheft._findings import Finding, rank
from kubeheft._holes import HOLE
from kubeheft._report import programs
from kubeheft._report.markdown import code_span, escaped, markdown_table
from kubeheft._report.programs import Quote
from kubeheft._report.remarks import assumptions, daemon_set_hint, not_checked, not_followed, not_read
from kubeheft._report.terminal import Terminal, printable
from kubeheft._report.verdict import verdict_on
from kubeheft._report.words import counted, number, relative
from kubeheft._rules.support import without_cached_lists
from kubeheft._run.inventory import Inventory, Item
from kubeheft._run.judging import standing_findings
from kubeheft._run.programs import Row
from kubeheft._run.top_rows import top_rows
from kubeheft._server import format_bytes, is_proxied

_LEGEND = (
    "Held is apiserver memory in use while the request runs. Each is priced on the release where it costs most."
    " A ~ marks a figure that rests on an assumed size, rate or option."
)
_LISTED_PROGRAMS, _OPEN_PROGRAMS = 20, 8
_ALWAYS_OPEN, _MOST_OPEN = 5, 15  # requests of one program
_CHEAP = 1_000_000  # bytes, in all replicas
_COMMENT_LENGTH = 55_000  # GitHub refuses a comment of more than 65,536 characters


class RequestRow(NamedTuple):
    row: Row
    item: Item
    finding: Finding | None

    @property
    def load(self) -> float:
        return self.item.weight_in(self.row.load.fleet).expected

    @property
    def matters(self) -> bool:
        is_reported = bool(self.finding and self.finding.severity != "note")
        return is_reported or (self.item.counts and moved(self.item, self.row) >= _CHEAP)


def text(inventory: Inventory, rows: Sequence[Row], terminal: Terminal, unfolded: bool) -> list[str]:
    if not inventory.survey.files:
        return []
    lines = []
    if rows:
        listed = [row for place, row in enumerate(rows) if unfolded or row.workloads or place < _LISTED_PROGRAMS]
        header, *table = programs.table(listed, printable)
        lines += [*terminal.wrap(str(verdict_on(inventory, rows, printable))), ""]
        lines += [*terminal.table(header, table, range(2, len(header)))]
        lines += (
            [f"And {counted(len(rows) - len(listed), 'lighter program')}.", ""] if len(listed) < len(rows) else [""]
        )
    vital = {} if unfolded else _never_folded(inventory, rows)
    opened = [row for place, row in enumerate(rows) if unfolded or place < _OPEN_PROGRAMS or id(row) in vital]
    for row in opened:
        shown, folded = (list(row.items), []) if unfolded else _fold(row, vital.get(id(row), ()))
        cells = [
            [cell if item.counts else terminal.paint(cell, "dim") for cell in _cells(item, row, printable)]
            for item in shown
        ]
        header = _header(row)
        lines += [terminal.paint(programs.title(row, rows, printable), "bold")]
        lines += terminal.table(header, cells, range(len(header) - 3)) if cells else []
        lines += [f"{_summary(folded)}; --all shows them.", ""] if folded else [""]
    if left := len(rows) - len(opened):
        lines += [f"--program NAME or --all shows the requests of {counted(left, 'lighter program')}.", ""]
    return lines + [line for remark in remarks(inventory, rows) for line in terminal.wrap(printable(remark))]


def remarks(inventory: Inventory, rows: Sequence[Row]) -> list[str]:
    return [*_totals(inventory), *programs.legend(rows), *_context(inventory), _unresolved(inventory)]


def markdown(inventory: Inventory, rows: Sequence[Row]) -> list[str]:
    lines = ["### Kubernetes API cost", ""]
    room, left_out = _COMMENT_LENGTH, 0

    def fitting(table: Sequence[list[str]], is_vital: bool = False) -> list[list[str]]:
        nonlocal room, left_out
        kept = [cells for cells in table if (room := room - sum(len(cell) + 4 for cell in cells)) > 0 or is_vital]
        left_out += len(table) - len(kept)
        return kept

    if rows:
        header, *table = programs.table(rows, code_span)
        lines += [
            str(verdict_on(inventory, rows, code_span)),
            "",
            *markdown_table(header, fitting(table), range(2, len(header))),
        ]
    # The most expensive requests of every program have room before the cheap ones of any, and a few always have.
    vital = _never_folded(inventory, rows)
    folds = [_fold(row, vital.get(id(row), ())) for row in rows]
    shown = [
        [cells for item in costly for cells in fitting([_cells(item, row, code_span)], item in vital.get(id(row), ()))]
        for row, (costly, _) in zip(rows, folds, strict=True)
    ]
    for row, costly, (_, folded) in zip(rows, shown, folds, strict=True):
        header, cheap = _header(row), fitting([_cells(item, row, code_span) for item in folded])
        section = [f"#### {programs.title(row, rows, code_span)}", ""] if costly or cheap else []
        section += markdown_table(header, costly, range(len(header) - 3)) if costly else []
        if cheap:
            section += [f"<details><summary>{_summary(folded)}</summary>", ""]
            section += [*markdown_table(header, cheap, range(len(header) - 3)), "</details>", ""]
        lines += section
        room -= 300
    lines += [f"{left_out:,} more are left out.", ""] if left_out else []
    survey = inventory.survey
    said = (
        *programs.legend(rows),
        *_context(inventory),
        *not_checked(survey),
        *not_read(survey),
        *not_followed(survey),
    )
    lines += [f"- {remark}" for remark in _totals(inventory)] + [f"- {escaped(remark)}" for remark in said]
    return [*lines, f"- {_unresolved(inventory)}"]


def _fold(row: Row, vital: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """The requests to show, and the rest."""
    sent = [item for item in row.items if item.counts or item.source == "unknown"]
    costly = [item for place, item in enumerate(sent) if place < _ALWAYS_OPEN or moved(item, row) >= _CHEAP]
    shown = list(dict.fromkeys([*costly[:_MOST_OPEN], *vital]))
    return shown, [item for item in row.items if item not in shown]


def requests_of(inventory: Inventory, rows: Sequence[Row]) -> list[RequestRow]:
    mildest_first = sorted(standing_findings(inventory.survey), key=lambda each: rank(each.severity))
    findings = {each.home: each for each in mildest_first}
    return [
        RequestRow(row, item, None if item.source == "cache" else findings.get(item.fact.place))
        for row in rows
        for item in row.items
    ]


def top_requests(requests: Sequence[RequestRow], room: int) -> list[RequestRow]:
    return top_rows(
        requests,
        room,
        lambda each: each.finding,
        lambda each: each.load,
        lambda each: each.item.cost.weight if each.item.cost else 0,
    )


def _never_folded(inventory: Inventory, rows: Sequence[Row]) -> dict[int, list[Item]]:
    """The most severe and most expensive requests of all programs together, by the `id` of their row."""
    found: dict[int, list[Item]] = {}
    for each in top_requests(requests_of(inventory, rows), _MOST_OPEN):
        if each.matters:
            found.setdefault(id(each.row), []).append(each.item)
    return found


def moved(item: Item, row: Row) -> int:
    """The bytes that all replicas read in sending it once."""
    return item.estimate.worst.traffic * (1 if item.is_sent_apart else row.load.fleet.replicas)


def _summary(folded: Sequence[Item]) -> str:
    cached = sum(item.source == "cache" for item in folded)
    parts = [counted(len(folded) - cached, "cheaper request")] * (len(folded) > cached)
    return "And " + " and ".join(parts + [f"{counted(cached, 'read')} of a local cache"] * bool(cached))


def _header(row: Row) -> list[str]:
    return [
        "Held",
        "From etcd",
        "Returned",
        *["All replicas"] * (row.load.fleet.replicas > 1),
        "Sent",
        "Source",
        "Request",
        "Where",
    ]


def _cells(item: Item, row: Row, quote: Quote) -> list[str]:
    cost, place, columns = item.cost, item.fact.place, 3 + (row.load.fleet.replicas > 1)
    if cost is None or cost.served_by == "rejected":
        figures = ["rejected" if cost else "-", "-", "-", "-"]
    else:
        sizes = (cost.held_bytes, cost.etcd_bytes, cost.returned_bytes, moved(item, row))
        figures = [programs.figure(size, item.is_rough) for size in sizes]
        figures[-1] = figures[-1] if not item.is_sent_apart else "apart"
    source = "ListWatch" if item.source == "informer" and not item.counts else item.source
    return [
        *figures[:columns],
        how_often(item),
        source,
        quote(request(item)),
        quote(f"{relative(place.path)}:{place.line}"),
    ]


def how_often(item: Item) -> str:
    return f"{number(item.per_minute)}/min" if item.per_minute else "?" if item.when == "unknown" else item.when


def request(item: Item) -> str:
    query, fact = item.estimate.query, item.fact
    paging = "limit ignored" if item.estimate.worst.limit_honoured is False else "paged" if query.paged else "limit"
    is_limit_open = query.verb == "list" and _is_open(fact.options.limit)
    everywhere = item.if_everywhere.worst.returned_bytes if item.if_everywhere else 0
    traits = {
        "namespace": bool(query.namespace) and fact.scope == "namespace" and query.verb in OF_COLLECTIONS,
        f"scope unknown: {format_bytes(everywhere)} if all namespaces": bool(item.if_everywhere and item.cost),
        _marked("fields", fact.options.field_selector): fact.options.field_selector.state != "unset",
        _marked("labels", fact.options.label_selector): fact.options.label_selector.state != "unset",
        paging: bool(query.limit) and item.source != "informer" and not (is_limit_open and paging == "limit"),
        "limit?": is_limit_open and item.source != "informer",
        "rv=0": query.resource_version == "0" and item.source != "informer",
        "metadata": fact.metadata_only,
        "streamed": isinstance(fact, Informer) and query.verb == "watch",
    }
    shown = ", ".join(trait for trait, holds in traits.items() if holds)
    if item.verb == "discovery":
        return "discovery"
    return f"{item.verb} {(item.full_resource or '?')[:63]}" + (f" ({shown})" if shown else "")


def _marked(word: str, option: Option) -> str:
    return f"{word}?" if _is_open(option) else word


def _is_open(option: Option) -> bool:
    return option.state == "unknown" or HOLE in option.values


def _totals(inventory: Inventory) -> list[str]:
    files = counted(len(inventory.survey.files), "file")
    kinds = Counter(item.source for item in inventory.items if item.counts or item.source == "cache")
    cached = f", and {counted(kinds['cache'], 'read')} of a local cache" if kinds["cache"] else ""
    sent = f"{counted(kinds['live'], 'live request')} and {counted(kinds['informer'], 'informer')}"
    totals = [f"Found {sent} in {files}{cached}."]
    made = ", ".join(dict.fromkeys(guess for item in inventory.items for guess in item.guesses))
    totals += [_LEGEND] if inventory.items else []
    return totals + [f"Where a value is known only at run time, the guess is: {made}."] * bool(made)


def _context(inventory: Inventory) -> list[str]:
    survey = inventory.survey
    return [*assumptions(survey), *_unversioned(inventory), *daemon_set_hint(survey)] if inventory.items else []


def _unversioned(inventory: Inventory) -> list[str]:
    """What the prices hide where they leave out older releases. `check` reports only the lists that have a fix."""
    older = [target for target in inventory.survey.targets() if target.supported]
    lists = [item.fact for item in inventory.items if item.source == "live" and item.verb == "list"]
    count = sum(each.options.resource_version.state == "unset" and not is_proxied(each.resource) for each in lists)
    if not (older and count and (releases := without_cached_lists(older[0]))):
        return []
    return [f"With no resourceVersion, {counted(count, 'list')} here would read etcd on {releases}."]


def _unresolved(inventory: Inventory) -> str:
    count = len(inventory.unresolved)
    sentence = f"{counted(count, 'call')} could not be resolved" + ("; `--format json` lists them." if count else ".")
    if not (partly := sum("?" in request(item) for item in inventory.items if item.cost)):
        return sentence
    return (
        f"{sentence if count else ''} A ? marks what could not be followed, in {counted(partly, 'request')}.".lstrip()
    )
