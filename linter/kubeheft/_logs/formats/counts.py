"""Whole numbers as spreadsheets write them."""

import re

_MOST = 10**15
_SPACES = re.compile(r"(?<=\d)[\s'\u2019_](?=\d{3}(?!\d))")
_WITH_A_POINT = re.compile(r"(\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.0+)?")
_WITH_A_COMMA = re.compile(r"(\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,0+)?")
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[eE]\+?\d\d?")


def count_of(cell: object, decimal_comma: bool) -> int | None:
    """None unless the cell can mean only one count: `25.000` is 25 in London, and 25,000 in Berlin.

    A comma before three digits parts thousands, but for a table that may have a `decimal_comma`.
    """
    text = _SPACES.sub("", str(cell)[:50])
    if _SCIENTIFIC.fullmatch(text):
        text = f"{float(text.replace(',', '.')):.1f}"
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}" if decimal_comma else r"[1-9]\d{0,2}\.\d{3}", text):
        return None
    found = _WITH_A_POINT.fullmatch(text) or _WITH_A_COMMA.fullmatch(text)
    return count if found and (count := int(re.sub("[.,]", "", found[1]))) <= _MOST else None
