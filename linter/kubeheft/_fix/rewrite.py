"""A file's old and new contents: showing the change, and making it."""

import difflib
import io
import os
import tokenize
from codecs import BOM_UTF8
from pathlib import Path

from msgspec import Struct

from kubeheft._errors import InputError
from kubeheft._findings import Finding
from kubeheft._project.writing import write_atomically


class Rewrite(Struct, frozen=True):
    path: str
    before: bytes
    after: bytes
    fixed: tuple[Finding, ...]


def encoding_of(path: str, data: bytes) -> str:
    """The codec that gives the file's text with no BOM, and puts the BOM back."""
    if path.endswith(".go"):
        return "utf-8-sig" if data.startswith(BOM_UTF8) else "utf-8"
    return tokenize.detect_encoding(io.BytesIO(data).readline)[0]


def diff(rewrite: Rewrite, shown_path: str) -> str:
    """A unified diff, with the file's own line ends."""
    encoding = encoding_of(rewrite.path, rewrite.before).removesuffix("-sig")
    before, after = (
        [line.decode(encoding, "replace") for line in io.BytesIO(data)] for data in (rewrite.before, rewrite.after)
    )
    lines = difflib.unified_diff(before, after, f"a/{shown_path}", f"b/{shown_path}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def write(rewrite: Rewrite) -> None:
    """Replaces the file in one step, so that a crash or a full disk leaves the old one whole."""
    path = Path(rewrite.path).resolve()  # a symbolic link stays one
    try:
        if path.read_bytes() != rewrite.before:
            raise InputError(f"{rewrite.path}: changed while it was being checked, so it was not fixed")
        status = path.stat()
        if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
            raise InputError(f"{rewrite.path}: is read-only, so it was not fixed")
        write_atomically(path, rewrite.after)
    except OSError as error:
        raise InputError(f"{rewrite.path}: cannot be fixed: {error.strerror}") from error
