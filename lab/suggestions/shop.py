"""A cluster with a few small Pods, and the steps that the tests of recipes share."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager

from lab.cluster import Cluster, running, wait_until
from lab.suggestions.job import APP, NAMESPACE, NODE, describe

WITHOUT_WATCH_LIST, WITH_WATCH_LIST = "1.30.3", "1.34.3"  # The first also reads plain lists and pages from etcd.
OTHER_NAMESPACE = "depot"
_SPEC = {"containers": [{"name": "app", "image": "app", "args": ["-" * 2000]}]}  # Outweighs the metadata.
_steps = itertools.count(1)


@contextmanager
def shop(version: str) -> Iterator[Cluster]:
    """Each selector and namespace leaves out some Pods that the others let through."""
    with running(version) as cluster:
        for namespace in (NAMESPACE, OTHER_NAMESPACE):
            cluster.create("/api/v1/namespaces", {"metadata": {"name": namespace}})
            for node, app, number in itertools.product((NODE, "node-b"), (APP, "db"), range(6)):
                add_pod(cluster, f"{namespace}-{node}-{app}-{number}", namespace, node, app)
        _patch(cluster, f"{_path(NAMESPACE)}/{pod_name(5)}/status", {"status": {"phase": "Succeeded"}})
        wait_for_the_cache(cluster)
        yield cluster


def pod_name(number: int, namespace: str = NAMESPACE) -> str:
    return f"{namespace}-{NODE}-{APP}-{number}"


def add_pod(cluster: Cluster, name: str, namespace: str = NAMESPACE, node: str = NODE, app: str = APP) -> None:
    metadata = {"name": name, "labels": {"app": app}}
    cluster.create(_path(namespace), {"metadata": metadata, "spec": _SPEC | {"nodeName": node}})


def delete_pod(cluster: Cluster, name: str) -> None:
    cluster.http.delete(f"{_path(NAMESPACE)}/{name}?gracePeriodSeconds=0").raise_for_status()


def change_pod(cluster: Cluster, namespace: str = NAMESPACE) -> int:
    """Change a Pod that every selector matches, and give its new version."""
    labels = {"step": str(next(_steps))}
    return _patch(cluster, f"{_path(namespace)}/{pod_name(0, namespace)}", {"metadata": {"labels": labels}})


def pods(cluster: Cluster, namespace: str = NAMESPACE, query: str = "") -> list[str]:
    """What a program should see, as `job.describe` writes it."""
    listed = (pod["metadata"] for pod in cluster.get(f"{_path(namespace)}?{query}")["items"])
    return sorted(describe(each["name"], each["labels"]) for each in listed)


def wait_for_the_cache(cluster: Cluster) -> None:
    wait_until(lambda: pods(cluster, "", "resourceVersion=0") == pods(cluster, ""), "the watch cache to catch up")


def _path(namespace: str) -> str:
    return f"/api/v1/namespaces/{namespace}/pods" if namespace else "/api/v1/pods"


def _patch(cluster: Cluster, path: str, body: dict[str, object]) -> int:
    response = cluster.http.patch(path, json=body, headers={"Content-Type": "application/merge-patch+json"})
    return int(response.raise_for_status().json()["metadata"]["resourceVersion"])
