"""What every format says of a log. `quote` makes a stranger's text safe in one format."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from urllib.parse import unquote

from kubeheft._audit.audit import MOST_JUDGED, Audit, PricedGroup
from kubeheft._audit.storms import Storm
from kubeheft._facts import WRITES
from kubeheft._findings import Finding, Severity
from kubeheft._logs.groups import Client, Group
from kubeheft._logs.log import FileRead
from kubeheft._report.programs import Quote
from kubeheft._report.words import counted, line_of, relative
from kubeheft._rules.wording import too_large_at_rest
from kubeheft._server import PRESETS, describe_versions, format_bytes

REFUSALS = (429, 410, 504)
HEADER = ("Load", "Count", "Senders", "Every", "Mean", "Slowest", "Refused", "Held")
LEGEND = (
    "Load is the memory that the server allocates for those of a group's requests that it does not refuse, and held is"
    " what one of them keeps in use while it runs. The pages of a list are priced as one. A ~ marks a figure that rests"
    " on an assumed size."
)
_LONGEST_SHOWN, _FILES_NAMED = 200, 3
_SEVERE: tuple[Severity, ...] = ("error", "warning")
# Why a request is not priced. The first kind are no reads of objects, and the second may have been.
_NEEDLESS = {
    "not_resources": "for no resource, such as health checks",
    "subresources": "for a subresource such as log, exec or proxy",
    "not_selected": "outside --user, --since and --until",
}
UNPRICED = {
    "unknown_verb": "with a verb that is neither Kubernetes' nor HTTP's",
    "unknown_url": "with a URL that is not one of the Kubernetes API",
    "long_url": "with a URL that is too long even without its long values",
}
_DOUBTFUL = UNPRICED | {"repeated": "logged more than once, with the same audit id, time and URL"}


def clock(time: float) -> str:
    return f"{datetime.fromtimestamp(min(max(time, 0), 1e11), UTC):%Y-%m-%d %H:%M:%S} UTC"


def duration(seconds: float) -> str:
    for unit, length in (("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= length * (1 if unit == "s" else 2):
            return f"{seconds / length:.{1 if seconds < 10 * length else 0}f} {unit}"
    return f"{seconds * 1000:.0f} ms"


def who(client: Client) -> str:
    return (client.user or client.agent.partition(" ")[0] or "an unnamed client")[:_LONGEST_SHOWN]


def request(each: PricedGroup) -> str:
    return f"{each.group.verb} {unquote(each.query.url)}"[:_LONGEST_SHOWN]


def verdict(audit: Audit, quote: Quote) -> list[str]:
    if not audit.observed:
        return [" ".join(["No list, watch or get is left to price.", *filter(None, [lacks(audit).get("reads")])])]
    top, part, clients = _leader([(each, each.load) for each in audit.observed])
    group = top.group
    share = f"causes {_percent(part)} of the load in this log" if clients > 1 else "is the one client shown"
    senders = f" from {group.senders:,} senders" if (group.senders or 0) > 1 else ""
    times = "once" if group.walks == 1 else f"{group.walks:,} times"
    refused = f" The server refused {group.unserved:,} of them." if group.unserved and top.load else ""
    said = f"{quote(who(group.client))} {share if top.load else 'comes first, and was served nothing'}."
    said += f" Its most expensive request is {_named(top, quote)}, sent {times}{senders}.{refused}{_source(top, quote)}"
    said += _on_older_releases(audit, top, quote)
    if not (flying := in_flight(audit)):
        return [said]
    # A server dies of its peak, so a client that made one comes before another that only adds up to more.
    maker = _leader([(each, size) for each, _, size in flying])[0]
    is_another = who(maker.group.client) != who(group.client) and _has_peak(audit)
    return [worst_moment(audit, quote), said] if is_another else [said, worst_moment(audit, quote)]


def _on_older_releases(audit: Audit, top: PricedGroup, quote: Quote) -> str:
    """A log does not show its release, and the client to blame may be another on an older one."""
    current = set(audit.settings.target.current.versions)
    for each in audit.observed:
        finding = each.finding
        is_severe = finding and finding.severity in _SEVERE and who(each.group.client) != who(top.group.client)
        if finding and is_severe and finding.versions and current.isdisjoint(finding.versions):
            return (
                f" That assumes a recent release. On Kubernetes {describe_versions(finding.versions)},"
                f" {quote(who(each.group.client))} costs far more, so state yours with --kube-version."
            )
    return ""


def worst_moment(audit: Audit, quote: Quote) -> str:
    assert audit.timeline
    worst, resting, memory = audit.timeline.worst, audit.timeline.resting_bytes, audit.settings.apiserver_memory
    count, peak = worst.in_flight.total(), resting + worst.added_bytes
    said = f"At the worst moment, {clock(worst.time)}, {counted(count, 'list')} in flight"
    if _has_peak(audit):
        said += f" raised an apiserver's memory from an estimated {format_bytes(resting)} to {format_bytes(peak)}"
    else:
        said += f" added only {format_bytes(worst.added_bytes)} to an apiserver's estimated {format_bytes(resting)}"
    target = audit.settings.target.current
    said += f" on Kubernetes {describe_versions(target.versions)}."
    if memory and resting > memory:
        said += f" {too_large_at_rest(target.cluster, memory)}."
    elif memory:
        said += f" That is {peak / memory:.0%} of its {format_bytes(memory)}."
    top, part, clients = _leader([(each, size) for each, _, size in in_flight(audit)])
    share = f"{_percent(part) if clients > 1 else 'all'} of the rise{', the largest part' * (part < 0.5)}"
    return f"{said} {quote(who(top.group.client))} caused {share}, with {_named(top, quote)}.{_source(top, quote)}"


def _has_peak(audit: Audit) -> bool:
    return bool(audit.timeline and audit.timeline.worst.added_bytes > audit.timeline.resting_bytes / 20)


def _leader(sizes: Sequence[tuple[PricedGroup, float]]) -> tuple[PricedGroup, float, int]:
    """The first group of the client with the most bytes, that client's share, and the number of clients."""
    by_client: Counter[str] = Counter()
    for each, size in sizes:
        by_client[who(each.group.client)] += round(size)
    [(name, most)] = by_client.most_common(1)
    top = next(each for each, _ in sizes if who(each.group.client) == name)
    return top, most / (by_client.total() or 1), len(by_client)


def _percent(part: float) -> str:
    return "over 99%" if part > 0.99 else "under 1%" if part < 0.01 else f"{part:.0%}"


def _named(each: PricedGroup, quote: Quote) -> str:
    if each.group.verb == "discovery":
        return "API discovery"
    return f"a {each.group.verb} of {quote(each.query.resource.plural[:63] if each.query.resource else 'objects')}"


def _source(each: PricedGroup, quote: Quote) -> str:
    if not (each.trace and each.trace.sources):
        return ""
    best = each.trace.sources[0]
    return f" It {'comes' if best.confidence == 'likely' else 'may come'} from {quote(line_of(best.item.fact.place))}."


def in_flight(audit: Audit) -> list[tuple[PricedGroup, int, float]]:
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


def cells(each: PricedGroup, audit: Audit) -> list[str]:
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


def least_load(each: PricedGroup) -> int:
    return each.load * (each.least or each.cost).memory_bytes.expected // max(each.cost.memory_bytes.expected, 1)


def refusals(group: Group) -> str:
    parts = [f"{count:,} with {code}" for code, count in sorted(group.statuses.items()) if code != 404]
    return ", ".join(parts + [f"{group.unfinished:,} unanswered"] * bool(group.unfinished))


def lacks(audit: Audit) -> dict[str, str]:
    """What the log does not show, each with what follows from that."""
    groups = [each.group for each in audit.observed]
    found = {
        "reads": bool(groups)
        and not any(audit.left_out.counts[cause] for cause in ("not_selected", *UNPRICED))
        and all(each.verb in (*WRITES, "deletecollection") for each in groups),
        "verb": audit.lacks_verbs,
        "query": any(not each.has_query for each in groups),
        "user": any(not each.client.user for each in groups),
        "time": any(not each.visits for each in groups),
        "latency": any(each.visits and not (each.timed or each.unfinished) and each.verb != "watch" for each in groups),
    }
    said = {
        "reads": "The log has writes but no reads. GKE logs reads only with Data Access logs switched on, AKS's admin"
        " logs leave them out, and so may an audit policy.",
        "verb": "The log has no verbs, so each request is taken to be a read. Add a `verb` column if it holds writes.",
        "query": "The log has no query strings, as on GKE and in etcd's. Each price is a range from a narrow cached"
        " list to a whole one, ranked by its upper end, and no rule is applied.",
        "user": "The log has no users, so clients are told apart by their user agents.",
        "time": "The log has no times, so it shows no period, no worst moment and no storm.",
        "latency": "The log has no latencies, so each list is taken to be in flight for a second.",
    }
    return {what: said[what] for what, is_lacking in found.items() if is_lacking}


def doubtful(audit: Audit) -> list[str]:
    """The requests that were left out, and that may have been load."""
    counts = audit.left_out.counts
    return [
        f"left out {counted(counts[cause], 'request')} {words}{audit.left_out.instance(cause)}"
        for cause, words in _DOUBTFUL.items()
        if counts[cause]
    ]


def hidden_findings(audit: Audit) -> list[str]:
    """A sentence for each file that hides findings, with the most expensive group that has one."""
    by_cause: dict[str, list[str]] = {}
    for number, each in enumerate(audit.observed, 1):
        if each.hidden and (finding := each.hidden.finding):
            cause = relative(each.hidden.cause) + (f":{line}" if (line := each.hidden.cause_line) else "")
            by_cause.setdefault(cause, []).append(f"{finding.severity} {finding.code} on group {number}")
    return [
        f"{cause} hides or lowers {counted(len(found), 'finding')}, such as {found[0]}; --isolated shows them"
        for cause, found in by_cause.items()
    ]


def warnings(file: FileRead) -> list[str]:
    return [*filter(None, [file.problem]), *file.omissions, *file.doubts]


def not_shown(audit: Audit, shown: Sequence[PricedGroup]) -> str:
    """Such as "12 more groups, 2 with warnings"."""
    kept = {each.group for each in shown}
    rest = [each.finding for each in audit.observed if each.group not in kept]
    return counted(len(rest), "more group") + severe_among(rest)


def severe_among(findings: Sequence[Finding | None]) -> str:
    counts = Counter(each.severity for each in findings if each)
    return "".join(f", {counts[each]:,} with {each}s" for each in _SEVERE if counts[each])


def remarks(audit: Audit) -> list[str]:
    """Sentences that may hold a file's or a profile's name."""
    reads, target = sum(each.group.count for each in audit.observed), audit.settings.target
    span = f", from {clock(audit.span[0])} for {duration(audit.span[1] - audit.span[0])}" if audit.span else ""
    said = [f"Read {counted(reads, 'request')} in {counted(len(audit.observed), 'group')}{span}."]
    counts = audit.left_out.counts
    if needless := [f"{counts[cause]:,} {words}" for cause, words in _NEEDLESS.items() if counts[cause]]:
        said[0] += f" Requests that are not priced: {'; '.join(needless)}."
    said += [f"{each[0].upper()}{each[1:]}." for each in doubtful(audit)]
    # A folder of rotated files would otherwise bring the same sentence many times.
    flawed = [file for file in audit.files if warnings(file)]
    said += [f"{file.name}: {each}." for file in flawed[:_FILES_NAMED] for each in warnings(file)]
    if more := len(flawed[_FILES_NAMED:]):
        said += [f"Standard error has warnings about {counted(more, 'more file')}."]
    if len(audit.observed) > MOST_JUDGED:
        said += [f"The rules were applied only to the {MOST_JUDGED:,} most expensive groups."]
    priced = f"Priced for {target.current.describe()}."
    priced += " The version is that of the control plane's own user agents." if audit.version_from_log else ""
    priced += " No log shows sizes, so run `kubeheft profile` for your own." if target.cluster.name in PRESETS else ""
    return [*said, *lacks(audit).values(), priced]
