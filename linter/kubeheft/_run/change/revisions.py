"""Reads revisions from Git. Nothing here writes to the repository, its index or its working tree."""

import os
import subprocess
from pathlib import Path

from kubeheft._errors import InputError
from kubeheft._project.kinds import SOURCE_SUFFIXES, folder_reason

# These would write inside the repository, run its programs, or leave files out.
_SETTINGS = ("bare=false", "splitIndex=false", "sparseCheckout=false", "fsmonitor=false", f"hooksPath={os.devnull}")
_DEEPEN = "run `git fetch --unshallow`, or clone with `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab"


class Repository:
    """The Git repository around the working directory."""

    def __init__(self) -> None:
        found = _git("rev-parse", "--show-toplevel", "--absolute-git-dir")
        if found.returncode:
            raise InputError(f"diff needs a Git checkout: {_complaint(found)}")
        top, self._git_folder = os.fsdecode(found.stdout).splitlines()
        self.top = Path(os.path.realpath(top))

    def commits(self, base: str, head: str | None) -> tuple[str, str | None]:
        """The ids of two revisions. As for `git diff`, `A...B` starts from where B left A, and `A..B` is `A B`."""
        first, dots, second = base.partition("..." if "..." in base else "..")
        if second and head:
            raise InputError(f"{base!r} names both revisions, so {head!r} is one too many")
        head = second or head
        old, new = self._commit(first), self._commit(head) if head else None
        if dots != "...":
            return old, new
        if not (common := _answer("merge-base", old, new or "HEAD")):
            advice = f" in this shallow clone; {_DEEPEN}" if self._is_shallow() else ""
            raise InputError(f"{first!r} and {head or 'HEAD'!r} have no commit in common{advice}")
        return common, new

    def export(self, commit: str, folder: Path) -> list[str]:
        """Writes a commit's files into a new folder, and returns the source files that the clone does not hold."""
        (folder / ".git").mkdir(parents=True)  # marks the top of the project, and takes a private index
        git = [f"--git-dir={self._git_folder}", f"--work-tree={folder}", "-C", str(folder)]
        git += [word for setting in _SETTINGS for word in ("-c", f"core.{setting}")]
        private = {"GIT_INDEX_FILE": str(folder / ".git" / "index"), "GIT_LFS_SKIP_SMUDGE": "1"}
        if (read := _git(*git, "read-tree", commit, environment=private)).returncode:
            raise InputError(f"commit {commit[:12]} cannot be read: {_complaint(read)}")
        names = os.fsdecode(_git(*git, "ls-files", "-z", environment=private).stdout).split("\0")[:-1]
        names = [name for name in names if not any(folder_reason(part, True) for part in name.split("/")[:-1])]
        wanted = os.fsencode("".join(f"{name}\0" for name in names))
        _git(*git, "checkout-index", "-z", "--stdin", environment=private, given=wanted)
        return [name for name in names if name.endswith(SOURCE_SUFFIXES) and not os.path.lexists(folder / name)]

    def _commit(self, revision: str) -> str:
        if commit := _answer("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"):
            return commit
        remote, _, name = revision.partition("/")
        if name and remote in _answer("remote").split():
            branch = name.partition("~")[0].partition("^")[0]
            advice = f"run `git fetch {remote} {branch}:refs/remotes/{remote}/{branch}`"
        else:
            advice = "check its spelling, or run `git fetch`"
        deeper = f". This clone is shallow: for older commits, {_DEEPEN}" if self._is_shallow() else ""
        raise InputError(f"this clone has no revision {revision!r}; {advice}{deeper}")

    def _is_shallow(self) -> bool:
        return _answer("rev-parse", "--is-shallow-repository") == "true"


def _git(
    *arguments: str, environment: dict[str, str] | None = None, given: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", *arguments], input=given, capture_output=True, env=os.environ | (environment or {}), check=False
        )
    except FileNotFoundError:
        raise InputError("diff needs git, which is not on PATH") from None


def _answer(*arguments: str) -> str:
    return os.fsdecode(_git(*arguments).stdout).strip()


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return os.fsdecode(done.stderr).partition("\n")[0].removeprefix("fatal: ")
