"""A few lines of source with the call marked."""

from collections.abc import Sequence
from unicodedata import combining, east_asian_width

from kubeheft._facts import Place
from kubeheft._report.terminal import Terminal, printable
from kubeheft._report.words import position

_LINES_BEFORE = 2
_LINES_AFTER = 4
_LONGEST = 200  # a longer line is cut around the call


def gutter_width(place: Place) -> int:
    return len(str(min(place.last_line, place.line + _LINES_AFTER)))


def frame(place: Place, lines: Sequence[str], label: str, style: str, terminal: Terminal) -> list[str]:
    width = gutter_width(place)
    bar = terminal.paint(f"{'':{width}} |", "frame")
    output = [f"{'':{width}}{terminal.paint('-->', 'frame')} {position(place)}"]
    first = max(place.first_line, place.line - _LINES_BEFORE, 1)
    last = min(place.last_line, place.line + _LINES_AFTER, len(lines))
    if not first <= place.line <= last:
        return output
    shown = {number: _visible(lines[number - 1]) for number in range(first, last + 1)}
    margin = min((len(text) - len(text.lstrip()) for text in shown.values() if text.strip()), default=0)
    output.append(bar)
    for number, text in shown.items():
        source = lines[number - 1]
        column = len(_visible(source[: place.column - 1])) - margin if number == place.line else 0
        text, column = _cut(text[margin:], column)
        output.append(f"{terminal.paint(f'{number:{width}} |', 'frame')} {text}".rstrip())
        if number == place.line:
            indent = _cells(text[:column])
            carets = "^" * max(1, min(_cells(source[place.column - 1 : place.end_column - 1]), _LONGEST // 2))
            output.append(f"{bar} {_marker(indent, carets, label, style, terminal, terminal.width - width - 3)}")
    if last < place.last_line:
        output.append(f"{bar} ...")
    return [*output, bar]


def _marker(indent: int, carets: str, label: str, style: str, terminal: Terminal, room: int) -> str:
    """The label goes to the left of the carets when it would run off the right."""
    if indent + len(carets) + len(label) >= room and len(label) < indent:
        return " " * (indent - len(label) - 1) + terminal.paint(f"{label} {carets}", style)
    return " " * indent + terminal.paint(f"{carets} {label}".rstrip(), style)


def _visible(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _cut(text: str, column: int) -> tuple[str, int]:
    if len(text) > _LONGEST and column > _LONGEST // 2:
        text, column = "..." + text[column - 40 :], 43
    return (text if len(text) <= _LONGEST else text[:_LONGEST] + "..."), column


def _cells(text: str) -> int:
    return sum(0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1 for letter in text)
