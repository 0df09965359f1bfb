"""What each project ships, read when the first fact needs it."""

from collections.abc import Mapping
from pathlib import Path

from kubeheft._analysis.cache.shipped import recall_or_read
from kubeheft._analysis.cache.store import Store
from kubeheft._deploy.shipped import Shipped
from kubeheft._project.listing import Listing
from kubeheft._project.workspace import Workspace


class Shipping:
    def __init__(self, workspace: Workspace, listings: Mapping[Path, Listing], store: Store) -> None:
        """Reads nothing yet. `listings` are those of the checked projects, less what their settings exclude."""
        self._workspace = workspace
        self._listings = listings
        self._store = store
        self._read: dict[Path, Shipped] = {}

    def of(self, root: Path) -> Shipped:
        # With no repository to mark the top, a Go module may be a project inside the folder that is checked.
        root = min((top for top in self._listings if root.is_relative_to(top)), default=root)
        if root not in self._read:
            listing = self._listings.get(root) or self._workspace.listing(root)
            self._read[root] = recall_or_read(self._workspace, str(root), listing, self._store)
        return self._read[root]
