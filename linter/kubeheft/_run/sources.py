"""The text of checked files, for comments, fingerprints and code frames."""

import re
from collections.abc import Iterator, Sequence

from kubeheft._errors import InputError
from kubeheft._facts import Place
from kubeheft._project.workspace import Workspace
from kubeheft._syntax.source import Source, UnreadableSource

# Strings are matched only so that a comment sign inside one is passed over. One left open runs to its natural end.
_QUOTED = r"""|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
_GO_TOKEN = r"(//[^\n]*|/\*.*?(?:\*/|\Z))|`[^`]*`?" + _QUOTED
_PYTHON_TOKEN = r'''(#[^\n]*)|"""(?:\\.|[^\\])*?(?:"""|\\?\Z)|\'\'\'(?:\\.|[^\\])*?(?:\'\'\'|\\?\Z)''' + _QUOTED
_SIZES = (
    r"""kind: *["']?[A-Z][A-Za-z]*""",
    r"""(?:\w*[rR]eplica(?:s|Count)|parallelism|maxUnavailable|maxSurge): *["']?\d+%?""",
    r"""schedule: *["']?(?:@\w+|[\d*/,-]+(?: [\w*/,?-]+){4})""",
)
_SIZES_A_WORKLOAD = re.compile(rf"""([ -]*+(?:{"|".join(_SIZES)})["']?)\s*(?:#|$)""")


class Sources:
    """Reads each file once. A file that has become unreadable counts as empty."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._data: dict[str, bytes] = {}
        self._lines: dict[str, list[str]] = {}

    def data(self, path: str) -> bytes:
        if path not in self._data:
            try:
                if self._workspace.is_source(path):
                    self._data[path] = Source(path, self._workspace.source(path) or self._workspace.read(path)).data
                else:
                    self._data[path] = self._workspace.text(path).encode()
            except (InputError, UnreadableSource):
                self._data[path] = b""
        return self._data[path]

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = [line.decode(errors="replace") for line in self.data(path).splitlines()]
        return self._lines[path]

    def quotable(self, path: str) -> Sequence[str | None]:
        """The lines, with None for those that no report may show: in a manifest, all that do not size a workload."""
        if self._workspace.is_source(path) or path.endswith("/go.mod"):
            return self.lines(path)
        return [size[1] if (size := _SIZES_A_WORKLOAD.match(line)) else None for line in self.lines(path)]

    def comments(self, path: str) -> Iterator[tuple[int, int, str]]:
        """The line, column and text of each comment."""
        text = "\n".join(self.lines(path))
        line, seen = 1, 0
        for token in _tokens(path).finditer(text):
            if token[1]:
                line += text.count("\n", seen, token.start())
                seen = token.start()
                yield line, seen - text.rfind("\n", 0, seen), token[1]

    def spelling(self, place: Place) -> str:
        """The text of the expression at a place, less everything that a formatter may change."""
        text = self.data(place.path)[place.start : place.end].decode(errors="replace").replace("\r", "\n")
        text = _tokens(place.path).sub(lambda token: "" if token[1] else token[0], text)
        return re.sub(r",(?=[)}\]])", "", re.sub(r"[\s\\]+", "", text)).replace("'", '"')


def _tokens(path: str) -> re.Pattern[str]:
    return re.compile(_GO_TOKEN if path.endswith(".go") else _PYTHON_TOKEN, re.S)
