"""The Kubernetes releases that a project's Helm charts say they run on."""

import re
from contextlib import suppress
from pathlib import Path

from kubeheft._errors import InputError
from kubeheft._project.reading import Unreadable
from kubeheft._project.workspace import Workspace
from kubeheft._server import load_target


def chart_versions(workspace: Workspace, root: Path) -> frozenset[str]:
    """The releases that some chart's `kubeVersion` allows. Empty when no chart has one."""
    charts = [path for path in workspace.listing(root).manifests if path.endswith("/Chart.yaml")]
    own = (path for path in charts if f"{path.rpartition('/charts/')[0]}/Chart.yaml" not in charts)
    versions: set[str] = set()
    for alternative in (each for path in own for each in _constraint(workspace, path).split("||") if each):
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
