"""Lowers files, and keeps their trees on disk under a hash of their content and of the code that lowered them."""

import os
import re
import sys
import time
import zlib
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path

import msgspec

from kubeheft import __version__
from kubeheft._syntax import tree
from kubeheft._syntax.source import Source
from kubeheft._syntax.tree import Function, Module, Statement

_CHECKSUM_BYTES = 4
_ENTRY = re.compile(r"[0-9a-f]{40}\.(go|python)\.msgpack(\.\d+)?")
_DAY = 86_400
_KEPT_DAYS = 30


class Lowerer:
    def __init__(self, use_cache: bool) -> None:
        self._folder = _folder() if use_cache else None
        self._modules: dict[Source, Module] = {}
        self._changed: dict[Source, None] = {}

    def file(self, source: Source) -> Module:
        module = self._load(source)
        if module is None:
            if source.language == "go":
                from kubeheft._syntax.go import lower_file
            else:
                from kubeheft._syntax.python import lower_file
            module = lower_file(source)
            self._changed[source] = None
        self._modules[source] = module
        return module

    def body(self, source: Source, function: Function) -> list[Statement]:
        from kubeheft._syntax.go import lower_body

        function.body = lower_body(source, function)
        self._changed[source] = None
        return function.body

    def save(self) -> None:
        """A cache that cannot be written is no error."""
        with suppress(OSError):
            for source in self._changed if self._folder else ():
                path, packed = self._path(source), msgspec.msgpack.encode(self._modules[source])
                os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
                with open(draft := f"{path}.{os.getpid()}", "wb") as file:
                    file.write(_checksum(path, packed) + packed)
                os.replace(draft, path)
            if self._folder and self._changed:
                _prune(os.path.dirname(self._folder))
        self._changed.clear()

    def _load(self, source: Source) -> Module | None:
        if self._folder:
            with suppress(OSError, msgspec.MsgspecError), open(path := self._path(source), "rb") as file:
                checksum, packed = file.read(_CHECKSUM_BYTES), file.read()
                return _decoder().decode(packed) if checksum == _checksum(path, packed) else None
        return None

    def _path(self, source: Source) -> str:
        return f"{self._folder}/{blake2b(source.data, digest_size=20).hexdigest()}.{source.language}.msgpack"


def _prune(cache: str) -> None:
    """At most once a day, removes the entries that were written long ago, those of other versions included."""
    stamp, now = Path(cache, "pruned"), time.time()
    if stamp.exists() and now - stamp.stat().st_mtime < _DAY:
        return
    stamp.touch()
    for entry in Path(cache).glob("*-*/*.*.msgpack*"):
        if _ENTRY.fullmatch(entry.name) and now - entry.stat().st_mtime > _KEPT_DAYS * _DAY:
            entry.unlink()


def _checksum(path: str, packed: bytes) -> bytes:
    return zlib.crc32(packed, zlib.crc32(os.path.basename(path).encode())).to_bytes(_CHECKSUM_BYTES)


@cache
def _decoder() -> msgspec.msgpack.Decoder[Module]:
    return msgspec.msgpack.Decoder(Module)


def _folder() -> str:
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    # An install from git changes without a new version number, so the lowering code itself is part of the key.
    code = blake2b(str(sys.version_info[:2]).encode(), digest_size=6)
    syntax = os.path.dirname(tree.__file__)
    for name in sorted(name for name in os.listdir(syntax) if name.endswith(".py")):
        with open(os.path.join(syntax, name), "rb") as file:
            code.update(file.read())
    return os.path.join(
        os.environ.get("KUBEHEFT_CACHE_DIR") or f"{user_cache}/kubeheft", f"{__version__}-{code.hexdigest()}"
    )
