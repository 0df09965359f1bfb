"""What all etcd client libraries have in common: how their clients are built, shared and used."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from kubeheft._clients.reader import Reader, Site, built_by, calls_in, place_of
from kubeheft._facts import EtcdClient, EtcdRead, Fact, Library
from kubeheft._flow.control.callers import Level, meeting
from kubeheft._flow.control.dependence import arguments_behind
from kubeheft._flow.control.gates import runs_each_time
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.values import Known
from kubeheft._syntax.tree import Attribute, Call

_SAME_CONNECTION = {"KV", "Watcher", "Client", "NewKV", "NewWatcher"}
_HOUSEKEEPING = {"Close", "close", "connect", "RequestProgress", "Ctx", "cancel_watch"}


class Dialect(NamedTuple):
    library: Callable[[str], Library]  # from the qualified name of a call
    package: re.Pattern[str]
    constructors: tuple[str, ...]
    reads: tuple[str, ...]
    watches: tuple[str, ...]
    is_range: Callable[[Flow, Ref], bool]
    is_bounded: Callable[[Flow, Ref], bool]
    has_own_logger: Callable[[Flow, Ref], bool | None] = lambda _flow, _call: False
    shares_connection: Callable[[Flow, Ref], bool] = lambda _flow, _call: False


def etcd_facts(reader: Reader, files: Collection[File], dialect: Dialect) -> Iterator[Fact]:
    flow = reader.flow

    def calls(*names: str) -> list[Ref]:
        return [call for file in files for call in calls_in(file, names) if dialect.package.match(flow.callee(call))]

    built = [
        call
        for call in calls(*dialect.constructors)
        if "()" not in flow.callee(call) and not dialect.shares_connection(flow, call)
    ]
    for position, call in enumerate(built):
        methods = list(_methods_called(flow, call))
        watch = next((method for method in methods if method.name in dialect.watches), None)
        read = next((m for m in methods if dialect.is_range(flow, m) and not dialect.is_bounded(flow, m)), None)
        twin = next(filter(None, (_twin(flow, dialect, earlier, call) for earlier in built[: position + 1])), None)
        yield EtcdClient(
            place=place_of(call),
            library=dialect.library(flow.callee(call)),
            sites=built_by(call, _arguments(call)),
            twin=place_of(twin) if twin else None,
            own_logger=dialect.has_own_logger(flow, call),
            watch=place_of(watch) if watch else None,
            unbounded_read=place_of(read) if read else None,
        )
    for call in calls(*dialect.reads, *dialect.watches):
        if dialect.is_range(flow, call):
            library = dialect.library(flow.callee(call))
            yield EtcdRead(place=place_of(call), library=library, verb="range", sites=(Site(call),))


def _arguments(call: Ref) -> list[Ref]:
    assert isinstance(call.node, Call)
    return [*call.items, *(call.to(entry.value) for entry in call.node.entries)]


def _methods_called(flow: Flow, client: Ref, depth: int = 2) -> Iterator[Ref]:
    for use in flow.uses.follow(client).ends:
        parent = use.ref.parent
        if use.path or not isinstance(parent, Attribute | Call):
            continue
        taken = use.ref.to(parent)
        if taken.name in _SAME_CONNECTION and depth:
            yield from _methods_called(flow, taken, depth - 1)
        elif isinstance(parent, Attribute) and isinstance(call := taken.parent, Call) and call.callee is parent:
            yield taken.to(call)


def _twin(flow: Flow, dialect: Dialect, earlier: Ref, call: Ref) -> Ref | None:
    met = meeting(flow, earlier, call, runs_each_time)
    if not met or not _same_config(flow, *met):
        return None
    first, second = sorted((level.ref for level in met), key=lambda ref: ref.order)
    for ref in (first, second):
        methods = {method.name for method in _methods_called(flow, ref)} - _HOUSEKEEPING
        if methods and methods <= set(dialect.watches):
            return None
    return first if earlier is call else earlier


def _same_config(flow: Flow, one: Level, other: Level) -> bool:
    if one.chain[-1].node is other.chain[-1].node:
        config = _arguments(one.chain[-1])
        return arguments_behind(flow, one, config) == arguments_behind(flow, other, config)

    def origins(level: Level) -> list[set[object]]:
        call = level.chain[-1]
        fields = [flow.values(ref, "Endpoints") if call.name == "New" else flow.values(ref) for ref in _arguments(call)]
        return [
            {v.value if isinstance(v, Known) else (v.at.text, getattr(v, "name", "")) for v in values}
            for values in fields
        ]

    return origins(one) == origins(other)
