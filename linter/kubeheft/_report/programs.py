"""The load of each program, as the cost report's first table."""

from collections.abc import Callable, Sequence

from kubeheft._report.words import component_name, number, relative
from kubeheft._run.programs import Row
from kubeheft._server import MOST_STARTS, Query, changes_per_hour, format_bytes

Quote = Callable[[str], str]  # makes text from the checked code safe in one format
_RATES_NAMED = 6


def table(rows: Sequence[Row], quote: Quote) -> list[list[str]]:
    """A header, and a line for each row."""
    is_limited = any(row.settings.apiserver_memory is not None for row in rows)
    header = ["Program", "Workload", "Replicas", "One start", "Rollout", "All at once", "Polling", "Watches"]
    header += ["Requests", "Cores"]
    lines = [header + ["May start together"] * is_limited]
    for row in rows:
        load, is_assumed, together = row.load, is_rough(row), row.may_start_together
        starts = [
            figure(load.start(count).added_bytes, is_assumed) for count in (1, load.at_a_time, load.fleet.replicas)
        ]
        starts[1] = f"{starts[1]} ({load.at_a_time:,})" if row.workloads else "-"
        rates = (
            (load.at_rest.polled_bytes, bool(load.polling_guesses)),
            (load.at_rest.watched_bytes, any(_source(each.query, row) == "assumed" for _, each in load.watched)),
        )
        at_rest = [f"{figure(rate, is_assumed or is_guess)}/s" if rate >= 1 else "-" for rate, is_guess in rates]
        requests, cores = load.at_rest.requests, load.at_rest.cores
        at_rest += [f"{number(requests)}/s" if requests else "-", number(cores) if cores else "-"]
        replicas = f"{load.fleet.replicas:,}{' (per node)' if load.fleet.per_node else ''}"
        replicas += " (at most)" * any(each.is_autoscaled for each in row.workloads[:1])
        fitting = "any number" if together == MOST_STARTS else "?" if together is None else f"{together:,}"
        lines.append(
            [name_of(row, rows, quote), _workload(row, quote), replicas, *starts, *at_rest, *[fitting] * is_limited]
        )
    return lines


def title(row: Row, rows: Sequence[Row], quote: Quote) -> str:
    name = name_of(row, rows, quote)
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
        f"A start sends each request and first sync once. Its figures are the memory that it adds to {where}, and a"
        " rollout starts as many pods at a time as stand in brackets. The last four figures are for all replicas at"
        " rest: the traffic of timers and of watches, the requests of timers, and the cores that both keep busy."
    ]
    watched = sorted(
        (
            (each.worst.returned_bytes * row.load.fleet.replicas, each.query, row)
            for row in rows
            for _, each in row.load.watched
        ),
        key=lambda found: -found[0],
    )
    if any(each.is_replaced_by_hand for row in rows for each in row.workloads[:1]):
        remarks.append("Nothing paces a workload with the OnDelete strategy, so its rollout counts all its pods.")
    rates: dict[str, str] = {}
    for _, query, row in watched:
        rate = f"{changes_per_hour(query, row.load.target.cluster):.3g} ({_source(query, row)})"
        rates.setdefault(query.resource.plural if query.resource else "others", rate)
    named = [f"{plural} {rate}" for plural, rate in rates.items()][:_RATES_NAMED]
    return remarks + [f"Changes to one object in an hour: {', '.join(named)}."] * bool(named)


def _source(query: Query, row: Row) -> str:
    """Where the rate of change of a watched resource comes from."""
    is_assumed = row.load.target.cluster.collection(query.resource).changes_per_hour is None
    return "assumed" if is_assumed else "from the profile"


def figure(size: float, is_assumed: bool) -> str:
    return f"{'~' * is_assumed}{format_bytes(size)}" if size else "-"


def is_rough(row: Row) -> bool:
    """Whether the row's most expensive request rests on an assumed size or a guess."""
    costliest = row.load.costliest
    return any(item.is_rough for item in row.items if costliest and costliest[0] in item.facts)


def name_of(row: Row, rows: Sequence[Row], quote: Quote) -> str:
    name = row.program.name if row.program else component_name(row.component)
    return quote(name) if name else "other code" if len(rows) > 1 else "all code"


def _workload(row: Row, quote: Quote) -> str:
    fleet = row.load.fleet
    if row.workloads:
        others = f" and {fleet.workloads - 1:,} more" * (fleet.workloads > 1)
        return f"{row.workloads[0].kind} {quote(row.workloads[0].name)}{others}"
    return "by a setting" if fleet.is_stated else "selects its own node" if fleet.per_node else "-"
