"""Sub-commands: those of cobra, urfave/cli, click, Typer and argparse, and those that code picks by hand."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kubeheft._clients.shared.options import text_of, texts_of
from kubeheft._flow.control.loops import loops_around
from kubeheft._flow.control.state import is_same
from kubeheft._flow.evaluate.startup import startup_values
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.values import Built, FunctionValue, Mode
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Assign, Attribute, Call, Composite, Constant, Entry, Index, Operation, last_name

Words = tuple[str, ...]
_FRAMEWORKS = ("cobra", "urfave", "click", "typer", "add_parser")
_RUNS_IT = {"Run", "RunE", "PreRun", "PreRunE", "PostRun", "PostRunE", "Action"}
_READS_ARGUMENTS = (b"os.Args", b"flag.Arg", b"sys.argv", b"add_subparsers", b"os.Executable", b"kingpin")
_DEEPEST = 4


class SubCommand(NamedTuple):
    path: Words  # empty for the root command
    word: str = ""  # that a Go command goes by, for one that only seems the root because its parent is out of sight


def is_command_word(flow: Flow, word: str) -> bool:
    """Whether a file that uses a command framework names the word, in a string or as a function."""
    last = re.split(r"\W", word)[-1] or word
    files = {file for each in (last, word.replace("-", "_")) for file in flow.sources.files_with(each)}
    return any(_spells(flow, file, word, last) for file in files)


def _spells(flow: Flow, file: File, word: str, last: str) -> bool:
    # It may be a constant of a Go package that such a file imports.
    users = (file, *(flow.names.importers(file.folder) if file.language.declares_types else ()))
    if not any(each.mentions(framework) for each in users for framework in _FRAMEWORKS):
        return False
    function = word.replace("-", "_")
    if not file.language.declares_types and any(
        each.node.name == function for each in file.scopes_with(function, None)
    ):
        return True
    texts = (each.value for scope in file.scopes_with(last, None) for each in scope.index.all(Constant))
    return any(type(each) is str and each.split()[:1] == [word] for each in texts)


def dispatched_words(flow: Flow, files: Sequence[File]) -> tuple[list[str], list[str]]:
    """The texts that the files compare the program's own name with, and those that they compare its argument with."""
    found: dict[str, list[str]] = {"name": [], "argument": []}
    for file in (file for file in files if file.has_any(*_READS_ARGUMENTS)):
        for given, texts in (pair for scope in file.top.nested() for pair in _comparisons(flow, scope)):
            kinds = {each.kind for value in flow.values(given) for each in startup_values(flow, value)}
            for kind in sorted(kinds & found.keys()):
                found[kind] += [text for text in texts if re.fullmatch(r"\w[\w.-]*", text)]
    return list(dict.fromkeys(found["name"])), list(dict.fromkeys(found["argument"]))


def _comparisons(flow: Flow, scope: Scope) -> Iterator[tuple[Ref, list[str]]]:
    for test in scope.index.all(Operation):
        if test.operator in ("==", "!=") and len(test.operands) == 2:
            given, other = (Ref(each, scope) for each in test.operands)
            is_one_of_many = any(is_same(given.node, each) for loop in loops_around(given) for each in loop.targets)
            if not is_one_of_many and (texts := texts_of(flow.evaluate(other, (), Mode.NEARBY))):
                yield given, texts
    for lookup in scope.index.all(Index):
        tables = (value.at for value in flow.evaluate(Ref(lookup.base, scope), (), Mode.NEARBY) if type(value) is Built)
        if texts := [text for table in tables for entry in table.entries for text in key_texts(flow, table.to(entry))]:
            yield Ref(lookup.key, scope), texts


def key_texts(flow: Flow, entry: Ref) -> list[str]:
    key = entry.node.key if isinstance(entry.node, Entry) else None
    return texts_of(flow.evaluate(entry.to(key), (), Mode.NEARBY)) if key else []


def command_at(flow: Flow, site: Ref) -> SubCommand | None:
    """The command that the function at `site` is registered for."""
    if flow.language.name == "go":
        return _go_command(flow, site)
    return SubCommand(path) if (path := _python_command(flow, site)) else None


def _go_command(flow: Flow, site: Ref) -> SubCommand | None:
    # `Run: run`, or `Run: wrapped(run)`.
    holder = next((node for node, _ in site.ancestors() if not isinstance(node, Call)), None)
    if isinstance(holder, Entry) and holder.label in _RUNS_IT:
        literals = [site.to(site.scope.index.parents[holder])]
    elif isinstance(holder, Assign) and isinstance(field := holder.targets[0], Attribute) and field.name in _RUNS_IT:
        literals = [value.at for value in flow.values(site.to(field.base))]
    else:
        return None
    if not literals or not any(map(site.scope.file.mentions, _FRAMEWORKS)):
        return None
    literal = literals[0].unframed
    kind = last_name(literal.node.type) if isinstance(literal.node, Composite) else literal.name
    if kind == "Command":
        return SubCommand(_go_path(flow, literal, _DEEPEST), "".join(_go_words(flow, literal)[:1]))
    return SubCommand(()) if kind in ("App", "NewApp") else None


def _go_words(flow: Flow, command: Ref) -> Words:
    usages = (value for usage in command.keywords("Use", "Name") for value in flow.values(usage))
    words = (word for usage in usages for word in text_of(usage).split()[:1] if HOLE not in word)
    return tuple(words)


def _go_path(flow: Flow, command: Ref, depth: int) -> Words:
    words = _go_words(flow, command)
    own = words[:1]
    if not command.keywords("Use"):  # urfave/cli, whose commands stand in one another's lists
        is_listed = not command.keywords("Commands") and not re.search(r"(?i)app|main|root", command.scope.node.name)
        return own if is_listed or any(isinstance(node, Composite) for node, _ in command.ancestors()) else ()
    for use in flow.uses.follow(command).ends if depth else ():
        adder = use.ref.to(use.ref.parent or use.ref.node)
        if adder.name == "AddCommand" and adder.receiver and isinstance(adder.node, Call):
            parents = [value.at.unframed for value in flow.values(adder.receiver) if isinstance(value, Built)]
            # A command that is built in several places gets its word from each, so take the one that this parent gives.
            given = [
                word for word in words if words[1:] and word in (each.value for each in adder.scope.index.all(Constant))
            ]
            return (*(_go_path(flow, parents[0], depth - 1) if parents else ()), *(given[:1] or own))
    return ()


def _python_command(flow: Flow, site: Ref) -> Words | None:
    holder = site.to(site.parent or site.node)
    call = holder.to(holder.parent or holder.node) if isinstance(holder.node, Entry) else holder
    if call.name == "set_defaults" and call.receiver:
        return _parser_path(flow, call.receiver, _DEEPEST) or None
    if call.name == "add_command" and isinstance(call.node, Call):
        functions = [value.scope for value in flow.values(site) if isinstance(value, FunctionValue)]
        return tuple(_texts(flow, [*call.items[1:], *call.keywords("name")])[:1]) or tuple(
            map(_click_name, functions[:1])
        )
    function = site.scope.inner.get(site.node)  # type: ignore[call-overload]
    return _click_path(flow, function, _DEEPEST) or None if function and function.decorated("command") else None


def _parser_path(flow: Flow, parser: Ref, depth: int) -> Words:
    for made in (value.at for value in flow.values(parser) if depth and value.at.receiver):
        outer = _parser_path(flow, made.receiver or made, depth - 1)
        return (*outer, *_texts(flow, made.items[:1])[:1]) if made.name == "add_parser" else outer
    return ()


def _click_path(flow: Flow, function: Scope, depth: int) -> Words:
    for decorator in _decorators(function):
        group = decorator.receiver or function.definition.to(getattr(decorator.node, "base", decorator.node))
        if decorator.name in ("command", "group") and group.name != "click" and depth:
            parents = [value.scope for value in flow.values(group) if isinstance(value, FunctionValue)]
            return (*(_click_path(flow, parents[0], depth - 1) if parents else ()), _click_name(function))
    return ()


def _click_name(function: Scope) -> str:
    named = (d for d in _decorators(function) if d.name in ("command", "group"))
    texts = (getattr(each.node, "value", None) for call in named for each in (*call.items[:1], *call.keywords("name")))
    return next((text for text in texts if isinstance(text, str)), function.node.name.replace("_", "-"))


def _decorators(function: Scope) -> list[Ref]:
    return [function.definition.to(decorator) for decorator in function.node.decorators]


def _texts(flow: Flow, refs: Sequence[Ref]) -> list[str]:
    return texts_of(value for ref in refs for value in flow.evaluate(ref, (), Mode.NEARBY))
