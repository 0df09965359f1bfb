"""python -m bench.calibration measure | shapes | replay | watches | fit | report"""

import click

from bench.calibration import fit, measure, replay, report, shapes, watches
from bench.calibration.datasets import DATASETS


@click.group()
def calibration() -> None:
    """Measure real servers, fit the cost model, and say how far off it is."""


@calibration.command("measure")
@click.argument("versions", nargs=-1)
@click.option("--dataset", "names", multiple=True, type=click.Choice(list(DATASETS)), help="Measure only these.")
def measure_command(versions: tuple[str, ...], names: tuple[str, ...]) -> None:
    """Measure every dataset on each release. Takes about twenty minutes a release."""
    for version in versions or measure.SERVERS:
        measure.measure(version, names or DATASETS)


@calibration.command("shapes")
def shapes_command() -> None:
    """Measure the shapes of the datasets and of the built-in kinds."""
    shapes.measure()


@calibration.command("replay")
def replay_command() -> None:
    """Run the informer and etcd client experiments. Needs about 12 GB of memory."""
    replay.replay()


@calibration.command("watches")
def watches_command() -> None:
    """Count the bytes that open watches are sent. Takes about four minutes."""
    watches.measure()


@calibration.command("fit")
def fit_command() -> None:
    """Fit the model's constants to the measurements."""
    fit.fit()


@calibration.command("report")
def report_command() -> None:
    """Print the tables of docs/calibration.md, and redraw its plot."""
    report.plot()
    print(report.error_table(), replay.informer_table(), watches.table(), replay.etcd_client_table(), sep="\n\n")


calibration()
