"""The first half of every run: find the files and analyse them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._analysis import Shipping, Skipped, allow_deep_recursion, analyse
from kubeheft._facts import Fact, GetDetail, Place, Via, Workload, bounds_of
from kubeheft._project.listing import Listing
from kubeheft._project.workspace import Workspace
from kubeheft._rules import RULES
from kubeheft._run.declared import check_names, declared_programs
from kubeheft._run.discovery import Discovery, discover
from kubeheft._run.settings import Flags, Resolver
from kubeheft._run.sources import Sources
from kubeheft._server import Target

if TYPE_CHECKING:
    from kubeheft._deploy.shipped import Shipped

Progress = Callable[[int, int], None]
_WITH_USE: dict[GetDetail, GetDetail] = {"only mistakes": "those repeated", "what is sent": "also how it is used"}
_NEED_USE_OF_GETS = frozenset(rule.code for rule in RULES if rule.needs_use_of_gets)


class Survey(Struct, frozen=True):
    workspace: Workspace
    found: Discovery
    files: tuple[str, ...]  # those that were analysed
    facts: tuple[Fact, ...]
    skipped: tuple[Skipped, ...]
    resolver: Resolver
    sources: Sources
    shipping: Shipping

    def targets(self) -> list[Target]:
        """What the files were priced on: more than one where their settings differ."""
        settings = dict.fromkeys(self.resolver.for_file(path) for path in self.files)
        return list({each.target.describe(): each.target for each in settings}.values())

    def unread_manifests(self) -> list[Skipped]:
        return sorted(Skipped(*each) for shipped in self._shipped() for each in shipped.unread.items())

    def bounds(self) -> list[tuple[Place, Via]]:
        """The requests that a bound of the analysis left partly unknown, each with where it was reached."""
        return sorted({(fact.place, bound) for fact in self.facts for bound in bounds_of(fact)})

    def unpriced_daemon_set(self) -> Workload | None:
        """A DaemonSet that seems to run no program of the project, if nothing else is known to run on every node."""
        if any(config.table.sets_replicas for config in self.resolver.configs()):
            return None
        if any(launch.container.workload.replicas is None for each in self._shipped() for launch in each.launches):
            return None
        untied = (workload for each in self._shipped() for workload in each.untied if workload.replicas is None)
        return min(untied, key=lambda workload: (len(workload.place.path), workload.place), default=None)

    def _shipped(self) -> list["Shipped"]:
        return [self.shipping.of(root) for root in self.found.roots] if self.facts else []


def survey(
    workspace: Workspace, paths: Sequence[Path], flags: Flags, progress: Progress | None, gets: GetDetail
) -> Survey:
    allow_deep_recursion()  # a folder's project and settings are found from its parent's
    resolver = Resolver(workspace, flags)
    found = discover(workspace, paths, resolver)
    listings = {root: _without_excluded(workspace.listing(root), root, resolver) for root in found.roots}
    shipping = Shipping(workspace, listings)
    needs_use = any(_NEED_USE_OF_GETS & resolver.for_file(file).codes for file in found.files)
    analysis = analyse(
        workspace,
        found.files,
        jobs=flags.jobs,
        cache=flags.cache,
        progress=progress,
        gets=_WITH_USE.get(gets, gets) if needs_use else gets,
        shipping=shipping,
        declared=declared_programs(resolver.configs()),
    )
    for root in set(found.roots).intersection(map(workspace.locate, paths)) if analysis.facts else ():
        check_names(resolver.configs(), analysis.facts, shipping.of(root), found.files)
    failed = {skipped.path for skipped in analysis.skipped}
    files = tuple(file for file in found.files if file not in failed)
    skipped = tuple(sorted({*found.skipped, *analysis.skipped}))
    return Survey(workspace, found, files, analysis.facts, skipped, resolver, Sources(workspace), shipping)


def _without_excluded(listing: Listing, root: Path, resolver: Resolver) -> Listing:
    kept = {
        kind: tuple(path for path in getattr(listing, kind) if not resolver.excludes_beside_source(path, root))
        for kind in ("manifests", "dockerfiles", "scripts", "ignored_manifests")
    }
    return replace(listing, **kept)
