"""Runs Git, without the hooks and monitors that a repository's own configuration may name."""

import os
from collections.abc import Mapping
from typing import NamedTuple

_SETTINGS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
_OF_THE_CALLING_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Reply(NamedTuple):
    status: int
    output: str
    complaint: str

    @property
    def names(self) -> list[str]:
        """The output of a command that was given `-z`."""
        return self.output.split("\0")[:-1]


def git(*arguments: str, environment: Mapping[str, str] = os.environ, given: str = "") -> Reply:
    import subprocess  # most runs have no question for Git

    command = ["git", *_SETTINGS, *arguments]
    try:
        done = subprocess.run(command, input=os.fsencode(given), capture_output=True, env=environment, check=False)
    except FileNotFoundError:
        return Reply(127, "", "git is not on PATH")
    lines = os.fsdecode(done.stderr).splitlines() or [""]
    complaint = next((line for line in lines if line.startswith("fatal: ")), lines[0])
    return Reply(done.returncode, os.fsdecode(done.stdout), complaint.removeprefix("fatal: ").removeprefix("error: "))


def tracked_below(top: str) -> frozenset[str] | None:
    """The files that Git tracks below a folder, and the folders above those. None if it cannot tell."""
    environment = {name: value for name, value in os.environ.items() if name not in _OF_THE_CALLING_HOOK}
    reply = git("-C", top, "ls-files", "-z", environment=environment | {"GIT_NO_LAZY_FETCH": "1"})
    if reply.status:
        return None
    found: set[str] = set()
    for name in reply.names:
        while name and name not in found:
            found.add(name)
            name = name.rpartition("/")[0]
    return frozenset(os.path.join(top, *name.split("/")) for name in found)
