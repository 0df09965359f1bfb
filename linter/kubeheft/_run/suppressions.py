"""Comments that silence findings."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from kubeheft._errors import InputError
from kubeheft._facts import Place
from kubeheft._findings import Finding
from kubeheft._run.sources import Sources
from kubeheft._settings.selection import matching

_DIRECTIVE = r"(?:#|//|/\*)[ \t]*kubeheft:[ \t]*(?=\S)"
_BODY = re.compile(r"(ignore|ignore-file)[ \t]*\[([^\]]*)\](.*)")
_NOQA = r"(?i)#\s*noqa:\s*((?:[A-Z]+[0-9]*[,\s]*)+)"
_FORM = "write `kubeheft: ignore[CODE] reason` or `kubeheft: ignore-file[CODE] reason`"


class Suppression(Struct, frozen=True):
    line: int
    column: int
    selector: str
    codes: frozenset[str]
    whole_file: bool = False
    next_line: int | None = None  # the code that it stands above
    trailing: bool = False  # it follows code on its own line
    noqa: bool = False  # flake8's comment, which is not ours to call unused


class Notice(Struct, frozen=True, order=True):
    """A suppression comment that is unused, malformed or has no reason."""

    path: str
    line: int
    column: int
    message: str


def has_comments(source: bytes | None) -> bool:
    return b"kubeheft:" in (source or b"")


def parse(path: str, sources: Sources, noqa: bool = True) -> tuple[list[Suppression], list[Notice]]:
    suppressions: list[Suppression] = []
    notices: list[Notice] = []
    data = sources.data(path)
    noqa = noqa and not path.endswith((".go", ".yaml", ".yml")) and b"noqa" in data.lower()
    if not noqa and not has_comments(data):
        return suppressions, notices
    comments = list(sources.comments(path))
    code_below: dict[int, int] = {}  # for each line that holds only a comment, the first line after it that does not
    leading: set[int] = set()  # the lines that start with a comment
    for line, column, comment in reversed(comments):
        text = sources.lines(path)[line - 1]
        leading |= set() if text[: column - 1].strip() else {line}
        if text.strip() == comment.partition("\n")[0].strip():
            code_below[line] = code_below.get(line + 1, line + 1)
    for line, column, comment in comments:
        if noqa:
            suppressions += _noqa(line, column, comment)
        if not (directive := re.search(_DIRECTIVE, comment.partition("\n")[0])):
            continue
        column += directive.start()
        body = _BODY.match(comment, directive.end())
        selectors = list(dict.fromkeys(body[2].replace(",", " ").split())) if body else []
        if not body or not selectors:
            if comment[directive.end() :].lower().startswith(("ign", "disable", "skip", "noqa", "nolint")):
                notices.append(Notice(path, line, column, f"this comment suppresses nothing; {_FORM}"))
            continue
        if not any(character.isalnum() for character in body[3]):
            notices.append(Notice(path, line, column, "this suppression gives no reason; add one after the brackets"))
        below = code_below.get(line + 1, line + 1) if line in leading else line + 1
        for selector in selectors:
            try:
                codes = matching(selector)
            except InputError as error:
                notices.append(Notice(path, line, column, f"this suppression names an {error}"))
                continue
            whole_file = body[1] == "ignore-file"
            suppressions.append(Suppression(line, column, selector, codes, whole_file, below, line not in leading))
    return suppressions, notices


def _noqa(line: int, column: int, comment: str) -> Iterator[Suppression]:
    found = re.search(_NOQA, comment)
    for selector in re.findall(r"\bKH[0-9]*\b", found[1].upper()) if found else ():
        try:
            yield Suppression(line, column, selector, matching(selector), noqa=True)
        except InputError:
            continue


def covered_places(
    path: str, findings: Sequence[Finding], sources: Sources, judged: Callable[[frozenset[str]], bool], noqa: bool
) -> tuple[list[tuple[Finding, Place, int]], list[Notice]]:
    """The places of findings that the comments of one file cover, each with its comment's line, and the notices.

    A comment is called unused only if its codes are `judged`.
    """
    suppressions, notices = parse(path, sources, noqa)
    pairs = []
    for suppression in suppressions:
        named = [each for each in findings if each.code in suppression.codes]
        covered = _covered(path, suppression, named)
        pairs += [(*each, suppression.line) for each in covered]
        if not covered and not suppression.noqa and judged(suppression.codes):
            message = f"unused suppression: {suppression.selector} finds nothing here"
            notices.append(Notice(path, suppression.line, suppression.column, message))
    return pairs, notices


def _covered(path: str, suppression: Suppression, findings: list[Finding]) -> list[tuple[Finding, Place]]:
    placed = [(finding, place) for finding in findings for place in finding.places if place.path == path]
    if suppression.whole_file:
        return placed
    around = [(finding, place) for finding, place in placed if suppression.line in _lines(finding, place)]
    if around and suppression.trailing:
        return around  # it speaks of the code beside it, so it must not also hide the next call
    return around + [(finding, place) for finding, place in placed if place.first_line == suppression.next_line]


def _lines(finding: Finding, place: Place) -> range:
    """The lines on which a comment speaks of a place. One inside a loop's body does not speak of the loop."""
    is_whole = place in (finding.place, finding.home) or any(place in chain for chain in finding.callers)
    return range(place.first_line, (place.last_line if is_whole else place.line) + 1)
