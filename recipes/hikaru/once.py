"""Finds many Pods with one list and a dict, in place of a request for each. It needs the list verb.

All are read at one moment, and it pays only when a good part of the namespace is wanted.
"""

from hikaru.model.rel_1_28 import Pod, PodList
from kubernetes.client import ApiClient


def find_pods(client: ApiClient, namespace: str, names: list[str]) -> list[Pod]:
    by_name = {pod.metadata.name: pod for pod in PodList.listNamespacedPod(namespace, client=client).obj.items}
    return [by_name[name] for name in names if name in by_name]
