"""The words of the commands that code starts, whether it writes them as a list or as a line for a shell."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, product, takewhile

from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.evaluate.operations import spellings
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Built, Known, Missing, Mode, Value, Values, is_empty
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Attribute, Composite, Name, Operation, is_operation

Words = tuple[str, ...]  # a HOLE alone may stand for any number of words

_MOST_WAYS = 32
_MOST_DEPTH = 8
_MOST_ARGUMENTS = 40
_SHELL = re.compile(r"(.*/)?(ba|z|da|a)?sh")
_VARIABLE = re.compile(r"\$(\w+|\{\w+\}|$)")
_DESCRIPTOR = re.compile(r"(?<=\s)\d(?=>)")  # the 2 of 2>file


def from_arguments(flow: Flow, arguments: Sequence[Ref]) -> list[Words]:
    """The commands of a call that takes one word in each argument."""
    return [command for words in _of_items(flow, arguments, _MOST_DEPTH) for command in _through_shell(words)]


def from_line_or_list(flow: Flow, argument: Ref) -> list[Words]:
    """The commands of a call that takes all the words in one argument."""
    return [command for words in _of_list(flow, argument, _MOST_DEPTH) for command in _through_shell(words)]


def _through_shell(words: Words) -> list[Words]:
    is_script = len(words) > 2 and _SHELL.fullmatch(words[0]) and re.fullmatch(r"-\w*c", words[1])
    return _of_script(words[2]) if is_script else [words]


def _of_script(script: str) -> list[Words]:
    lexer = shlex.shlex(_DESCRIPTOR.sub("", script.replace("\\\n", " ")), posix=True, punctuation_chars="();<>|&`\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = [_VARIABLE.sub(HOLE, token) for token in lexer]
    except ValueError:  # a quote is left open, or closed inside a hole
        return []
    commands = groupby(tokens, lambda token: bool(re.fullmatch(r"[();|&`\n]+", token)))
    return [tuple(takewhile(lambda w: w[:1] not in ("<", ">", "&"), words)) for ends, words in commands if not ends]


def _nearby(flow: Flow, ref: Ref) -> Values:
    """What an expression holds, short of what callers pass. Each of those is asked in turn, to keep them apart."""
    return flow.values(ref) if isinstance(ref.node, Attribute) else flow.evaluate(ref, (), Mode.NEARBY)


def _in_a_row(parts: Iterable[list[Words]]) -> list[Words]:
    return [sum(way, ()) for way in islice(product(*parts), _MOST_WAYS)]


def _of_items(flow: Flow, items: Sequence[Ref], depth: int) -> list[Words]:
    def one(item: Ref) -> list[Words]:
        if isinstance(item.node, Operation) and item.node.operator == "...":
            return _of_list(flow, item.to(item.node.operands[0]), depth - 1)
        return _of_word(flow, _nearby(flow, item))

    return _in_a_row(map(one, items))


def _of_word(flow: Flow, values: Values) -> list[Words]:
    # The path of a program will do as well as its name.
    sought = (flow.values(v.at.items[0]) if v.at.name in ("which", "LookPath") and v.at.items else (v,) for v in values)
    return [(text,) for text in spellings(tuple(value for each in sought for value in each))]


def _of_list(flow: Flow, ref: Ref, depth: int) -> list[Words]:
    values = _nearby(flow, ref) if depth > 0 else ()
    ways = dict.fromkeys(words for value in values for words in _of_value(flow, ref, value, depth - 1))
    return _in_a_row([list(ways) or [(HOLE,)], *_added(flow, ref, depth - 1)])


def _of_value(flow: Flow, holder: Ref, value: Value, depth: int) -> list[Words]:
    at = value.at
    if is_empty(value):
        return [()]
    if isinstance(value, Known):
        return [("sh", "-c", str(value.value))]
    if isinstance(at.node, Composite):
        return _of_items(flow, at.elements, depth)
    if isinstance(at.node, Operation) and is_operation(at.node, "+"):
        return _in_a_row(_of_list(flow, at.to(operand), depth) for operand in at.node.operands)
    if at.name == "append" and at.items and not at.receiver:
        return _in_a_row([_of_list(flow, at.items[0], depth), _of_items(flow, at.items[1:], depth)])
    if at.name in ("split", "Fields") and at.receiver:
        line = at.items[0] if at.items and flow.callee(at) in ("shlex.split", "strings.Fields") else at.receiver
        return [words for text in spellings(_nearby(flow, line)) for words in _of_script(text)[:1]]
    return _in_a_row(_collected(flow, holder)) if isinstance(value, Built) else [(HOLE,)]


def _collected(flow: Flow, parameter: Ref) -> Iterator[list[Words]]:
    """The words that a variadic parameter collects."""
    for position in range(_MOST_ARGUMENTS):
        values = flow.evaluate(parameter, (position,), Mode.NEARBY)
        if all(isinstance(value, Missing) for value in values):
            return
        yield _of_word(flow, values)
        if any(getattr(value, "unseen", False) for value in values):
            return  # they come from a list that is out of sight, and so is its end


def _added(flow: Flow, ref: Ref, depth: int) -> Iterator[list[Words]]:
    """What the methods of a Python list have added to it. Those under one condition are added together or not."""
    mentions = ref.scope.index.names.get(ref.node.id, ()) if isinstance(ref.node, Name) and depth > 0 else ()
    calls = (ref.to(each).method_call for each in mentions if each.end < ref.node.start)
    additions = [call for call in calls if call and call.name in ("append", "extend", "insert") and call.items]
    around = set(conditions(ref))
    for tests, together in groupby(additions, lambda call: set(conditions(call)) - around):
        ways = _in_a_row(
            _of_list(flow, call.items[0], depth) if call.name == "extend" else _of_items(flow, call.items[-1:], depth)
            for call in together
        )
        yield [*ways, ()] if tests else ways
