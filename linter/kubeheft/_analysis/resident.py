"""What a language server keeps in memory from one analysis of a project to the next."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kubeheft._analysis.cache.facts import Held
    from kubeheft._analysis.texts import Texts


class Resident:
    """It stands in front of the cache. Once it holds an entry, changes to that are not written through."""

    def __init__(self) -> None:
        self.records: dict[str, Held] = {}  # by the key in the cache
        self.texts: dict[tuple[str, str], Texts] = {}  # by the language and folder of the unit
