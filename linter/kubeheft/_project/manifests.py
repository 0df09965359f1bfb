"""What a project's manifests, Helm charts and Dockerfiles say about how its programs run.

They are searched as text, because a Helm template is not YAML until it is rendered.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from msgspec import Struct

from kubeheft._errors import InputError
from kubeheft._project.files import walk_project
from kubeheft._project.reading import decode, read_source

_ALPHA = "ENABLE_CLIENT_GO_WATCH_LIST_ALPHA"
_SWITCH = rf"\b(?:(?:KUBE_FEATURE_)?WatchListClient|{_ALPHA})\b"
_ASSIGNED = r"""["']?[ \t]*[=:][ \t]*(.*)"""
_VALUE_KEY = r"""(?:^|[\s{,])["']?(?:value|enabled)["']?[ \t]*:[ \t]*(.*)"""
_NAME_KEY = r"""\bname["']?[ \t]*:[ \t]*["']?$"""
_LITERAL = r"""(?:!!str )?[\\"']*([\w.-]*)(?:$|[\\"',\s}\]])"""
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*|\{\{-?\s*/\*(?s:.*?)\*/\s*-?\}\}", re.M)
_DAEMON_SET = re.compile(r"""^kind:[ \t]*["']?DaemonSet\b""", re.M)
# What Go's strconv.ParseBool takes, and YAML's other spellings.
_BOOLEANS = dict.fromkeys(("true", "t", "1", "yes", "on"), True) | dict.fromkeys(
    ("false", "f", "0", "no", "off"), False
)


class Switch(Struct, frozen=True):
    path: str
    line: int
    enabled: bool | None  # None when the value is filled in later
    alpha: bool = False  # the variable that client-go read before it had feature gates


@cache
def watch_list_switches(root: Path) -> tuple[Switch, ...]:
    return tuple(switch for path, text in _of_interest(root) for switch in _switches(path, text))


def daemon_sets(root: Path) -> tuple[str, ...]:
    """The manifests that define a DaemonSet."""
    return tuple(path for path, text in _of_interest(root) if _DAEMON_SET.search(text))


@cache
def _of_interest(root: Path) -> list[tuple[str, str]]:
    """Paths with their text, less its comments. Generated definitions run to many megabytes, so they are read once."""
    found = []
    for path in walk_project(root).manifests:
        try:
            data = read_source(path)
        except InputError:
            continue
        if b"\0" in data[:4]:  # UTF-16
            data = decode(data).encode()
        if any(word.encode() in data for word in ("WatchListClient", _ALPHA, "DaemonSet")):
            found.append((path, _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), decode(data))))
    return found


def _switches(path: str, text: str) -> Iterator[Switch]:
    lines = text.split("\n") if "WatchListClient" in text or _ALPHA in text else []
    for index, line in enumerate(lines):
        for mention in re.finditer(_SWITCH, line):
            before, after = line[: mention.start()], line[mention.end() :]
            if before.endswith(("$", "{", ".")):  # reads the variable or a chart value
                continue
            if assigned := re.match(_ASSIGNED, after):
                value: str | None = assigned[1]
            elif before.strip().upper() == "ENV":
                value = after.strip()
            elif re.search(_NAME_KEY, before):
                value = _value_beside(lines, index, mention.start())
            else:
                continue
            alpha = mention[0] == _ALPHA
            yield Switch(path, index + 1, _enabled(value, alpha), alpha)


def _value_beside(lines: list[str], index: int, column: int) -> str | None:
    """The `value` of the list item whose `name` stands at this place."""
    line = lines[index]
    if (opening := line.rfind("{", 0, column)) >= 0 and (found := re.search(_VALUE_KEY, line[opening:].split("}")[0])):
        return found[1]
    first = last = index
    while first > 0 and not lines[first].lstrip().startswith(("- ", "{")):
        first -= 1
    indent = len(line) - len(line.lstrip(" \t-"))
    while last + 1 < len(lines) and not lines[last + 1][:indent].strip():
        last += 1
    return next((found[1] for text in lines[first : last + 1] if (found := re.search(_VALUE_KEY, text))), None)


def _enabled(value: str | None, alpha: bool) -> bool | None:
    literal = re.match(_LITERAL, value) if value else None
    if not value or not literal or value.lstrip("\\\"'").startswith(("{", "$")):
        return None
    # The old variable is on for any text at all, even "false".
    return bool(literal[1]) if alpha else _BOOLEANS.get(literal[1].lower())
