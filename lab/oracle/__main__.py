"""Compares kubeheft's `when` and `per_minute` with what generated programs send when they run."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from lab.oracle.generate import generate
from lab.oracle.render import render
from lab.oracle.trial import RUNNERS, hold


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m lab.oracle", description=__doc__)
    parser.add_argument("--language", choices=RUNNERS, default="python")
    parser.add_argument("--programs", type=int, default=100, metavar="N")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first program; the others count up")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write projects with a wrong or unknown line here")
    parser.add_argument("--show", type=int, metavar="SEED", help="only print the files of this program")
    options = parser.parse_args(arguments)
    if options.programs < 1:
        parser.error("--programs must be at least 1")
    if options.show is not None:
        for name, text in render(generate(options.show), options.language).files.items():
            print(f"==> {name}")
            print("".join(f"{number:>4}  {line}\n" for number, line in enumerate(text.splitlines(), 1)))
        return 0
    trial = hold(options.language, options.programs, options.seed, options.keep)
    print(trial)
    return 0 if trial.passed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
