"""`kubeheft explain`."""

import sys

import click

from kubeheft._cli.output import show
from kubeheft._report import rules
from kubeheft._report.terminal import Terminal
from kubeheft._run.selection import find_rule


@click.command("explain", short_help="Show one rule in full, or the table of all.")
@click.argument("rule", required=False)
def command(rule: str | None) -> None:
    """Explain RULE, given by code or name. With no RULE, list them all."""
    terminal = Terminal.of(sys.stdout)
    show(rules.table(terminal) if rule is None else rules.in_full(find_rule(rule), terminal))
