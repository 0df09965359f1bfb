"""Measure speed and memory on some repositories, beside two plain semgrep rules. Exits 1 on a missed target."""

import argparse
import os
import platform
import shlex
import shutil
import statistics
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.speed.measure import Command, scratch_folder, table
from bench.speed.uses import Measured, Timed, measure

_SEMGREP_LOCK = Path(__file__).parents[2] / "requirements-semgrep.txt"
_RULES = Path(__file__).with_name("baseline.yaml")
_TIMES_SEMGREP = {"cold": 3, "warm": 15, "one file": 6}  # on the median repository of each language
_MOST_BYTES = 500e6


def targets(found: dict[str, Measured]) -> Iterator[tuple[str, str, bool]]:
    for language in sorted({each.language for each in found.values()}):
        for use, target in _TIMES_SEMGREP.items():
            median = statistics.median(each.uses[use].ratio for each in found.values() if each.language == language)
            yield f"{language}, {use}: {target} times semgrep at the median", f"{median:.1f}", median >= target
    slowest = min(found, key=lambda name: found[name].uses["cold"].ratio)
    ratio = found[slowest].uses["cold"].ratio
    yield "Cold: never slower than semgrep", f"{ratio:.1f}, on {slowest}", ratio >= 1
    largest = max(found, key=lambda name: found[name].peak)
    peak = found[largest].peak
    yield f"At most {_MOST_BYTES / 1e6:.0f} MB", f"{peak / 1e6:.0f} MB, on {largest}", peak <= _MOST_BYTES


def _cell(timed: Timed | None) -> str:
    return "" if not timed else f"{timed.seconds:.2f} s" + (f" ({timed.ratio:.1f})" if timed.peer else "")


def _semgrep(program: str, path: str, tree: Path) -> Command:
    quiet = ["--quiet", "--metrics=off", "--disable-version-check"]
    return Command([*shlex.split(program), "scan", *quiet, "--config", str(_RULES), path], tree)


def _locked_semgrep() -> str:
    """Found once, so that uv's own start is not counted against semgrep."""
    find = ["python", "-c", "import shutil; print(shutil.which('semgrep'))"]
    locked = ["uv", "tool", "run", "--constraints", str(_SEMGREP_LOCK), "--from", "semgrep"]
    return shlex.quote(Command([*locked, *find], Path.cwd()).run().strip())


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    parser.add_argument("directories", type=Path, nargs="+", help="Git checkouts, which are copied and never changed")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each command (default: 3)")
    parser.add_argument("--semgrep", default=os.environ.get("SEMGREP"), help="its command (default: the locked one)")
    options = parser.parse_args()
    if not all((each / ".git").exists() for each in options.directories) or options.runs < 1:
        parser.error("it needs Git checkouts and at least one run")
    semgrep, found = partial(_semgrep, options.semgrep or _locked_semgrep()), {}
    for directory in map(Path.resolve, options.directories):
        with scratch_folder() as scratch:
            tree = shutil.copytree(directory, scratch / directory.name, symlinks=True)
            found[directory.name] = measure(tree, semgrep, options.runs)
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, median of {options.runs} runs.")
    print("In brackets: how many times faster than semgrep, or than flake8 without the plugin.\n")
    uses = list(dict.fromkeys(use for each in found.values() for use in each.uses))
    rows = (
        (name, each.language, f"{each.lines:,}", f"{each.peak / 1e6:.0f} MB", *(_cell(each.uses.get(u)) for u in uses))
        for name, each in found.items()
    )
    table(("Repository", "Language", "Lines", "Memory", *uses), rows)
    table(("Target", "Measured", "Met"), judged := list(targets(found)))
    return 0 if all(met for *_, met in judged) else 1


if __name__ == "__main__":
    sys.exit(main())
