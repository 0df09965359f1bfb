"""Reads revisions from Git. Nothing here writes to the repository, its index or its working tree."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from kubeheft._errors import InputError
from kubeheft._project.git import git
from kubeheft._project.kinds import ENVIRONMENT_MARKERS, folder_reason

# These would write inside the repository, or leave files out.
_SETTINGS = ("bare=false", "splitIndex=false", "sparseCheckout=false")
_DEEPEN = "run `git fetch --unshallow`, or clone with `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab"
_SUBMODULE = "160000"


class Repository:
    """The Git repository around the working directory."""

    def __init__(self) -> None:
        found = git("rev-parse", "--show-toplevel", "--absolute-git-dir")
        if found.status:
            raise InputError(f"diff needs a Git checkout: {found.complaint}")
        top, self._git_folder = found.output.splitlines()
        self.top = Path(os.path.realpath(top))
        self.here = Path.cwd().relative_to(self.top)

    def commits(self, base: str, head: str | None) -> tuple[str, str | None]:
        """The ids of two revisions. As for `git diff`, `A...B` starts from where B left A, and `A..B` is `A B`."""
        first, dots, second = base.partition("..." if "..." in base else "..")
        if second and head:
            raise InputError(f"{base!r} names both revisions, so {head!r} is one too many")
        head = second or head
        old, new = self._commit(first), None if head is None else self._commit(head)
        if not new and not os.path.exists(_answer("rev-parse", "--git-path", "index")):
            raise InputError("the working tree was never checked out, or that failed; name two revisions to compare")
        if dots != "...":
            return old, new
        if not (common := _answer("merge-base", old, new or "HEAD")):
            advice = f" in this shallow clone; {_DEEPEN}" if self._is_shallow() else ""
            raise InputError(f"{first!r} and {head or 'HEAD'!r} have no commit in common{advice}")
        return common, new

    def is_sparse(self) -> bool:
        return bool(self._left_out_of_checkout())

    def export(self, commit: str | None, folder: Path) -> list[str]:
        """Writes the files of a commit into a new folder, and returns those that the clone does not hold.

        With no commit, they are those of the working tree and all that its sparse checkout leaves out.
        """
        (folder / self.here).mkdir(parents=True)
        (folder / ".git").touch()  # marks the top of the project, and stops Git from looking above it
        private = [f"--git-dir={self._git_folder}", f"--work-tree={folder}", "-C", str(folder)]
        private += [word for setting in _SETTINGS for word in ("-c", f"core.{setting}")]
        environment = os.environ | {"GIT_INDEX_FILE": f"{folder}.index", "GIT_LFS_SKIP_SMUDGE": "1"}

        def run(*arguments: str, names: Sequence[str] = ()) -> list[str]:
            reply = git(*private, *arguments, environment=environment, given="".join(f"{name}\0" for name in names))
            if reply.status not in (0, 1):  # with 1, it has written all the files that it has
                advice = "; this partial clone must fetch its files" if self._is_partial() else ""
                raise InputError(f"Git cannot check out {(commit or 'HEAD')[:12]}: {reply.complaint}{advice}")
            return reply.names

        run("read-tree", commit or "HEAD")
        names = self._not_vendored(run("ls-files", "-z") if commit else self._left_out_of_checkout())
        run("checkout-index", "-z", "--stdin", names=names)
        for name in () if commit else self._not_vendored(self._listed("--cached", "--others", "--exclude-standard")):
            if (self.top / name).is_file() or (self.top / name).is_symlink():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self.top / name, folder / name, follow_symlinks=False)
        return [name for name in names if not os.path.lexists(folder / name)]

    def moved_submodules(self, old: str, new: str | None) -> list[str]:
        """Those that stand at another commit in the later revision."""
        compared = (old, new) if new else ("--cached", old)
        fields = git("-C", str(self.top), "diff-tree" if new else "diff-index", "-r", "-z", *compared).names
        return [name for modes, name in zip(fields[::2], fields[1::2], strict=True) if modes.split()[1] == _SUBMODULE]

    def _left_out_of_checkout(self) -> list[str]:
        skipped = (entry[2:] for entry in self._listed("-t") if entry.startswith("S "))
        return [name for name in skipped if not os.path.lexists(self.top / name)]

    def _listed(self, *options: str) -> list[str]:
        return git("-C", str(self.top), "ls-files", "-z", *options).names

    def _not_vendored(self, names: Iterable[str]) -> list[str]:
        """A vendored folder only counts for someone who works inside it."""

        def counts(parts: list[str]) -> bool:
            if not set(parts).isdisjoint(ENVIRONMENT_MARKERS):  # in a copy, nothing tells that Git tracks them
                return False
            vendored = [at for at, part in enumerate(parts[:-1], 1) if folder_reason(part, include_tests=True)]
            return not vendored or tuple(parts[: vendored[-1]]) == self.here.parts[: vendored[-1]]

        return [name for name in names if counts(name.split("/"))]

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

    def _is_partial(self) -> bool:
        return bool(_answer("config", "--get-regexp", r"^remote\..*\.promisor$"))

    def _is_shallow(self) -> bool:
        return _answer("rev-parse", "--is-shallow-repository") == "true"


def _answer(*arguments: str) -> str:
    return git(*arguments).output.strip()
