"""The inventory of requests as tables, for a terminal or for a pull-request comment."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from kubeheft._facts import Informer, Option
from kubeheft._report.remarks import assumptions, daemon_set_hint, not_checked
from kubeheft._report.terminal import Terminal, printable
from kubeheft._report.words import component_name, counted, relative
from kubeheft._run.fleet import Start
from kubeheft._run.inventory import Inventory, Item
from kubeheft._server import MOST_STARTS, format_bytes

Quote = Callable[[str], str]  # makes text from the checked code safe in one format

_HEADER = ("Held", "From etcd", "Returned", "Source", "Request", "Where")
_FIGURES = range(3)
_LEGEND = "Held is apiserver memory in use while the request runs. Each is priced on its worst version."
_OPEN_ROWS = 20
_COMMENT_LENGTH = 55_000  # GitHub refuses a comment of more than 65,536 characters


def text(inventory: Inventory, starts: Sequence[Start], terminal: Terminal) -> list[str]:
    if not inventory.survey.files:
        return []
    lines = []
    if inventory.items:
        rows = [_row(item, printable) for item in inventory.items]
        dimmed = [
            row if item.counts else [terminal.paint(cell, "dim") for cell in row]
            for item, row in zip(inventory.items, rows, strict=True)
        ]
        lines += [*terminal.table(_HEADER, dimmed, _FIGURES), ""]
    if fleet := _fleet(starts, printable):
        lines += [*terminal.table(fleet[0], fleet[1:], range(1, len(fleet[0]))), ""]
    remarks = [*_totals(inventory, starts, bool(fleet)), *_context(inventory), _unresolved(inventory)]
    return lines + [line for remark in remarks for line in terminal.wrap(remark)]


def markdown(inventory: Inventory, starts: Sequence[Start]) -> list[str]:
    lines = ["### Kubernetes API cost", ""]
    rows = [_row(item, _code) for item in inventory.items]
    if rows:
        lines += _markdown_table(_HEADER, rows[:_OPEN_ROWS], _FIGURES)
    if rest := rows[_OPEN_ROWS:]:
        room = _COMMENT_LENGTH - sum(map(len, lines))
        fitting = [row for row in rest if (room := room - sum(len(cell) + 4 for cell in row)) > 0]
        lines += [
            f"<details><summary>{len(rest):,} cheaper</summary>",
            "",
            *_markdown_table(_HEADER, fitting, _FIGURES),
        ]
        lines += [f"{len(rest) - len(fitting):,} more are left out.", ""] if len(fitting) < len(rest) else []
        lines += ["</details>", ""]
    if fleet := _fleet(starts, _code):
        lines += _markdown_table(fleet[0], fleet[1:], range(1, len(fleet[0])))
    lines += [f"- {remark}" for remark in _totals(inventory, starts, bool(fleet))]
    lines += [f"- {_escaped(remark)}" for remark in (*_context(inventory), *not_checked(inventory.survey))]
    return [*lines, f"- {_unresolved(inventory)}"]


def _row(item: Item, quote: Quote) -> list[str]:
    cost, place = item.cost, item.fact.place
    if cost is None or cost.served_by == "rejected":
        figures = ["rejected" if cost else "-", "-", "-"]
    else:
        sizes = (cost.held_bytes, cost.etcd_bytes, cost.returned_bytes)
        figures = [format_bytes(size) if size else "-" for size in sizes]
    source = "ListWatch" if item.source == "informer" and not item.counts else item.source
    return [*figures, source, quote(_request(item)), quote(f"{relative(place.path)}:{place.line}")]


def _request(item: Item) -> str:
    query, fact = item.estimate.query, item.fact
    paging = "limit ignored" if item.estimate.worst.limit_honoured is False else "paged" if query.paged else "limit"
    traits = {
        "namespace": bool(query.namespace) and fact.scope == "namespace" and query.verb != "get",
        "namespace?": bool(query.namespace) and fact.scope == "unknown" and query.verb != "get",
        _marked("fields", fact.options.field_selector): fact.options.field_selector.state != "unset",
        _marked("labels", fact.options.label_selector): fact.options.label_selector.state != "unset",
        paging: bool(query.limit) and item.source != "informer",
        "rv=0": query.resource_version == "0" and item.source != "informer",
        "metadata": fact.metadata_only,
        "streamed": isinstance(fact, Informer) and query.verb == "watch",
    }
    shown = ", ".join(trait for trait, holds in traits.items() if holds)
    return f"{item.verb} {(item.resource or '?')[:63]}" + (f" ({shown})" if shown else "")


def _marked(word: str, option: Option) -> str:
    return f"{word}?" if option.state == "unknown" else word


def _fleet(starts: Sequence[Start], quote: Quote) -> list[list[str]]:
    """A header and a row for each component; nothing unless replicas or the apiserver's memory were given."""
    limited = any(start.together is not None for start in starts)
    if not limited and not any(start.component for start in starts):
        return []
    header = ["Component", "Replicas", "One start: memory", "from etcd", "All at once: peak", "from etcd"]
    rows = [header + ["May start together"] * limited]
    for start in starts:
        name = component_name(start.component)
        per_node = " (per node)" if start.component and start.component.per_node else ""
        sizes = (
            start.one.peak_bytes - start.one.resting_bytes,
            start.one.etcd_bytes,
            start.all.peak_bytes,
            start.all.etcd_bytes,
        )
        row = [
            quote(name) if name else "other code" if len(starts) > 1 else "all code",
            f"{start.replicas:,}{per_node}",
        ]
        row += [format_bytes(size) if size else "-" for size in sizes]
        rows.append(row + ["any number" if start.together == MOST_STARTS else f"{start.together or 0:,}"] * limited)
    return rows


def _totals(inventory: Inventory, starts: Sequence[Start], fleet: bool) -> list[str]:
    files = counted(len(inventory.survey.files), "file")
    kinds = Counter(item.source for item in inventory.items if item.counts or item.source == "cache")
    cached = f", and {counted(kinds['cache'], 'read')} of a local cache" if kinds["cache"] else ""
    sent = f"{counted(kinds['live'], 'live request')} and {counted(kinds['informer'], 'informer')}"
    totals = [f"Found {sent} in {files}{cached}."]
    totals += [_LEGEND] if inventory.items else []
    if fleet:
        resting = format_bytes(starts[0].all.resting_bytes)
        totals.append(f"A start sends each request once. The peak includes {resting} that the server holds at rest.")
    return totals


def _context(inventory: Inventory) -> list[str]:
    return [*assumptions(inventory.survey), *daemon_set_hint(inventory.survey)] if inventory.items else []


def _unresolved(inventory: Inventory) -> str:
    count = len(inventory.unresolved)
    return f"{counted(count, 'call')} could not be resolved" + ("; `--format json` lists them." if count else ".")


def _markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]], right: range) -> list[str]:
    rule = ["---:" if index in right else "---" for index in range(len(header))]
    return [*(f"| {' | '.join(row)} |" for row in (header, rule, *rows)), ""]


def _code(text: str) -> str:
    """A code span, in which links, HTML and mentions are all inert."""
    text = re.sub(r"\\(?=\|)", r"\\x5c", printable(text)).replace("|", "\\|")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _escaped(remark: str) -> str:
    """Prose with a file's name in it: each word that is more than letters and digits becomes code."""
    plain = r"\(?(?!www\.)[^\W_]+(?:[.,]\d+|-[^\W_]+)*[).,:]{0,2}"
    words = re.findall(r"`[\w \"=-]+`(?=,? )|\S+", remark)
    return " ".join(word if re.fullmatch(plain + r"|`[\w \"=-]+`", word) else _code(word) for word in words)
