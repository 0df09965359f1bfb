"""Markdown in which text from the checked code stays text."""

import re
from collections.abc import Sequence

from kubeheft._report.terminal import printable


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]], right: range) -> list[str]:
    rule = ["---:" if index in right else "---" for index in range(len(header))]
    return [*(f"| {' | '.join(row)} |" for row in (header, rule, *rows)), ""]


def code_span(text: str) -> str:
    """A code span, in which links, HTML and mentions are all inert."""
    text = re.sub(r"\\(?=\|)", r"\\x5c", printable(text)).replace("|", "\\|")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def escaped(remark: str) -> str:
    """Prose with a file's name in it: each word that is more than letters and digits becomes code."""
    plain = r"\(?(?!www\.)[^\W_]+(?:[.,]\d+|[-'][^\W_]+)*[).,:;]{0,2}"
    words = re.findall(r"`[\w \"=-]+`(?=,? )|\S+", remark)
    return " ".join(word if re.fullmatch(plain + r"|`[\w \"=-]+`", word) else code_span(word) for word in words)
