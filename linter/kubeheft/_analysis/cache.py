"""Keeps plain data on disk for one version of the code. An entry is a file to which any process may add parts."""

import os
import re
import sys
import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

from kubeheft import __version__, _syntax
from kubeheft._analysis.records import Records

T = TypeVar("T")

_ENTRY = r"[0-9a-f]{40}\.(go|python|words)\.msgpack"
_DAY = 86_400
_KEPT_DAYS = 30


class CacheEntry:
    """One file of the cache. Failing to read or write it is no error. With no folder, it holds nothing."""

    def __init__(self, folder: str | None, digest: str, kind: str) -> None:
        name = f"{digest}.{kind}.msgpack"
        self._path = folder and f"{folder}/{name}"
        self._seen = 0  # bytes of the file
        self._records = Records(name)

    def read(self, part: int, shape: type[T]) -> T | None:
        if part not in self._records:
            self._catch_up()
        if part not in self._records:
            return None
        if (value := self._records.pop(part, shape)) is None:
            self.clear()
        return value

    def _catch_up(self) -> None:
        """Takes in the records that were added since the last look."""
        with suppress(OSError):
            if not self._path or os.stat(self._path).st_size == self._seen:
                return
            with open(self._path, "rb", buffering=0) as file:
                file.seek(self._seen)
                self._records.take_in(added := file.readall())
            self._seen += len(added)
            if not added or self._records.unfinished:
                self.clear()  # what is added after a spoilt record would never be found

    def add(self, part: int, value: object) -> None:
        if self._path:
            with suppress(OSError), open(self._path, "ab", buffering=0) as file:
                written = file.write(self._records.pack(part, value))
                self._seen += written if file.tell() == self._seen + written else 0

    def clear(self) -> None:
        self._seen = 0
        self._records.unfinished.clear()
        if self._path:
            with suppress(OSError):
                os.unlink(self._path)


def digest_of(data: bytes) -> str:
    return blake2b(data, digest_size=20).hexdigest()


def open_cache() -> str | None:
    """The folder for this version's entries, if it can be had."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    top = os.environ.get("KUBEHEFT_CACHE_DIR") or f"{user_cache}/kubeheft"
    folder = os.path.join(top, f"{__version__}-{_lowering_code()}")
    with suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        _prune(top)
    return folder if os.path.isdir(folder) else None


def _lowering_code() -> str:
    """A digest of the code that lowers source, as an install from git changes without a new version number."""
    code = blake2b(f"{sys.version_info[:2]} {sys.byteorder}".encode(), digest_size=6)
    for module in sorted(Path(_syntax.__file__).parent.glob("*.py")):
        code.update(module.read_bytes())
    return code.hexdigest()


def _prune(top: str) -> None:
    """At most once a day, removes the entries that were written long ago, those of other versions included."""
    stamp, now = Path(top, "pruned"), time.time()
    if stamp.exists() and now - stamp.stat().st_mtime < _DAY:
        return
    stamp.touch()
    for entry in Path(top).glob("*-*/*.*.msgpack"):
        if re.fullmatch(_ENTRY, entry.name) and now - entry.stat().st_mtime > _KEPT_DAYS * _DAY:
            entry.unlink()
