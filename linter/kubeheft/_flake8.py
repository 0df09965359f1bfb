"""The flake8 plugin. It loads nothing of weight until a project may hold Kubernetes code."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from kubeheft._errors import InputError
from kubeheft._prefilter import may_matter, python_may_matter_below

if TYPE_CHECKING:
    from kubeheft._project.workspace import Workspace
    from kubeheft._run.check import Outcome
    from kubeheft._settings.resolver import Flags

_NOT_CHECKED = "KH900"


class Plugin:
    _options: ClassVar[Namespace]
    _whole: "ClassVar[Outcome | None]"

    def __init__(self, tree: object, lines: list[str], filename: str) -> None:
        """Asking for `tree` makes flake8 call the plugin once a file."""
        self._text = "".join(lines)
        self._filename = filename

    @staticmethod
    def add_options(manager: Any) -> None:
        for name, metavar, description in (
            ("kube-version", "VERSION", "The Kubernetes versions to check for, such as 1.34 or '>=1.29,<1.33'."),
            ("etcd-version", "VERSION", "The etcd version to check for."),
            ("cluster", "NAME|FILE", "small, medium, large, or a cluster profile."),
            ("min-severity", "SEVERITY", "The least severity to report: note, warning (the default) or error."),
        ):
            manager.add_option(f"--kubeheft-{name}", metavar=metavar, help=description, parse_from_config=True)

    @classmethod
    def parse_options(cls, manager: Any, options: Namespace, paths: list[str]) -> None:
        cls._options, cls._whole = options, None
        if options.kubeheft_min_severity not in (None, "note", "warning", "error"):
            manager.parser.error("--kubeheft-min-severity must be note, warning or error")
        if _is_left_out_by_oversight(options):
            print(
                "warning: flake8's `select` setting turns kubeheft off; add KH to it, or to `ignore`", file=sys.stderr
            )
        given = options.kubeheft_kube_version, options.kubeheft_etcd_version, options.kubeheft_cluster
        if any(value is not None for value in given):
            from kubeheft._server import load_target

            try:
                load_target(*given)
            except InputError as error:
                manager.parser.error(f"kubeheft: {error}")

    def run(self) -> Iterator[tuple[int, int, str, type]]:
        if may_matter(self._text.encode(errors="replace")) or _is_beside_client_code(self._filename):
            for line, column, message in self._problems():
                yield line, column - 1, message, type(self)

    def _problems(self) -> Iterator[tuple[int, int, str]]:
        from kubeheft._findings import rank
        from kubeheft._report.terminal import printable
        from kubeheft._report.words import relative

        try:
            outcome, path = self._outcome()
        except InputError as error:
            yield 1, 1, printable(f"{_NOT_CHECKED} kubeheft cannot run: {error}")
            return
        run = outcome.survey
        for skipped in run.skipped:
            if skipped.path == path:
                yield 1, 1, printable(f"{_NOT_CHECKED} kubeheft did not check this file: {skipped.reason}")
            elif skipped.path not in run.found.files and (path,) == run.files[:1]:
                yield 1, 1, printable(f"{_NOT_CHECKED} kubeheft needs {relative(skipped.path)}: {skipped.reason}")
        least = rank(self._options.kubeheft_min_severity or "warning")
        for finding in outcome.findings:
            if finding.place.path == path and rank(finding.severity) >= least:
                yield finding.place.line, finding.place.column, printable(f"{finding.code} {finding.message}")

    def _outcome(self) -> "tuple[Outcome, str]":
        """The check that covers this file, and the file's path in it."""
        from kubeheft._project.reading import as_saved
        from kubeheft._project.workspace import Workspace
        from kubeheft._run.check import check

        workspace = Workspace()
        if self._filename.endswith(".py") and "-" not in self._options.filenames:
            # One check of all that flake8 was given reports each finding once, and analyses each project once.
            if not Plugin._whole:
                files = list(_python_files(workspace, self._options.filenames))
                Plugin._whole = check(workspace, files, _flags(self._options))
            return Plugin._whole, str(workspace.locate(Path(self._filename)))
        # flake8 also takes scripts and standard input, whose names do not say that they are Python.
        path = Path(self._filename if self._filename.endswith(".py") else f"{self._filename}.py")
        workspace = workspace.with_unsaved({path: as_saved(str(path), self._text)})
        return check(workspace, [path], _flags(self._options)), str(workspace.locate(path))


def _python_files(workspace: "Workspace", names: list[str]) -> Iterator[Path]:
    for path in (workspace.locate(Path(name)) for name in names or ["."]):
        if path.is_dir():
            below = workspace.listing_below(path, workspace.root_of(path), include_tests=False).sources
            yield from (Path(each) for each in below if each.endswith(".py"))
        elif path.suffix == ".py" and path.exists():
            yield path


def _is_beside_client_code(filename: str) -> bool:
    """Whether the file's project holds Kubernetes code, in which a caller or a constant here may cause a finding."""
    folders = Path(filename).absolute().parents
    tops = (
        folder for marker in (".git", "pyproject.toml", "setup.py") for folder in folders if (folder / marker).exists()
    )
    return python_may_matter_below(str(next(tops, "")))


def _is_left_out_by_oversight(options: Namespace) -> bool:
    """Whether the project's configuration selects other codes only, and says nothing of ours."""
    from multiprocessing import parent_process

    lists = options.select, options.extend_select, options.ignore, options.extend_ignore
    is_named = any(code.startswith("KH") or code == "K" for codes in lists for code in codes or ())
    is_from_command_line = any(argument.startswith("--sel") for argument in sys.argv)
    return bool(options.select) and not (is_named or is_from_command_line or parent_process())


def _flags(options: Namespace) -> "Flags":
    """flake8's selection comes before the rules run: one that is off must not take a call over from another."""
    from flake8.style_guide import Decision, DecisionEngine

    from kubeheft._rules import RULES
    from kubeheft._settings.resolver import Flags

    decide = DecisionEngine(options).decision_for
    off = tuple(rule.code for rule in RULES if decide(rule.code) is Decision.Ignored)
    named = {*(options.select or ()), *(options.extend_select or ())}
    return Flags(
        ignore=off,
        also=tuple(rule.code for rule in RULES if not rule.default and rule.code in named and rule.code not in off),
        kube_version=options.kubeheft_kube_version,
        etcd_version=options.kubeheft_etcd_version,
        cluster=options.kubeheft_cluster,
        cache=True,
        noqa=not options.disable_noqa,
    )
