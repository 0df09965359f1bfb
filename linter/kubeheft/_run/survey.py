"""The first half of every run: find the files and analyse them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from kubeheft._analysis import Skipped, allow_deep_recursion, analyse
from kubeheft._facts import Fact, Gets
from kubeheft._project.manifests import daemon_sets
from kubeheft._run.discovery import Discovery, discover, locate
from kubeheft._run.settings import Flags, Resolver
from kubeheft._run.sources import Sources
from kubeheft._server import Target

Progress = Callable[[int, int], None]
_GET_RULE = "KH109"  # the only rule that asks how often a get runs, which is slow to trace


class Survey(Struct, frozen=True):
    found: Discovery
    files: tuple[str, ...]  # those that were analysed
    facts: tuple[Fact, ...]
    skipped: tuple[Skipped, ...]
    resolver: Resolver
    sources: Sources

    def targets(self) -> list[Target]:
        """What the files were priced on: more than one where their settings differ."""
        settings = dict.fromkeys(self.resolver.for_file(path) for path in self.files)
        return list({each.target.describe(): each.target for each in settings}.values())

    def unpriced_daemon_set(self) -> str | None:
        """A manifest that runs something on every node, when no setting says which code that is."""
        if not self.facts or self.resolver.sets_replicas():
            return None
        return min((path for root in self.found.roots for path in daemon_sets(root)), key=len, default=None)


def survey(
    paths: Sequence[Path], flags: Flags, unsaved: Mapping[Path, bytes] | None, progress: Progress | None, gets: Gets
) -> Survey:
    allow_deep_recursion()  # a folder's project and settings are found from its parent's
    texts = {str(locate(path)): data for path, data in (unsaved or {}).items()}
    resolver = Resolver(flags)
    found = discover(paths, resolver, texts)
    texts |= found.files
    analysis = analyse(
        list(found.files),
        texts=texts,
        jobs=flags.jobs,
        cache=flags.cache,
        progress=progress,
        gets="followed" if any(_GET_RULE in resolver.for_file(file).codes for file in found.files) else gets,
    )
    failed = {skipped.path for skipped in analysis.skipped}
    files = tuple(file for file in found.files if file not in failed)
    skipped = tuple(sorted({*found.skipped, *analysis.skipped}))
    return Survey(found, files, analysis.facts, skipped, resolver, Sources(texts))
