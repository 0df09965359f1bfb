"""Finds the facts of one unit."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from kubeheft._analysis.job import Job
from kubeheft._analysis.lowerer import imports_client, may_hold_client_code
from kubeheft._analysis.result import Answer, CallAnswer, Found, Question, Reading, Skipped, Untraced
from kubeheft._analysis.texts import Texts
from kubeheft._analysis.units import Unit, sources_of
from kubeheft._clients.reader import CallToRead, place_of
from kubeheft._facts import LINTING, Fact, Request, Unresolved
from kubeheft._flow.index.sources import File


class UnitReader:
    def __init__(self, unit: Unit, job: Job) -> None:
        self._unit, self._job = unit, job
        self._wanted = frozenset(unit.wanted)
        sources, self._unreadable = sources_of(unit, job.workspace)
        self._problems = dict(self._unreadable)
        self._imports_client_code = cache(self._find_imports_of_client_code)
        self._texts = texts = _texts_for(unit, job)
        texts.load(unit, sources, job)
        self._name, self._lowerer, self._source_set = texts.name, texts.lowerer, texts.sources
        self._evidence = self._source_set.evidence
        self._reader = texts.reader(unit, job.gets)

    def read(
        self, paths: Iterable[str], found: Mapping[str, tuple[Fact, ...]] | None, spared: Iterable[CallAnswer]
    ) -> Reading:
        """Finds the facts of the files, or else traces those that were `found` to their senders."""
        by_file: dict[str, Found] = {}
        traces: dict[Untraced, Answer] = {}
        known = {each.question: each for each in spared}
        skipped = []
        for path in paths:
            try:
                if found:
                    traces |= {(path, fact): self._answer(self._trace, path, fact) for fact in found[path]}
                else:
                    by_file[path] = self._find(path, known)
            except RecursionError:
                self._problems[path] = "nested too deeply to follow"
            except MemoryError:
                self._problems[path] = "ran out of memory"
            except Exception as error:  # the other files are still checked
                self._problems[path] = f"a bug in kubeheft, please report it: {error!r}"
            skipped += [Skipped(path, self._problems[path])] if path in self._problems else []
        self._texts.is_sound &= not (self._problems or self._lowerer.problems)
        return Reading(
            found=by_file,
            traced=traces,
            items={self._name: tuple(self._evidence.bits)},
            skipped=(*skipped, *self._broken()),
            depends_on_order=self._reader.flow.memo.ran_out,
            met_broken_file=bool(self._lowerer.problems or self._unreadable),
        )

    def _answer(self, work: Callable[..., Iterable[Fact]], *arguments: object) -> Answer:
        facts, used = self._evidence.behind(lambda: tuple(work(*arguments)))
        return Answer(facts, self._name, used.to_bytes((used.bit_length() + 7) // 8))

    def _find(self, path: str, known: Mapping[Question, CallAnswer]) -> Found:
        calls: list[CallToRead] = []
        rest = self._answer(self._search, path, calls)
        return Found(rest, tuple(self._read_call(each, known) for each in calls))

    def _search(self, path: str, calls: list[CallToRead]) -> Iterator[Fact]:
        """The facts that the clients give at once. The calls that they leave to be read are added to `calls`."""
        if not (file := self._source_set.files.get(path)):
            return
        for each in (each for find in self._texts.support.clients for each in find(self._reader, file)):
            if isinstance(each, CallToRead):
                calls.append(each)
            else:
                yield each
        if imports_client(file.source):
            _ = file.module  # so that a syntax error is reported even where no call is left to find

    def _read_call(self, asked: CallToRead, known: Mapping[Question, CallAnswer]) -> CallAnswer:
        read, call = asked
        question = f"{read.__module__.rpartition('_clients.')[2]}.{read.__name__}", place_of(call)
        return known.get(question) or CallAnswer(question, self._answer(read, self._reader, call))

    def _trace(self, path: str, fact: Fact) -> tuple[Fact, ...]:
        return tuple(own for own in self._by_sender(fact) if own.place.path == path)

    def _by_sender(self, fact: Fact) -> Iterable[Fact]:
        """The fact, split by the programs that send it. A read of a local cache is only split for an inventory."""
        is_linting = self._job.gets in LINTING
        if isinstance(fact, Unresolved) or (is_linting and isinstance(fact, Request) and _is_idle(fact)):
            return [fact]
        return self._texts.senders(self._unit, self._job).split(fact)

    def _broken(self) -> Iterator[Skipped]:
        """The files that have proved unreadable and that matter, whichever file's analysis showed it."""
        unparsed = {source.path: problem for source, problem in reversed(self._lowerer.problems)}
        for path, problem in (unparsed | self._unreadable).items():
            file = self._source_set.files[path]
            is_checked = path in self._wanted and may_hold_client_code(file.source)
            if is_checked or file in self._reader.flow.names.consulted or self._imports_client_code(file):
                yield Skipped(path, problem)

    def _find_imports_of_client_code(self, file: File) -> bool:
        """Whether the file may call the code that is checked for requests, and so decide what that sends."""
        files = (self._source_set.files.get(path) for path in self._wanted)
        senders = (each for each in files if each and may_hold_client_code(each.source))
        return any(self._reader.flow.names.seems_to_import(file, each) for each in senders)


def _texts_for(unit: Unit, job: Job) -> Texts:
    """The resident ones, unless a file could not be read or followed: only its first reader is told so."""
    kept = job.resident.texts if job.resident else {}
    key = unit.language, os.path.commonpath([unit.files[0], unit.files[-1]])
    if key not in kept or not kept[key].is_sound:
        kept[key] = Texts(unit.language, job.keeps_facts)
    return kept[key]


def _is_idle(request: Request) -> bool:
    """Whether no rule can have anything to say of it."""
    is_harmless = request.source in ("cache", "unknown") or (request.verb == "get" and not request.repeats)
    return is_harmless and not request.mistakes
