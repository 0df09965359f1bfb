"""`--output-file`: what a command would print goes to a file, once the command has finished."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout, suppress
from functools import wraps
from typing import Any

import click

from kubeheft._cli import completers
from kubeheft._errors import InputError
from kubeheft._project.kinds import SOURCE_SUFFIXES
from kubeheft._project.writing import write_atomically
from kubeheft._run.config import FILE_NAMES

_NAME_OTHER_FILES = ("logs", "baseline", "new_baseline", "config", "cluster", "paths")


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
    if _is_stream(name):
        return None
    if path in map(os.path.realpath, _other_files(parameters)):
        return "the command uses that file for something else"
    if os.path.exists(path) and (path.endswith(SOURCE_SUFFIXES) or os.path.basename(path) in FILE_NAMES):
        return "it holds source code or settings"
    if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        return "it is read-only"
    folder = os.path.dirname(path)
    return None if os.path.isdir(folder) and os.access(folder, os.W_OK) else "its folder is missing or read-only"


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
