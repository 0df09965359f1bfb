"""`--output-file`: what a command would print goes to a file, once the command has finished."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import redirect_stdout, suppress
from functools import wraps
from typing import Any

import click

from kubeheft._cli import completers
from kubeheft._errors import InputError
from kubeheft._project.kinds import is_named_as_input
from kubeheft._project.listing import kind_of
from kubeheft._project.reading import LEADS_OUT, Unreadable, decode, read_bytes
from kubeheft._project.workspace import Workspace
from kubeheft._project.writing import write_atomically

_NAME_OTHER_FILES = ("logs", "baseline", "new_baseline", "config", "cluster", "paths")
# A baseline, a cluster profile or a manifest in JSON may have any name, even that of a report.
_STORED = re.compile(r'"known"\s*:\s*\[|"apiVersion"\s*:|^\s*(?:\[resources\.|nodes *= *[\d_]+ *$)', re.M)


def output_file_option(command: Callable[..., int]) -> Callable[..., int]:
    @click.option(
        "--output-file",
        "-o",
        metavar="FILE",
        help="Write the report here, with no colour.",
        shell_complete=completers.paths,
    )
    @wraps(command)
    def redirected(output_file: str | None, **parameters: Any) -> int:
        if output_file is None:
            return command(**parameters)
        if not output_file:
            raise click.UsageError("The output file's name is empty.")
        if output_file != "-" and (obstacle := _obstacle(output_file, parameters)):  # before a long run, or --fix
            raise InputError(f"{output_file}: cannot be written: {obstacle}")
        report = io.BytesIO()
        text = io.TextIOWrapper(report, "utf-8", "backslashreplace", write_through=True)
        with redirect_stdout(text):
            status = command(**parameters)
        try:
            _write(output_file, report.getvalue())
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(f"{output_file}: cannot be written: {error.strerror}") from None
        return status

    return redirected


def _obstacle(name: str, parameters: Mapping[str, Any]) -> str | None:
    path = os.path.realpath(name)
    if os.path.isdir(path) or name.endswith(os.sep):
        return "it is a folder"
    if Workspace().leads_out(name) and _descriptor(name) is None:
        return f"it is behind {LEADS_OUT}"
    if _is_stream(name):
        return None
    if ".git" in path.split(os.sep):
        return "it is in Git's own folder"
    if path in map(os.path.realpath, _other_files(parameters)) or _is_log(path, parameters.get("logs", ())):
        return "the command uses that file for something else"
    if os.path.exists(path) and _may_be_input(path):
        return "it holds source code, a manifest or settings"
    if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        return "it is read-only"
    folder = os.path.dirname(path)
    return None if os.path.isdir(folder) and os.access(folder, os.W_OK) else "its folder is missing or read-only"


def _is_log(path: str, logs: Iterable[str]) -> bool:
    """Whether the file lies in a folder of logs, is linked from one, or is standard input."""
    with suppress(OSError):
        for log in logs if os.path.exists(path) else ():
            below = (os.path.join(folder, name) for folder, _, names in os.walk(log) for name in names)
            if os.path.samestat(os.stat(path), os.fstat(0)) if log == "-" else path in map(os.path.realpath, below):
                return True
    return False


def _may_be_input(path: str) -> bool:
    """Whether some run of kubeheft would read the file, be it this one or not."""
    if is_named_as_input(path) or kind_of(path, os.path.dirname(path)) in ("sources", "scripts"):
        return True
    try:
        return bool(_STORED.search(decode(read_bytes(path))))
    except Unreadable:
        return False


def _other_files(parameters: Mapping[str, Any]) -> Iterator[str]:
    for value in filter(None, map(parameters.get, _NAME_OTHER_FILES)):
        yield from [value] if isinstance(value, str) else map(str, value)


def _write(name: str, data: bytes) -> None:
    if name == "-":
        sys.stdout.buffer.write(data)
    elif _is_stream(name):
        descriptor = _descriptor(name)
        with open(name if descriptor is None else os.dup(descriptor), "wb") as stream:
            stream.write(data)
    else:
        write_atomically(name, data)


def _is_stream(name: str) -> bool:
    """Whether it is a device, a pipe or an open descriptor. Replacing one would lose the report, or worse."""
    return os.path.exists(name) and (not os.path.isfile(name) or _descriptor(name) is not None)


def _descriptor(name: str) -> int | None:
    """The descriptor behind a name such as /dev/stdout. Opening it anew would empty a log that it appends to."""
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", name)
    for descriptor in [int(numbered[1])] if numbered else [1, 2]:
        with suppress(OSError):
            if os.path.samestat(os.stat(name), os.fstat(descriptor)):
                return descriptor
    return None
