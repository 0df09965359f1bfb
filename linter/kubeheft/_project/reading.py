"""Read files that may be anything: pipes, devices, huge, or in an odd encoding."""

import codecs
import os
import stat

from kubeheft._errors import InputError

SIZE_LIMIT = 32 * 1024 * 1024
TOO_LARGE = f"larger than the limit of {SIZE_LIMIT >> 20} MiB"


class Unreadable(InputError):
    def __init__(self, path: str | os.PathLike[str], reason: str) -> None:
        super().__init__(path, reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"{os.fspath(self.args[0])}: {self.reason}"


def read_source(path: str | os.PathLike[str], head: int | None = None) -> bytes:
    """All of a regular file, or its first `head` bytes. Never waits for a writer."""
    try:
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


def read_text(path: str | os.PathLike[str]) -> str:
    return decode(read_source(path))


def decode(data: bytes) -> str:
    """Text with plain line ends, from UTF-8, from UTF-16 with a byte order mark, or else from Latin-1."""
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.removeprefix(codecs.BOM_UTF8).decode("latin-1")
    return text.replace("\r\n", "\n").replace("\r", "\n")
