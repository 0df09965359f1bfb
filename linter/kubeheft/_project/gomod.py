"""Read go.mod files."""

import os
import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

_TOKEN = re.compile(r'//.*|"[^"]*"|`[^`]*`|=>|[()]|(?:(?!//|=>)[^\s()"`])+')
_LOCAL_PATH = re.compile(r"\.\.?($|[/\\])|[/\\]|[A-Za-z]:[/\\]")


class Requirement(Struct, frozen=True):
    version: str
    line: int  # of the `replace`, where one decides the version


class GoMod(Struct, frozen=True):
    path: str
    module: str  # empty when the file names none
    requires: Mapping[str, Requirement]
    local_replaces: Mapping[str, str]  # module path to absolute folder


def parse_go_mod(text: str, path: str) -> GoMod:
    """The module, requirements and local replacements of a go.mod.

    Lines that make no sense are passed over: a version that is missing here is treated as unknown.
    """
    module = ""
    required: dict[str, Requirement] = {}
    replacements: dict[tuple[str, ...], tuple[list[str], int]] = {}
    for line, words in _directives(text):
        match words:
            case ["module", name]:
                module = name
            case ["require", name, version]:
                required[name] = Requirement(version, line)
            case ["replace", name, "=>", *new]:
                replacements[name,] = new, line
            case ["replace", name, version, "=>", *new]:
                replacements[name, version] = new, line

    requires = dict(required)
    local_replaces = {}
    for name in dict.fromkeys(old[0] for old in replacements):
        pinned = (name, required[name].version) if name in required else (name,)
        match replacements.get(pinned) or replacements.get((name,)):
            case [folder], line if _LOCAL_PATH.match(folder):
                local_replaces[name] = os.path.normpath(os.path.join(os.path.dirname(path), folder))
            case [_, version], line:
                requires[name] = Requirement(version, line)
    return GoMod(path, module, requires, local_replaces)


def _directives(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each directive with its line, and with the keyword of the block that it stands in."""
    block: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        words = [token.strip('"`') for token in _TOKEN.findall(line) if not token.startswith("//")]
        if words[-1:] == ["("]:
            block = words[:1]
        elif words[:1] == [")"]:
            block = []
        elif words:
            yield number, block + words
