"""kubectl, as os/exec starts it."""

from collections.abc import Iterator

from kubeheft._clients.reader import Reader, calls_in
from kubeheft._clients.shared.command_lines import Words, from_arguments
from kubeheft._clients.shared.kubectl import Subprocesses
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref


def _starts(reader: Reader) -> Iterator[Ref]:
    files = reader.flow.sources.files_holding(b'/exec"')
    calls = (call for file in files for call in calls_in(file, ("Command", "CommandContext")))
    return (call for call in calls if reader.flow.callee(call).startswith(("os/exec.", "k8s.io/utils/exec.")))


def _words(flow: Flow, call: Ref) -> list[Words]:
    return from_arguments(flow, call.items[call.name == "CommandContext" :])


find = Subprocesses("go", _starts, _words).find
