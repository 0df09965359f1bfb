"""Show how time and memory grow with the input. Exits 1 if either grows faster than it does."""

import argparse
import asyncio
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from bench.speed.editor import typed
from bench.speed.edits import statements_added
from bench.speed.measure import kubeheft, median_seconds, peak_bytes, scratch_folder, table
from bench.speed.projects import multiply, plain_python
from bench.speed.shapes import SHAPES, written
from bench.speed.uses import busiest, with_flake8

_AT_MOST = 12  # times, for ten times the input


def tenfold(what: str, build: Callable[[int], Path], size: int, runs: int) -> tuple[str, str, bool]:
    commands = [kubeheft(build(each), "check", "--no-cache") for each in (size, 10 * size)]
    (few, many), (small, large) = median_seconds(*commands, runs=runs), map(peak_bytes, commands)
    figures = f"{few:.2f} s to {many:.2f} s, and {small / 1e6:.0f} MB to {large / 1e6:.0f} MB"
    return f"{what}: {size:,} to {10 * size:,}", figures, max(many / few, large / small) <= _AT_MOST


def rows(tree: Path, scratch: Path, runs: int) -> Iterator[tuple[str, str, bool]]:
    yield tenfold(f"Copies of {tree.name}", lambda size: multiply(tree, scratch / f"copies-{size}", size), 1, runs)
    for what, (shape, size) in SHAPES.items():
        yield tenfold(what, partial(written, scratch, shape), size, runs)
    on, off = with_flake8(plain_python(scratch / "plain"), runs)
    yield "flake8 with the plugin, on part of the standard library", f"{on / off - 1:+.0%}", on < 1.1 * off


def editor_memory(tree: Path) -> tuple[str, str, bool]:
    name, requests = busiest(tree)
    texts = statements_added((tree / name).read_text(), Path(name).suffix, requests)
    _, resident = asyncio.run(typed(tree, name, islice(texts, 1000)))
    early, late = max(resident[:100]), max(resident[-100:])
    return "The language server over 1,000 edits", f"{early / 1e6:.0f} MB to {late / 1e6:.0f} MB", late < 1.05 * early


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.speed.growth", description=__doc__)
    parser.add_argument("directory", type=Path, help="a repository to multiply; it is copied, and never changed")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each command (default: 3)")
    parser.add_argument("--editor", action="store_true", help="also watch the language server's memory, which is slow")
    options = parser.parse_args()
    with scratch_folder() as scratch:
        tree = shutil.copytree(options.directory, scratch / options.directory.resolve().name, symlinks=True)
        found = [*rows(tree, scratch, options.runs), *([editor_memory(tree)] if options.editor else [])]
    table(("Input", "Measured", "Met"), found)
    return 0 if all(met for *_, met in found) else 1


if __name__ == "__main__":
    sys.exit(main())
