"""Finds the facts of one unit."""

import os.path
import sys
from collections.abc import Iterable, Iterator, Mapping

from kubeheft._analysis.cache import Lowerer
from kubeheft._analysis.result import Analysis, Skipped
from kubeheft._analysis.units import Unit
from kubeheft._clients.reader import Reader
from kubeheft._clients.registry import support_for
from kubeheft._facts import Gets
from kubeheft._flow.flow import Flow
from kubeheft._flow.names import Names
from kubeheft._flow.program import Program
from kubeheft._prefilter import may_matter, may_matter_in_go
from kubeheft._project.files import is_generated
from kubeheft._project.reading import Unreadable, read_source
from kubeheft._syntax.source import Source, UnreadableSource

# Enough for the deepest tree that syntax accepts, under the longest chain of questions that flow asks.
_RECURSION_LIMIT = 8000
_FEW_FILES = 5


class UnitReader:
    def __init__(self, unit: Unit, unsaved: Mapping[str, bytes], cache: bool, gets: Gets) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self._problems: dict[str, str] = {}
        self._support = support_for(unit.language)
        self._may_matter = may_matter_in_go if unit.language == "go" else may_matter
        openings = ('"',) if unit.language == "go" else ("import ", "from ")
        packages = (package for package in self._support.packages if not package.startswith("k8s.io/api"))
        self._imports = [f"{opening}{package}".encode() for package in packages for opening in openings]
        self.lowerer = Lowerer(cache)
        scans = 10 if len(unit.wanted) > _FEW_FILES else 70
        self._program = Program(self._sources(unit, unsaved), self.lowerer, scans)
        go_modules = {module.module: os.path.dirname(module.path) for module in unit.go_mods if module.module}
        names = Names(self._program, str(unit.root), go_modules, self._support.packages)
        self._reader = Reader(Flow(self._program, names, self._support.constants), unit.root, unit.go_mods, gets)

    def _sources(self, unit: Unit, unsaved: Mapping[str, bytes]) -> Iterator[Source]:
        for path in unit.files:
            try:
                raw = unsaved[path] if path in unsaved else read_source(path)
                # Generated code, such as a clientset, counts as a library.
                if not is_generated(raw):
                    yield Source(path, raw)
            except Unreadable as error:
                self._problems[path] = error.reason
            except UnreadableSource as error:
                self._problems[path] = str(error)

    def read(self, path: str, lanes: tuple[int, ...]) -> Analysis:
        file = self._program.files.get(path)
        if not file:
            return Analysis((), (Skipped(path, self._problems[path]),) if path in self._problems else ())
        clients = [client for lane in lanes for client in self._support.lanes[lane]]
        try:
            facts = tuple(dict.fromkeys(fact for client in clients for fact in client(self._reader, file)))
            if 0 in lanes and file.has_any(*self._imports):
                _ = file.module  # so that a syntax error is reported even where no call is left to find
        except RecursionError:
            return Analysis((), (Skipped(path, "nested too deeply to follow"),))
        except Exception as error:  # the other files are still checked
            return Analysis((), (Skipped(path, f"a bug in kubeheft, please report it: {error!r}"),))
        return Analysis(facts)

    def broken(self, paths: Iterable[str]) -> Analysis:
        """Those of the files that matter and have proved unreadable so far, whichever file's analysis showed it."""
        files = filter(None, map(self._program.files.get, paths))
        return Analysis(
            (), tuple(Skipped(f.path, f.problem) for f in files if f.problem and self._may_matter(f.source.data))
        )
