"""Checks and prices the files that an editor has open. One that is half typed counts as it last was whole."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from kubeheft._analysis import Resident, allow_deep_recursion, parses
from kubeheft._errors import InputError
from kubeheft._project.stamps import Stamps
from kubeheft._project.workspace import Workspace
from kubeheft._run.check import Outcome, check_each
from kubeheft._run.inventory import Inventory, take_inventory
from kubeheft._run.sources import Sources
from kubeheft._run.survey import Progress
from kubeheft._settings.resolver import Flags


class OpenFiles:
    def __init__(self, flags: Flags) -> None:
        allow_deep_recursion()
        self._flags = flags
        self._whole: dict[str, bytes] = {}  # the latest text of each that parsed
        self._analysed: dict[Path, Resident] = {}  # by the root of each project with an open file
        self._look_afresh()

    def _look_afresh(self) -> None:
        self._stamps = Stamps()
        self._disk = Workspace(note=self._stamps.note)

    def check(self, texts: Mapping[str, bytes], progress: Progress) -> dict[str, Outcome | InputError]:
        """For each file its outcome, or why its project cannot be checked. Paths are as `Workspace.locate` gives them.

        `progress` may raise to end the work, but is not asked in a project's first analysis, which later ones build on.
        """
        if not self._stamps.hold():
            self._look_afresh()
        self._whole = {path: text for path, text in self._whole.items() if path in texts}
        for path, text in texts.items():
            if self._disk.is_source(path) and text != self._whole.get(path) and parses(path, text):
                self._whole[path] = text
        results: dict[str, Outcome | InputError] = {}
        projects = _by_project(self._disk, texts)
        self._analysed = {root: resident for root, resident in self._analysed.items() if root in projects}
        for root, files in projects.items():
            resident = self._analysed.get(root, {})
            try:
                results |= self._check_project(files, texts, progress if root in self._analysed else None, resident)
                self._analysed[root] = resident
            except InputError as error:
                results |= dict.fromkeys(files, error)
        return results

    def _check_project(
        self, files: Sequence[str], texts: Mapping[str, bytes], progress: Progress | None, resident: Resident
    ) -> dict[str, Outcome]:
        # Only reading what the project ships tells whether a manifest is whole.
        manifests = {path: texts[path] for path in files if not self._disk.is_source(path)}
        typed = _with(self._disk, {**texts, **self._whole, **manifests})
        outcomes = check_each(typed, files, self._flags, progress, resident)
        unread = {each.path for each in outcomes[files[0]].survey.unread_manifests()}
        self._whole |= {path: text for path, text in manifests.items() if path not in unread}
        if unread & self._whole.keys():
            return check_each(_with(self._disk, {**texts, **self._whole}), files, self._flags, progress, resident)
        return outcomes

    def price(self, checked: Outcome, progress: Progress) -> Inventory:
        """The requests of the project, in the same texts as were checked."""
        run = checked.survey
        paths = [*run.found.roots, *map(Path, run.found.files)]
        return take_inventory(
            run.workspace, paths, self._flags, progress=progress, resident=self._analysed.get(run.found.roots[0])
        )


def holds_comment(path: str, text: bytes, line: int, comment: str) -> bool:
    """Whether a text parses, and has the comment at the end of that line and not inside a string."""
    workspace = _with(Workspace(), {path: text})
    comments = Sources(workspace).comments(path)
    is_there = any(at == line and found.endswith(comment) for at, _, found in comments)
    return is_there and (not workspace.is_source(path) or parses(path, text))


def _with(disk: Workspace, texts: Mapping[str, bytes]) -> Workspace:
    return disk.with_unsaved({Path(path): text for path, text in texts.items()})


def _by_project(disk: Workspace, texts: Mapping[str, bytes]) -> dict[Path, list[str]]:
    by_root: dict[Path, list[str]] = {}
    for path in texts:
        by_root.setdefault(disk.root_of(path), []).append(path)
    return by_root
