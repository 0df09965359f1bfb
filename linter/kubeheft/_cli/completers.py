"""What a shell offers for the value of an option. Every run loads this, so each imports what it needs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


def paths(context: click.Context, parameter: click.Parameter, typed: str) -> list["CompletionItem"]:
    return click.Path().shell_complete(context, parameter, typed)


def folders(context: click.Context, parameter: click.Parameter, typed: str) -> list["CompletionItem"]:
    return click.Path(file_okay=False).shell_complete(context, parameter, typed)


def clusters(context: click.Context, parameter: click.Parameter, typed: str) -> list["CompletionItem"]:
    from kubeheft._server import PRESETS

    presets = {name: f"{nodes} nodes" for name, (nodes, _) in PRESETS.items()}
    return [*paths(context, parameter, typed), *_starting(typed, presets)]  # in bash, paths clear what came before


def selectors(context: click.Context, parameter: click.Parameter, typed: str) -> list["CompletionItem"]:
    from kubeheft._settings import selection

    earlier = typed[: typed.rfind(",") + 1]
    return _starting(typed, {earlier + word: meaning for word, meaning in selection.selectors().items()})


def explained(context: click.Context, parameter: click.Parameter, typed: str) -> list["CompletionItem"]:
    from kubeheft._recipes import recipes
    from kubeheft._rules import RULES

    codes, names = {rule.code: rule.name for rule in RULES}, {rule.name: rule.code for rule in RULES}
    return _starting(typed, codes | names | dict.fromkeys(recipes(), "recipe"))


def _starting(typed: str, meanings: Mapping[str, str]) -> list["CompletionItem"]:
    from click.shell_completion import CompletionItem

    return [
        CompletionItem(word, help=each) for word, each in meanings.items() if word.lower().startswith(typed.lower())
    ]
