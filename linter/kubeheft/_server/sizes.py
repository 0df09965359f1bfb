"""Byte counts as people write them."""

import re

from kubeheft._errors import InputError

_UNITS = ("B", "kB", "MB", "GB", "TB", "PB")


class GivenSize(int):
    """A number of bytes that remembers how the user wrote it."""

    written: str

    @classmethod
    def parse(cls, text: str) -> "GivenSize":
        size = cls(parse_bytes(text))
        size.written = text.strip()
        return size


def format_bytes(count: float) -> str:
    """A size in decimal units, with no more digits than an estimate deserves: "526 kB", "2.0 GB".

    One that the user gave comes as it was written, and then in the unit of the estimates beside it: "32Gi (34 GB)".
    """
    if isinstance(count, GivenSize):
        decimal = format_bytes(int(count))
        is_alike = count.written.upper().replace(" ", "") == decimal.upper().replace(" ", "").replace(".0", "")
        return count.written if is_alike else f"{count.written} ({decimal})"
    power = 0
    while count >= 999.5 and power < len(_UNITS) - 1:
        count, power = count / 1000, power + 1
    return f"{count:.{1 if power and count < 9.95 else 0}f} {_UNITS[power]}"


def parse_bytes(text: str) -> int:
    """The bytes in a size such as "500 MB", or in a Kubernetes quantity such as "16Gi"."""
    found = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) ?(?:([kmgtp])(i?))?b?", text.strip(), re.ASCII | re.IGNORECASE)
    if not found:
        raise InputError(f"cannot read the size {text!r}: write one such as 500MB or 16Gi")
    power = "kmgtp".index(found[2].lower()) + 1 if found[2] else 0
    return round(float(found[1]) * float(1024 if found[3] else 1000) ** power)
