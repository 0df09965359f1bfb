"""The client modules of each language. They are imported when a file of that language first needs them."""

from collections.abc import Mapping
from typing import NamedTuple

from kubeheft._clients.reader import Client
from kubeheft._facts import Language


class Support(NamedTuple):
    lanes: tuple[tuple[Client, ...], ...]  # groups that ask flow different questions, and so can run side by side
    packages: tuple[str, ...]
    constants: Mapping[str, str]


def support_for(language: Language) -> Support:
    return _go() if language == "go" else _python()


def _go() -> Support:
    from kubeheft._clients.go import (
        client_go,
        construction,
        controller_runtime,
        etcd,
        hidden_informers,
        informers,
        libraries,
        managers,
        rest,
    )

    requests = (client_go.find, rest.find, controller_runtime.find)
    caches_and_clients = (informers.find, managers.find, hidden_informers.find, construction.find, etcd.find)
    return Support((requests, caches_and_clients), libraries.PACKAGES, libraries.CONSTANTS)


def _python() -> Support:
    from kubeheft._clients.python import (
        construction,
        dynamic,
        etcd,
        http,
        kopf,
        kr8s,
        libraries,
        lightkube,
        official,
        pykube,
    )

    modules = (official, dynamic, kr8s, lightkube, pykube, kopf, http, construction, etcd)
    return Support((tuple(module.find for module in modules), ()), libraries.PACKAGES, {})
