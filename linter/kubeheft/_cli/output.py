"""Results go to standard output, and everything else to standard error."""

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from kubeheft._report.terminal import Terminal, printable

if TYPE_CHECKING:
    from kubeheft._server import Target

CLEAN, FINDINGS, UNTRUSTED = 0, 1, 2


def show(lines: Iterable[str]) -> None:
    sys.stdout.write("".join(f"{line}\n" for line in lines))


def complain(level: str, message: str) -> None:
    sys.stdout.flush()
    here = os.path.join(os.getcwd(), "")
    message = message.removeprefix(here)
    print(f"{Terminal.of(sys.stderr).paint(level, level)}: {printable(message)}", file=sys.stderr)


def report_newer_releases(targets: Iterable["Target"]) -> None:
    from kubeheft._server.versions import newer_than_known

    if warning := newer_than_known(server for target in targets for server in target.servers):
        complain("warning", warning)
