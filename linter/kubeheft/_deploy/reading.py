"""Reads all that a project ships."""

import re
from collections.abc import Iterator

from kubeheft._deploy.executables import Executables
from kubeheft._deploy.images.builds import Builds
from kubeheft._deploy.images.dockerfiles import read_dockerfile
from kubeheft._deploy.launches import tie
from kubeheft._deploy.manifests.access import read_grants
from kubeheft._deploy.manifests.definitions import read_definitions
from kubeheft._deploy.manifests.documents import Origin, Table
from kubeheft._deploy.manifests.kustomize import shipped_objects
from kubeheft._deploy.manifests.reading import Manifests
from kubeheft._deploy.manifests.switches import may_hold_switch, switches_in
from kubeheft._deploy.manifests.workloads import read_containers
from kubeheft._deploy.shipped import Shipped, Switch
from kubeheft._facts import whole_line
from kubeheft._project.listing import Listing
from kubeheft._project.workspace import Workspace

_PLAN = re.compile(r"(goreleaser|skaffold)[^/]*\.ya?ml$")


def read_shipped(workspace: Workspace, root: str, listing: Listing) -> Shipped:
    manifests = Manifests(workspace, listing.manifests)
    objects = shipped_objects(manifests)
    containers = list(dict.fromkeys(container for each in objects for container in read_containers(each)))
    dockerfiles = [read_dockerfile(path, manifests.content(path)) for path in listing.dockerfiles]
    builds = Builds()
    for file in dockerfiles:
        builds.take_script(file.path, file.script, file.variables, is_image=True)
    for path in (*listing.scripts, *(path for path in listing.manifests if "/.github/" in path)):
        builds.take_script(path, manifests.content(path), {})
    for path in (path for path in listing.manifests if _PLAN.search(path)):
        builds.take_plan(path, manifests.data(path))

    executables = Executables(workspace, root, listing, builds)
    launches = tie(workspace, root, listing, containers, dockerfiles, builds, executables)
    tied = {(launch.container.workload.kind, launch.container.workload.name) for launch in launches}
    workloads = dict.fromkeys(container.workload for container in containers)
    in_images = (switch for file in dockerfiles for stage in file.stages for switch in stage.switches)
    return Shipped(
        root=root,
        modules=list(executables.go_modules),
        names=[
            (each, executables.name_of(each)) for each in (*executables.go_mains, *executables.script_entries.values())
        ],
        launches=launches,
        untied=[workload for workload in workloads if (workload.kind, workload.name) not in tied],
        grants=read_grants(objects),
        definitions=read_definitions([*objects, *_ignored_objects(workspace, listing)]),
        switches=list(dict.fromkeys((*_switches(manifests), *in_images))),
        unread=manifests.problems,
    )


def _ignored_objects(workspace: Workspace, listing: Listing) -> list[Table]:
    """The objects in manifests that Git ignores. They ship no workload, but a definition among them is still true."""
    manifests = Manifests(workspace, (*listing.manifests, *listing.ignored_manifests))
    paths = (path for path in listing.ignored_manifests if path.endswith((".yaml", ".yml")))
    return [each for path in paths for each in manifests.objects(path)]


def _switches(manifests: Manifests) -> Iterator[Switch]:
    for path in (path for path in manifests.paths if may_hold_switch(manifests.content(path))):
        if path.endswith("sonnet"):  # only running it would tell
            yield Switch(whole_line(path, 1), None)
            continue
        for document in manifests.documents(path, manifests.text(path)):
            yield from switches_in(document, Origin(path, 1))
