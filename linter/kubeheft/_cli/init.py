"""`kubeheft init`."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from kubeheft._cli import completers
from kubeheft._cli.gaps import report_gaps
from kubeheft._cli.options import analysis_options
from kubeheft._cli.output import CLEAN, UNTRUSTED, complain, show
from kubeheft._cli.progress import progress_bar
from kubeheft._errors import InputError
from kubeheft._project.workspace import Workspace
from kubeheft._report.first_settings import first_settings
from kubeheft._report.terminal import printable
from kubeheft._report.words import counted, relative
from kubeheft._run.init.files import BASELINE_NAME, SETTINGS_NAME, write_settings, write_with_baseline
from kubeheft._run.init.overview import Overview, look_over
from kubeheft._settings.resolver import Flags


@click.command("init", short_help="Write a first kubeheft.toml, and offer a baseline.")
@click.argument("path", default=".", shell_complete=completers.folders)
@click.option(
    "--baseline/--no-baseline",
    "wants_baseline",
    default=None,
    help="Whether to record today's findings, so that only new ones fail. Default: ask, on a terminal.",
)
@analysis_options
def command(path: str, wants_baseline: bool | None, **settings: Any) -> int:
    """Write a commented kubeheft.toml in the folder PATH (default: the working directory), with the programs,
    workloads and versions that are found there. It replaces no file."""
    if not path:
        raise click.UsageError("A path is empty.")
    flags, baseline = Flags(**settings), os.path.join(path, BASELINE_NAME)
    has_baseline = os.path.lexists(baseline)
    if wants_baseline and has_baseline:
        raise InputError(f"{relative(baseline)}: exists, so nothing was written; leave out --baseline")
    with progress_bar("Reading") as progress:
        found = look_over(Workspace(), Path(path), flags, progress)
    report_gaps(found.survey)
    if found.findings and not has_baseline and wants_baseline is None:
        wants_baseline = _ask(found.findings)

    told = [f"Wrote {relative(os.path.join(path, SETTINGS_NAME))}, with {_contents(found)}."]
    if found.findings and wants_baseline:
        with progress_bar("Recording") as progress:
            count = write_with_baseline(found.folder, first_settings(found, with_baseline=True), flags, progress)
        told.append(f"Wrote {counted(count, 'finding')} to {relative(baseline)}. Only new or worse ones will fail.")
    else:
        write_settings(found.folder, first_settings(found, with_baseline=False))
        if has_baseline:
            told.append(f"Left {relative(baseline)} as it is. To use it, turn on `baseline` in the settings.")
        elif not found.findings:
            told.append("There are no findings to put in a baseline.")
        elif wants_baseline is None:
            told += _baseline_hint(found.findings, relative(path), relative(baseline))
    show(map(printable, told))
    if _has_moved_root(found):
        complain("note", "with no repository around it, this folder is now the project's root, so results may differ")
    return UNTRUSTED if found.survey.skipped else CLEAN


def _ask(findings: int) -> bool | None:
    """None where there is nobody to ask."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return None
    try:
        question = f"Record {counted(findings, 'finding')} in {BASELINE_NAME}, so that only new or worse ones fail?"
        return click.confirm(question, err=True)
    except click.Abort:
        print(file=sys.stderr)
        raise KeyboardInterrupt from None


def _contents(found: Overview) -> str:
    workloads = {workload for each in (*found.programs.values(), found.other_workloads) for workload in each}
    return f"{counted(len(found.programs), 'program')} and {counted(len(workloads), 'workload')}"


def _baseline_hint(findings: int, path: str, baseline: str) -> list[str]:
    return [
        f"A check gives {counted(findings, 'finding')}. To fail only on new ones, turn on `baseline` there and run:",
        f"    kubeheft check {shlex.quote(path)} --write-baseline {shlex.quote(baseline)}",
    ]


def _has_moved_root(found: Overview) -> bool:
    return set(map(Workspace().root_of, found.survey.files)) != found.survey.roots
