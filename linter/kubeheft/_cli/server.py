"""`kubeheft server`."""

import sys
from typing import Any

import click

from kubeheft._cli.options import SEVERITY, require_extra, selection_options, server_options, target_options
from kubeheft._findings import Severity
from kubeheft._project.workspace import Workspace
from kubeheft._settings.resolver import Flags, Resolver


@click.command("server", short_help="Run the language server.")
@selection_options
@click.option("--min-severity", type=SEVERITY, default="note", help="Leave out milder findings.")
@target_options
@server_options
@click.option("--include-tests", is_flag=True, help="Check test code too.")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors add it
def command(min_severity: Severity, **settings: Any) -> int:
    """Serve an editor on standard input and output: findings as you type, prices on hover, and fixes."""
    require_extra("server", "lsp", "pygls")
    flags = Flags(**settings, cache=True)
    Resolver(Workspace(), flags)  # so that a bad flag is told before the editor waits for an answer
    if sys.stdin is None:
        raise click.UsageError("Standard input is closed.")
    from kubeheft._lsp.server import serve

    return 0 if serve(flags, min_severity) else 1
