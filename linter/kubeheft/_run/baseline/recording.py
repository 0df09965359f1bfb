"""Writes today's findings to a baseline, beside what it holds that this run cannot judge."""

import os
from collections import Counter
from pathlib import Path

from msgspec.structs import asdict

from kubeheft._errors import InputError
from kubeheft._findings import Finding
from kubeheft._project.kinds import is_named_as_input
from kubeheft._project.reading import LEADS_OUT, read_stored
from kubeheft._project.writing import write_atomically
from kubeheft._rules import demand_of, price_of
from kubeheft._run.baseline.file import Entry, encode_baseline, read_baseline
from kubeheft._run.identity import identify
from kubeheft._run.survey import Survey
from kubeheft._settings.replicas import largest_fleet

_MOST_DEMANDS = 5  # of a call whose callers or programs differ


def entry_of(run: Survey, finding: Finding) -> Entry:
    settings = run.resolver.for_file(finding.home.path)
    demands = {demand_of(fact, largest_fleet(settings, fact.senders), settings.target) for fact in finding.facts}
    prices = {demand: price_of(demand, settings.target) for demand in demands}
    dearest = sorted(demands, key=lambda each: (-prices[each].first_hour, repr(each)))[:_MOST_DEMANDS]
    weight = max((prices[each].at_once for each in dearest), default=0)
    identity = asdict(identify(run.workspace, finding, run.sources))
    return Entry(**identity, severity=finding.severity, weight=round(weight), sends=tuple(dearest))


def write_baseline(run: Survey, path: Path, found: Counter[Entry]) -> int:
    """Records `found`, and returns the number of findings that the file then holds."""
    known = found.copy()
    if run.workspace.leads_out(path):
        raise InputError(f"{path}: cannot be written: it is behind {LEADS_OUT}")
    if os.path.lexists(path) and (read_stored(path).strip() or is_named_as_input(str(path))):
        if unread := next((each for each in run.unread_manifests() if each in run.skipped), None):
            # Without its workloads findings seem milder or gone, and would fail as new once it is mended.
            raise InputError(f"{unread.path}: {unread.reason}; it could not be read, so {path} was left as it is")
        try:
            earlier = read_baseline(path)
        except InputError as error:
            raise InputError(f"{error}; remove it first to write a baseline there") from None
        renewed = {entry.identity for entry in found}
        known.update({e: count for e, count in earlier.items() if e.identity not in renewed and not is_judged(run, e)})
    try:
        write_atomically(path, encode_baseline(known))
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return known.total()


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
