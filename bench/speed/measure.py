"""Time commands side by side, and watch their memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

KUBEHEFT = str(Path(sys.executable).with_name("kubeheft"))


class Command(NamedTuple):
    arguments: list[str]
    folder: Path
    prepare: Callable[[], object] = lambda: None  # before each timed run

    def run(self) -> str:
        done = subprocess.run(self.arguments, cwd=self.folder, capture_output=True, text=True, errors="replace")
        self.vouch(done.returncode, done.stderr)
        return done.stdout

    def vouch(self, status: int, errors: str = "") -> None:
        """A run that gave up early would look fast."""
        if status not in (0, 1) or "Traceback" in errors:
            sys.exit(f"error: `{' '.join(self.arguments)}` exited {status}: {errors.strip()[-500:]}")


def kubeheft(folder: Path, *arguments: str) -> Command:
    return Command([KUBEHEFT, *arguments], folder)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder to work in, with an empty cache."""
    with tempfile.TemporaryDirectory() as name:
        os.environ["KUBEHEFT_CACHE_DIR"] = f"{name}/cache"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every run would compile its modules again
        yield Path(name).resolve()


def table(header: Sequence[str], rows: Iterable[Sequence[str | bool]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join({True: "yes", False: "no"}.get(cell, cell) for cell in row) + " |")
    print()


def median_seconds(*commands: Command, runs: int) -> list[float]:
    """Wall time after one run to warm up. The commands take turns, so that a busy spell slows them all."""
    seconds: list[list[float]] = [[] for _ in commands]
    for _ in range(runs + 1):
        for command, taken in zip(commands, seconds, strict=True):
            command.prepare()
            start = time.perf_counter()
            command.run()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in seconds]


def peak_bytes(command: Command) -> int:
    """The highest resident memory of the command and its workers together, sampled every 10 ms."""
    process = psutil.Popen(command.arguments, cwd=command.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.01)
    command.vouch(process.returncode)
    return peak
