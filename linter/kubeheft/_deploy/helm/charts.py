"""A project's Helm charts, and what one of them installs with its subcharts."""

import os.path
import re
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple

from kubeheft._deploy.helm.blocks import Part, parse_template
from kubeheft._deploy.helm.doubts import MORE_KEYS, SOME_TEXT, UNKNOWN, is_exact
from kubeheft._deploy.helm.filling import definitions_in
from kubeheft._deploy.helm.functions import index
from kubeheft._deploy.helm.values import Values, as_values, overridden, without_nulls
from kubeheft._deploy.manifests.documents import BLANK, Origin, Table, at, table_of, tables, text_at, texts

_MINOR = 35  # of the Kubernetes release that `.Capabilities` describes
_STABLE_GROUP = re.compile(
    r"((apps|batch|policy|autoscaling|(?!gateway|snapshot|autoscaling)[a-z.]+\.k8s\.io)/)?v[12](?P<kind>/\w+)?"
)
_MOST_CHARTS = 200  # in one release


class Member(NamedTuple):
    """One chart of a release. A subchart is one for each of its aliases."""

    folder: str
    dot: dict[str, Any]
    is_on: bool  # False if a condition or a tag leaves it out


class Release(NamedTuple):
    members: list[Member]
    missing: list[tuple[Origin, str]]  # the dependencies that cannot be read, each with its name


class Charts:
    def __init__(self, paths: Sequence[str], content_of: Callable[[str], str], data_of: Callable[[str], Any]) -> None:
        """`paths` are all the project's manifests, of which the two functions give the text and the data."""
        self._paths, self._content_of, self._data_of = set(paths), content_of, cache(data_of)
        self.templates: dict[str, list[str]] = {os.path.dirname(p): [] for p in paths if p.endswith("/Chart.yaml")}
        for path in sorted(paths, reverse=True):  # as Helm runs them
            self.templates.get(self.folder_of(path), []).append(path)
        self.parsed = cache(lambda path: parse_template(path, content_of(path)))

    def folder_of(self, template: str) -> str:
        """That of the chart which a file is a template of, if any."""
        folder = template.rpartition("/templates/")[0]
        return folder if folder in self.templates else ""

    def installable(self) -> list[str]:
        """The folders of those that are neither a library nor a subchart of another."""
        outer = (each for each in self.templates if each.rpartition("/charts/")[0] not in self.templates)
        return [each for each in outer if text_at(self._about(each), "type") != "library"]

    def name_of(self, folder: str) -> str:
        return text_at(self._about(folder), "name")

    def inputs(self, folder: str) -> list[str]:
        """The files that have a say in all of a chart's templates."""
        helpers = [path for path in self.templates[folder] if path.rpartition("/")[2].startswith("_")]
        above = self.inputs(outer) if (outer := folder.rpartition("/charts/")[0]) in self.templates else []
        return [*sorted(self._paths & {f"{folder}/Chart.yaml", f"{folder}/values.yaml"}), *helpers, *above]

    def defaults(self, folder: str) -> Values:
        """Values that do not parse, or that a build step writes, are unknown rather than empty."""
        if (path := f"{folder}/values.yaml") not in self._paths:
            return dict(MORE_KEYS if any(each.startswith(f"{folder}/values.") for each in self._paths) else {})
        values = as_values(self._data_of(path))
        is_empty = not re.search(r"(?m)^[ \t]*\w", self._content_of(path))
        return without_nulls(values) if isinstance(values, dict) else {} if is_empty else dict(MORE_KEYS)

    def definitions(self, path: str) -> dict[str, list[Part]]:
        return dict(definitions_in(self.parsed(path))) if "define" in self._content_of(path) else {}

    def release(self, folder: str, given: Values) -> Release:
        release, given = Release([], []), deepcopy(given)
        self._add(release, folder, self.name_of(folder), overridden(self.defaults(folder), given, True), True, ())
        return release

    def _add(
        self, release: Release, folder: str, name: str, values: Values, is_on: bool, above: tuple[str, ...]
    ) -> dict[str, Any]:
        dot = self._dot(folder, name, self.name_of((*above, folder)[0]), values)
        release.members.append(Member(folder, dot, is_on))
        for entry, inner in self._dependencies(folder):
            alias = text_at(entry, "alias") or text_at(entry, "name")
            is_read = inner and inner not in (*above, folder) and len(release.members) < _MOST_CHARTS
            if is_read:
                own = overridden(self.defaults(inner), _table(values.get(alias)), True)
                own["global"] = overridden(_table(own.get("global")), _table(values.get("global")), False)
                values[alias] = own
            is_wanted = is_on and _is_enabled(entry, values, release.members[0].dot["Values"])
            if is_read:
                subchart = self._add(release, inner, alias, own, is_wanted, (*above, folder))
                dot["Subcharts"] |= {alias: subchart} if is_wanted else {}
            if is_wanted and (not is_read or entry.get("import-values")):
                release.missing.append((entry.origin, alias))
        return dot

    def _about(self, folder: str) -> Any:
        """Helm reads its keys in any case."""
        own = tables([self._data_of(f"{folder}/Chart.yaml")])
        return {str(key).lower(): value for table in own for key, value in table.items()}

    def _dependencies(self, folder: str) -> Iterator[tuple[Table, str]]:
        """Each dependency, and each subchart that none names, with its folder if that is in the project."""
        inside = {self.name_of(each): each for each in self.templates if os.path.dirname(each) == f"{folder}/charts"}
        declared = at(self._about(folder), "dependencies") or at(
            self._data_of(f"{folder}/requirements.yaml"), "dependencies"
        )
        for entry in tables(declared):
            local = os.path.normpath(os.path.join(folder, text_at(entry, "repository").removeprefix("file://")))
            yield entry, inside.get(text_at(entry, "name"), local if local in self.templates.keys() - {folder} else "")
        for name in sorted(inside.keys() - {text_at(entry, "name") for entry in tables(declared)}):
            yield table_of(Origin(f"{inside[name]}/Chart.yaml", 1), name=name), inside[name]

    def _dot(self, folder: str, name: str, release: str, values: Values) -> dict[str, Any]:
        about = self._about(folder)
        described = {
            key[:1].upper() + key[1:]: text_at(about, key.lower()) for key in ("version", "appVersion", "description")
        }
        version = dict.fromkeys(("Version", "GitVersion"), f"v1.{_MINOR}.0") | {"Major": "1", "Minor": str(_MINOR)}
        return {
            "Values": values,
            "Chart": {"Name": name, "Annotations": as_values(at(about, "annotations")), **described, **MORE_KEYS},
            "Release": {"Name": release, "Namespace": BLANK, "Service": "Helm", "IsInstall": True, "Revision": 1},
            "Capabilities": {"KubeVersion": version, "APIVersions": {"Has": _is_served}, **MORE_KEYS},
            "Template": {"BasePath": f"{name}/templates", **MORE_KEYS},
            "Files": UNKNOWN,
            "Subcharts": {},
        }


def _table(value: Any) -> Values:
    return value if isinstance(value, dict) else {}


def _is_enabled(dependency: Table, values: Values, outermost: Values) -> bool:
    paths = filter(None, map(str.strip, text_at(dependency, "condition").split(",")))
    found = (index(values, *path.split(".")) for path in paths if SOME_TEXT not in values)
    tags = [tag for name in texts(dependency.get("tags")) if isinstance(tag := at(outermost, "tags", name), bool)]
    return next((each for each in found if isinstance(each, bool)), any(tags) or not tags)


def _is_served(name: Any) -> Any:
    """Whether a built-in group has a kind turns on the release, and `helm template` says that none has."""
    if not isinstance(name, str) or not is_exact(name):
        return UNKNOWN
    found = _STABLE_GROUP.fullmatch(name)
    return UNKNOWN if found and found["kind"] else bool(found)
