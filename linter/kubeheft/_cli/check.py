"""`kubeheft check`."""

import sys
from pathlib import Path
from typing import Any

import click

from kubeheft._cli import completers, fixing
from kubeheft._cli.gaps import report_gaps
from kubeheft._cli.options import (
    SEVERITY,
    format_option,
    refuse_second_reader,
    rule_options,
    server_options,
    source_options,
    target_options,
)
from kubeheft._cli.output import CLEAN, FINDINGS, UNTRUSTED, complain, show
from kubeheft._cli.output_file import output_file_option
from kubeheft._cli.progress import progress_bar
from kubeheft._errors import InputError
from kubeheft._findings import Severity
from kubeheft._project.reading import SIZE_LIMIT, TOO_LARGE
from kubeheft._project.workspace import Workspace
from kubeheft._report import text
from kubeheft._report.terminal import Terminal, printable
from kubeheft._report.words import counted
from kubeheft._run.check import Outcome, check
from kubeheft._settings.resolver import Flags

_STDIN = Path("-")


@click.command("check", short_help="Lint Go and Python code.")
@format_option("text", "concise", "json", "sarif", "github", "gitlab")
@output_file_option
@rule_options
@click.option(
    "--min-severity",
    type=SEVERITY,
    help="Leave out milder findings, unless they fail the run. With `note`, text shows notes in full.",
)
@click.option("--statistics", is_flag=True, help="Count the findings of each rule, in place of listing them.")
@click.option("--show-settings", is_flag=True, help="Show the settings for each PATH, and check nothing.")
@target_options
@server_options
@click.option(
    "--baseline", metavar="FILE", help="Hide the findings that this file lists.", shell_complete=completers.paths
)
@click.option("--no-baseline", is_flag=True, help="Show the findings that a baseline would hide.")
@click.option(
    "--write-baseline",
    "new_baseline",
    metavar="FILE",
    help="Record today's findings, and exit 0. `-` prints them.",
    shell_complete=completers.paths,
)
@click.option("--fix", is_flag=True, help="Apply the fixes that keep the code's meaning.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff, add those that may change behaviour.")
@click.option("--diff", is_flag=True, help="Print the fixes as a diff and change nothing.")
@click.option(
    "--stdin-filename", metavar="PATH", help="The file that standard input stands for.", shell_complete=completers.paths
)
@source_options
def command(
    paths: list[Path],
    form: str,
    min_severity: Severity | None,
    statistics: bool,
    show_settings: bool,
    exit_zero: bool,
    no_baseline: bool,
    new_baseline: str | None,
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    stdin_filename: str | None,
    **settings: Any,
) -> int:
    """Lint the Go and Python code in each PATH (default: the working directory; `-` is standard input).

    Exits 0 when nothing reaches --fail-on, 1 when something does, and 2 when the run cannot be trusted.
    """
    if new_baseline is not None and (fix or diff or stdin_filename):
        raise click.UsageError("--write-baseline does not go with --fix, --diff or standard input.")
    if "" in (new_baseline, settings["baseline"]):
        raise click.UsageError("The baseline's name is empty.")
    flags, is_recording = Flags(**settings), new_baseline is not None
    if statistics and (diff or is_recording or (fix and stdin_filename)):
        raise click.UsageError("--statistics does not go with --diff, --write-baseline or --fix of standard input.")
    if show_settings and (statistics or fix or diff or is_recording or stdin_filename):
        raise click.UsageError("--show-settings checks nothing, so it takes no other action and no standard input.")
    if (statistics or show_settings) and form not in ("text", "concise", "json"):
        raise click.UsageError(f"{'--statistics' if statistics else '--show-settings'} prints text or json only.")
    if show_settings:
        return _show_settings(paths, flags, form, use_baseline=not no_baseline)
    if stdin_filename:
        refuse_second_reader(flags.piped)
    unsaved = _standard_input(paths, stdin_filename)

    def run(texts: dict[Path, bytes]) -> Outcome:
        with progress_bar("Checking") as progress:
            workspace = Workspace().with_unsaved(texts)
            return check(
                workspace,
                list(texts) or paths,
                flags,
                progress=progress,
                use_baseline=not (no_baseline or is_recording),
                looks_beyond=not is_recording,
            )

    outcome, fixed, sound = run(unsaved), 0, True
    if new_baseline is not None:
        return _record(outcome, new_baseline)
    if diff:
        failed = fixing.preview(outcome, unsaved, unsafe_fixes)
    elif fix and unsaved:
        failed = run(fixing.filter_input(outcome, unsaved, unsafe_fixes)).fails
    else:
        if fix:
            fixed, sound = fixing.apply(outcome, unsafe_fixes)
            outcome = run({}) if fixed else outcome
        elif unsafe_fixes:
            complain("warning", "--unsafe-fixes changes nothing without --fix or --diff")
        shown = outcome.at_least(min_severity) if min_severity else outcome
        if statistics:
            _count(shown, form, fixed)
        else:
            _report(shown, form, fixed, whole_notes=min_severity == "note")
        failed = outcome.fails
    for path, hint in outcome.hints:
        complain("note", f"{path}: {hint}; write it again with --write-baseline")
    report_gaps(outcome.survey, outcome.hidden)
    if not outcome.survey.is_trusted or not sound:
        return UNTRUSTED
    return FINDINGS if failed and not exit_zero else CLEAN


def _standard_input(paths: list[Path], name: str | None) -> dict[Path, bytes]:
    if name is None and _STDIN not in paths:
        return {}
    if not name:
        raise click.UsageError("`-` needs --stdin-filename, which tells the language and the project.")
    if paths not in ([_STDIN], [Path()]):
        raise click.UsageError("Standard input does not go with other paths.")
    if sys.stdin is None:
        raise InputError(f"{name}: standard input is closed")
    data = sys.stdin.buffer.read(SIZE_LIMIT + 1)
    if len(data) > SIZE_LIMIT:
        raise InputError(f"{name}: {TOO_LARGE}")
    return {Path(name): data}


def _record(outcome: Outcome, name: str) -> int:
    from kubeheft._run.baseline.file import encode_baseline
    from kubeheft._run.baseline.recording import baseline_of, write_baseline

    if name == "-":
        sys.stdout.buffer.write(encode_baseline(baseline_of(outcome.survey, outcome.findings)))
    else:
        count = write_baseline(outcome.survey, Path(name), outcome.findings)
        show([printable(f"Wrote {counted(count, 'finding')} to {name}.")])
    report_gaps(outcome.survey)
    return CLEAN if outcome.survey.is_trusted else UNTRUSTED


def _show_settings(paths: list[Path], flags: Flags, form: str, use_baseline: bool) -> int:
    from kubeheft._report.settings import settings_json, settings_text
    from kubeheft._run.effective_settings import effective_settings

    found = effective_settings(Workspace(), paths, flags, use_baseline)
    if form == "json":
        sys.stdout.write(settings_json(found))
    else:
        show(settings_text(found, Terminal.of(sys.stdout)))
    return CLEAN


def _count(outcome: Outcome, form: str, fixed: int) -> None:
    from kubeheft._report.statistics import statistics_json, statistics_text

    terminal = Terminal.of(sys.stdout)
    if form == "json":
        sys.stdout.write(statistics_json(outcome))
    else:
        show([*statistics_text(outcome, terminal), *text.summary(outcome, terminal, fixed)[:1]])


def _report(outcome: Outcome, form: str, fixed: int, whole_notes: bool) -> None:
    terminal = Terminal.of(sys.stdout)
    if form == "text":
        show([*text.text(outcome, terminal, whole_notes), *text.summary(outcome, terminal, fixed)])
    elif form == "concise":
        show([*text.concise(outcome, terminal), *text.summary(outcome, terminal, fixed)[:1]])
    elif form == "json":
        from kubeheft._report.json import check_json

        sys.stdout.write(check_json(outcome))
    elif form == "sarif":
        from kubeheft._report.sarif import sarif

        sys.stdout.write(sarif(outcome))
    else:
        from kubeheft._report.review import github, gitlab

        sys.stdout.write(github(outcome) if form == "github" else gitlab(outcome))
