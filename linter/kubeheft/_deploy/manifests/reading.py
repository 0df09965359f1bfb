"""Reads the objects that say how programs run, and notes the files that it could not read."""

import os.path
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from kubeheft._deploy.helm.blocks import is_template, parse_template
from kubeheft._deploy.helm.charts import Chart
from kubeheft._deploy.helm.expressions import UNKNOWN
from kubeheft._deploy.helm.filling import fill
from kubeheft._deploy.manifests.documents import (
    Malformed,
    MappedText,
    Table,
    at,
    parse,
    plain_text,
    split,
    tables,
    text_at,
)
from kubeheft._project.reading import Unreadable
from kubeheft._project.workspace import Workspace

_KINDS = (
    "DaemonSet|Deployment|StatefulSet|ReplicaSet|ReplicationController|Job|CronJob|Pod|Rollout"
    "|Role|ClusterRole|RoleBinding|ClusterRoleBinding|CustomResourceDefinition"
)
# Rules out, unparsed, the files and documents that hold none of those.
_MAY_MATTER = re.compile(rf"""kind["']?\s*:\s*["']?(?:(?:{_KINDS})\b|\{{\{{)""")
_IS_DEFINITION = re.compile(r"""\nkind: *["']?CustomResourceDefinition\b""")
_DATA_SUFFIXES = (".yaml", ".yml", ".json")
_OTHER_LANGUAGES = re.compile(r"(sonnet|\.env|\.(md|go|sh|html|txt)\.\w+)$")


class Manifests:
    def __init__(self, workspace: Workspace, paths: Sequence[str]) -> None:
        self._workspace = workspace
        self.paths = paths
        self.problems: dict[str, str] = {}
        self.content = cache(self._content)
        self.text = cache(self._text)
        self.objects = cache(self._objects)
        folders = (os.path.dirname(path) for path in paths if path.endswith("/Chart.yaml"))
        self._charts: dict[str, Chart] = {}
        for folder in sorted(folders):
            parent = self._charts.get(folder.rpartition("/charts/")[0])
            self._charts[folder] = Chart(folder, paths, self.content, self.data, parent)

    def data(self, path: str) -> Any:
        """The first document of a file that is not a manifest itself, such as a chart's values."""
        content = self.content(path) if self._workspace.exists(path) else ""
        return next(filter(None, self.documents(path, plain_text(path, content))), None)

    def documents(self, path: str, text: MappedText, wanted: re.Pattern[str] | None = None) -> Iterator[Any]:
        for part in split(text):
            if not wanted or wanted.search(part.content):
                try:
                    yield parse(part, _names_its_kind if _IS_DEFINITION.search(part.content, 0, 2000) else None)
                except Malformed as error:
                    self.problems.setdefault(path, str(error))

    def _content(self, path: str) -> str:
        try:
            return self._workspace.text(path)
        except Unreadable as error:
            if not path.endswith(".json"):  # which is seldom a manifest, and often huge
                self.problems[path] = error.reason
            return ""

    def _text(self, path: str) -> MappedText:
        """The text of a manifest, with its blanks filled if it is a template."""
        content = self.content(path)
        try:
            if chart := self._chart_of(path):
                return chart.fill(path)
            # Plain YAML may hold another tool's template in a string, which filling would leave in that string.
            is_plain = path.endswith(".json") or (
                _IS_DEFINITION.search(content, 0, 2000) and "\n{{" not in f"\n{content}"
            )
            if is_template(content) and not is_plain:
                return fill(parse_template(path, content), UNKNOWN, {})
        except (Malformed, RecursionError) as error:
            self.problems[path] = str(error) if isinstance(error, Malformed) else "its template is too deeply nested"
            return plain_text(path, "")
        return plain_text(path, content)

    def _chart_of(self, path: str) -> Chart | None:
        folder, is_inside, _ = path.rpartition("/templates/")
        return self._charts.get(folder) if is_inside else None

    def _objects(self, path: str) -> list[Table]:
        content = self.content(path)
        matters: object
        if self._chart_of(path):
            # A template with no kind of its own may include one that has.
            matters = _MAY_MATTER.search(content) or (path.endswith(_DATA_SUFFIXES) and "kind:" not in content)
        else:
            matters = _MAY_MATTER.search(content) and "apiVersion" in content and not _OTHER_LANGUAGES.search(path)
        documents = self.documents(path, self.text(path), _MAY_MATTER) if matters else ()
        return [each for document in documents for each in _members(document)]


def _members(document: Any) -> list[Table]:
    is_list = text_at(document, "kind").endswith("List")
    return tables(at(document, "items") if is_list else document if isinstance(document, list) else [document])


def _names_its_kind(definition: Any) -> bool:
    """Whether a definition has been read as far as its names, group and scope.

    What follows is its schema, which runs to thousands of lines.
    """
    spec = at(definition, "spec")
    return bool(at(spec, "scope") and at(spec, "group") and at(spec, "names", "plural") and at(spec, "names", "kind"))
