"""The top-level command, and how errors reach the user."""

import os
from collections.abc import Sequence
from importlib import import_module

import click

from kubeheft import __version__
from kubeheft._cli.output import UNTRUSTED, complain
from kubeheft._errors import InputError

_COMMANDS = (
    "audit",
    "check",
    "completion",
    "cost",
    "diff",
    "estimate",
    "explain",
    "init",
    "profile",
    "schema",
    "semgrep-rules",
    "server",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"kubeheft._cli.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, "-V", "--version", message="kubeheft %(version)s")
def _kubeheft() -> None:
    """Find the Kubernetes client calls that can run kube-apiserver or etcd out of memory, and price them."""


def run(arguments: Sequence[str]) -> int:
    """Ctrl-C and a closed pipe are left to the caller, as click would give both the exit status of findings."""
    try:
        if instruction := os.environ.get("_KUBEHEFT_COMPLETE"):  # click would look at it only in its own `main`
            from kubeheft._cli.completion import answer

            return answer(_kubeheft, instruction)
        with _kubeheft.make_context("kubeheft", list(arguments)) as context:
            return int(_kubeheft.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        origin = error.ctx if isinstance(error, click.UsageError) else None
        hint = f" See `{origin.command_path} --help`." if origin else ""
        complain("error", error.format_message() + hint)
    except InputError as error:
        complain("error", str(error))
    return UNTRUSTED
