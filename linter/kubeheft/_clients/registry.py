"""The client modules of each language. They are imported when a file of that language first needs them."""

from collections.abc import Mapping
from typing import NamedTuple

from kubeheft._clients.reader import Client
from kubeheft._facts import Language


class Support(NamedTuple):
    clients: tuple[Client, ...]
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

    modules = (client_go, rest, controller_runtime, informers, managers, hidden_informers, construction, etcd)
    return Support(tuple(module.find for module in modules), libraries.PACKAGES, libraries.CONSTANTS)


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
    return Support(tuple(module.find for module in modules), libraries.PACKAGES, {})
