"""`kubeheft profile`."""

import os
import sys
from pathlib import Path

import click

from kubeheft._cli.output import complain
from kubeheft._cli.progress import progress_bar
from kubeheft._errors import InputError
from kubeheft._profile.connection import Connection
from kubeheft._profile.survey import survey
from kubeheft._profile.writing import profile_text
from kubeheft._project.writing import write_atomically
from kubeheft._server.profile_file import read_profile


@click.command("profile", short_help="Measure a live cluster and write a cluster profile.")
@click.option("--kubeconfig", metavar="FILE", help="Default: $KUBECONFIG, or ~/.kube/config.")
@click.option("--context", metavar="NAME", help="Default: the kubeconfig's current context.")
@click.option(
    "--output", "-o", metavar="FILE", default="kubeheft-cluster.toml", show_default=True, help="- is standard output."
)
@click.option(
    "--sample-secrets", is_flag=True, help="Read some Secrets to learn their size. They are only counted otherwise."
)
def command(kubeconfig: str | None, context: str | None, output: str, sample_secrets: bool) -> None:
    """Count and weigh each resource of a live cluster, for use with --cluster.

    It only reads, one small page at a time, and stores no names or contents.
    """
    if output != "-":
        _check_output(output)
    with progress_bar("Measuring resources") as progress:
        found = survey(Connection(kubeconfig, context), sample_secrets, progress)
    for reason in sorted(set(found.skipped.values())):
        names = sorted(name for name, each in found.skipped.items() if each == reason)
        complain("warning", f"skipped ({reason}): {', '.join(names)}")
    if output == "-":
        sys.stdout.write(profile_text(found))
    else:
        _write(output, profile_text(found))
        print(f"Wrote {output}. Price your code for this cluster with --cluster {output}", file=sys.stderr)


def _check_output(name: str) -> None:
    """Find out before the cluster is troubled."""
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
