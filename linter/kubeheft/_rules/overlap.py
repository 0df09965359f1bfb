"""One call gets one finding."""

from collections.abc import Iterable

from msgspec.structs import replace

from kubeheft._findings import Finding, rank

# Among equally grave findings on a call, the earlier one names the fault whose cure also settles the later.
_PRECEDENCE = (
    *("KH106", "KH203", "KH305", "KH102", "KH107", "KH204", "KH105", "KH201", "KH202", "KH108"),
    *("KH101", "KH103", "KH104", "KH109", "KH304", "KH303", "KH302", "KH404", "KH401", "KH403"),
)
# These are about something other than the call's own request: a program's setting, a client's logger, a workload.
_BESIDE = ("KH301", "KH402", "KH501", "KH502")


def settle(findings: Iterable[Finding]) -> list[Finding]:
    kept: dict[tuple[str, int, int, str], Finding] = {}
    for finding in sorted(findings, key=_standing):
        place = finding.place
        key = place.path, place.line, place.column, finding.code * (finding.code in _BESIDE)
        first = kept.setdefault(key, finding)
        if first is not finding and first.code == finding.code:  # the same fault, in another program
            kept[key] = replace(first, senders=tuple(dict.fromkeys((*first.senders, *finding.senders))))
    return [kept[key] for key in sorted(kept)]


def _standing(finding: Finding) -> tuple[int, int, int, str]:
    precedence = (*_PRECEDENCE, *_BESIDE).index(finding.code)
    return (
        -rank(finding.severity),
        precedence,
        -finding.replicas * (finding.cost.weight if finding.cost else 1),
        finding.message,
    )
