"""Recognises python-etcd3, aetcd and etcd3gw."""

import re

from kubeheft._clients.reader import Reader, in_file
from kubeheft._clients.shared.etcd_clients import Dialect, etcd_facts
from kubeheft._clients.shared.options import is_absent
from kubeheft._facts import Fact, Library
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered

_RANGES = ("get_prefix", "get_range", "get_all", "get_prefix_response", "get_range_response", "get_all_response")
_DIALECT = Dialect(
    library=lambda name: Library(name.partition(".")[0], "python"),
    package=re.compile(r"(etcd3|aetcd|etcd3gw)\."),
    constructors=("client", "Client", "Etcd3Client", "MultiEndpointEtcd3Client"),
    reads=_RANGES,
    watches=(
        "watch",
        "watch_prefix",
        "watch_once",
        "watch_prefix_once",
        "add_watch_callback",
        "add_watch_prefix_callback",
    ),
    is_range=lambda _flow, call: call.name in _RANGES,
    is_bounded=lambda flow, call: not is_absent(flow.argument(call, None, "limit")),
    shares_connection=lambda flow, call: not is_absent(flow.argument(call, None, "session")),
)


def find(reader: Reader, file: File) -> list[Fact]:
    return in_file(file, _survey(reader)) if file.has_any(b"etcd") else []


@remembered
def _survey(reader: Reader) -> list[Fact]:
    files = reader.flow.sources.files_holding(b"etcd")
    return list(etcd_facts(reader, files, _DIALECT))
