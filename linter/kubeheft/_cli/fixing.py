"""The three things that `check` does with fixes: apply them, show them, or filter standard input."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from kubeheft._cli.output import complain
from kubeheft._errors import InputError
from kubeheft._report.terminal import printable
from kubeheft._report.words import counted, relative
from kubeheft._run.check import Outcome

if TYPE_CHECKING:
    from kubeheft._fix import Rewrite


def apply(outcome: Outcome, unsafe: bool) -> tuple[int, bool]:
    """How many findings were fixed, and whether every file could be written."""
    from kubeheft._fix import write

    fixed, sound = 0, True
    for rewrite in _plan(outcome, {}, unsafe):
        try:
            write(rewrite)
            fixed += len(rewrite.fixed)
        except InputError as error:
            complain("error", str(error))
            sound = False
    return fixed, sound


def preview(outcome: Outcome, unsaved: dict[Path, bytes], unsafe: bool) -> bool:
    """Whether anything would change."""
    from kubeheft._fix import diff

    rewrites = _plan(outcome, unsaved, unsafe)
    patch = "".join(diff(rewrite, printable(relative(rewrite.path))) for rewrite in rewrites)
    if sys.stdout.isatty():
        patch = "\n".join(printable(line.rstrip("\r").expandtabs(4)) for line in patch.split("\n"))
    sys.stdout.buffer.write(patch.encode(errors="surrogateescape"))
    fixes = counted(sum(len(rewrite.fixed) for rewrite in rewrites), "finding")
    held_back = 0 if unsafe else sum(1 for finding in outcome.findings if finding.fix and not finding.fix.safe)
    more = f"; {held_back:,} more with --unsafe-fixes" if held_back else ""
    complain("note", f"would fix {fixes} in {counted(len(rewrites), 'file')}{more}")
    return bool(rewrites)


def filter_input(outcome: Outcome, unsaved: dict[Path, bytes], unsafe: bool) -> dict[Path, bytes]:
    """Print the fixed text, as an editor expects, and return it."""
    [(path, data)] = unsaved.items()
    after = next((rewrite.after for rewrite in _plan(outcome, unsaved, unsafe)), data)
    sys.stdout.buffer.write(after)
    return {path: after}


def _plan(outcome: Outcome, unsaved: dict[Path, bytes], unsafe: bool) -> list["Rewrite"]:
    """An option may be written in a file other than the call's; only the files that were checked are changed."""
    from kubeheft._fix import plan_fixes

    checked = set(outcome.survey.files)
    findings = [finding for finding in outcome.findings if finding.fix and finding.fix.place.path in checked]
    locate = outcome.survey.workspace.locate
    return plan_fixes(findings, unsafe, {str(locate(path)): data for path, data in unsaved.items()})
