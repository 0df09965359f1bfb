"""`kubeheft semgrep-rules`."""

from pathlib import Path

import click

from kubeheft._cli.output import show


@click.command("semgrep-rules", short_help="Print the folder that holds the semgrep packs.")
def command() -> None:
    """Print the folder of the semgrep packs, for `semgrep -c "$(kubeheft semgrep-rules)"`."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "semgrep_rules"
    show([str(installed if installed.is_dir() else package.parents[1] / "rules")])  # the latter in a checkout
