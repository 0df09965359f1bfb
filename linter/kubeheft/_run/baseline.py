"""Known findings: what identifies one, and the file that lists them."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from kubeheft._errors import InputError
from kubeheft._findings import Finding
from kubeheft._project.reading import read_stored
from kubeheft._project.workspace import Workspace
from kubeheft._project.writing import write_atomically
from kubeheft._run.sources import Sources

SCHEMA = 1
_CALL_LENGTH = 160  # enough to tell calls apart, and short of most of the closures that some are passed


class Identity(Struct, frozen=True, order=True):
    """What stays the same about a finding when lines move or estimates change."""

    path: str  # from the project's root
    code: str
    function: str = ""
    call: str = ""


class _KnownFinding(Identity, frozen=True):
    count: Annotated[int, Meta(ge=1)] = 1


class _Header(Struct, frozen=True):
    schema: int


class _File(_Header, frozen=True, forbid_unknown_fields=True):
    known: list[_KnownFinding]


def identify(workspace: Workspace, finding: Finding, sources: Sources) -> Identity:
    place = finding.about or finding.place
    if finding.module:  # it may stand on any informer, depending on which files are checked
        return Identity(from_root(workspace, finding.module, place.path), finding.code)
    return Identity(
        from_root(workspace, place.path, place.path),
        finding.code,
        place.function,
        sources.spelling(place)[:_CALL_LENGTH],
    )


def from_root(workspace: Workspace, path: str, member: str) -> str:
    """`path` as seen from the root of the project that holds `member`."""
    relative = os.path.relpath(path, workspace.root_of(member)).replace(os.sep, "/")
    return os.fsencode(relative).decode(errors="replace")


def read_baseline(path: Path) -> Counter[Identity]:
    text = read_stored(path)
    try:
        if (schema := msgspec.json.decode(text, type=_Header).schema) != SCHEMA:
            raise InputError(f"{path}: a baseline of schema {schema}, but this kubeheft reads schema {SCHEMA}")
        entries = msgspec.json.decode(text, type=_File).known
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a kubeheft baseline ({error})") from None
    known: Counter[Identity] = Counter()
    for entry in entries:
        known[Identity(entry.path, entry.code, entry.function, entry.call)] += entry.count
    return known


def write_baseline(workspace: Workspace, path: Path, found: Iterable[Identity], checked: Iterable[str]) -> int:
    """Record `found`, keep what the file says of other files that still exist, and return the number of findings."""
    known = Counter(found)
    if os.path.lexists(path) and read_stored(path).strip():
        try:
            earlier = read_baseline(path)
        except InputError as error:
            raise InputError(f"{error}; remove it first to write a baseline there") from None
        known = Counter({identity: earlier[identity] for identity in _unchecked(workspace, earlier, checked)}) | known
    entries = [
        _KnownFinding(**msgspec.structs.asdict(identity), count=count) for identity, count in sorted(known.items())
    ]
    # One finding a line keeps diffs and merges readable.
    body = b",".join(b"\n  " + msgspec.json.format(msgspec.json.encode(entry), indent=0) for entry in entries)
    try:
        write_atomically(path, b'{"schema": %d, "known": [%s\n]}\n' % (SCHEMA, body))
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return known.total()


def _unchecked(workspace: Workspace, identities: Iterable[Identity], checked: Iterable[str]) -> list[Identity]:
    files = set(checked)
    roots = {workspace.root_of(file) for file in files}

    def is_unchecked(path: Path, root: Path) -> bool:
        # Only a run over all the code can tell that the finding of a module, or of a manifest, has gone.
        if path.is_dir() or str(path) in workspace.listing(root).manifests:
            top = path if path.is_dir() else root
            return any(file not in files and Path(file).is_relative_to(top) for file in workspace.listing(root).sources)
        return path.exists() and str(path) not in files

    return [known for known in identities if not roots or any(is_unchecked(root / known.path, root) for root in roots)]
