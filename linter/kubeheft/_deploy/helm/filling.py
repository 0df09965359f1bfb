"""Fills a template's blanks from its default values, and leaves a mark where they do not say."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

from kubeheft._deploy.budget import Budget, steps_in
from kubeheft._deploy.helm.blocks import Action, Alternative, Block, Part, PlainText, is_template, parse_template
from kubeheft._deploy.helm.expressions import UNKNOWN, evaluate, spelt
from kubeheft._deploy.manifests.documents import BLANK, MappedText, Origin

TemplateVariables = ChainMap[str, Any]
Piece = tuple[str, Origin, bool]  # and whether its lines are lines of that file
_ASSIGNMENT = re.compile(r"(\$\w*)(?:\s*,\s*(\$\w+))?\s*(:?=)\s*(.*)", re.S)
_INCLUSION = re.compile(r'(?:include|template)\s+"([^"]+)"\s*(\(.*\)|[^|]*)', re.S)
_RUNS_SOMETHING = re.compile(r"^[ -]*(?:containers|image):", re.M)
_DEEPEST = 12


def fill(parts: list[Part], dot: Any, definitions: Mapping[str, list[Part]], budget: Budget) -> MappedText:
    pieces = list(_Filler(definitions, budget).body(parts, ChainMap({".": dot, "$": dot})))
    origins = [Origin("", 1)]
    is_blank = True  # a line comes from where its first word does
    for text, origin, is_verbatim in pieces:
        for number, line in enumerate(text.split("\n")):
            here = Origin(origin.path, origin.line + number * is_verbatim, origin.optional)
            if number:
                origins.append(here)
            elif is_blank:
                origins[-1] = here
            is_blank = not line.strip() and (is_blank or number > 0)
    return MappedText("".join(text for text, _, _ in pieces), lambda line: origins[min(line, len(origins) - 1)])


def definitions_in(parts: list[Part]) -> Iterator[tuple[str, list[Part]]]:
    arms = (part.arms[0] for part in parts if isinstance(part, Block))
    return ((arm.source.strip('"'), arm.body) for arm in arms if arm.keyword == "define")


class _Filler:
    def __init__(self, definitions: Mapping[str, list[Part]], budget: Budget) -> None:
        self._definitions, self._budget = definitions, budget
        self._functions = {"include": self._include, "template": self._include, "tpl": self._nested}
        self._depth = self._left_out = 0

    def body(self, parts: list[Part], variables: TemplateVariables) -> Iterator[Piece]:
        for part in parts:
            self._step(part.text if isinstance(part, PlainText) else "")
            if isinstance(part, PlainText):
                yield part.text, part.origin, True
            elif isinstance(part, Action):
                yield from self._action(part, variables)
            else:
                yield from self._block(part, variables.new_child())

    def _step(self, text: str) -> None:
        self._budget.spend(1 + steps_in(text))

    def _value(self, source: str, variables: TemplateVariables) -> Any:
        assignment = _ASSIGNMENT.fullmatch(source)
        value = evaluate(assignment[4] if assignment else source, variables, self._functions, self._budget)
        if assignment:
            name = assignment[1]
            holders: Iterator[MutableMapping[str, Any]] = (m for m in variables.maps if name in m)
            (next(holders, variables) if assignment[3] == "=" else variables)[name] = value
        return value

    def _action(self, action: Action, variables: TemplateVariables) -> Iterator[Piece]:
        inclusion = _INCLUSION.fullmatch(action.source)
        if inclusion and inclusion[1] in self._definitions:  # in place, so that its lines keep their origins
            yield from self._entered(self._definitions[inclusion[1]], self._value(inclusion[2], variables))
            return
        text = spelt(self._value(action.source, variables))
        if _ASSIGNMENT.match(action.source):
            return
        if text == BLANK and action.stands_alone:  # any number of lines, of any shape
            self._left_out += 1
        else:
            self._step(text)
            yield text, action.origin, False

    def _block(self, block: Block, variables: TemplateVariables) -> Iterator[Piece]:
        first = block.arms[0]
        if first.keyword == "define":
            return
        for arm in block.arms:
            self._budget.spend()
            if not arm.keyword or (value := self._value(arm.source, variables)):
                rounds = _rounds(arm, value) if arm.keyword else [{}]
                self._budget.spend(len(rounds))
                yield from (piece for given in rounds for piece in self.body(arm.body, variables.new_child(given)))
                return
        # Someone turns an optional workload or container on, and then it matters.
        if first.keyword == "if" and self._runs_something(first.body):
            pieces = self.body(first.body, variables)
            yield from ((text, origin._replace(optional=True), verbatim) for text, origin, verbatim in pieces)

    def _runs_something(self, parts: list[Part], depth: int = 2) -> bool:
        for part in parts:
            self._step(part.text if isinstance(part, PlainText) else "")
            if isinstance(part, PlainText):
                found = bool(_RUNS_SOMETHING.search(part.text))
            elif isinstance(part, Block):
                found = any(self._runs_something(arm.body, depth) for arm in part.arms)
            else:
                inclusion = _INCLUSION.match(part.source) if depth else None
                found = bool(inclusion and self._runs_something(self._definitions.get(inclusion[1], []), depth - 1))
            if found:
                return True
        return False

    def _entered(self, parts: list[Part], dot: Any) -> list[Piece]:
        if self._depth >= _DEEPEST:
            return []
        self._depth += 1
        try:
            return list(self.body(parts, ChainMap({".": dot, "$": dot})))
        finally:
            self._depth -= 1

    def _include(self, name: Any, dot: Any = None) -> Any:
        if name not in self._definitions:
            return UNKNOWN
        left_out = self._left_out
        text = "".join(text for text, _, _ in self._entered(self._definitions[name], dot))
        return text if text.strip() or self._left_out == left_out else UNKNOWN

    def _nested(self, template: Any, dot: Any) -> Any:
        if not isinstance(template, str) or not is_template(template):
            return template
        self._budget.spend(template.count("{"))
        return "".join(text for text, _, _ in self._entered(parse_template("", template), dot))


def _rounds(arm: Alternative, value: Any) -> list[dict[str, Any]]:
    """The variables that each run of an arm's body gets. What is unknown runs it once."""
    if arm.keyword != "range":
        return [{".": value} if arm.keyword == "with" else {}]
    pairs = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else None
    assignment = _ASSIGNMENT.fullmatch(arm.source)
    key_name, item_name = ("", *filter(None, assignment.groups()[:2]))[-2:] if assignment else ("", "")
    return [{key_name: key, item_name: item, ".": item} for key, item in pairs or [(UNKNOWN, UNKNOWN)]]
