"""Turns findings into new file contents."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import chain
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from kubeheft._findings import Finding, Fix
from kubeheft._fix.edits import Edit, apply, shifted
from kubeheft._fix.python_paging import PythonPaging
from kubeheft._fix.rewrite import Rewrite, diff, encoding_of, write
from kubeheft._fix.text_edits import TextEdit, edit_between

__all__ = ["Rewrite", "TextEdit", "can_place", "diff", "edits_of", "plan_fixes", "write"]


class _Source(Protocol):
    def edits(self, fix: Fix) -> list[Edit]: ...
    def passes(self, edits: list[Edit]) -> list[list[Edit]]: ...


def plan_fixes(findings: Iterable[Finding], unsafe: bool, unsaved: Mapping[str, bytes] | None = None) -> list[Rewrite]:
    """One rewrite for each file that changes. A fix that cannot be placed is left out, and its finding stands."""
    by_path: dict[str, dict[Fix, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for finding in findings:
        if finding.fix and (unsafe or finding.fix.safe):
            fix = (unsafe and finding.fix.if_unsafe) or finding.fix
            by_path[fix.place.path][fix].append(finding)
    rewrites = (_plan_file(path, by_path[path], (unsaved or {}).get(path)) for path in sorted(by_path))
    return [rewrite for rewrite in rewrites if rewrite]


def edits_of(fixes: Sequence[Fix], data: bytes) -> list[TextEdit]:
    """What some fixes of one file change in `data`, its contents. Empty when none can be placed."""
    if not fixes or not (rewrite := _plan_file(fixes[0].place.path, {fix: [] for fix in fixes}, data)):
        return []
    encoding = encoding_of(rewrite.path, data)
    return [edit_between(data.decode(encoding), rewrite.after.decode(encoding))]


def can_place(fix: Fix, data: bytes) -> bool:
    return _plan_file(fix.place.path, {fix: []}, data) is not None


def _plan_file(path: str, fixes: Mapping[Fix, list[Finding]], before: bytes | None) -> Rewrite | None:
    try:
        before = Path(path).read_bytes() if before is None else before
        encoding = encoding_of(path, before)
        text = before.decode(encoding)
        if text.encode(encoding) != before:
            return None  # writing it back would change more than the fix
    except (OSError, SyntaxError, UnicodeError):
        return None
    after, made = _make(path, text.encode(), sorted(fixes, key=lambda fix: (fix.place, fix.title)))
    fixed = tuple(finding for fix in made for finding in fixes[fix])
    return Rewrite(path, before, after.decode().encode(encoding), fixed) if made else None


def _make(path: str, text: bytes, fixes: Sequence[Fix]) -> tuple[bytes, list[Fix]]:
    """The new text, and the fixes that it has. One that reshapes code is made alone, on what the others have left."""
    batches = [[fix for fix in fixes if not fix.reshapes], *([fix] for fix in fixes if fix.reshapes)]
    history: list[list[Edit]] = []
    made: list[Fix] = []
    for batch in filter(None, batches):
        source, placed = _open(path, text, batch[0].reshapes), dict[Fix, list[Edit]]()
        for fix in batch:
            new = source.edits(reduce(_moved, history, fix))
            if new and not any(edit.overlaps(other) for edit in new for other in chain(*placed.values())):
                placed[fix] = new
        if placed and (passes := source.passes([*chain(*placed.values())])):
            text, history, made = reduce(apply, passes, text), history + passes, [*made, *placed]
    return text, made


def _moved(fix: Fix, edits: list[Edit]) -> Fix:
    start, end = shifted(fix.place.start, fix.place.end, edits)
    return replace(fix, place=replace(fix.place, start=start, end=end))


@lru_cache(maxsize=1)  # the fixes of a file are asked for one after another
def _open(path: str, text: bytes, to_reshape: bool) -> _Source:
    # Imported here because libcst alone takes as long to load as a whole check.
    if path.endswith(".go"):
        from kubeheft._fix.go import GoSource

        return GoSource(text)
    if to_reshape:
        return PythonPaging(text)
    from kubeheft._fix.python import PythonSource

    return PythonSource(text)
