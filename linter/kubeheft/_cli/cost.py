"""`kubeheft cost`."""

import sys
from pathlib import Path
from typing import Any

import click

from kubeheft._cli.gaps import report_gaps, report_pricing_settings
from kubeheft._cli.options import format_option, html_report, server_options, source_options, target_options
from kubeheft._cli.output import CLEAN, UNTRUSTED, show
from kubeheft._cli.output_file import output_file_option
from kubeheft._cli.progress import progress_bar
from kubeheft._project.workspace import Workspace
from kubeheft._report import costs
from kubeheft._report.json import cost_json
from kubeheft._report.terminal import Terminal
from kubeheft._run.components import price_starts
from kubeheft._run.hidden import hidden_files
from kubeheft._run.inventory import take_inventory
from kubeheft._run.programs import price_programs
from kubeheft._settings.resolver import Flags


@click.command("cost", short_help="Price every request and informer in the code.")
@format_option("text", "json", "markdown", "html")
@output_file_option
@target_options
@server_options
@click.option("--program", "programs", multiple=True, metavar="NAME", help="Only this program. May be repeated.")
@click.option("--all", "unfolded", is_flag=True, help="Show the cheap and cached requests too.")
@source_options
def command(paths: list[Path], form: str, programs: tuple[str, ...], unfolded: bool, **settings: Any) -> int:
    """Show the load of each program in PATH, and then its requests and informers, flagged or not, dearest first."""
    html = html_report() if form == "html" else None
    with progress_bar("Reading") as progress:
        inventory = take_inventory(Workspace(), paths, Flags(**settings), programs=programs, progress=progress)
    rows, hidden = price_programs(inventory), list(hidden_files(inventory.survey))
    if html:
        html.write(html.cost_page(inventory, rows))
    elif form == "json":
        sys.stdout.write(cost_json(inventory, rows, price_starts(inventory), hidden))
    elif form == "markdown":
        show(costs.markdown(inventory, rows))
    else:
        show(costs.text(inventory, rows, Terminal.of(sys.stdout), unfolded))
    report_gaps(inventory.survey, hidden)
    report_pricing_settings(inventory.survey.resolver)
    return CLEAN if inventory.survey.is_trusted else UNTRUSTED
