"""Puts the supported releases first, where the user has named no version."""

from msgspec.structs import replace

from kubeheft._findings import SEVERITIES, Finding, rank
from kubeheft._rules.overlap import Slot
from kubeheft._server import Target


def supported_first(on_supported: dict[Slot, Finding], on_all: dict[Slot, Finding], supported: Target) -> list[Finding]:
    """The finding of each call on the supported releases. What is much graver on older ones stands, a step milder."""
    findings = []
    for slot in sorted(on_supported.keys() | on_all.keys()):
        now, ever = on_supported.get(slot), on_all.get(slot)
        if ever and (not now or rank(ever.severity) > rank(now.severity) + 1):
            findings.append(_on_older_releases(ever, supported))
        elif now and ever and now.code == ever.code:
            findings.append(replace(now, versions=ever.versions, fix=now.fix if ever.fix else None))
        elif now:
            findings.append(replace(now, older_code=ever and ever.code))
    return findings


def _on_older_releases(finding: Finding, supported: Target) -> Finding:
    return replace(
        finding,
        severity=SEVERITIES[max(rank(finding.severity) - 1, 0)],
        message=f"{finding.message}. That only matters before {supported.versions[0]}, on unsupported releases",
        versions=tuple(version for version in finding.versions if version not in supported.versions),
    )
