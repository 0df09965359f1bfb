"""kubectl, as subprocess, os and asyncio start it."""

from collections.abc import Iterator

from kubeheft._clients.reader import Reader, calls_in
from kubeheft._clients.shared.command_lines import Words, from_arguments, from_line_or_list
from kubeheft._clients.shared.kubectl import Subprocesses
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref

_NAMES = (
    *("run", "call", "check_call", "check_output", "Popen", "getoutput", "getstatusoutput"),
    *("system", "popen", "create_subprocess_exec", "create_subprocess_shell"),
)
_MODULES = ("subprocess.", "os.", "asyncio.create_", "asyncio.subprocess.")


def _starts(reader: Reader) -> Iterator[Ref]:
    files = reader.flow.sources.files_holding(b"subprocess", b"os.system", b"popen")
    calls = (call for file in files for call in calls_in(file, _NAMES))
    return (call for call in calls if reader.flow.callee(call).startswith(_MODULES))


def _words(flow: Flow, call: Ref) -> list[Words]:
    if call.name == "create_subprocess_exec":
        return from_arguments(flow, call.items)
    given = call.items[:1] or call.keywords("args", "cmd", "command")
    return from_line_or_list(flow, given[0]) if given else []


find = Subprocesses("python", _starts, _words).find
