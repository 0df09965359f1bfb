"""Development tasks. Each installs what it needs under .dev/, so Python 3.11 is the only requirement.

python3 dev.py demo [OPTION...]      check fixtures/demo
python3 dev.py test [ARGUMENT...]    run the tests; arguments go to pytest
python3 dev.py lint                  ruff, mypy and the import contracts
python3 dev.py lock [OPTION...]      rewrite the lock files from pyproject.toml; try --upgrade
"""

import hashlib
import os
import subprocess
import sys
import venv
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent
LOCK = "requirements.txt"


class Environment:
    """A virtual environment with kubeheft in it, rebuilt when what it is made from changes."""

    def __init__(self, name: str, *pip_options: str) -> None:
        folder = ROOT / ".dev" / name
        self._programs = folder / ("Scripts" if os.name == "nt" else "bin")
        recipe = b"".join((ROOT / file).read_bytes() for file in (LOCK, "pyproject.toml"))
        digest = hashlib.sha256(recipe + os.fsencode(ROOT) + sys.version.encode()).hexdigest()
        stamp = folder / "made-from"
        if stamp.exists() and stamp.read_text() == digest:
            return
        print(f"Setting up {folder.relative_to(ROOT)} (once) ...", file=sys.stderr)
        venv.create(folder, clear=True, symlinks=os.name != "nt", with_pip=True)
        install = ("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
        if self.run(*install, *pip_options, "--editable", "."):
            sys.exit("error: pip could not install the packages named above")
        stamp.write_text(digest)

    def run(self, program: str, *arguments: str, folder: Path = ROOT) -> int:
        path = f"{self._programs}{os.pathsep}{os.environ.get('PATH', '')}"
        return subprocess.call([self._programs / program, *arguments], cwd=folder, env=os.environ | {"PATH": path})


def tools() -> Environment:
    return Environment("tools", "--requirement", LOCK)


def demo(*options: str) -> int:
    environment = Environment("demo", "--constraint", LOCK)
    return environment.run("kubeheft", "check", "--exit-zero", *options, folder=ROOT / "fixtures" / "demo")


def test(*arguments: str) -> int:
    return tools().run("pytest", *arguments)


def lint(*_: str) -> int:
    commands = ("ruff check", "ruff format --check", "mypy", "lint-imports --no-cache")
    return max(tools().run(*command.split()) for command in commands)


def lock(*options: str) -> int:
    sources = {LOCK: "pyproject.toml --all-extras --group dev", "requirements-semgrep.txt": "--group semgrep"}
    command = "uv pip compile --quiet --universal --python-version 3.11 --no-annotate"
    environment, header = tools(), ("--custom-compile-command", "python3 dev.py lock")
    return max(
        environment.run(*f"{command} {source} --output-file {file}".split(), *header, *options)
        for file, source in sources.items()
    )


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("error: kubeheft needs Python 3.11 or newer")
    tasks: dict[str, Callable[..., int]] = {"demo": demo, "test": test, "lint": lint, "lock": lock}
    if arguments and arguments[0] in tasks:
        return tasks[arguments[0]](*arguments[1:])
    print(__doc__, file=sys.stderr)
    return 2


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
