"""`kubeheft explain`."""

import sys

import click

from kubeheft._cli import completers
from kubeheft._cli.output import show
from kubeheft._errors import InputError
from kubeheft._recipes import recipes
from kubeheft._report import rules
from kubeheft._report.terminal import Terminal
from kubeheft._settings.selection import find_rule


@click.command("explain", short_help="Show one rule in full, the table of all, or the code of a fix.")
@click.argument("rule", required=False, shell_complete=completers.explained)
def command(rule: str | None) -> None:
    """Explain RULE, given by code or name. With no RULE, list them all.

    Given a recipe that a finding names, such as client-go/page, print its code.
    """
    terminal = Terminal.of(sys.stdout)
    if rule and "/" in rule:
        show(_recipe(rule).splitlines())
    else:
        show(rules.table(terminal) if rule is None else rules.in_full(find_rule(rule), terminal))


def _recipe(name: str) -> str:
    if name in recipes():
        return recipes()[name].read_text(encoding="utf-8")
    alike = [each for each in recipes() if each.partition("/")[0] == name.partition("/")[0]]
    libraries = dict.fromkeys(f"{each.partition('/')[0]}/" for each in recipes())
    raise InputError(f"there is no recipe {name!r}; choose from {', '.join(alike or libraries)}")
