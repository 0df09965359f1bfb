"""Times each way in which people call kubeheft on one repository, with semgrep in the same run."""

import asyncio
import json
import sys
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bench.speed.editor import typed
from bench.speed.edits import statements_added
from bench.speed.measure import Command, kubeheft, median_seconds, peak_bytes
from bench.speed.projects import count_lines

# flake8 has no switch for a plugin, so both sides start through this, and one hides kubeheft's entry point.
_FLAKE8 = """import sys, importlib.metadata as metadata
hidden, installed = sys.argv.pop(1), metadata.distributions
metadata.distributions = lambda: [d for d in installed() if hidden not in (e.name for e in d.entry_points)]
from flake8.main.cli import main
sys.exit(main())"""


class Timed(NamedTuple):
    seconds: float
    peer: float | None = None  # semgrep's seconds, or those of flake8 without the plugin

    @property
    def ratio(self) -> float:
        return (self.peer or 0) / self.seconds


class Measured(NamedTuple):
    language: str
    lines: int
    peak: int  # bytes, with no cache
    uses: dict[str, Timed]


def measure(tree: Path, semgrep: Callable[[str, Path], Command], runs: int) -> Measured:
    """`tree` is a copy, with one commit. The edits go to its file with the most requests."""
    name, requests = busiest(tree)
    path, cold = tree / name, kubeheft(tree, "check", "--no-cache")
    text = path.read_text()
    edits = statements_added(text, path.suffix, requests)

    def edited(*arguments: str) -> Command:
        return kubeheft(tree, *arguments)._replace(prepare=lambda: path.write_text(next(edits)))

    def alone(command: Command) -> float:
        return median_seconds(command, runs=runs)[0]

    mine, on_tree = median_seconds(cold, semgrep(".", tree), runs=runs)
    on_file, warm = alone(semgrep(name, tree)), alone(kubeheft(tree, "check"))
    uses = {
        "cold": Timed(mine, on_tree),
        "warm": Timed(warm, on_tree),
        "one file": Timed(alone(kubeheft(tree, "check", name)), on_file),
        "cost": Timed(alone(kubeheft(tree, "cost"))),
        "cost as HTML": Timed(alone(kubeheft(tree, "cost", "--format", "html"))),
        "after an edit": Timed(alone(edited("check")), on_tree),
        "hook": Timed(alone(edited("check", name)), on_file),  # which is what pre-commit runs
        "diff": Timed(alone(edited("diff", "HEAD"))),
        "editor": Timed(asyncio.run(typed(tree, name, islice(edits, 2 * runs + 1)))[0]),
    }
    path.write_text(text)
    if path.suffix == ".py":
        uses["flake8"] = with_flake8(tree, runs)
    return Measured("Go" if path.suffix == ".go" else "Python", count_lines(tree), peak_bytes(cold), uses)


def with_flake8(folder: Path, runs: int) -> Timed:
    sides = [Command([sys.executable, "-c", _FLAKE8, hidden, "--isolated"], folder) for hidden in ("-", "KH")]
    if ["kubeheft" in Command([*side.arguments, "--version"], folder).run() for side in sides] != [True, False]:
        sys.exit("error: flake8 must find the plugin on one side only; install kubeheft and flake8 together")
    return Timed(*median_seconds(*sides, runs=runs))


def busiest(tree: Path) -> tuple[str, list[int]]:
    """The file with the most requests, and the lines of those."""
    requests = json.loads(kubeheft(tree, "cost", "--format", "json").run())["requests"]
    counts = Counter(request["path"] for request in requests)
    if not (name := max(counts, key=lambda path: (counts[path], path), default=None)):
        sys.exit(f"error: {tree.name} sends no request")
    return name, [request["line"] for request in requests if request["path"] == name]
