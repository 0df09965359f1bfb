"""`kubeheft semgrep-rules`."""

import sys
from pathlib import Path

import click

from kubeheft._cli.output import show
from kubeheft._package_data import package_data


@click.command("semgrep-rules", short_help="Print the folder that holds the semgrep packs.")
@click.option("--yaml", "as_one_file", is_flag=True, help="Print the rules themselves, as one file.")
def command(as_one_file: bool) -> None:
    """Print the folder of the semgrep packs.

    \b
        semgrep scan --no-rewrite-rule-ids -c "$(kubeheft semgrep-rules)"

    Without that flag semgrep puts the folder's path before each rule's id. It puts nothing before the ids of a file in
    the working directory, which --yaml gives you.
    """
    folder = package_data("semgrep_rules", in_checkout="rules")
    if as_one_file:
        sys.stdout.write(_joined(folder))
    else:
        show([str(folder)])


def _joined(folder: Path) -> str:
    import yaml

    rules = [rule for path in sorted(folder.glob("*/*.yaml")) for rule in yaml.safe_load(path.read_bytes())["rules"]]
    return yaml.safe_dump({"rules": rules}, sort_keys=False, width=120)
