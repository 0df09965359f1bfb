"""Shard selectors, which ask for the objects whose uid or namespace hashes into some ranges."""

import re
from functools import cache

from kubeheft._holes import HOLE
from kubeheft._server.selectors import SelectorError

USUAL_SHARD = 0.25  # stands for a selector that is only known at run time
_HASHES = 2**64
_BOUND = r"""\s*["']0x([0-9a-f]{16}|10{16})["']\s*"""
_RANGE = re.compile(rf"[\s(]*shardRange\s*\(\s*object\.metadata\.(uid|namespace)\s*,{_BOUND},{_BOUND}\)[\s)]*")


@cache
def shard_share(selector: str) -> float:
    """The share of all hashes that a selector covers. Its ranges may overlap."""
    if not selector:
        return 1
    if HOLE in selector:
        return USUAL_SHARD
    fields, starts, ends = zip(*sorted(map(_range, selector.split("||"))), strict=True)
    if len(set(fields)) > 1:
        raise SelectorError("all the ranges of a shard selector must hash the same field")
    covered = reached = 0
    for start, end in zip(starts, ends, strict=True):
        covered += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return covered / _HASHES


def _range(text: str) -> tuple[str, int, int]:
    found = _RANGE.fullmatch(text)
    if not found or int(found[2], 16) >= int(found[3], 16):
        example = "shardRange(object.metadata.uid, '0x0000000000000000', '0x8000000000000000')"
        raise SelectorError(f"{text.strip()!r} in the shard selector is not a range such as {example}")
    return found[1], int(found[2], 16), int(found[3], 16)
