"""`kubeheft schema`."""

import json

import click

from kubeheft._cli.output import show
from kubeheft._settings.schema import settings_schema


@click.command("schema", short_help="Print the JSON schema of the settings.")
def command() -> None:
    """Print the JSON schema of kubeheft.toml, with which an editor completes and checks the settings."""
    show([json.dumps(settings_schema(), indent=2)])
