"""Results go to standard output, and everything else to standard error."""

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from kubeheft._report.terminal import Terminal, printable

if TYPE_CHECKING:
    from kubeheft._run.survey import Survey

CLEAN, FINDINGS, UNTRUSTED = 0, 1, 2


def show(lines: Iterable[str]) -> None:
    sys.stdout.write("".join(f"{line}\n" for line in lines))


def complain(level: str, message: str) -> None:
    sys.stdout.flush()
    here = os.path.join(os.getcwd(), "")
    message = message.removeprefix(here)
    print(f"{Terminal.of(sys.stderr).paint(level, level)}: {printable(message)}", file=sys.stderr)


def report_gaps(survey: "Survey") -> None:
    from kubeheft._report.remarks import not_checked, not_read, nothing_checked

    for problem in not_checked(survey):
        complain("error", problem)
    for problem in not_read(survey):
        complain("warning", problem)
    if warning := nothing_checked(survey):
        complain("warning", warning)
