"""Patterns as Git's ignore files write them.

pathspec would do this, but it takes a tenth of a one-file run to import and misreads allow-lists such as `*`, `!*/`.
"""

import os
import re
from collections.abc import Iterable

from msgspec import Struct

_TOKEN = re.compile(r"(?<![^/])\*{2,}(?:/|$)|\*+|\\.|\[[!^]?+\]?+[^\]]*\]|.", re.S)
_FOLDERS, _LETTERS = "(?:[^/]*+/)*?", "[^/]*?"  # what `**/` and `*` stand for


class _Pattern(Struct, frozen=True):
    expression: str
    anchored: bool  # it is matched against the path from the folder, not against the last name
    folders_only: bool
    negated: bool


class Patterns:
    """The patterns of one file, which hold for the paths below `folder`."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = len(os.path.join(folder, ""))
        self._patterns = [pattern for line in lines if (pattern := _compile(line))][::-1]  # the last match wins
        # One expression for them all rules most paths out at once.
        self._any = {
            anchored: _either(pattern for pattern in self._patterns if pattern.anchored == anchored)
            for anchored in (True, False)
        }

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if this very entry is ignored, False if it is let back in, None if no pattern names it."""
        relative = path[self._prefix :].replace(os.sep, "/")
        name = relative.rpartition("/")[2]
        if not self._any[True].fullmatch(relative) and not self._any[False].fullmatch(name):
            return None
        for pattern in self._patterns:
            subject = relative if pattern.anchored else name
            if (is_folder or not pattern.folders_only) and re.fullmatch(pattern.expression, subject, re.S):
                return not pattern.negated
        return None

    def covers(self, path: str, is_folder: bool) -> bool:
        """Whether the entry is ignored, by its own verdict or else that of the nearest folder above it with one."""
        while len(path) > self._prefix:
            if (verdict := self.verdict(path, is_folder)) is not None:
                return verdict
            path, is_folder = os.path.dirname(path), True
        return False


def _either(patterns: Iterable[_Pattern]) -> re.Pattern[str]:
    return re.compile("|".join(pattern.expression for pattern in patterns), re.S)


def _compile(line: str) -> _Pattern | None:
    """The pattern on a line. None for a blank line, a comment or a malformed pattern, which Git passes over too."""
    glob = line.rstrip(" ")
    if glob.endswith("\\") and glob != line:
        glob += " "
    glob = glob.removeprefix("!")
    body = glob.removesuffix("/")
    if not body or line.startswith("#"):
        return None
    try:
        expression = _joined(list(map(_translate, _TOKEN.finditer(body.removeprefix("/")))), _FOLDERS, _LETTERS)
        if "[" in body:
            re.compile(expression)  # a range may run backwards
    except re.error:
        return None
    return _Pattern(expression, "/" in body, glob.endswith("/"), line.startswith("!"))


def _joined(parts: list[str], *wildcards: str) -> str:
    """The parts as one expression. What stands between two wildcards is only tried where it first fits.

    That loses no match, and trying every place would take exponential time.
    """
    if not wildcards:
        return "".join(parts)
    runs: list[list[str]] = [[]]
    for part in parts:
        if part == wildcards[0]:
            runs.append([])
        else:
            runs[-1].append(part)
    first, *rest = (_joined(run, *wildcards[1:]) for run in runs)
    return "".join(
        [first, *(f"(?>{wildcards[0]}{run})" for run in rest[:-1]), *(wildcards[0] + run for run in rest[-1:])]
    )


def _translate(found: re.Match[str]) -> str:
    token = found[0]
    if token.endswith("**/"):
        return _FOLDERS
    if token.startswith("*"):
        whole_last_part = found.end() == len(found.string) and found.string.endswith("/" + token)
        return ".+" if len(token) > 1 and whole_last_part else _LETTERS
    if token in ("[", "\\"):
        raise re.error("left open")
    if token.startswith("["):
        negated = token[1] in "!^"
        members = re.sub(r"\\?([^-])", lambda member: re.escape(member[1]), token[1 + negated : -1])
        return f"(?!/)[{'^' * negated}{re.sub('-{2,}', '-', members)}]"
    return "[^/]" if token == "?" else re.escape(token[-1])
