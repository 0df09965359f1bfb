"""The edits that the benchmark makes to a file. No two give the same text, so the cache has seen none before."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, cycle

_OPENING = {".go": (r"func ", r" \{$"), ".py": (r"\s*(async )?def ", r":$")}


def statements_added(text: str, suffix: str, requests: Sequence[int]) -> Iterator[str]:
    """The text with one more statement each time, at the top of each function that sends a request in turn."""
    lines, (starts, ends) = text.splitlines(keepends=True), _OPENING[suffix]
    headers = (max((at for at in range(line) if re.match(starts, lines[at])), default=None) for line in requests)
    openings = (next(at for at in count(each) if re.search(ends, lines[at])) for each in headers if each is not None)
    for number, at in enumerate(cycle(sorted(set(openings)))):
        header = lines[at].splitlines(keepends=True)[0]
        indent = next(found[1] for line in lines[at + 1 :] if (found := re.match(r"([ \t]*)[^\s#]", line)))
        lines[at] = f"{header}{indent}print({number})\n"
        yield "".join(lines)
