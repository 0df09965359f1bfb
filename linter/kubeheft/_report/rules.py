"""The rule reference, for a terminal."""

import re

from kubeheft._report.terminal import Terminal
from kubeheft._rules import RULES, Rule
from kubeheft._rules.reference import describe


def table(terminal: Terminal) -> list[str]:
    width = max(len(rule.name) for rule in RULES)
    lines = []
    for rule in RULES:
        lead = f"{terminal.paint(rule.code, 'bold')}  {rule.name:{width}}  "
        lines += terminal.hang(lead, rule.summary + ("" if rule.default else " Off unless selected."))
    return [*lines, "", "Run `kubeheft explain CODE` for one rule in full."]


def in_full(rule: Rule, terminal: Terminal) -> list[str]:
    lines = []
    for index, part in enumerate(re.split(r"^```.*\n?", describe(rule), flags=re.M)):
        if index % 2:
            lines += [*(f"    {line.expandtabs(4)}".rstrip() for line in part.splitlines()), ""]
        else:
            for block in filter(None, re.split(r"\n{2,}", part.strip())):
                lines += [*_prose(block, terminal), ""]
    return lines[:-1]


def _prose(block: str, terminal: Terminal) -> list[str]:
    if block.startswith("#"):
        return [terminal.paint(block.lstrip("# "), "bold")]
    if block.startswith("|"):
        return block.splitlines()
    block = re.sub(r"\*\*(.+?)\*\*", r"\1", re.sub(r"<(https?://[^>]+)>", r"\1", block))
    if block.startswith("- "):
        return [line for item in block[2:].split("\n- ") for line in terminal.hang("- ", " ".join(item.split()))]
    return terminal.wrap(block)
