"""What each project ships, read when the first fact needs it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from kubeheft._project.files import Listing, walk_project

if TYPE_CHECKING:
    from kubeheft._deploy.shipped import Shipped


class Shipping:
    def __init__(self, listings: Mapping[Path, Listing] | None = None) -> None:
        """`listings` are those of the projects that are checked, less what their settings exclude."""
        self._listings = listings or {}
        self._read: dict[Path, Shipped] = {}

    def of(self, root: Path) -> "Shipped":
        # With no repository to mark the top, a Go module may be a project inside the folder that is checked.
        root = min((top for top in self._listings if root.is_relative_to(top)), default=root)
        if root not in self._read:
            from kubeheft._deploy.shipped import read_shipped

            self._read[root] = read_shipped(str(root), self._listings.get(root) or walk_project(root))
        return self._read[root]
