"""`kubeheft completion`, and the answers to the script that it prints."""

import os
import sys

import click
from click.shell_completion import BashComplete, CompletionItem, FishComplete, ShellComplete, ZshComplete

from kubeheft._cli.output import CLEAN, show
from kubeheft._errors import InputError

_VARIABLE = "_KUBEHEFT_COMPLETE"


class _Bash(BashComplete):
    def get_completion_args(self) -> tuple[list[str], str]:
        """Bash makes three words of `--select=KH1`, and click would take the sign for the value."""
        words, typed = super().get_completion_args()
        return [word for word in words if word != "="], typed


class _WholeWords(ShellComplete):
    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        """The other shells replace all of `--select=KH1`, and click would offer only the value."""
        option = incomplete[: incomplete.find("=") + 1] if incomplete.startswith("--") else ""
        items = super().get_completions(args, incomplete)
        return [CompletionItem(option + item.value, item.type, item.help) for item in items]


class _Zsh(_WholeWords, ZshComplete):
    pass


class _Fish(_WholeWords, FishComplete):
    # click's script would cut a list of rules, or a line of help, at its first comma.
    source_template = FishComplete.source_template.replace('string split ","', 'string split --max 1 ","')


_SHELLS: dict[str, type[ShellComplete]] = {"bash": _Bash, "zsh": _Zsh, "fish": _Fish}


@click.command("completion", short_help="Print the script that makes a shell complete kubeheft's commands.")
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> int:
    """Print the completion script for a shell. Load it in the shell's start-up file:

    \b
        eval "$(kubeheft completion bash)"
        eval "$(kubeheft completion zsh)"
        kubeheft completion fish | source
    """
    return answer(context.find_root().command, f"{shell}_source")


def answer(group: click.Command, instruction: str) -> int:
    """Follows click's protocol: an instruction is a shell's name with `_source` or `_complete`."""
    shell, _, action = instruction.partition("_")
    if shell not in _SHELLS or action not in ("source", "complete"):
        raise InputError(f"{_VARIABLE}: {instruction!r} is unknown; see `kubeheft completion --help`")
    completion = _SHELLS[shell](group, {}, "kubeheft", _VARIABLE)
    if action == "source":
        sys.stdout.write(completion.source())
    elif {"COMP_WORDS", "COMP_CWORD"} <= os.environ.keys():
        show([completion.complete()])
    return CLEAN
