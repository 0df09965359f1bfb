"""The informers that cached controller-runtime reads start, for kinds that nothing watches."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from kubeheft._clients.go.controller_runtime.managers import all_watches, informers_on, owners_among, plan_for
from kubeheft._clients.go.controller_runtime.origins import PACKAGE, setting, source_of, uncached_at
from kubeheft._clients.go.controller_runtime.reads import GETS_FIRST, Read, candidates_in, is_used, read_of
from kubeheft._clients.go.shared.informer_facts import Plan, informer_facts
from kubeheft._clients.go.shared.modules import controller_runtime_minor
from kubeheft._clients.go.shared.targets import InformerKey, Objects, name_of_type, typed_values
from kubeheft._clients.reader import Reader
from kubeheft._clients.shared.callers import deciding_calls
from kubeheft._facts import Fact, Uncaching
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Instance

_READS = ("Get", "List", *GETS_FIRST)
# Minor versions of controller-runtime.
_UNCACHING_FROM = 7
_DISABLE_FOR_FROM = 15


def find(reader: Reader, file: File) -> list[Fact]:
    calls = candidates_in(file, _READS) if is_used(reader) else ()
    return [fact for call in calls for fact in _informers(reader, call)]


def _informers(reader: Reader, call: Ref) -> list[Fact]:
    return [
        replace(informer, uncached_at=uncached_at(reader.flow, read.origins, read.objects))
        for read in _cached_reads(reader, call)
        for informer in informer_facts(reader, list(_started_by(reader, read)))
    ]


def _cached_reads(reader: Reader, call: Ref) -> list[Read]:
    """One for each kind that a call reads from a cache. A helper may be given several."""
    if not (read := read_of(reader, call)):
        return []
    known = (each for each in read.objects if each.resource)
    cached = (
        each
        for each in known
        if {source_of(reader, origin, [each]) for origin in read.origins} == {"cache"}
        or uncached_at(reader.flow, read.origins, [each])
    )
    return [read._replace(objects=[each]) for each in cached]


def _owners(reader: Reader, read: Read) -> list[Ref | None]:
    """The managers and caches that a read is served from."""
    owners = (owner for origin in read.origins for owner in owners_among(reader, origin.owners))
    return list(dict.fromkeys(cache for owner in owners for cache in _caches_of(reader.flow, owner)))


def _caches_of(flow: Flow, owner: Ref | None) -> Sequence[Ref | None]:
    """The owner itself, or for a client that was given a cache, the calls that build that cache."""
    if not owner or "/pkg/client." not in flow.callee(owner):
        return [owner]
    readers = flow.origins(owner.items[1], "Cache", "Reader")
    return [each.at.unframed for each in readers if getattr(each, "name", "") == f"{PACKAGE}/pkg/cache.New()"]


def _started_by(reader: Reader, read: Read) -> Iterator[Plan]:
    flow, objects = reader.flow, read.objects[0]
    kind = _type_name(flow, read)
    watchers = [plan.built for plan in informers_on(reader, objects.identity)]
    for owner in _owners(reader, read):
        is_watched = any(None in (watcher, owner) or watcher == owner for watcher in watchers)
        if is_watched or (owner and setting(flow, owner, "Cache", "ReaderFailOnMissingInformer")):
            continue
        calls = _reads(reader, owner, objects.identity, kind.rpartition(".")[2])
        # Helpers that are handed their objects name no kind, and mostly stand side by side.
        beside = (
            call for file in flow.sources.folders[read.call.scope.file.folder] for call in candidates_in(file, _READS)
        )
        calls = calls or [each for each in beside if _is_read(reader, each, owner, objects.identity)]
        by_caller = (pair for call in calls for pair in _by_caller(reader, call))
        asking = [site for site, own in by_caller if objects in own.objects and owner in _owners(reader, own)]
        if read.call in calls and asking:
            # A watch on a kind that is only known at run time may be this one.
            is_certain = Objects(None).identity not in all_watches(reader)
            plan = plan_for(reader, calls, owner, objects)
            plan = plan._replace(callers=tuple(dict.fromkeys(asking))) if asking != calls else plan
            yield plan._replace(hidden=is_certain, uncaching=_uncaching(reader, owner, calls, kind) if owner else None)


@remembered
def _by_caller(reader: Reader, call: Ref) -> list[tuple[Ref, Read]]:
    """A read with the call that decides its kind: itself, or each caller of a helper that is given several."""

    def is_of_one_kind(reached: Ref) -> bool:
        return not (read := read_of(reader, reached)) or not read.objects[1:]

    pairs = deciding_calls(reader.flow, call, is_of_one_kind)
    return [(site, read) for site, reached in pairs if (read := read_of(reader, reached))]


def _uncaching(reader: Reader, owner: Ref, calls: list[Ref], type_name: str) -> Uncaching | None:
    """Only for a built-in kind, which is sure to be in the scheme, that is only read through this manager's client."""
    reads = [read for call in calls if (read := read_of(reader, call))]
    package, _, kind = type_name.rpartition(".")
    minor = controller_runtime_minor(reader, owner.scope.file)
    origins = (origin for read in reads for origin in read.origins)
    if not all(origin.kind == "manager" and origin.owners == (owner,) for origin in origins):
        return None
    is_plain = package.startswith("k8s.io/api/") and "/pkg/client." not in reader.flow.callee(owner)
    return Uncaching(package, kind, minor < _DISABLE_FOR_FROM) if is_plain and minor >= _UNCACHING_FROM else None


def _type_name(flow: Flow, read: Read) -> str:
    values = (value for value, objects in typed_values(flow, read.target) if objects == read.objects[0])
    names = (each.scope.node.name if isinstance(each, Instance) else name_of_type(each) for each in values)
    return next(names, "").removesuffix("()").removesuffix("List")


@remembered
def _reads(reader: Reader, owner: Ref | None, identity: InformerKey, kind: str) -> list[Ref]:
    """The cached reads of a kind through `owner`, among the reads in functions that name the kind."""
    words, found = (kind, f"{kind}List"), []
    for file in sorted({f for word in words for f in reader.flow.sources.files_with(word)}, key=lambda f: f.path):
        naming = [offset for word in words for offset in file.places(word, _is_built)]
        for call in candidates_in(file, _READS) if naming else ():
            function = list(call.scope.enclosing())[-2:][0].node
            if any(function.start <= at < function.end for at in naming) and _is_read(reader, call, owner, identity):
                found.append(call)
    return found


def _is_read(reader: Reader, call: Ref, owner: Ref | None, identity: InformerKey) -> bool:
    reads = _cached_reads(reader, call)
    return any(each.objects[0].identity == identity and owner in _owners(reader, each) for each in reads)


def _is_built(before: bytes, after: bytes) -> bool:
    return after.startswith(b"{") or b"new(" in before or b"var " in before
