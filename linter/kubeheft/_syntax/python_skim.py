"""Takes the bodies of functions out of Python text, where indentation makes them plain to see."""

import re
from functools import cache

_HEADER = re.compile(rb"\n( *)(?:async )?def (?:[^\n]*\n){0,40}?[^\n#]*: *(?:#[^\n]*)?\r?\n")
_SHORTEST_BODY = 200
# The outline of a file needs these statements, wherever they stand.
_REACHING_OUT = (b"import", b"global", b"nonlocal")


def skim(data: bytes) -> tuple[bytes, int]:
    """The text with `()` spanning the lines of each body, and how many bodies that was.

    Text can mislead, so the result only counts if it parses and has that many.
    """
    pieces, start = [], 0
    header = _HEADER.search(data)
    while header:
        ending = _dedent(len(header[1])).search(data, header.end() - 1)
        body = data[header.end() : ending.start() if ending else len(data)].rstrip()
        if _stands_alone(header[0], body):
            last_line = body.rpartition(b"\n")[2]
            stand_in = b"%b (%b%b)" % (header[1], b"\n" * body.count(b"\n"), b" " * (len(last_line) - 1))
            pieces += [data[start : header.end()], stand_in]
            start = header.end() + len(body)
        header = _HEADER.search(data, max(start, header.end() - 1))
    return b"".join([*pieces, data[start:]]), len(pieces) // 2


@cache
def _dedent(indent: int) -> re.Pattern[bytes]:
    return re.compile(rb"\n {0,%d}[^ \r\n#]" % indent)


def _stands_alone(header: bytes, body: bytes) -> bool:
    return (
        len(body) >= _SHORTEST_BODY
        and b"\n" in body
        and header.count(b"(") == header.count(b")")
        and header.count(b"def ") == 1
        and body.count(b'"""') % 2 == body.count(b"'''") % 2 == 0
        and body.count(b"\r") == body.count(b"\r\n")  # a lone one ends a line too
        and not body.endswith(b"\\")
        and not any(map(body.__contains__, _REACHING_OUT))
    )
