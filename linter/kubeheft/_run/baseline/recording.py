"""Writes today's findings to a baseline, beside what it holds that this run cannot judge."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from msgspec.structs import asdict

from kubeheft._errors import InputError
from kubeheft._findings import Finding
from kubeheft._load.demand import price_of
from kubeheft._project.kinds import is_named_as_input
from kubeheft._project.reading import LEADS_OUT, read_stored
from kubeheft._project.writing import write_atomically
from kubeheft._run.baseline.file import Baseline, Entry, encode_baseline, read_baseline
from kubeheft._run.identity import from_root, identify
from kubeheft._run.ledger import Sent, Share, is_sent, shares_of
from kubeheft._run.survey import Survey

_MOST_DEMANDS = 5  # of a call whose callers or programs differ


def entry_of(run: Survey, finding: Finding) -> Entry:
    settings = run.resolver.for_file(finding.home.path)
    demands = {share.demand for share in shares_of(finding.facts, settings)}
    prices = {demand: price_of(demand, settings.target) for demand in demands}
    costliest = sorted(demands, key=lambda each: (-prices[each].first_hour, repr(each)))[:_MOST_DEMANDS]
    weight = max((prices[each].at_once for each in costliest), default=0)
    identity = asdict(identify(run.workspace, finding, run.sources))
    return Entry(**identity, severity=finding.severity, weight=round(weight), sends=tuple(costliest))


def calls_in(run: Survey) -> Iterator[tuple[Sent, Share]]:
    sent = sorted(filter(is_sent, (*run.facts, *run.facts_beyond)), key=lambda fact: fact.place.path)
    for path, facts in groupby(sent, lambda fact: fact.place.path):
        shares = shares_of(facts, run.resolver.for_file(path))
        yield from ((share.as_sent(from_root(run.workspace, path, path)), share) for share in shares)


def baseline_of(run: Survey, findings: Iterable[Finding]) -> Baseline:
    known = Counter(entry_of(run, finding) for finding in findings)
    return Baseline(known, [each for each, _ in calls_in(run)], {target.describe() for target in run.targets()})


def write_baseline(run: Survey, path: Path, findings: Iterable[Finding]) -> int:
    """Records the findings, and returns the number of them that the file then holds."""
    known, calls, priced_for = baseline = baseline_of(run, findings)
    if run.workspace.leads_out(path):
        raise InputError(f"{path}: cannot be written: it is behind {LEADS_OUT}")
    if os.path.lexists(path) and (read_stored(path).strip() or is_named_as_input(str(path))):
        if unread := next((each for each in run.unread_manifests() if each in run.skipped), None):
            # Without its workloads findings seem milder or gone, and would fail as new once it is fixed.
            raise InputError(f"{unread.path}: {unread.reason}; it could not be read, so {path} was left as it is")
        try:
            earlier = read_baseline(path)
        except InputError as error:
            raise InputError(f"{error}; remove it first to write a baseline there") from None
        renewed = {entry.identity for entry in known}
        known.update({e: n for e, n in earlier.known.items() if e.identity not in renewed and not is_judged(run, e)})
        calls += (kept := [each for each in earlier.calls if not is_read(run, each.path)])
        priced_for |= earlier.priced_for if kept else set()
    try:
        write_atomically(path, encode_baseline(baseline))
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return known.total()


def is_read(run: Survey, path: str) -> bool:
    """Whether the run would have the calls of a file, if those were still there."""
    files = (root / path for root in run.roots)
    return bool(run.analysed) and all(str(each) in run.analysed or not os.path.exists(each) for each in files)


def is_judged(run: Survey, entry: Entry) -> bool:
    """Whether the run would have the entry's finding, if that were still there."""

    def is_judged_in(root: Path) -> bool:
        path, listing = root / entry.path, run.workspace.listing(root)
        if not os.path.exists(path):
            return True
        # Only a run over all the code can tell that the finding of a module, or of a manifest, has gone.
        top = path if path.is_dir() else root if str(path) in listing.manifests else None
        settings = run.resolver.for_folder(top) if top else run.resolver.for_file(str(path))
        return entry.code in settings.running and (run.covers(top) if top else str(path) in run.analysed)

    return bool(run.analysed) and all(map(is_judged_in, run.roots))
