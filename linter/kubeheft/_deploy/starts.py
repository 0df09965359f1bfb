"""Which of the project's executables a command line starts: directly, or through a shell, a script or a runner."""

import os.path
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from kubeheft._deploy.executables import Executables, nearness
from kubeheft._deploy.images.builds import Builds, last_name
from kubeheft._deploy.images.shell import commands_in, option
from kubeheft._deploy.shipped import Executable
from kubeheft._errors import InputError
from kubeheft._project.workspace import Workspace

_SHELLS = {"sh", "bash", "ash", "dash", "zsh"}
_WRAPPERS = {"tini", "dumb-init", "go-runner", "env", "nice", "timeout", "catatonit", "gosu", "su-exec", "uv", "poetry"}
_SERVERS = {"uvicorn", "gunicorn", "hypercorn", "daphne", "waitress-serve"}
_MOST_SCRIPTS = 3  # an inline line, a start script, and one that it hands over to
_MOST_WORDS, _MOST_COMMANDS = 1000, 20_000  # of one command, and for one container

ShellVariables = Mapping[str, str | None]


class Start(NamedTuple):
    executable: Executable
    argv: tuple[str, ...]  # the first is the last name that it is called by
    environment: ShellVariables


class Starts:
    def __init__(
        self,
        workspace: Workspace,
        executables: Executables,
        builds: Builds,
        scripts: Mapping[str, list[str]],
        near: str,
    ) -> None:
        self._workspace = workspace
        self._executables = executables
        self._builds = builds
        self._scripts = scripts
        self._near = near
        self._commands_read = 0

    def of(self, words: Sequence[str], environment: ShellVariables, depth: int = _MOST_SCRIPTS) -> Iterator[Start]:
        if not words:
            return
        name, rest = last_name(words[0]), words[1:_MOST_WORDS]
        if name in _SHELLS:
            yield from self._of_shell(rest, environment, depth)
        elif name in _WRAPPERS or (name.startswith("tini") and rest):
            inner = next((at for at, word in enumerate(rest) if not re.match(r"-|\d|run$|\w+=", word)), len(rest))
            yield from self.of(rest[inner:], environment, depth)
        elif found := list(self._python(name, words)):
            yield from (Start(executable, argv, environment) for executable, argv in found)
        elif script := self._script(name):
            yield from self._of_script(script, rest, environment, depth)
        elif executable := self._executables.called(name, self._near):
            yield Start(executable, (name, *rest), environment)

    def _of_shell(self, words: Sequence[str], environment: ShellVariables, depth: int) -> Iterator[Start]:
        first = _first_operand(words, r"-[a-z]*o")  # as in `-euo pipefail`
        if any(re.fullmatch(r"-[a-z]*c[a-z]*", flags) for flags in words[:first]) and words[first:]:
            return self._of_script(words[first], words[first + 2 :], environment, depth)
        return self.of(words[first:], environment, depth)

    def _of_script(
        self, script: str, arguments: Sequence[str], environment: ShellVariables, depth: int
    ) -> Iterator[Start]:
        if not depth or self._commands_read > _MOST_COMMANDS:
            return
        commands = list(commands_in(script, environment, arguments))
        self._commands_read += len(commands)
        # A `case` on an argument or a variable picks the role.
        chosen = {*arguments[:1], *environment.values()} & {label for each in commands for label in each.labels} - {""}
        for command in commands:
            if not (chosen and command.labels and chosen.isdisjoint(command.labels)):
                yield from self.of(command.words, {**environment, **dict(command.environment)}, depth - 1)

    def _script(self, name: str) -> str | None:
        copies = [os.path.basename(source) for source, _ in self._builds.originals.get(name, ())]
        paths = [path for each in (name, *copies) for path in self._scripts.get(each, ())]
        with suppress(InputError):
            return self._workspace.text(max(paths, key=lambda path: nearness(path, self._near))) if paths else None
        return None

    def _python(self, name: str, words: Sequence[str]) -> Iterator[tuple[Executable, tuple[str, ...]]]:
        executables, near = self._executables, self._near
        if re.fullmatch(r"python[\d.]*", name):
            first = 1 + _first_operand(words[1:], "-[WX]")
            is_file, words = "-m" not in words[:first], words[first:]
            if not words:
                return
            name = last_name(words[0])
            if is_file and "." not in name and (script := executables.python_file(words[0], near)):
                yield script, (name, *words[1:])
                return
            modules = [] if name.endswith(".py") or name == "kopf" or name in _SERVERS else [name]
        else:
            modules = []
        files = [words[0]] if name.endswith(".py") else []
        if name == "kopf":
            files, modules = [word for word in words if word.endswith(".py")], option(words, "-m", "--module")
        elif name in _SERVERS:
            modules = [word.partition(":")[0] for word in words if re.fullmatch(r"[\w.]+:[a-zA-Z_][\w()]*", word)]
        found = [executables.python_file(each, near) or executables.called(last_name(each), near) for each in files]
        found += [executables.python_module(each, near) for each in modules]
        yield from ((executable, (name, *words[1:])) for executable in found if executable)


def _first_operand(words: Sequence[str], takes_a_value: str) -> int:
    """The position of the first word that is neither an option nor the value of one."""
    for position, (before, word) in enumerate(pairwise(("", *words))):
        if not word.startswith("-") and not re.fullmatch(takes_a_value, before):
            return position
    return len(words)
