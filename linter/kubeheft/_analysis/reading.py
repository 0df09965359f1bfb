"""Finds the facts of one unit."""

import os.path
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from kubeheft._analysis.job import Job
from kubeheft._analysis.lowerer import Lowerer, imports_client, may_hold_client_code
from kubeheft._analysis.result import Analysis, Skipped
from kubeheft._analysis.stack import on_one_stack
from kubeheft._analysis.units import Unit, sources_of
from kubeheft._analysis.words import WordIndex
from kubeheft._clients.reader import Reader
from kubeheft._clients.registry import support_for
from kubeheft._facts import Fact, Unresolved
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.sources import File, SourceSet
from kubeheft._flow.languages import language_named


class Texts:
    """The files of a unit, with their trees and their words. Those of an unchanged file outlast an edit."""

    def __init__(self, job: Job, unit: Unit) -> None:
        self.lowerer = Lowerer(job.store, stores_trees=job.resident is None)
        self.words = WordIndex()
        self.files = SourceSet(language_named(unit.language), self.lowerer, self.words.sources_with)


def read_unit(job: Job, unit: Unit, report: Callable[[int], None]) -> Analysis:
    """`report` hears of each file that is done."""
    return on_one_stack(lambda: (reader := UnitReader(job, unit)).trace(reader.find(unit.wanted, report)))


class UnitReader:
    def __init__(self, job: Job, unit: Unit) -> None:
        self._job, self._unit = job, unit
        sources, self._unreadable = sources_of(unit, job.workspace)
        self._problems = {path: reason for path, reason in self._unreadable.items() if path in unit.wanted}
        resident = {} if job.resident is None else job.resident
        key = unit.language, os.path.commonpath([unit.files[0], unit.files[-1]])
        self._texts = texts = resident.get(key) or resident.setdefault(key, Texts(job, unit))
        texts.words.load(sources, job.store)
        texts.files.load(sources)
        self._support = support = support_for(unit.language)
        go_modules = {module.module: os.path.dirname(module.path) for module in unit.go_mods if module.module}
        names = texts.files.language.names(texts.files, str(unit.root), go_modules, support.packages)
        self._flow = Flow(texts.files, names, support.constants)
        self._reader = Reader(self._flow, unit.root, unit.go_mods)

    def find(self, paths: Iterable[str], report: Callable[[int], None]) -> list[Fact]:
        """The facts that the clients see in some files."""
        facts: list[Fact] = []
        for path in paths:
            with self._guarded(path):
                facts += self._facts_in(file) if (file := self._flow.sources.files.get(path)) else ()
            report(1)
        return facts

    def _facts_in(self, file: File) -> list[Fact]:
        facts = [fact for find in self._support.clients for fact in find(self._reader, file)]
        if imports_client(file.source):
            _ = file.module  # so that a syntax error is reported even where no call is left to find
        return list(dict.fromkeys(facts))

    def trace(self, found: list[Fact]) -> Analysis:
        """The facts, split by the programs that send them."""
        facts: list[Fact] = [fact for fact in found if isinstance(fact, Unresolved)]
        if located := [fact for fact in found if not isinstance(fact, Unresolved)]:
            from kubeheft._execution.senders import Senders

            with self._guarded(*{fact.place.path for fact in located}):
                senders = Senders(self._flow, self._job.shipping.of(self._unit.root), self._job.declared, located)
                for fact in located:
                    with self._guarded(fact.place.path):
                        facts += senders.split(fact)
        wanted = set(self._unit.wanted)
        own = (fact for fact in dict.fromkeys(facts) if fact.place.path in wanted)
        skipped = (*(Skipped(*each) for each in self._problems.items()), *self._broken(wanted))
        return Analysis(tuple(own), skipped, self._flow.questions.ran_out)

    @contextmanager
    def _guarded(self, *paths: str) -> Iterator[None]:
        """What goes wrong costs these files. The others are still checked."""
        try:
            yield
        except RecursionError:
            self._problems |= dict.fromkeys(paths, "nested too deeply to follow")
        except MemoryError:
            self._problems |= dict.fromkeys(paths, "ran out of memory")
        except Exception as error:
            self._problems |= dict.fromkeys(paths, f"a bug in kubeheft, please report it: {error!r:.200}")

    def _broken(self, wanted: set[str]) -> Iterator[Skipped]:
        """The files that have proved unreadable and that matter, whichever file's analysis showed it."""
        files, names = self._flow.sources.files, self._flow.names
        problems = self._texts.lowerer.problems
        unparsed = {path: problems[file.source] for path, file in files.items() if file.source in problems}
        broken = unparsed | self._unreadable
        senders = [files[path] for path in wanted & files.keys() if broken and may_hold_client_code(files[path].source)]
        for path, problem in broken.items():
            # One that may call the code that is checked decides what that sends.
            file = files[path]
            if file in senders or file in names.consulted or any(names.seems_to_import(file, each) for each in senders):
                yield Skipped(path, problem)
