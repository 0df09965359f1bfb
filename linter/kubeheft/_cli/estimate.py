"""`kubeheft estimate`."""

import sys
from pathlib import Path
from typing import Any

import click

from kubeheft._cli.options import format_option, target_options
from kubeheft._cli.output import CLEAN, UNTRUSTED, complain, report_newer_releases, show
from kubeheft._errors import InputError
from kubeheft._facts import Encoding
from kubeheft._project.reading import SIZE_LIMIT, TOO_LARGE, decode
from kubeheft._project.workspace import Workspace
from kubeheft._report import estimates
from kubeheft._report.json import estimate_json
from kubeheft._report.terminal import Terminal
from kubeheft._server import Estimate, estimate, parse_url
from kubeheft._settings.resolver import Flags, Resolver


@click.command("estimate", short_help="Price request URLs, with no source code.")
@click.argument("urls", nargs=-1, metavar="[URL]...")
@format_option("text", "json")
@target_options
@click.option(
    "--encoding", type=click.Choice(["json", "protobuf"]), default="json", help="Of the response. Default: json."
)
@click.option("--metadata-only", is_flag=True, help="The client asks for PartialObjectMetadata.")
def command(urls: tuple[str, ...], form: str, encoding: Encoding, metadata_only: bool, **settings: Any) -> int:
    """Price each URL, such as '/api/v1/pods?limit=500&resourceVersion=0'. One with a limit is priced as one page.

    With `-` or no URL, they are read from standard input, one a line.
    """
    target = Resolver(Workspace(), Flags(**settings)).for_folder(Path.cwd()).target

    if form == "json":  # it has room for one release, where the table shows them all
        target = target.current

    def answer(url: str) -> Estimate | str:
        try:
            return estimate(parse_url(url, encoding, metadata_only), target)
        except InputError as error:
            return str(error)

    if not urls and (sys.stdin is None or sys.stdin.isatty()):
        raise click.UsageError("Give a URL, or pipe some in.")
    priced = [(url, answer(url)) for given in urls or ("-",) for url in (_piped() if given == "-" else [given])]
    if not any(isinstance(each, Estimate) for _, each in priced):
        raise InputError(str(priced[0][1]) if priced else "standard input holds no URL")
    if form == "json":
        sys.stdout.write(estimate_json(priced))
    else:
        show(estimates.text(priced, target, Terminal.of(sys.stdout)))
    # A log has other requests too, but an argument that cannot be priced is a mistake.
    mistakes = [each for url, each in priced if isinstance(each, str) and url in urls]
    for mistake in mistakes:
        complain("error", mistake)
    report_newer_releases([target])
    return UNTRUSTED if mistakes else CLEAN


def _piped() -> list[str]:
    data = sys.stdin.buffer.read(SIZE_LIMIT + 1) if sys.stdin else b""
    if len(data) > SIZE_LIMIT:
        raise InputError(f"standard input is {TOO_LARGE}; `kubeheft audit` reads whole logs")
    return [url for line in decode(data).split("\n") if (url := line.strip().strip('"'))]
