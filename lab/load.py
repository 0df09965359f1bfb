"""Fills a cluster quickly: one object goes through the API, and its stored bytes are copied inside etcd."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any

import httpx
from msgspec import Struct

from kubeheft._api import find_resource
from lab.cluster import Cluster, wait_until
from lab.objects import Body

CUSTOM_GROUP = "lab.example.com"
NAMESPACES, NODES, LABELS = 10, 50, 100
_TRANSACTION_BYTES, _TRANSACTION_KEYS = 1_200_000, 128  # etcd's default limits


class Loaded(Struct, frozen=True):
    path: str  # of the cluster-wide list
    count: int
    json_bytes: int
    stored_bytes: int


def load(
    cluster: Cluster,
    plural: str,
    body: Body,
    count: int,
    namespaces: Sequence[int] = range(NAMESPACES),
    tag: str = "obj",
) -> Loaded:
    """Add `count` objects named `tag`-NNNNNN. A resource that is not built in is defined first."""
    for number in {0, *namespaces}:
        cluster.http.post("/api/v1/namespaces", json={"metadata": {"name": f"ns-{number:02}"}})
    name = f"{tag}-999999"
    path, created = create(cluster, plural, body, name)

    with httpx.Client(base_url=f"{cluster.etcd_url}/v3/kv", trust_env=False, timeout=120) as etcd:
        key, value = _take(etcd, name)

        def copy(template: bytes, number: int) -> str:
            # Replacements of the same length keep protobuf valid.
            for old, new in {
                name: f"{tag}-{number:06}",
                "ns-00": f"ns-{namespaces[number % len(namespaces)]:02}",
                "node-000": f"node-{number // NAMESPACES % NODES:03}",
                "app-000": f"app-{number % LABELS:03}",
            }.items():
                template = template.replace(old.encode(), new.encode())
            return b64encode(template).decode()

        step = max(1, min(_TRANSACTION_KEYS, _TRANSACTION_BYTES // len(value)))
        for start in range(0, count, step):
            numbers = range(start, min(start + step, count))
            puts = [{"request_put": {"key": copy(key, n), "value": copy(value, n)}} for n in numbers]
            etcd.post("/txn", json={"success": puts}).raise_for_status()

    last = f"{path}?resourceVersion=0&fieldSelector=metadata.name%3D{tag}-{count - 1:06}"
    wait_until(lambda: cluster.get(last)["items"], f"the watch cache to hold all {plural}")
    return Loaded(path, count, len(created), len(value))


def create(cluster: Cluster, plural: str, body: Body, name: str) -> tuple[str, bytes]:
    """Create one object in ns-00. Gives the path of the cluster-wide list, and the object as the server has it."""
    known = find_resource(plural)
    group, kind, namespaced = (known.group, known.kind, known.namespaced) if known else define(cluster, plural)
    version = f"{group}/{known.versions[0] if known else 'v1'}".lstrip("/")
    root = f"/apis/{version}" if group else "/api/v1"
    home = f"{root}/namespaces/ns-00/{plural}" if namespaced else f"{root}/{plural}"
    metadata = {"name": name, "labels": {"app": "app-000", "team": "platform"}} | body.get("metadata", {})
    cluster.create(home, {"apiVersion": version, "kind": kind, **body, "metadata": metadata})
    own = f"{home}/{metadata['name']}"
    if known and "status" in body:
        patch = {"Content-Type": "application/merge-patch+json"}
        cluster.http.patch(f"{own}/status", json={"status": body["status"]}, headers=patch).raise_for_status()
    return f"{root}/{plural}", cluster.http.get(own).content


def define(cluster: Cluster, plural: str) -> tuple[str, str, bool]:
    kind = plural.removesuffix("s").title()
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": CUSTOM_GROUP,
        "scope": "Namespaced",
        "names": {"plural": plural, "kind": kind},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    definition = {"metadata": {"name": f"{plural}.{CUSTOM_GROUP}"}, "spec": spec}
    cluster.http.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", json=definition)
    wait_until(lambda: cluster.http.get(f"/apis/{CUSTOM_GROUP}/v1/{plural}?limit=1").is_success, f"{plural} to exist")
    return CUSTOM_GROUP, kind, True


def _take(etcd: httpx.Client, name: str) -> tuple[bytes, bytes]:
    """Remove the object of this name from etcd, and give its key and value."""
    everything = {"key": b64encode(b"/registry/").decode(), "range_end": b64encode(b"/registry0").decode()}
    entries: list[dict[str, Any]] = etcd.post("/range", json=everything | {"keys_only": True}).json()["kvs"]
    [key] = (entry["key"] for entry in entries if b64decode(entry["key"]).endswith(f"/{name}".encode()))
    [removed] = etcd.post("/deleterange", json={"key": key, "prev_kv": True}).json()["prev_kvs"]
    return b64decode(key), b64decode(removed["value"])
