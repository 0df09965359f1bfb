"""Where a project begins and ends."""

import os

from kubeheft._project.kinds import ROOT_MARKERS, folder_reason
from kubeheft._project.reading import Note, is_inside


class Roots:
    def __init__(self, working: str, note: Note) -> None:
        self._working, self._note = working, note
        self._unmarked = [working]  # and the folders outside it that were asked for, which stand for projects
        self._tops: dict[str, str | None] = {}

    def of(self, folder: str) -> str:
        """The top of the project that holds a folder."""
        if top := self._top(folder) or next((each for each in self._unmarked if is_inside(folder, each)), None):
            return top
        self._unmarked.append(folder)
        return folder

    def _top(self, folder: str) -> str | None:
        """The nearest repository that holds the folder, or else the outermost project."""
        if folder not in self._tops:
            self._note(folder)
            markers = [marker for marker in (".git", *ROOT_MARKERS) if os.access(f"{folder}/{marker}", os.F_OK)]
            above, name = os.path.split(folder)
            # Someone who works inside a tests or vendor folder means the project there, not the one that skips it.
            is_worked_in = folder_reason(name, include_tests=False) and is_inside(self._working, folder)
            outer = None if above == folder or is_worked_in or ".git" in markers else self._top(above)
            self._tops[folder] = outer or (folder if markers else None)
        return self._tops[folder]

    def leads_out(self, path: str | os.PathLike[str]) -> bool:
        """Whether the way to a file goes through a link that stands in a project and points out of it."""
        path = os.path.join(self._working, path)
        while (folder := os.path.dirname(path)) != path:
            if os.path.islink(path):
                home = os.path.realpath(folder)
                root = self._top(home) or (self._working if is_inside(home, self._working) else None)
                if root and not is_inside(os.path.realpath(path), root):
                    return True
            path = folder
        return False
