"""Reads all that a project ships."""

import re
from collections.abc import Iterator
from functools import partial

from kubeheft._deploy.executables import Executables
from kubeheft._deploy.images.builds import Builds
from kubeheft._deploy.images.dockerfiles import read_dockerfile
from kubeheft._deploy.launches import counting, tie
from kubeheft._deploy.manifests.access import read_grants
from kubeheft._deploy.manifests.definitions import read_definitions
from kubeheft._deploy.manifests.documents import Origin
from kubeheft._deploy.manifests.kustomize import shipped_objects
from kubeheft._deploy.manifests.problems import with_a_bearing
from kubeheft._deploy.manifests.reading import Manifests
from kubeheft._deploy.manifests.switches import may_hold_switch, switches_in
from kubeheft._deploy.manifests.workloads import read_containers
from kubeheft._deploy.shipped import Shipped, Switch, Unread
from kubeheft._facts import whole_line
from kubeheft._project.listing import Listing
from kubeheft._project.workspace import Workspace

_PLAN = re.compile(r"(goreleaser|skaffold)[^/]*\.ya?ml$")


def read_shipped(workspace: Workspace, root: str, listing: Listing) -> Shipped:
    manifests = Manifests(workspace, listing.manifests)
    objects = shipped_objects(manifests)
    accounts = [each for each in objects if each.get("kind") == "ServiceAccount"]
    containers = list(dict.fromkeys(container for each in objects for container in read_containers(each, accounts)))
    dockerfiles = []
    for path in listing.dockerfiles:
        with manifests.reading(path, ""):
            dockerfiles.append(read_dockerfile(path, manifests.content(path), manifests.budgets.dockerfiles))
    builds = Builds()
    for file in dockerfiles:
        builds.take_script(file.path, file.script, file.variables, is_image=True)
    for path in (*listing.scripts, *(path for path in listing.manifests if "/.github/" in path)):
        builds.take_script(path, manifests.content(path), {})
    for path in (path for path in listing.manifests if _PLAN.search(path)):
        builds.take_plan(path, manifests.data(path))

    executables = Executables(workspace, root, listing, builds)
    launches_of = partial(tie, workspace, root, listing, dockerfiles, builds, executables)
    launches = counting(launches_of(containers), root)
    tied = {(launch.container.workload.kind, launch.container.workload.name) for launch in launches}
    workloads = dict.fromkeys(container.workload for container in containers)
    in_images = (switch for file in dockerfiles for stage in file.stages for switch in stage.switches)
    switches = list(dict.fromkeys((*_switches(manifests), *in_images)))
    bearing = set(with_a_bearing(manifests.problems, root, launches, partial(launches_of, others=containers)))
    unread = [Unread(path, problem.reason, path in bearing) for path, problem in manifests.problems.items()]
    # The files that came after it were not read either.
    unread += [Unread(path, f"with this file, {complaint}", True) for complaint, path in manifests.exhausted.items()]
    return Shipped(
        root=root,
        modules=list(executables.go_modules),
        names=[
            (each, executables.name_of(each)) for each in (*executables.go_mains, *executables.script_entries.values())
        ],
        launches=launches,
        untied=[workload for workload in workloads if (workload.kind, workload.name) not in tied],
        grants=read_grants(objects),
        definitions=read_definitions(objects),
        switches=switches,
        unread=unread,
    )


def _switches(manifests: Manifests) -> Iterator[Switch]:
    for path in (path for path in manifests.paths if may_hold_switch(manifests.content(path))):
        if path.endswith("sonnet"):  # only running it would tell
            yield Switch(whole_line(path, 1), None)
            continue
        for document in manifests.documents(path, manifests.text(path)):
            yield from switches_in(document, Origin(path, 1))
