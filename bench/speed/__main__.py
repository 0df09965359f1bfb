"""Measure kubeheft's speed and memory on any directory, beside two plain semgrep rules. Exits 1 on a missed target."""

import argparse
import asyncio
import json
import math
import os
import platform
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice, repeat
from pathlib import Path

from bench.speed.editor import typed
from bench.speed.edits import functions_added, statements_added
from bench.speed.measure import Command, median_seconds, peak_bytes
from bench.speed.projects import count_lines, many_lists, multiply, plain_python

Row = tuple[str, str, str, str, bool]  # what, figures, result, target, met

_KUBEHEFT = [str(Path(sys.executable).with_name("kubeheft"))]
_SEMGREP_LOCK = Path(__file__).parents[2] / "requirements-semgrep.txt"
# flake8 has no switch for a plugin, so both sides start through this, and one hides kubeheft's entry point.
_FLAKE8 = """import sys, importlib.metadata as metadata
hidden, installed = sys.argv.pop(1), metadata.distributions
metadata.distributions = lambda: [d for d in installed() if hidden not in (e.name for e in d.entry_points)]
from flake8.main.cli import main
sys.exit(main())"""


def whole(tree: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    ours = Command([*_KUBEHEFT, "check", "--no-cache", "."], tree)
    mine, theirs = median_seconds(ours, _semgrep(options, ".", tree), runs=options.runs)
    figures = f"{mine:.2f} s and {peak_bytes(ours) / 1e6:.0f} MB; semgrep {theirs:.2f} s"
    yield "Whole tree, no cache", figures, f"{theirs / mine:.1f} times faster", "3 or more", theirs >= 3 * mine


def again(tree: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    name, requests = _busiest(tree, options)
    path, ours = tree / name, Command([*_KUBEHEFT, "check", "."], tree)
    text = path.read_text()
    cases = [
        ("Whole tree, unchanged", repeat(text), 12),
        (f"Whole tree, after a new statement in `{name}`", statements_added(text, path.suffix, requests), 6),
        (f"Whole tree, after a new function in `{name}`", functions_added(text, path.suffix), 0),
    ]
    for what, texts, target in cases:
        edited = ours._replace(prepare=lambda texts=texts: path.write_text(next(texts)))
        yield _faster(what, *median_seconds(edited, _semgrep(options, ".", tree), runs=options.runs), target)
    path.write_text(text)


def file(tree: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    name = _busiest(tree, options)[0]
    ours = Command([*_KUBEHEFT, "check", name], tree)
    yield _faster(f"`{name}`, unchanged", *median_seconds(ours, _semgrep(options, name, tree), runs=options.runs), 6)


def editor(tree: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    name, requests = _busiest(tree, options)
    texts = statements_added((tree / name).read_text(), Path(name).suffix, requests)
    mine, _ = asyncio.run(typed(tree, name, islice(texts, 4 * options.runs)))
    [theirs] = median_seconds(_semgrep(options, name, tree), runs=options.runs)
    yield _faster(f"New diagnostics after a new statement in `{name}`", mine, theirs, 10)


def editor_memory(tree: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    name, requests = _busiest(tree, options)
    texts = statements_added((tree / name).read_text(), Path(name).suffix, requests)
    _, resident = asyncio.run(typed(tree, name, islice(texts, 1000)))
    early, late = max(resident[:100]), max(resident[-100:])
    figures = f"{late / 1e6:.0f} MB in the last 100, against {early / 1e6:.0f} MB in the first"
    yield "The server's memory over 1,000 edits", figures, f"{late / early - 1:+.1%}", "under +5%", late < 1.05 * early


def scale(tree: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    def check(copies: int) -> Command:
        folder = scratch / f"times-{copies}"
        return Command(
            [*_KUBEHEFT, "check", "--no-cache", "."], folder if folder.exists() else multiply(tree, folder, copies)
        )

    once, tenfold = median_seconds(check(1), check(10), runs=options.runs)
    figures = f"{tenfold:.2f} s against {once:.2f} s"
    yield "Ten times the code", figures, f"{tenfold / once:.1f} times as long", "12 or less", tenfold <= 12 * once
    large = check(math.ceil(1_000_000 / count_lines(tree)))
    peak = peak_bytes(large)
    yield "Peak memory", f"{count_lines(large.folder):,} lines", f"{peak / 1e6:.0f} MB", "1 GB or less", peak <= 1e9


def lists(tree: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    for language in ("Go", "Python"):
        folders = (many_lists(scratch / f"{language}-{count}", language, count) for count in (50, 500))
        commands = (Command([*_KUBEHEFT, "check", "--no-cache", "."], folder) for folder in folders)
        few, many = median_seconds(*commands, runs=options.runs)
        what, figures = f"500 lists in one {language} function, against 50", f"{many:.2f} s against {few:.2f} s"
        yield what, figures, f"{many / few:.1f} times as long", "15 or less", many <= 15 * few


def flake8(tree: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    folder = plain_python(scratch / "plain")
    sides = [Command([sys.executable, "-c", _FLAKE8, hidden, "--isolated"], folder) for hidden in ("-", "KH")]
    if ["kubeheft" in Command([*side.arguments, "--version"], folder).run() for side in sides] != [True, False]:
        sys.exit("error: flake8 must find the plugin on one side only; install kubeheft and flake8 together")
    on, off = median_seconds(*sides, runs=options.runs)
    what = f"flake8 on {count_lines(folder):,} lines of the standard library"
    yield what, f"{on:.2f} s against {off:.2f} s", f"{on / off - 1:+.1%}", "under +10%", on < 1.1 * off


PARTS = {part.__name__: part for part in (whole, again, file, editor, editor_memory, scale, lists, flake8)}


def _faster(what: str, mine: float, theirs: float, target: int) -> Row:
    figures, aim = f"{mine:.2f} s; semgrep {theirs:.2f} s", f"{target} or more" if target else "none"
    return what, figures, f"{theirs / mine:.1f} times faster", aim, theirs >= target * mine


def _busiest(tree: Path, options: argparse.Namespace) -> tuple[str, list[int]]:
    """The file with the most requests, or the one that was named, and the lines of those."""
    requests = json.loads(Command([*_KUBEHEFT, "cost", "--format", "json", "."], tree).run())["requests"]
    counts = Counter(request["path"] for request in requests)
    if not (name := options.file or max(counts, key=lambda path: (counts[path], path), default=None)):
        sys.exit("error: the directory sends no request; name a file with --file")
    return name, [request["line"] for request in requests if request["path"] == name]


def _semgrep(options: argparse.Namespace, path: str, tree: Path) -> Command:
    if options.semgrep is None:  # found once, so that uv's own start is not counted against semgrep
        find = ["python", "-c", "import shutil; print(shutil.which('semgrep'))"]
        locked = ["uv", "tool", "run", "--constraints", str(_SEMGREP_LOCK), "--from", "semgrep"]
        options.semgrep = shlex.quote(Command([*locked, *find], Path.cwd()).run().strip())
    quiet = ["--quiet", "--metrics=off", "--disable-version-check"]
    return Command(
        [*shlex.split(options.semgrep), "scan", *quiet, "--config", str(options.rules.resolve()), path], tree
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    parser.add_argument("directory", type=Path, help="it is copied, and never changed")
    parser.add_argument("--only", action="append", choices=PARTS, help="run this part; may be repeated")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command (default: 5)")
    parser.add_argument("--file", help="the one file to time, from the directory (default: the one with most requests)")
    parser.add_argument("--rules", type=Path, default=Path(__file__).with_name("baseline.yaml"), help="semgrep's rules")
    parser.add_argument("--semgrep", default=os.environ.get("SEMGREP"), help="its command (default: the locked one)")
    options = parser.parse_args()
    if not options.directory.is_dir() or options.runs < 1:
        parser.error("it needs a directory and at least one run")

    met = True
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        os.environ["KUBEHEFT_CACHE_DIR"] = str(scratch / "cache")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every run would compile its modules again
        tree = shutil.copytree(options.directory, scratch / "tree", symlinks=True)
        if not (lines := count_lines(tree)):
            parser.error(f"{options.directory} holds no Go or Python code")
        machine = f"{os.cpu_count()} cores ({platform.machine()}), Python {platform.python_version()}"
        print(f"{options.directory.resolve().name}: {lines:,} lines; {machine}; median of {options.runs} runs\n")
        print("| Case | Measured | Result | Target | Met |\n|---|---|---|---|---|")
        for part in options.only or PARTS:
            for *cells, passed in PARTS[part](tree, scratch, options):
                print(f"| {' | '.join(cells)} | {'yes' if passed else 'no'} |", flush=True)
                met &= passed
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
