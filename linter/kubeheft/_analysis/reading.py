"""Finds the facts of one unit."""

import os.path
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING

from kubeheft._analysis.exchange import Exchange
from kubeheft._analysis.job import Job
from kubeheft._analysis.lowerer import Lowerer
from kubeheft._analysis.result import Analysis, Skipped
from kubeheft._analysis.units import Unit
from kubeheft._analysis.words import WordIndex
from kubeheft._clients.reader import Reader
from kubeheft._clients.registry import client_packages, support_for
from kubeheft._facts import Fact, Request, Unresolved
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.sources import File, SourceSet
from kubeheft._flow.languages import language_named
from kubeheft._prefilter import may_matter, may_matter_in_go, seems_to_call
from kubeheft._project.kinds import is_built_for_tests
from kubeheft._project.reading import Unreadable
from kubeheft._project.workspace import Workspace
from kubeheft._syntax.source import Source, UnreadableSource

if TYPE_CHECKING:
    from kubeheft._programs.senders import Senders

_SMALL = 4096  # bytes


class UnitReader:
    def __init__(self, unit: Unit, job: Job, exchange: Exchange | None) -> None:
        self._root, self._job = unit.root, job
        self._wanted = frozenset(unit.wanted)
        self._problems: dict[str, str] = {}
        self._unreadable: dict[str, str] = {}
        self._imports_client_code = cache(self._find_imports_of_client_code)
        self._support = support_for(unit.language)
        self._may_matter = may_matter_in_go if unit.language == "go" else may_matter
        openings = ('"',) if unit.language == "go" else ("import ", "from ")
        packages = "|".join(map(re.escape, client_packages(unit.language)))
        self._imports = [re.compile(f"{opening}(?:{packages})".encode()) for opening in openings]
        self._lowerer = Lowerer(job.cache, exchange, self._is_parsed_whole)
        sources = list(self._sources(unit, job.workspace))
        language = language_named(unit.language)
        self._source_set = SourceSet(
            language, sources, self._lowerer, WordIndex(sources, job.cache, exchange).sources_with
        )
        go_modules = {module.module: os.path.dirname(module.path) for module in unit.go_mods if module.module}
        names = language.names(self._source_set, str(unit.root), go_modules, self._support.packages)
        self._reader = Reader(Flow(self._source_set, names, self._support.constants), unit.root, unit.go_mods, job.gets)

    def _sources(self, unit: Unit, workspace: Workspace) -> Iterator[Source]:
        for path in unit.files:
            try:
                raw = workspace.source(path)
                if raw is not None and (path in self._wanted or not is_built_for_tests(raw)):
                    yield Source(path, raw)
            except (Unreadable, UnreadableSource) as error:
                self._problems[path] = self._unreadable[path] = getattr(error, "reason", str(error))
                yield Source(path, b"")  # so that an import of it is not taken for one of a library

    def _is_parsed_whole(self, source: Source) -> bool:
        """Whether to parse a file's function bodies at once.

        In other files, a syntax error inside a function is only noticed if the analysis needs that function.
        """
        if len(source.data) <= _SMALL:
            return self._may_matter(source.data)
        return source.language == "python" and (self._imports_client(source) or seems_to_call(source.data))

    def _imports_client(self, source: Source) -> bool:
        return any(pattern.search(source.data) for pattern in self._imports)

    def read(self, paths: Iterable[str], found: Mapping[str, tuple[Fact, ...]] | None) -> Analysis:
        """Finds the facts of the files, or else traces those that were `found` to their senders."""
        facts: dict[str, tuple[Fact, ...]] = {}
        skipped = []
        for path in paths:
            try:
                if own := self._trace(path, found[path]) if found else self._find(path):
                    facts[path] = own
            except RecursionError:
                self._problems[path] = "nested too deeply to follow"
            except MemoryError:
                self._problems[path] = "ran out of memory"
            except Exception as error:  # the other files are still checked
                self._problems[path] = f"a bug in kubeheft, please report it: {error!r}"
            skipped += [Skipped(path, self._problems[path])] if path in self._problems else []
        traced = tuple(fact for own in facts.values() for fact in own) if found else ()
        return Analysis(traced, (*skipped, *self._broken()), self._reader.flow.memo.ran_out, {} if found else facts)

    def _find(self, path: str) -> tuple[Fact, ...]:
        if not (file := self._source_set.files.get(path)):
            return ()
        found = dict.fromkeys(fact for find in self._support.clients for fact in find(self._reader, file))
        if self._imports_client(file.source):
            _ = file.module  # so that a syntax error is reported even where no call is left to find
        return tuple(found)

    def _trace(self, path: str, found: Iterable[Fact]) -> tuple[Fact, ...]:
        return tuple(dict.fromkeys(own for fact in found for own in self._by_sender(fact) if own.place.path == path))

    def _by_sender(self, fact: Fact) -> Iterable[Fact]:
        """The fact, split by the programs that send it. A read of a local cache is only split for an inventory."""
        is_linting = self._job.gets in ("only mistakes", "those repeated")
        if isinstance(fact, Unresolved) or (is_linting and isinstance(fact, Request) and _is_idle(fact)):
            return [fact]
        return self._senders.split(fact)

    @cached_property
    def _senders(self) -> "Senders":
        from kubeheft._programs.senders import Senders

        return Senders(self._reader.flow, self._job.shipping.of(self._root), self._job.declared)

    def _broken(self) -> Iterator[Skipped]:
        """The files that have proved unreadable and that matter, whichever file's analysis showed it."""
        unparsed = {source.path: problem for source, problem in reversed(self._lowerer.problems)}
        for path, problem in (unparsed | self._unreadable).items():
            file = self._source_set.files[path]
            is_checked = path in self._wanted and self._may_matter(file.source.data)
            if is_checked or file in self._reader.flow.names.consulted or self._imports_client_code(file):
                yield Skipped(path, problem)

    def _find_imports_of_client_code(self, file: File) -> bool:
        """Whether the file may call the code that is checked for requests, and so decide what that sends."""
        files = (self._source_set.files.get(path) for path in self._wanted)
        senders = (each for each in files if each and self._may_matter(each.source.data))
        return any(self._reader.flow.names.seems_to_import(file, each) for each in senders)


def _is_idle(request: Request) -> bool:
    """Whether no rule can have anything to say of it."""
    is_harmless = request.source in ("cache", "unknown") or (request.verb == "get" and not request.repeats)
    return is_harmless and not request.mistakes
