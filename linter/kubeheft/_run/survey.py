"""The first half of every run: find the files and analyse them."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._analysis import Job, Resident, Shipping, Skipped, allow_deep_recursion, analyse, open_cache
from kubeheft._analysis.cache.store import Store
from kubeheft._deploy.shipped import Installation, Outline
from kubeheft._facts import Fact, Place, Via, Workload, bounds_of
from kubeheft._project.kinds import HEADER_BYTES, is_generated_client
from kubeheft._project.workspace import Workspace
from kubeheft._run.discovery import Discovery, admitted, discover
from kubeheft._run.objects import with_objects
from kubeheft._run.sources import Sources
from kubeheft._run.suppressions import has_comments
from kubeheft._run.unused import Unused, passed_over, unused_manifests
from kubeheft._server import Target
from kubeheft._settings.declared import check_names, declared_programs
from kubeheft._settings.installation import installations
from kubeheft._settings.resolver import Flags, Resolver

Progress = Callable[[int, int], None]


class Survey(Struct, frozen=True, dict=True):
    workspace: Workspace
    found: Discovery
    files: tuple[str, ...]  # those that were asked for and analysed
    facts: tuple[Fact, ...]  # in those
    skipped: tuple[Skipped, ...]
    resolver: Resolver
    sources: Sources
    shipping: Shipping
    # The rest of their projects, where that was analysed for what the files cause there.
    files_beyond: tuple[str, ...] = ()
    facts_beyond: tuple[Fact, ...] = ()
    unused: tuple[Unused, ...] = ()  # the files that the user should know to have had no say

    @cached_property
    def asked(self) -> frozenset[str]:
        return frozenset((*self.files, *self.found.manifests))

    @cached_property
    def analysed(self) -> frozenset[str]:
        return frozenset((*self.files, *self.files_beyond))

    @cached_property
    def roots(self) -> set[Path]:
        return set(map(self.workspace.root_of, self.analysed))

    @property
    def is_trusted(self) -> bool:
        """Whether it read all that matters. Folders that hold none of their project's code do not count."""
        if self.skipped or self.analysed or not self.found.folders:
            return not self.skipped
        return all(path in self.found.omitted for listing in self.found.listings.values() for path in listing.sources)

    def narrowed_to(self, path: str) -> "Survey":
        """The same analysis, as if only one of its files or manifests had been asked for."""
        files, facts = (*self.files, *self.files_beyond), (*self.facts, *self.facts_beyond)
        manifests = tuple(each for each in self.found.manifests if each == path)
        return replace(
            self,
            found=replace(self.found, named=self.found.named & {path}, manifests=manifests),
            files=tuple(file for file in self.files if file == path),
            facts=tuple(fact for fact in facts if fact.place.path == path),
            files_beyond=tuple(file for file in files if file != path),
            facts_beyond=tuple(fact for fact in facts if fact.place.path != path),
        )

    def open_cache(self) -> Store:
        """Nothing is kept of a temporary checkout."""
        return open_cache(self.resolver.flags.cache and not self.workspace.is_temporary)

    def covers(self, folder: Path) -> bool:
        """Whether every file below the folder that a run would check was analysed."""
        return self.analysed.issuperset(discover(self.workspace, [folder], self.resolver).files)

    def targets(self) -> list[Target]:
        """What the files were priced on: more than one where their settings differ."""
        settings = dict.fromkeys(self.resolver.for_file(path) for path in self.files or self.files_beyond)
        return list({each.target.describe(): each.target for each in settings}.values())

    def unread_manifests(self) -> list[Skipped]:
        return sorted({Skipped(each.path, each.reason) for shipped in self._shipped() for each in shipped.unread})

    def doubts(self) -> list[Via]:
        """What could not be evaluated of how the programs are run."""
        return [doubt for shipped in self._shipped() for doubt in shipped.doubts]

    def installed(self) -> list[tuple[str, Installation]]:
        """What the user has given, each after the chart or the first manifest that it is for."""
        return [(self.shipping.outline(root).installed, each) for root, each in self.shipping.installations.items()]

    def bounds(self) -> list[tuple[Place, Via]]:
        """The requests that a bound of the analysis left partly unknown, each with where it was reached."""
        return sorted({(fact.place, bound) for fact in self.facts for bound in bounds_of(fact)})

    def unpriced_daemon_set(self) -> Workload | None:
        """A DaemonSet that seems to run no program of the project, if nothing else is known to run on every node."""
        if any(config.table.sets_replicas for config in self.resolver.configs()):
            return None
        if any(workload.replicas is None for each in self._shipped() for workload in each.tied):
            return None
        untied = (workload for each in self._shipped() for workload in each.untied if workload.replicas is None)
        return min(untied, key=lambda workload: (len(workload.place.path), workload.place), default=None)

    def _shipped(self) -> list[Outline]:
        return _outlines(self.shipping, self.found) if self.facts or self.facts_beyond else []


def survey(
    workspace: Workspace,
    paths: Sequence[Path],
    flags: Flags,
    progress: Progress | None,
    *,
    looks_beyond: bool = False,
    resident: Resident | None = None,
) -> Survey:
    allow_deep_recursion()  # a folder's project and settings are found from its parent's
    workspace = workspace.with_piped(dict(flags.piped))
    resolver = Resolver(workspace, flags)
    found = discover(workspace, paths, resolver)
    if flags.isolated and (marked := _marked_generated(workspace, found, resolver)):
        workspace = workspace.insisting_on(marked)
        found = discover(workspace, paths, resolver)
    store = open_cache(flags.cache)
    given = installations(workspace, resolver, [root for root, each in found.listings.items() if each.sources])
    shipping = Shipping(workspace, found.listings, store, given)
    for root in given:
        shipping.outline(root)  # bad values are an error even where no request is found
    given_files = {path for each in given.values() for path in (*each.values, *each.manifests)}
    # A hook names every YAML file that changed, where anyone else means those that they name.
    is_hook = looks_beyond and not found.folders
    unused = [each for each in unused_manifests(workspace, found, given_files) if each.sets_values or not is_hook]
    outlines = _outlines(shipping, found) if looks_beyond and found.manifests else []
    bearing = (m for m in found.manifests if m in given_files or any(each.depends_on(m) for each in outlines))
    found = replace(found, manifests=tuple(bearing))
    beyond = _rest_of_projects(workspace, found, resolver) if looks_beyond else []
    job = Job(workspace, store, shipping, declared_programs(resolver.configs()), resident)
    analysed = partial(analyse, job, processes=flags.jobs, progress=progress)
    analysis, asked = analysed(sorted((*found.files, *beyond))), set(found.files)
    for root in set(found.roots).intersection(map(workspace.locate, paths)) if analysis.facts else ():
        check_names(resolver.configs(), analysis.facts, shipping.outline(root), found.files)
    facts = with_objects(analysis.facts)
    failed = {skipped.path for skipped in analysis.skipped}
    needed = analysis.skipped
    if beyond and found.files and not failed <= asked:
        # A broken file elsewhere spoils the run only if the files that were asked for need it, or may call it.
        called = (each for each in needed if any(_may_call(workspace, file, each.path) for file in found.files))
        needed = (*analysed(found.files).skipped, *called)
    unread = [each for shipped in (_outlines(shipping, found) if analysis.facts else ()) for each in shipped.unread]
    manifests = [Skipped(each.path, each.reason) for each in unread if each.has_bearing]
    manifests += [Skipped(each.path, each.reason) for each in unused if each.sets_values and not is_hook]
    return Survey(
        workspace,
        found,
        files=tuple(file for file in found.files if file not in failed),
        facts=tuple(fact for fact in facts if fact.place.path in asked),
        skipped=tuple(sorted({*found.skipped, *needed, *manifests})),
        resolver=resolver,
        sources=Sources(workspace),
        shipping=shipping,
        files_beyond=tuple(file for file in beyond if file not in failed),
        facts_beyond=tuple(fact for fact in facts if fact.place.path not in asked),
        unused=(*(each for each in unused if is_hook or not each.sets_values), *passed_over(workspace, found)),
    )


def _marked_generated(workspace: Workspace, found: Discovery, resolver: Resolver) -> list[str]:
    """The files that only a comment leaves out."""
    marked = (path for path, reason in found.omitted.items() if reason == "generated" and not resolver.excludes(path))
    return [path for path in marked if not is_generated_client(workspace.read(path, HEADER_BYTES))]


def _outlines(shipping: Shipping, found: Discovery) -> list[Outline]:
    return [shipping.outline(root) for root, listing in found.listings.items() if listing.sources or found.files]


def _rest_of_projects(workspace: Workspace, found: Discovery, resolver: Resolver) -> list[str]:
    """The other files in which a named file may cause a finding, or a comment may silence one."""
    causing = [file for file in found.files if file in found.named or has_comments(workspace.source(file))]
    wanted = {(workspace.root_of(file), file.endswith(".go")) for file in causing}
    wanted |= {(root, is_go) for root in found.roots for is_go in (True, False) if found.manifests}
    others = {
        file for root, is_go in wanted for file in workspace.listing(root).sources if file.endswith(".go") == is_go
    }
    return admitted(workspace, others.difference(found.files), resolver)[0]


def _may_call(workspace: Workspace, file: str, other: str) -> bool:
    """Whether a file is in the other's Go package, or has the name of its package or module anywhere in its text."""
    path = Path(other)
    name = path.parent.name if path.suffix == ".go" or path.stem == "__init__" else path.stem
    is_beside = path.suffix == ".go" and Path(file).parent == path.parent
    is_alike = file.endswith(".go") == other.endswith(".go")
    return is_alike and (is_beside or os.fsencode(name) in (workspace.source(file) or b""))
