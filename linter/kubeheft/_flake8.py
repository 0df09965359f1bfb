"""The flake8 plugin. It loads nothing of weight until a file may hold Kubernetes code."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from kubeheft._errors import InputError
from kubeheft._prefilter import may_matter

if TYPE_CHECKING:
    from kubeheft._project.workspace import Workspace
    from kubeheft._run.settings import Flags

_NOT_CHECKED = "KH900"


class Plugin:
    _options: ClassVar[Namespace]
    _workspace: "ClassVar[Workspace | None]"  # one for all the files of a run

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
        cls._options, cls._workspace = options, None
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
        if may_matter(self._text.encode(errors="replace")):
            for line, column, message in self._problems():
                yield line, column - 1, message, type(self)

    def _problems(self) -> Iterator[tuple[int, int, str]]:
        from pathlib import Path

        from kubeheft._findings import rank
        from kubeheft._project.workspace import Workspace
        from kubeheft._report.terminal import printable
        from kubeheft._report.words import relative
        from kubeheft._run.check import check

        # flake8 also takes scripts and standard input, whose names do not say that they are Python.
        path = Path(self._filename if self._filename.endswith(".py") else f"{self._filename}.py")
        Plugin._workspace = workspace = Plugin._workspace or Workspace()
        try:
            outcome = check(workspace.with_unsaved({path: _as_saved(self._text)}), [path], _flags(self._options))
        except InputError as error:
            yield 1, 1, printable(f"{_NOT_CHECKED} kubeheft cannot run: {error}")
            return
        for skipped in outcome.survey.skipped:
            is_this = skipped.path == str(workspace.locate(path))
            what = "did not check this file" if is_this else f"needs {relative(skipped.path)} to check this file"
            yield 1, 1, printable(f"{_NOT_CHECKED} kubeheft {what}: {skipped.reason}")
        for finding in outcome.findings:
            is_here = finding.place.path in outcome.survey.files  # and not in a manifest
            if is_here and rank(finding.severity) >= rank(self._options.kubeheft_min_severity or "warning"):
                yield finding.place.line, finding.place.column, printable(f"{finding.code} {finding.message}")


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
    from kubeheft._run.settings import Flags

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


def _as_saved(text: str) -> bytes:
    """flake8 has decoded the file, and its coding line must stay true."""
    from io import BytesIO
    from tokenize import detect_encoding

    data = text.encode(errors="replace")
    try:
        return text.encode(detect_encoding(BytesIO(data).readline)[0], errors="replace")
    except SyntaxError:
        return data
