"""Recognises etcd's clientv3."""

import re
from collections.abc import Iterator

from kubeheft._clients.go.shared.libraries import ETCD
from kubeheft._clients.go.shared.list_options import spread
from kubeheft._clients.reader import Reader, in_file
from kubeheft._clients.shared.etcd_clients import Dialect, etcd_facts
from kubeheft._facts import Fact
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Opaque, is_empty

_PACKAGE = r"(go\.etcd\.io/etcd/(client/v3(/kubernetes)?|(v3/)?clientv3)|github\.com/coreos/etcd/clientv3)"
_RANGES = {"WithPrefix", "WithRange", "WithFromKey"}
_BOUNDS = {
    "WithLimit",
    "WithCountOnly",
    "WithLastKey",
    "WithFirstKey",
    "WithLastRev",
    "WithFirstRev",
    "WithFirstCreate",
}


def find(reader: Reader, file: File) -> list[Fact]:
    return in_file(file, _survey(reader)) if file.has_any(b"etcd") or file.has_any(b"clientv3") else []


@remembered
def _survey(reader: Reader) -> list[Fact]:
    files = [file for file in reader.flow.sources.files_with("etcd") if file.matches(re.compile(_PACKAGE.encode()))]
    return list(etcd_facts(reader, files, _CLIENTV3))


def _options(flow: Flow, call: Ref) -> Iterator[str]:
    return (option.at.name for argument in call.items[2:] for option in spread(flow, argument) if not is_empty(option))


def _is_range(flow: Flow, call: Ref) -> bool:
    return call.name == "Get" and not _RANGES.isdisjoint(_options(flow, call))


def _is_bounded(flow: Flow, call: Ref) -> bool:
    return any(name in _BOUNDS or not name.startswith("With") for name in _options(flow, call))


def _has_own_logger(flow: Flow, call: Ref) -> bool | None:
    if call.name != "New":
        return True
    loggers = flow.values(call.items[0], "Logger") if call.items else ()
    if any(isinstance(logger, Opaque) and logger.unseen for logger in loggers):
        return None
    is_fresh = [
        re.search(r"zap\.New(Production|Development)\(\)$", getattr(v, "name", "")) and v.at.scope is call.scope
        for v in loggers
    ]
    return all(is_empty(logger) or fresh for logger, fresh in zip(loggers, is_fresh, strict=True))


_CLIENTV3 = Dialect(
    library=lambda _: ETCD,
    package=re.compile(rf"{_PACKAGE}\."),
    constructors=("New", "NewFromURL", "NewFromURLs"),
    reads=("Get",),
    watches=("Watch",),
    is_range=_is_range,
    is_bounded=_is_bounded,
    has_own_logger=_has_own_logger,
)
