"""The source of one unit, as flow reads it. A process that analyses again and again keeps it between edits."""

import os

from kubeheft._analysis.cache.store import Store
from kubeheft._analysis.lowerer import Lowerer
from kubeheft._analysis.words import WordIndex
from kubeheft._facts import Language
from kubeheft._flow.evidence import Evidence
from kubeheft._flow.index.sources import SourceSet
from kubeheft._flow.languages import language_named
from kubeheft._syntax.source import Source


class Texts:
    def __init__(self, language: Language, keeps_facts: bool) -> None:
        self.name = os.urandom(8).hex()  # of the items of its evidence, which only ever get more
        self.sources = SourceSet(language_named(language), Evidence(keeps_facts))
        self._words = WordIndex()

    def load(self, sources: list[Source], store: Store) -> None:
        self.lowerer = Lowerer(store)
        self._words.load(sources, store)
        self.sources.load(sources, self.lowerer, self._words.sources_with)
