"""Much code has no shape for a fix that reshapes it, so such a fix is only offered once it has been tried."""

from msgspec.structs import replace

from kubeheft._analysis import digest_of_values
from kubeheft._findings import Finding
from kubeheft._run.survey import Survey


def with_possible_fix(run: Survey, finding: Finding) -> Finding:
    if not ((fix := finding.fix) and fix.reshapes):
        return finding
    data = run.workspace.source(fix.place.path) or b""
    store, key = run.open_cache(), f"fix {digest_of_values(fix, data)}"
    if (is_possible := store.get(key, 0, bool)) is None:
        from kubeheft._fix import can_place

        store.put(key, 0, is_possible := can_place(fix, data))
    store.close()
    return finding if is_possible else replace(finding, fix=fix.otherwise)
