"""`kubeheft profile`."""

import os
import sys
from pathlib import Path

import click

from kubeheft._cli import completers
from kubeheft._cli.output import complain
from kubeheft._cli.progress import progress_bar
from kubeheft._errors import InputError
from kubeheft._profile.connection import Connection
from kubeheft._profile.survey import MeasuredCluster, survey
from kubeheft._profile.watching import Watched, watch
from kubeheft._profile.writing import profile_text
from kubeheft._project.reading import LEADS_OUT
from kubeheft._project.workspace import Workspace
from kubeheft._project.writing import write_atomically
from kubeheft._server.profile_file import read_profile


@click.command("profile", short_help="Measure a live cluster and write a cluster profile.")
@click.option(
    "--kubeconfig", metavar="FILE", help="Default: $KUBECONFIG, or ~/.kube/config.", shell_complete=completers.paths
)
@click.option("--context", metavar="NAME", help="Default: the kubeconfig's current context.")
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    default="kubeheft-cluster.toml",
    show_default=True,
    help="- is standard output.",
    shell_complete=completers.paths,
)
@click.option(
    "--sample-secrets", is_flag=True, help="Read some Secrets to learn their size. They are only counted otherwise."
)
@click.option(
    "--watch-seconds",
    metavar="N",
    type=click.IntRange(1, 3600),
    help="Also watch for this long, to learn how often objects change. Needs the right to watch.",
)
def command(
    kubeconfig: str | None, context: str | None, output: str, sample_secrets: bool, watch_seconds: int | None
) -> None:
    """Count and weigh each resource of a live cluster, for use with --cluster.

    It only reads, one small page at a time, and stores no names or contents.
    """
    if output != "-":
        _check_output(output)
    connection = Connection(kubeconfig, context)
    with progress_bar("Measuring resources") as progress:
        found = survey(connection, sample_secrets, progress)
    _warn("skipped", found.skipped)
    text = profile_text(found, _watch(connection, found, watch_seconds) if watch_seconds else None)
    if output == "-":
        sys.stdout.write(text)
    else:
        _write(output, text)
        print(f"Wrote {output}. Price your code for this cluster with --cluster {output}", file=sys.stderr)


def _watch(connection: Connection, found: MeasuredCluster, seconds: int) -> Watched:
    with progress_bar("Watching for changes") as progress:
        watched = watch(connection, found.readable, seconds, progress)
    _warn("could not watch", watched.failed)
    if quiet := len(found.readable) - len(watched.rates) - len(watched.failed):
        share = f"{quiet} of {len(found.readable)} resources"
        print(f"Too few changes in {seconds} s to tell the rate of {share}. Assumed rates stand in.", file=sys.stderr)
    return watched


def _warn(what: str, reasons: dict[str, str]) -> None:
    for reason in sorted(set(reasons.values())):
        names = sorted(name for name, each in reasons.items() if each == reason)
        complain("warning", f"{what} ({reason}): {', '.join(names)}")


def _check_output(name: str) -> None:
    """Find out before the cluster is troubled."""
    if Workspace().leads_out(name):
        raise InputError(f"{name}: cannot be written: it is behind {LEADS_OUT}")
    path = Path(os.path.realpath(name))
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"{name}: its folder does not exist or cannot be written")
    if path.exists() and (path.stat().st_size or not path.is_file()):
        try:
            read_profile(path, name)
        except InputError:
            raise InputError(
                f"{name}: exists and is not a cluster profile; remove it first to write one there"
            ) from None


def _write(name: str, text: str) -> None:
    try:
        write_atomically(name, text.encode())
    except OSError as error:
        raise InputError(f"{name}: cannot be written: {error.strerror}") from None
