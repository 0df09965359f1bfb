"""`kubeheft cost`."""

import sys
from pathlib import Path
from typing import Any

import click

from kubeheft._cli.options import format_option, source_options, target_options
from kubeheft._cli.output import CLEAN, UNTRUSTED, report_gaps, show
from kubeheft._cli.progress import progress_bar
from kubeheft._report import costs
from kubeheft._report.json import cost_json
from kubeheft._report.terminal import Terminal
from kubeheft._run.fleet import price_starts
from kubeheft._run.inventory import take_inventory
from kubeheft._run.settings import Flags
from kubeheft._server import parse_bytes


@click.command("cost", short_help="Price every request and informer in the code.")
@format_option("text", "json", "markdown")
@target_options
@click.option("--apiserver-memory", metavar="SIZE", help="Such as 32Gi: tells how many replicas may start together.")
@source_options
def command(paths: list[Path], form: str, apiserver_memory: str | None, **settings: Any) -> int:
    """List every request and informer in each PATH, flagged or not, dearest first."""
    memory = None if apiserver_memory is None else parse_bytes(apiserver_memory)
    with progress_bar("Reading") as progress:
        inventory = take_inventory(paths, Flags(**settings), progress=progress)
    starts = price_starts(inventory, memory)
    if form == "json":
        sys.stdout.write(cost_json(inventory, starts))
    elif form == "markdown":
        show(costs.markdown(inventory, starts))
    else:
        show(costs.text(inventory, starts, Terminal.of(sys.stdout)))
    report_gaps(inventory.survey)
    return UNTRUSTED if inventory.survey.skipped else CLEAN
