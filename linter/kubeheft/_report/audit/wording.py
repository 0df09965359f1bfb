"""What every format says of a log. `quote` makes a stranger's text safe in one format."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import unquote

from kubeheft._logs.groups import Client, Group
from kubeheft._report.programs import Quote
from kubeheft._report.words import counted, line_of
from kubeheft._rules.wording import too_large_at_rest
from kubeheft._run.audit import Audit, Observed
from kubeheft._run.outage.storms import Storm
from kubeheft._server import PRESETS, describe_versions, format_bytes

REFUSALS = (429, 410, 504)
HEADER = ("Load", "Count", "Senders", "Every", "Mean", "Slowest", "Refused", "Held")
LEGEND = (
    "Load is the memory that the server allocates for all of a group's requests, and held is what one of them keeps in"
    " use while it runs. The pages of a list are priced as one. A ~ marks a figure that rests on an assumed size."
)
_LONGEST_SHOWN = 200


def clock(time: float) -> str:
    return f"{datetime.fromtimestamp(min(max(time, 0), 1e11), UTC):%Y-%m-%d %H:%M:%S} UTC"


def duration(seconds: float) -> str:
    for unit, length in (("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= length * (1 if unit == "s" else 2):
            return f"{seconds / length:.{1 if seconds < 10 * length else 0}f} {unit}"
    return f"{seconds * 1000:.0f} ms"


def who(client: Client) -> str:
    return (client.user or client.agent.partition(" ")[0] or "an unnamed client")[:_LONGEST_SHOWN]


def request(each: Observed) -> str:
    return f"{each.group.verb} {unquote(each.query.url)}"[:_LONGEST_SHOWN]


def verdict(audit: Audit, quote: Quote) -> list[str]:
    if not audit.observed:
        return ["No list, watch or get is left to price."]
    loads: Counter[str] = Counter()
    for each in audit.observed:
        loads[who(each.group.client)] += each.load
    name, load = loads.most_common(1)[0]
    top = next(each for each in audit.observed if who(each.group.client) == name)
    group, plural = top.group, top.query.resource.plural if top.query.resource else "objects"
    part = load / (loads.total() or 1)
    share = f"causes {'over 99%' if part > 0.99 else f'{part:.0%}'} of the load in this log"
    share = share if len(loads) > 1 else "is the one client shown"
    senders = f" from {group.senders:,} senders" if (group.senders or 0) > 1 else ""
    said = [f"{quote(name)} {share if load else 'comes first, and was served nothing'}."]
    times = "once" if group.walks == 1 else f"{group.walks:,} times"
    said[0] += f" Its dearest request is a {group.verb} of {quote(plural[:63])}, sent {times}{senders}."
    if top.trace and top.trace.sources:
        best = top.trace.sources[0]
        said[0] += (
            f" It {'comes' if best.confidence == 'likely' else 'may come'} from {quote(line_of(best.item.fact.place))}."
        )
    return said + list(_worst_moment(audit))


def _worst_moment(audit: Audit) -> Iterator[str]:
    if not audit.timeline or not (worst := audit.timeline.worst).in_flight:
        return
    resting, memory = audit.timeline.resting_bytes, audit.settings.apiserver_memory
    count, peak = worst.in_flight.total(), resting + worst.added_bytes
    said = f"At the worst moment, {clock(worst.time)}, {counted(count, 'list')} in flight"
    if worst.added_bytes > resting / 20:
        said += f" took an apiserver from an estimated {format_bytes(resting)} to {format_bytes(peak)}"
    else:
        said += f" added only {format_bytes(worst.added_bytes)} to an apiserver's estimated {format_bytes(resting)}"
    target = audit.settings.target.current
    said += f" on Kubernetes {describe_versions(target.versions)}."
    if memory and resting > memory:
        yield f"{said} {too_large_at_rest(target.cluster, memory)}."
    else:
        yield said + (f" That is {peak / memory:.0%} of its {format_bytes(memory)}." if memory else "")


def in_flight(audit: Audit) -> list[tuple[Observed, int, float]]:
    """Each group of the worst moment, with its requests in flight and its share of the added bytes."""
    if not audit.timeline:
        return []
    worst, by_group = audit.timeline.worst, {each.group: each for each in audit.observed}
    return [(by_group[group], worst.in_flight[group], size) for group, size in audit.timeline.shares(worst).items()]


def storm(found: Storm, quote: Quote) -> str:
    group = found.group
    plural = quote(group.shape.resource.plural[:63]) if group.shape.resource else "objects"
    did = f"began a first sync of {plural}" if found.kind == "restart" else f"listed its {plural} again"
    return (
        f"{found.kind.capitalize()} storm: {quote(who(group.client))} {did} {found.syncs:,} times, from"
        f" {counted(found.senders, 'sender')}, in {duration(found.end - found.start)} from {clock(found.start)}."
    )


def cells(each: Observed, audit: Audit) -> list[str]:
    """The cells under HEADER."""
    group, mark = each.group, "~" * audit.settings.target.cluster.is_assumed(each.query.resource)
    load, held = format_bytes(each.load), format_bytes(each.cost.held_bytes)
    if each.least:
        load = f"{format_bytes(least_load(each))} to {load}"
        held = f"{format_bytes(each.least.held_bytes)} to {held}"
    return [
        mark + load,
        f"{group.count:,}" + (f" in {counted(group.walks, 'list')}" if group.later_pages else ""),
        f"{group.senders:,}" if group.senders else "-",
        duration(group.period) if group.period else "-",
        duration(group.seconds / group.timed) if group.timed else "-",
        duration(group.slowest) if group.timed else "-",
        refusals(group) or "-",
        mark + held,
    ]


def least_load(each: Observed) -> int:
    return each.load * (each.least or each.cost).memory_bytes.expected // max(each.cost.memory_bytes.expected, 1)


def refusals(group: Group) -> str:
    parts = [f"{count:,} with {code}" for code, count in sorted(group.statuses.items()) if code != 404]
    return ", ".join(parts + [f"{group.unfinished:,} unanswered"] * bool(group.unfinished))


def lacks(audit: Audit) -> dict[str, str]:
    """What the log does not show, each with what follows from that."""
    groups = [each.group for each in audit.observed]
    found = {
        "query": any(not each.has_query for each in groups),
        "user": any(not each.client.user for each in groups),
        "time": any(not each.visits for each in groups),
        "latency": any(each.visits and not (each.timed or each.unfinished) and each.verb != "watch" for each in groups),
    }
    said = {
        "query": "The log has no query strings, as on GKE. Each price is a range from a narrow cached list to a whole"
        " one, ranked by its upper end, and no rule is applied.",
        "user": "The log has no users, so clients are told apart by their user agents.",
        "time": "The log has no times, so it shows no period, no worst moment and no storm.",
        "latency": "The log has no latencies, so each list is taken to be in flight for a second.",
    }
    return {what: said[what] for what, is_lacking in found.items() if is_lacking}


def remarks(audit: Audit) -> list[str]:
    """Sentences that may hold a file's or a profile's name."""
    reads, target = sum(each.group.count for each in audit.observed), audit.settings.target
    unreadable = sum(file.unreadable for file in audit.files)
    span = f", from {clock(audit.span[0])} for {duration(audit.span[1] - audit.span[0])}" if audit.span else ""
    said = [f"Read {counted(reads, 'request')} in {counted(len(audit.observed), 'group')}{span}."]
    said[0] += f" Left out {counted(audit.others, 'other request')}, such as writes." if audit.others else ""
    said[0] += f" Could not read {counted(unreadable, 'record')}." if unreadable else ""
    priced = f"Priced for {target.current.describe()}."
    priced += " The version is that of the control plane's own user agents." if audit.version_from_log else ""
    priced += " No log shows sizes, so run `kubeheft profile` for your own." if target.cluster.name in PRESETS else ""
    return [*said, *lacks(audit).values(), priced]
