"""The YAML files that a user named, and that have no say in the result."""

import os.path
from collections.abc import Iterator
from typing import NamedTuple

from kubeheft._project.workspace import Workspace
from kubeheft._run.discovery import Discovery


class Unused(NamedTuple):
    path: str
    reason: str
    sets_values: bool  # it would change what a chart installs


def unused_manifests(workspace: Workspace, found: Discovery) -> Iterator[Unused]:
    if not found.manifests:
        return
    from kubeheft._deploy.manifests.reading import Manifests  # few runs need YAML so early

    counted = {path for listing in found.listings.values() for path in listing.manifests}
    manifests = Manifests(workspace, sorted(counted))
    for path in found.manifests:
        if path not in counted:
            yield Unused(path, "it is left out", False)
        elif (
            manifests.objects(path)
            or manifests.is_structural(path)
            or path in manifests.problems
            or manifests.exhausted
        ):
            continue
        elif chart := manifests.chart_with_values_of(path):
            where = os.path.relpath(chart, workspace.root_of(chart))
            advice = "give the output of `helm template` in its place"
            yield Unused(path, f"only values.yaml is applied to the chart in {where}; {advice}", True)
        else:
            yield Unused(path, "it holds no workload, role or custom resource definition", False)
