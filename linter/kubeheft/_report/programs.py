"""The opening of the cost report: a verdict, and the load of each program."""

from collections.abc import Callable, Sequence

from kubeheft._report.words import component_name, relative
from kubeheft._run.programs import Row
from kubeheft._server import MOST_STARTS, changes_per_hour, format_bytes

Quote = Callable[[str], str]  # makes text from the checked code safe in one format
_RATES_NAMED = 6


def verdict(rows: Sequence[Row], quote: Quote) -> str:
    row = rows[0]
    load, name = row.load, _name(row, rows, quote)
    if not load.sent:
        return "Nothing here lists or watches."
    peak = figure(load.all_at_once.peak_bytes, _is_assumed(row))
    starting = (
        f"all {load.fleet.replicas:,} replicas starting at once take" if load.fleet.replicas > 1 else "a start takes"
    )
    said = f"{f'The heaviest is {name}' if len(rows) > 1 else f'In {name}'}: {starting} an apiserver to {peak}"
    said += f", of which it holds {format_bytes(load.all_at_once.resting_bytes)} at rest."
    if (memory := row.settings.apiserver_memory) is None:
        return said
    failing = [each for each in rows if (each.may_start_together or 0) < each.load.at_a_time]
    if not failing:
        return f"{said} Every rollout fits in {format_bytes(memory)}."
    names = ", ".join(dict.fromkeys(_name(each, rows, quote) for each in failing[:5]))
    return f"{said} A rollout of {names}{' and others' * bool(failing[5:])} does not fit in {format_bytes(memory)}."


def table(rows: Sequence[Row], quote: Quote) -> list[list[str]]:
    """A header, and a line for each row."""
    is_limited = any(row.settings.apiserver_memory is not None for row in rows)
    header = ["Program", "Workload", "Replicas", "One start", "Rollout", "All at once", "Polling", "Watches"]
    lines = [header + ["May start together"] * is_limited]
    for row in rows:
        load, is_assumed, together = row.load, _is_assumed(row), row.may_start_together
        starts = [
            figure(load.start(count).added_bytes, is_assumed) for count in (1, load.at_a_time, load.fleet.replicas)
        ]
        starts[1] = f"{starts[1]} ({load.at_a_time:,})" if row.workloads else "-"
        at_rest = [f"{figure(rate, is_assumed)}/s" if rate >= 1 else "-" for rate in (load.polling, load.watching)]
        replicas = f"{load.fleet.replicas:,}{' (per node)' if load.fleet.per_node else ''}"
        fitting = "any number" if together == MOST_STARTS else f"{together or 0:,}"
        lines.append(
            [_name(row, rows, quote), _workload(row, quote), replicas, *starts, *at_rest, *[fitting] * is_limited]
        )
    return lines


def title(row: Row, rows: Sequence[Row], quote: Quote) -> str:
    name = _name(row, rows, quote)
    if not row.program:
        return name[0].upper() + name[1:] if not row.component else name
    entry = quote(f"{relative(row.program.entry.path)}:{row.program.entry.line}")
    shipped = [
        f"{each.kind} at {quote(f'{relative(each.place.path)}:{each.place.line}')}" for each in row.workloads[:1]
    ]
    return f"{name} ({', '.join([entry, *shipped])})"


def legend(rows: Sequence[Row]) -> list[str]:
    if not rows:
        return []
    servers = rows[0].settings.apiservers
    where = f"the busiest of {servers} apiservers" if servers > 1 else "one apiserver"
    remarks = [
        f"A start sends each list, watch and first sync once. Its figures are the memory that it adds to {where}, and a"
        " rollout starts as many pods at a time as stand in brackets. Polling and watches are the traffic of all"
        " replicas at rest."
    ]
    watched = sorted(
        (
            (each.worst.returned_bytes * row.load.fleet.replicas, each.query, row)
            for row in rows
            for _, each in row.load.watched
        ),
        key=lambda found: -found[0],
    )
    rates: dict[str, str] = {}
    for _, query, row in watched:
        cluster = row.load.target.cluster
        source = "assumed" if cluster.collection(query.resource).changes_per_hour is None else "from the profile"
        rates.setdefault(
            query.resource.plural if query.resource else "others", f"{changes_per_hour(query, cluster):.3g} ({source})"
        )
    named = [f"{plural} {rate}" for plural, rate in rates.items()][:_RATES_NAMED]
    return remarks + [f"Changes to one object in an hour: {', '.join(named)}."] * bool(named)


def figure(size: float, is_assumed: bool) -> str:
    return f"{'~' * is_assumed}{format_bytes(size)}" if size else "-"


def _is_assumed(row: Row) -> bool:
    """Whether the size behind the row's dearest request is assumed."""
    return bool(row.load.dearest and row.load.target.cluster.is_assumed(row.load.dearest[0].resource))


def _name(row: Row, rows: Sequence[Row], quote: Quote) -> str:
    name = row.program.name if row.program else component_name(row.component)
    return quote(name) if name else "other code" if len(rows) > 1 else "all code"


def _workload(row: Row, quote: Quote) -> str:
    fleet = row.load.fleet
    if row.workloads:
        return f"{row.workloads[0].kind} {quote(row.workloads[0].name)}"
    return "by a setting" if fleet.is_stated else "selects its own node" if fleet.per_node else "-"
