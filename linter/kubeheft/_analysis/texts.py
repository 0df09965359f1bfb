"""The source of one unit, and what has been worked out from it. A language server keeps both between edits."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kubeheft._analysis.job import Job
from kubeheft._analysis.lowerer import Lowerer
from kubeheft._analysis.units import Unit
from kubeheft._analysis.words import WordIndex
from kubeheft._clients.reader import Reader
from kubeheft._clients.registry import support_for
from kubeheft._facts import GetDetail, Language
from kubeheft._flow.evidence import Evidence
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.sources import SourceSet
from kubeheft._flow.languages import language_named
from kubeheft._syntax.source import Source

if TYPE_CHECKING:
    from kubeheft._programs.senders import Senders

# Some answers about an old tree rest on no text, so that only starting over frees them.
_EDITS_BEFORE_STARTING_OVER = 25


class Texts:
    def __init__(self, language: Language, keeps_facts: bool) -> None:
        self.name = os.urandom(8).hex()  # of the items of its evidence, which only ever get more
        self.support = support_for(language)
        self.sources = SourceSet(language_named(language), Evidence(keeps_facts))
        self.is_sound = True
        self._words = WordIndex()
        self._setting: object = None
        self._edits = 0

    def load(self, unit: Unit, sources: Sequence[Source], job: Job) -> None:
        """Takes these texts in place of any earlier ones, and keeps the answers that rest on nothing that changed."""
        self.lowerer = Lowerer(job.store)
        self._words.load(sources, job.store)
        self._edits += self.sources.load(sources, self.lowerer, self._words.sources_with)
        shipped = job.resident and job.shipping.of(unit.root)
        setting = list(self.sources.files), unit.go_mods, job.declared, shipped
        if setting != self._setting or self._edits > _EDITS_BEFORE_STARTING_OVER or self.flow.memo.ran_out:
            self._setting, self._edits = setting, 0
            self._start_over(unit)

    def _start_over(self, unit: Unit) -> None:
        self.sources.start_over()
        go_modules = {module.module: os.path.dirname(module.path) for module in unit.go_mods if module.module}
        names = self.sources.language.names(self.sources, str(unit.root), go_modules, self.support.packages)
        self.flow: Flow = Flow(self.sources, names, self.support.constants)
        self._readers: dict[GetDetail, Reader] = {}
        self._senders: Senders | None = None

    def reader(self, unit: Unit, gets: GetDetail) -> Reader:
        if gets not in self._readers:
            self._readers[gets] = Reader(self.flow, unit.root, unit.go_mods, gets)
        return self._readers[gets]

    def senders(self, unit: Unit, job: Job) -> "Senders":
        from kubeheft._programs.senders import Senders

        self._senders = self._senders or Senders(self.flow, job.shipping.of(unit.root), job.declared)
        return self._senders
