"""What a finding is known by, in a baseline and in code review."""

import os

from msgspec import Struct

from kubeheft._findings import Finding
from kubeheft._project.workspace import Workspace
from kubeheft._run.sources import Sources

_CALL_LENGTH = 160  # enough to tell calls apart, and short of most of the closures that some are passed


class Identity(Struct, frozen=True, order=True):
    """What stays the same about a finding when lines move or estimates change."""

    path: str  # from the project's root
    code: str
    function: str = ""
    call: str = ""


def identify(workspace: Workspace, finding: Finding, sources: Sources) -> Identity:
    place = finding.home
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
