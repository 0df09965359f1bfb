"""Read files that may be anything: pipes, devices, huge, or in an odd encoding."""

import os
import stat
from collections.abc import Callable
from typing import Any

import webencodings

from kubeheft._errors import InputError

SIZE_LIMIT = 32 * 1024 * 1024
TOO_LARGE = f"larger than the limit of {SIZE_LIMIT >> 20} MiB"
LEADS_OUT = "a link that leads out of the project"
_MOST_DOTS = 2000

Note = Callable[[str], None]  # hears of each path that something remembered rests on, before that is read


class Unreadable(InputError):
    def __init__(self, path: str | os.PathLike[str], reason: str) -> None:
        super().__init__(path, reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"{os.fspath(self.args[0])}: {self.reason}"


def is_inside(path: str, root: str) -> bool:
    """Git's own folder, which holds credentials, is no part of a project."""
    prefix = os.path.join(root, "")
    return os.path.join(path, "").startswith(prefix) and ".git" not in path[len(prefix) :].split(os.sep)


def read_bytes(path: str | os.PathLike[str], head: int | None = None, within: str | None = None) -> bytes:
    """All of a regular file, or its first `head` bytes. Never waits for a writer, or follows a link out of `within`."""
    try:
        if within and os.path.islink(path) and not is_inside(os.path.realpath(path), within):
            raise Unreadable(path, LEADS_OUT)
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(path, "not a regular file")
        if head is None and status.st_size > SIZE_LIMIT:
            raise Unreadable(path, TOO_LARGE)
        with open(path, "rb", buffering=0) as file:
            # With the size known, one read is enough as a rule, and a run reads thousands of files.
            data: bytes = file.read(status.st_size + 1 if head is None else head)
            return data if head is not None or len(data) == status.st_size else data + file.readall()
    except OSError as error:
        raise Unreadable(path, (error.strerror or "unreadable").lower()) from None


def decode(data: bytes) -> str:
    """Text with plain line ends. What matters in a manifest or a go.mod is ASCII, so a stray byte does no harm."""
    return _plain_line_ends(webencodings.decode(data, "utf-8")[0])


def read_stored(path: str | os.PathLike[str]) -> str:
    """The text of settings, a baseline or a profile. They hold users' paths, which must survive Latin-1 too."""
    from bs4 import UnicodeDammit  # too slow to import for the files that every run reads

    data = read_bytes(path) or b"\n"  # it logs a complaint about an empty one
    return _plain_line_ends(UnicodeDammit(data, user_encodings=["utf-8", "latin-1"]).unicode_markup or "")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError or RecursionError. The parser's time grows with the square of a dotted key's parts."""
    import tomllib

    for number, line in enumerate(text.split("\n"), 1):
        if line.count(".") > _MOST_DOTS:
            raise ValueError(f"line {number} has more than {_MOST_DOTS:,} dots")
    return tomllib.loads(text)


def as_saved(path: str, text: str) -> bytes:
    """The bytes of a file that another program has decoded. A Python file's coding line must stay true."""
    from io import BytesIO
    from tokenize import detect_encoding

    text = text.removeprefix("\ufeff")
    data = text.encode(errors="replace")
    is_python = path.endswith(".py") or "." not in os.path.basename(path)
    try:
        return text.encode(detect_encoding(BytesIO(data).readline)[0], "replace") if is_python else data
    except SyntaxError:
        return data


def _plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
