"""Replaces a file in one step, so that a failure leaves the old one whole."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replaces a file's contents, keeping its mode and owner, and writing through a link. Raises OSError."""
    target = Path(os.path.realpath(path))
    old = target.stat() if target.exists() else None
    draft = target.with_name(f".kubeheft-{os.urandom(6).hex()}")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        descriptor = os.open(draft, flags, 0o600 if old else 0o666)
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if old:
            with suppress(PermissionError, AttributeError):
                os.chown(draft, old.st_uid, old.st_gid)
            os.chmod(draft, stat.S_IMODE(old.st_mode))
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def create(path: Path, data: bytes) -> None:
    """Writes a file whose name is free, and leaves none if that fails. Raises OSError."""
    path.touch(exist_ok=False)
    try:
        write_atomically(path, data)
    except BaseException:
        path.unlink()
        raise
