"""The command line. Each command is a module with a `command`, imported only when it is used."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

# What a shell reports for a program that SIGINT, SIGPIPE or SIGTERM ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141
_TERMINATED = 143
_UNTRUSTED = 2


class _Terminated(BaseException):
    """Unwinds the stack, so that draft files and temporary folders are removed."""


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


def main() -> int:
    try:
        signal.signal(signal.SIGTERM, _terminate)
        # A run builds many small objects that live to its end; the analysis collects between its units.
        gc.disable()
        # A stream that the caller closed is None.
        sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        from kubeheft._cli.group import run  # here, so that Ctrl-C is quiet during start-up too

        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except _Terminated:
        return _TERMINATED
    except MemoryError:
        print("error: ran out of memory", file=sys.stderr)
        return _UNTRUSTED
    except BrokenPipeError:
        _drop_output()
        return _PIPE_CLOSED
    except OSError as error:
        _drop_output()
        where = f"{error.filename!r}: " if error.filename else ""
        print(f"error: {where}{error.strerror or error}", file=sys.stderr)
        return _UNTRUSTED
    except Exception:
        import traceback

        traceback.print_exc()
        print("error: this is a fault in kubeheft; please report it with the lines above", file=sys.stderr)
        return _UNTRUSTED  # Python's own status, 1, would read as findings
    return status


def run_and_exit() -> NoReturn:
    """Spares the time that Python would take to free everything."""
    status = main()
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)


def _drop_output() -> None:
    """Python would try the failed write again as it exits, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
