"""The servers and the cluster that requests are priced for."""

import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._errors import InputError
from kubeheft._server.cluster import Cluster
from kubeheft._server.presets import DEFAULT_PRESET, PRESETS, preset, with_nodes
from kubeheft._server.versions import (
    NEWEST,
    OLDEST,
    OLDEST_SUPPORTED,
    Feature,
    Server,
    describe_versions,
    parse_etcd_version,
    parse_kube_versions,
)


class Target(Struct, frozen=True, cache_hash=True):
    servers: tuple[Server, ...]  # oldest first
    etcd_version: str | None  # None is a recent one
    cluster: Cluster
    is_assumed: bool = False  # the user has named no version

    @property
    def supported(self) -> "Target | None":
        """The releases that findings speak of first, where the range is assumed and also holds older ones."""
        recent = self.only(*(server.version for server in self.servers if server.minor >= OLDEST_SUPPORTED))
        return recent if self.is_assumed and 0 < len(recent.servers) < len(self.servers) else None

    @property
    def current(self) -> "Target":
        """The supported releases, or else all."""
        return self.supported or self

    @property
    def versions(self) -> tuple[str, ...]:
        return tuple(server.version for server in self.servers)

    def versions_with(self, feature: Feature) -> tuple[str, ...]:
        return tuple(server.version for server in self.servers if server.has(feature))

    def only(self, *versions: str) -> "Target":
        return replace(self, servers=tuple(server for server in self.servers if server.version in versions))

    def describe(self) -> str:
        cluster = self.cluster
        name = f"the {cluster.name} preset" if cluster.name in PRESETS else f"the cluster in {cluster.name}"
        size = f"{cluster.nodes:,} nodes, {cluster.collections['pods'].count:,} pods"
        etcd = f"etcd {self.etcd_version}" if self.etcd_version else "a recent etcd"
        return f"{name} ({size}) on Kubernetes {describe_versions(self.versions)} with {etcd}"


def load_target(
    kube_version: str | None = None,
    etcd_version: str | None = None,
    cluster: str | None = None,
    base: Path = Path(),
    nodes: int | None = None,
) -> Target:
    """The target that the settings describe. `cluster` is a preset's name, or the path of a profile from `base`."""
    loaded = _load_cluster(DEFAULT_PRESET if cluster is None else cluster, base)
    loaded = with_nodes(loaded, nodes) if nodes else loaded
    is_assumed = kube_version is None and not loaded.kube_version
    if kube_version is None:
        kube_version = loaded.kube_version or f"1.{OLDEST}-1.{NEWEST}"
    etcd = None if etcd_version is None else parse_etcd_version(etcd_version)
    servers = tuple(replace(server, etcd=etcd) for server in parse_kube_versions(kube_version))
    return Target(servers, etcd_version and etcd_version.strip(), loaded, is_assumed)


def _load_cluster(name: str, base: Path) -> Cluster:
    if name in PRESETS:
        return preset(name)
    path = base / os.path.expanduser(name)
    if name.lower() in PRESETS and not os.path.isfile(path):
        return preset(name.lower())
    if not name or not os.path.exists(path):
        raise InputError(f"cluster {name!r} is neither a preset ({', '.join(PRESETS)}) nor a profile file that exists")
    from kubeheft._server.profile_file import read_profile  # few runs need TOML

    return read_profile(path, name)
