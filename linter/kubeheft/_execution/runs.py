"""The entry points of one unit, and the ways in which each is run."""

import os.path
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from msgspec import Struct

from kubeheft._clients.reader import place_of
from kubeheft._deploy.shipped import Executable, Launch, Shipped
from kubeheft._execution.commands import SubCommand, dispatched_words, is_command_word
from kubeheft._facts import Declared, Place, Program, whole_line
from kubeheft._flow.evaluate.startup import StartupValue
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Branch, Call, Evaluate, Loop, walk

_MAIN_PACKAGE = re.compile(rb"package\s+main\b")
_WORD = re.compile(r"[a-zA-Z][\w-]*")


class Given(NamedTuple):
    """What a run gives a setting."""

    text: str | None  # None if it is not seen to give anything
    is_sure: bool = False  # that it gives nothing, or that a text with a hole is not empty


class Run(Struct, frozen=True, cache_hash=True):
    """One program, as one container starts it or else with nothing but its defaults."""

    executable: Executable
    called_as: str = ""  # where the executable picks its role by its own name
    words: tuple[str, ...] = ()  # the sub-command
    launch: Launch | None = None
    is_typed: bool = False  # a sub-command that nothing ships, whose flags are its user's to choose

    def given(self, setting: StartupValue) -> Given:
        launch = self.launch
        if setting.kind == "name":
            return Given(None if self is OUTSIDER else self.called_as or "-")
        if setting.kind == "argument":
            return Given(next(iter(self.words), None))
        if not launch:
            return Given(None, self is not OUTSIDER and setting.kind != "environment" and not self.is_typed)
        if setting.kind == "gate":
            texts = (*launch.argv, *(value or "" for _, value in launch.environment))
            stated = re.search(rf"\b{re.escape(setting.label)}=(\w+)", " ".join(texts))
            return Given(stated[1]) if stated else Given(None, HOLE not in (launch.flag("feature-gates") or ""))
        is_flag = setting.kind == "flag"
        if (text := launch.flag(setting.label) if is_flag else launch.variable(setting.label)) is not None:
            return Given(text, launch.is_filled(setting.label))
        # Many libraries also take a flag from a variable that is named after it.
        variable = "_" + setting.label.upper().replace("-", "_").replace(".", "_")
        if is_flag and any(f"_{name}".endswith(variable) for name, _ in launch.environment):
            return Given(HOLE)
        return Given(None, HOLE not in launch.argv if is_flag else not launch.container.takes_more_environment)


_ANY = Executable("*")
OUTSIDER = Run(Executable(""))  # whoever calls the code that no program is seen to


def main_guard(file: File) -> Branch | None:
    """A Python module's `if __name__ == "__main__"`."""
    branches = (each for each in file.top.body if type(each) is Branch) if file.has_any(b"__main__") else ()
    return next((each for each in branches if "__name__" in Ref(each.arms[0].test or each, file.top).names), None)


class Runs:
    def __init__(self, flow: Flow, shipped: Shipped, declared: Mapping[str, Declared]) -> None:
        self._flow = flow
        self._is_go = flow.language.name == "go"
        self._shipped = shipped
        self.root = shipped.root
        self._declared = declared
        self._names = {each.entry: name for name, each in declared.items() if each.entry}

    @remembered
    def of(self, executable: Executable) -> tuple[Run, ...]:
        names, arguments = self._dispatched(executable)
        runs = [
            Run(executable, launch.argv[0] * (launch.argv[0] in names), self._words(launch.argv[1:], arguments), launch)
            for launch in self._shipped.launches
            if launch.executable == executable
        ]
        own_name = self._name(executable)
        stated = [tuple(name.split()[1:]) for name in self._declared if name.split()[:1] == [own_name]]
        roles = [*((name, ()) for name in names), *(("", words) for words in (*zip(arguments), *stated))]
        taken = {(run.called_as, run.words) for run in runs}
        runs += [Run(executable, *role) for role in dict.fromkeys(roles) if role not in taken]
        return tuple(runs) if taken else (*runs, Run(executable))

    @remembered
    def _dispatched(self, executable: Executable) -> tuple[list[str], list[str]]:
        return dispatched_words(self._flow, self._files(executable))

    def settings_of(self, run: Run) -> Run:
        """All that a run's own tests can see of it. Runs that agree in this go the same ways."""
        if run is OUTSIDER:
            return run
        words = tuple(word for word in run.words[:1] if word in self._dispatched(run.executable)[1])
        return Run(
            run.executable if self._is_go else _ANY,
            run.called_as,
            words,
            run.launch,
            bool(run.words) and not run.launch,
        )

    @remembered
    def as_command(self, executable: Executable, command: SubCommand) -> tuple[Run, ...]:
        """The runs that a command of a framework such as cobra is carried out in."""
        runs, path = self.of(executable), command.path
        exact = [run for run in runs if run.words == path or (not path and run.words[-1:] == (command.word,))]
        longer = [run for run in runs if path and run.words[: len(path)] == path]  # the rest may be its arguments
        return tuple(exact or longer) or (Run(executable, "", path),)

    def _words(self, arguments: Sequence[str], dispatched: Sequence[str]) -> tuple[str, ...]:
        def is_command(word: str) -> bool:
            return bool(_WORD.fullmatch(word)) and (word in dispatched or is_command_word(self._flow, word))

        if leading := tuple(takewhile(is_command, arguments)):
            return leading
        # It may follow flags, but then it could as well be the value of one.
        pairs = zip(("", *arguments), arguments, strict=False)
        return tuple(word for before, word in pairs if "=" in before and is_command(word))[:1]

    @remembered
    def program(self, run: Run) -> Program:
        return Program(" ".join([run.called_as or self._name(run.executable), *run.words]), self._entry(run.executable))

    def _name(self, executable: Executable) -> str:
        return self._names.get(executable.location) or self._shipped.name_of(executable)

    def _files(self, executable: Executable) -> list[File]:
        sources, location = self._flow.sources, executable.location
        return [sources.files[location]] if location in sources.files else sources.folders.get(location, [])

    def _entry(self, executable: Executable) -> Place:
        files = self._files(executable)
        name = executable.function or ("main" if self._is_go else "")
        for file in (file for file in files if name and file.mentions(name)):
            if function := next((s for s in file.top.inner.values() if s.node.name == name and not s.receiver), None):
                return place_of(function.definition)
        guard = main_guard(files[0])
        return whole_line(files[0].path, files[0].source.line_of(guard.start) if guard else 1)

    def started_at(self, function: Scope) -> Iterator[Executable]:
        """The executables that begin with a top-level function."""
        file, name = function.file, function.node.name
        for executable in self.executables_in(file):
            if executable.function:
                is_start = name == executable.function.partition(".")[0]
            else:
                # Where nothing in sight starts a declared entry point or a kopf module, something else does.
                is_library = executable.location in self._names and not self._is_marked(file)
                is_start = is_library or (name == "main" and (self._is_go or not main_guard(file)))
            yield from [executable] * is_start

    @remembered
    def executables_in(self, file: File) -> tuple[Executable, ...]:
        location = file.folder if self._is_go else file.path
        if named := self._by_location.get(location):
            return named
        return (Executable(location),) if location in self._names or self._is_marked(file) else ()

    def _is_marked(self, file: File) -> bool:
        if self._is_go:
            return bool(file.matches(_MAIN_PACKAGE)) and file.module.top.name == "main"
        is_script = file.path.endswith("/__main__.py") or not file.path.endswith(".py")
        return is_script or bool(main_guard(file))

    def as_loose_script(self, file: File) -> Iterator[Executable]:
        """The executable that a Python module with no importers is, if kopf loads it or it works at the top level."""
        is_packaged = f"{file.folder}/__init__.py" in self._flow.sources.files
        working = (each for each in file.top.body if isinstance(each, Evaluate | Loop))
        works = not is_packaged and any(isinstance(node, Call) for node in walk(*working))
        uses_kopf = "kopf" in file.imports and os.path.basename(file.path) != "__init__.py"
        yield from [Executable(file.path)] * ((works or uses_kopf) and not self.executables_in(file))

    @cached_property
    def are_shipped(self) -> bool:
        """Whether a container runs any of the unit's programs."""
        return any(self._files(launch.executable) for launch in self._shipped.launches)

    @cached_property
    def _by_location(self) -> dict[str, tuple[Executable, ...]]:
        known: dict[str, tuple[Executable, ...]] = {}
        launched = (launch.executable for launch in self._shipped.launches)
        for executable in dict.fromkeys((*launched, *(each for each, _ in self._shipped.names if each.function))):
            known[executable.location] = (*known.get(executable.location, ()), executable)
        return known
