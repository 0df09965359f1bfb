"""Git's ignore files, applied one folder at a time."""

import os
import re

from kubeheft._errors import InputError
from kubeheft._project.reading import read_text


class IgnoreFile:
    """The patterns of one file, which hold for the paths below `folder`."""

    def __init__(self, folder: str, lines: list[str]) -> None:
        from pathspec import GitIgnoreSpec
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        patterns: list[GitIgnoreSpecPattern] = []
        for line in lines:
            try:
                patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
            except (ValueError, re.error):
                continue  # git passes over a malformed pattern too
        self._prefix = len(os.path.join(folder, ""))
        self._spec = GitIgnoreSpec(patterns, backend="simple")
        self._searches = [pattern.regex.search for pattern in patterns if pattern.regex]

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if ignored, False if let back in, None if no pattern applies."""
        relative = path[self._prefix :].replace(os.sep, "/") + ("/" if is_folder else "")
        # Nearly every path matches nothing, and the bare expressions tell that several times faster.
        for search in self._searches:
            if search(relative):
                return self._spec.check_file(relative).include
        return None


Ignores = tuple[IgnoreFile, ...]  # the one that takes precedence comes first


def with_ignore_file(ignores: Ignores, folder: str, name: str = ".gitignore") -> Ignores:
    try:
        text = read_text(os.path.join(folder, name))
    except InputError:
        return ignores
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    return (IgnoreFile(folder, lines), *ignores) if lines else ignores


def is_ignored(ignores: Ignores, path: str, is_folder: bool) -> bool:
    for ignore in ignores:
        if (verdict := ignore.verdict(path, is_folder)) is not None:
            return verdict
    return False
