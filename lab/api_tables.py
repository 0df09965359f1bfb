"""Regenerates the tables in `kubeheft._api` from real servers and the official Python client.

Run `python -m lab.api_tables` after adding a release to SERVERS or upgrading the client.
"""

import inspect
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kubernetes import client

from lab import install, programs
from lab.cluster import Cluster, running

SERVERS = ("1.24.3", "1.29.4", "1.30.3", "1.31.4", "1.32.3", "1.33.4", "1.34.3", "1.35.12", "1.36.3", "1.37.3")
EVERY_API = ("--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true")
USUAL_STRUCT_BYTES = "400"  # for the few kinds that client-go does not hold
OUTPUT = Path(__file__).parents[1] / "linter/kubeheft/_api"

# Discovery does not list selectable fields, so each kind is asked about every field that any kind is known to take.
_REFERENCE = ("kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath")
CANDIDATE_FIELDS = (
    *("metadata.name", "metadata.namespace", "reason", "reportingComponent", "reportingController", "source", "type"),
    *(f"{owner}.{part}" for owner in ("involvedObject", "regarding") for part in _REFERENCE),
    *("spec.clusterIP", "spec.driver", "spec.host", "spec.hostNetwork", "spec.nodeName", "spec.podName"),
    *("spec.pool.name", "spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName", "spec.signerName"),
    *("spec.type", "spec.unschedulable", "status.nominatedNodeName", "status.phase", "status.podIP"),
    *("status.podIPs", "status.replicas", "status.successful"),
)

Key = tuple[str, str]  # group, plural


def main() -> None:
    resources: dict[Key, dict[str, Any]] = {}
    versions: dict[Key, set[str]] = defaultdict(set)
    accepted: dict[Key, dict[str, int]] = defaultdict(dict)
    last_seen: dict[Key, int] = {}
    for server in SERVERS:
        with running(server, install.CURRENT_ETCD, EVERY_API) as cluster:
            found: dict[Key, list[str]] = {}
            for group, version, path, resource in listable(cluster):
                key = group, resource["name"]
                resources[key] = resource
                versions[key].add(version)
                if key not in found:  # the preferred version comes first
                    found[key] = list(selectable_fields(cluster, path))
            for key, fields in found.items():
                # Releases that were not run get the benefit of the doubt.
                for field in fields:
                    accepted[key].setdefault(field, last_seen.get(key, -1) + 1)
                last_seen[key] = cluster.minor
    write("resources", "group plural kind scope versions short-names struct-bytes", resource_rows(resources, versions))
    write("fields", "group plural field[@first-minor]...", field_rows(accepted))
    write("python_methods", "method group plural scope", method_rows(resources))


def listable(cluster: Cluster) -> Iterator[tuple[str, str, str, dict[str, Any]]]:
    named = [(group["name"], each["version"]) for group in cluster.get("/apis")["groups"] for each in group["versions"]]
    for group, version in [("", "v1"), *named]:
        root = f"/apis/{group}/{version}" if group else "/api/v1"
        for resource in cluster.get(root)["resources"]:
            if "list" in resource["verbs"]:
                yield group, version, f"{root}/{resource['name']}", resource


def selectable_fields(cluster: Cluster, path: str) -> Iterator[str]:
    for field in CANDIDATE_FIELDS:
        if cluster.http.get(path, params={"fieldSelector": f"{field}=x", "limit": 1}).status_code != 400:
            yield field


def resource_rows(resources: dict[Key, dict[str, Any]], versions: dict[Key, set[str]]) -> Iterator[list[str]]:
    sizes = dict(map(str.split, subprocess.check_output([programs.build("structsizes")], text=True).splitlines()))
    for key, resource in sorted(resources.items()):
        preferred_first = sorted(versions[key], key=maturity, reverse=True)
        size = sizes.get(f"{key[0]}/{preferred_first[0]}/{resource['kind']}", USUAL_STRUCT_BYTES)
        short_names = ",".join(resource.get("shortNames", []))
        yield [*key, resource["kind"], scope(resource["namespaced"]), ",".join(preferred_first), short_names, size]


def maturity(version: str) -> tuple[bool, bool, str]:
    return "a" not in version, "beta" in version, version


def field_rows(accepted: dict[Key, dict[str, int]]) -> Iterator[list[str]]:
    for key, fields in sorted(accepted.items()):
        yield [*key, *(f"{field}@{since}" if since else field for field, since in sorted(fields.items()))]


def method_rows(resources: dict[Key, dict[str, Any]]) -> Iterator[list[str]]:
    methods: dict[str, list[str]] = {}
    for name, group, plural, namespaced in sorted(client_methods(), key=lambda method: method[1]):  # core first
        methods.setdefault(name, [group, plural, scope(namespaced)])
    known = {(group, plural) for group, plural, _ in methods.values()}
    # Older clients also have the kinds that were removed since, named by the same scheme.
    for key in sorted(resources.keys() - known):
        kind = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", resources[key]["kind"]).lower()
        namespaced = resources[key]["namespaced"]
        for verb in ("list", "read"):
            methods.setdefault(f"{verb}_{'namespaced_' * namespaced}{kind}", [*key, scope(namespaced)])
        if namespaced:
            methods.setdefault(f"list_{kind}_for_all_namespaces", [*key, scope(False)])
    for name, row in sorted(methods.items()):
        yield [name, *row]


def client_methods() -> Iterator[tuple[str, str, str, bool]]:
    path = r"/(?:api|apis/([\w.]+))/\w+/(namespaces/\{namespace\}/)?(\w+)(?:/\{name\})?"
    serializer = re.compile(rf"def _((?:list|read)_\w+)_serialize\((?:(?!def ).)*?resource_path='{path}'", re.DOTALL)
    for api in (name for name in dir(client) if name.endswith("Api")):
        source = Path(inspect.getfile(getattr(client, api))).read_text()
        for name, group, namespace, plural in serializer.findall(source):
            yield name, group, plural, bool(namespace)


def scope(namespaced: bool) -> str:
    return "namespace" if namespaced else "cluster"


def write(name: str, columns: str, rows: Iterable[list[str]]) -> None:
    lines = [f"# Generated by `python -m lab.api_tables`. Columns: {columns}"]
    lines += (" ".join(cell or "-" for cell in row) for row in rows)
    (OUTPUT / f"{name}.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
