"""A few lines of source with the call marked."""

from collections.abc import Sequence
from unicodedata import combining, east_asian_width

from kubeheft._facts import Place
from kubeheft._report.terminal import Terminal, printable
from kubeheft._report.words import position

_LINES_BEFORE = 2
_LINES_AFTER = 4
_CUT = "..."


def gutter_width(place: Place) -> int:
    return len(str(min(place.last_line, place.line + _LINES_AFTER)))


def frame(place: Place, lines: Sequence[str | None], label: str, style: str, terminal: Terminal) -> list[str]:
    width = gutter_width(place)
    bar = terminal.paint(f"{'':{width}} |", "frame")
    output = [f"{'':{width}}{terminal.paint('-->', 'frame')} {position(place)}"]
    first = max(place.first_line, place.line - _LINES_BEFORE, 1)
    last = min(place.last_line, place.line + _LINES_AFTER, len(lines))
    if not first <= place.line <= last or not lines[place.line - 1]:
        return output
    shown = {number: _visible(lines[number - 1] or "") for number in range(first, last + 1)}
    margin = min((len(text) - len(text.lstrip()) for text in shown.values() if text.strip()), default=0)
    room = terminal.width - width - len(" | ")
    output.append(bar)
    for number, text in shown.items():
        source = lines[number - 1] or ""
        column = len(_visible(source[: place.column - 1])) - margin if number == place.line else 0
        text, column = _cut(text[margin:], column, room)
        output.append(f"{terminal.paint(f'{number:{width}} |', 'frame')} {text}".rstrip())
        if number == place.line:
            indent = _cells(text[:column])
            carets = "^" * max(1, min(_cells(source[place.column - 1 : place.end_column - 1]), room - indent))
            output += [f"{bar} {terminal.paint(line, style)}" for line in _marker(indent, carets, label, room)]
    if last < place.last_line:
        output.append(f"{bar} ...")
    return [*output, bar]


def _marker(indent: int, carets: str, label: str, room: int) -> list[str]:
    """The lines of carets and label. The label goes to the right of the carets, or else to the left, or else below."""
    if indent + len(carets) + len(label) < room or not label:
        return [f"{'':{indent}}{carets} {label}".rstrip()]
    if len(label) < indent:
        return [f"{label:>{indent - 1}} {carets}"]
    return [" " * indent + carets, f"{label:>{min(room, indent + len(label))}}"]


def _visible(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _cut(text: str, column: int, room: int) -> tuple[str, int]:
    """The line cut around `column` to fit, and the new column. Wrapping would part the carets from the call."""
    if len(text) > room and column > room * 2 // 3:
        start = column - room // 3
        text, column = _CUT + text[start:], column - start + len(_CUT)
    return (text if len(text) <= room else text[: room - len(_CUT)] + _CUT), column


def _cells(text: str) -> int:
    return sum(0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1 for letter in text)
