"""Reads all that a project ships."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from kubeheft._deploy.builds import shipped_builds
from kubeheft._deploy.executables import Executables
from kubeheft._deploy.images.builds import Builds
from kubeheft._deploy.images.dockerfiles import read_dockerfile
from kubeheft._deploy.installation import installed
from kubeheft._deploy.kustomize.overlays import Overlays
from kubeheft._deploy.launches import counting, tie
from kubeheft._deploy.manifests.access import read_grants
from kubeheft._deploy.manifests.containers import read_containers
from kubeheft._deploy.manifests.definitions import read_definitions
from kubeheft._deploy.manifests.documents import Origin
from kubeheft._deploy.manifests.problems import with_a_bearing
from kubeheft._deploy.manifests.reading import Manifests
from kubeheft._deploy.manifests.switches import may_hold_switch, switches_in
from kubeheft._deploy.manifests.workloads import Build
from kubeheft._deploy.shipped import Installation, Launch, PodContainer, Shipped, Switch, Unread, is_sample
from kubeheft._facts import Via, whole_line
from kubeheft._project.listing import Listing
from kubeheft._project.workspace import Workspace

_PLAN = re.compile(r"(goreleaser|skaffold)[^/]*\.ya?ml$")


def read_shipped(workspace: Workspace, root: str, listing: Listing, given: Installation | None) -> Shipped:
    manifests = Manifests(workspace, sorted({*listing.manifests, *(given.nearby if given else ())}))
    overlays = Overlays(manifests)
    chosen = installed(manifests, overlays, given, root) if given else None
    is_exact = bool(given and given.manifests)
    others = [] if is_exact else shipped_builds(manifests, overlays, dict.fromkeys(listing.manifests))
    ways = [chosen, *(each for each in others if each.name != chosen.name)] if chosen else others
    by_build = {build: _containers(build, is_chosen=build is chosen) for build in ways}
    containers = list(dict.fromkeys(container for own in by_build.values() for container in own))
    objects = [each for build in ways for each in build.objects if not each.origin.optional]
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
    launches = counting(_displacing(launches_of(containers), by_build[chosen] if chosen else []), root)
    tied = {(launch.container.workload.kind, launch.container.workload.name) for launch in launches}
    workloads = dict.fromkeys(container.workload for container in containers if not container.workload.idle)
    in_images = (switch for file in dockerfiles for stage in file.stages for switch in stage.switches)
    switches = list(dict.fromkeys((*_switches(manifests, ways, is_exact), *in_images)))
    # CRDs are often installed apart from the rest.
    defining = (
        path for path in listing.manifests if is_exact and "CustomResourceDefinition" in manifests.content(path)
    )
    definitions = [each for path in defining for each in Manifests(workspace, [path]).objects(path)]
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
        grants=read_grants([(build.objects, by_build[build]) for build in ways]),
        definitions=read_definitions([*objects, *definitions]),
        switches=switches,
        unread=unread,
        doubts=list(dict.fromkeys(_doubts(by_build, chosen, launches, root))),
        installed=chosen.name if chosen else "",
        is_exact=is_exact,
    )


def _containers(build: Build, is_chosen: bool) -> list[PodContainer]:
    """An optional container is one that only the second pass over a chart shows. With the user's values, it is off."""
    found: dict[object, PodContainer] = {}
    for each in (container for manifest in build.objects for container in read_containers(manifest, build)):
        workload = each.workload
        if each.optional and is_chosen:
            each = replace(each, workload=replace(workload, idle=Via(each.place, "the values leave out its container")))
        key = workload.place, workload.namespace, each.name
        found.setdefault(key if build.name else (key, each.place), each)
    return list(found.values())


def _displacing(launches: list[Launch], chosen: Sequence[PodContainer]) -> list[Launch]:
    """Other manifests only count for the executables that the chosen chart does not run."""
    own = set(chosen)
    taken = {each.executable for each in launches if each.container in own}
    return [each for each in launches if each.container in own or each.executable not in taken]


def _doubts(
    by_build: Mapping[Build, Sequence[PodContainer]], chosen: Build | None, launches: Sequence[Launch], root: str
) -> Iterator[Via]:
    """A dependency seldom runs the project's own programs, so it only matters where nothing else is seen to."""
    running = {each.container for each in launches}
    for build, containers in by_build.items():
        is_sought = build is chosen or not (running or is_sample(f"{build.name}/", root))
        yield from build.doubts if is_sought or running.intersection(containers) or not containers else ()
        yield from (*build.absent, *build.remarks) if is_sought else ()
        if build is chosen and not running.intersection(containers):
            place = next((each.workload.place for each in containers), whole_line(build.name, 1))
            yield Via(place, "no workload of this installation is seen to start a program of the project")


def _switches(manifests: Manifests, builds: Sequence[Build], is_exact: bool) -> Iterator[Switch]:
    marked = [] if is_exact else [path for path in manifests.paths if may_hold_switch(manifests.content(path))]
    for path in (path for path in marked if not manifests.charts.folder_of(path)):
        if path.endswith("sonnet"):  # only running it would tell
            yield Switch(whole_line(path, 1), None)
            continue
        for document in manifests.documents(path, manifests.text(path)):
            yield from switches_in(document, Origin(path, 1))
    for build in (each for each in builds if is_exact or (marked and each.name in manifests.charts.templates)):
        yield from (switch for each in build.objects for switch in switches_in(each, each.origin))
