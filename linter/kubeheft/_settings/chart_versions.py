"""The Kubernetes releases that a project's Helm charts say they run on."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kubeheft._errors import InputError
from kubeheft._project.reading import Unreadable
from kubeheft._project.workspace import Workspace
from kubeheft._server import load_target


class Chart(NamedTuple):
    path: str
    constraint: str  # its `kubeVersion`
    versions: frozenset[str]  # the releases that this allows


def chart_versions(workspace: Workspace, root: Path) -> frozenset[str]:
    """The releases that some chart's `kubeVersion` allows. Empty when no chart has one."""
    return frozenset(version for chart in limiting_charts(workspace, root) for version in chart.versions)


def limiting_charts(workspace: Workspace, root: Path) -> list[Chart]:
    charts = [path for path in workspace.listing(root).manifests if path.endswith("/Chart.yaml")]
    own = (path for path in charts if f"{path.rpartition('/charts/')[0]}/Chart.yaml" not in charts)
    constraints = ((path, _constraint(workspace, path)) for path in own)
    return [Chart(path, each, versions) for path, each in constraints if (versions := _allowed(each))]


def _allowed(constraint: str) -> frozenset[str]:
    versions: set[str] = set()
    for alternative in filter(None, constraint.split("||")):
        # A range that names no modelled release, or is Helm's to refuse, narrows nothing.
        with suppress(InputError):
            versions.update(load_target(_as_range(alternative)).versions)
    return frozenset(versions)


def _constraint(workspace: Workspace, chart: str) -> str:
    with suppress(Unreadable):  # it is named where the manifests are read
        if "kubeVersion" in workspace.text(chart):
            from kubeheft._deploy.manifests.documents import text_at  # few runs need YAML so early
            from kubeheft._deploy.manifests.reading import Manifests

            return text_at(Manifests(workspace, [chart]).data(chart), "kubeVersion")
    return ""


def _as_range(constraint: str) -> str:
    """A semver constraint as `--kube-version` spells it. The `-0` that admits vendors' suffixes is dropped."""
    plain = re.sub(r"(?<=[\dx*])-[\w.]+", "", constraint.strip())
    return re.sub(r"~\s*v?(1\.\d+)[.\w*]*", r"\1", plain.replace("^", ">="))
