"""`kubeheft estimate`."""

import sys
from pathlib import Path
from typing import Any

import click

from kubeheft._cli.options import format_option, target_options
from kubeheft._cli.output import report_newer_releases, show
from kubeheft._facts import Encoding
from kubeheft._project.workspace import Workspace
from kubeheft._report import estimates
from kubeheft._report.json import estimate_json
from kubeheft._report.terminal import Terminal
from kubeheft._run.settings import Flags, Resolver
from kubeheft._server import estimate, parse_url


@click.command("estimate", short_help="Price request URLs, with no source code.")
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@format_option("text", "json")
@target_options
@click.option(
    "--encoding", type=click.Choice(["json", "protobuf"]), default="json", help="Of the response. Default: json."
)
@click.option("--metadata-only", is_flag=True, help="The client asks for PartialObjectMetadata.")
def command(urls: tuple[str, ...], form: str, encoding: Encoding, metadata_only: bool, **settings: Any) -> None:
    """Price each URL, such as '/api/v1/pods?limit=500&resourceVersion=0'. One with a limit is priced as one page."""
    target = Resolver(Workspace(), Flags(**settings)).for_folder(Path.cwd()).target
    priced = [(url, estimate(parse_url(url, encoding, metadata_only), target)) for url in urls]
    if form == "json":
        sys.stdout.write(estimate_json([each.worst for _, each in priced]))
    else:
        show(estimates.text(priced, target, Terminal.of(sys.stdout)))
    report_newer_releases([target])
