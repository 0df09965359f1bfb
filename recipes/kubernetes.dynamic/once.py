"""Finds many Pods with one list and a dict, in place of a request for each. It needs the list verb.

All are read at one moment, and it pays only when a good part of the namespace is wanted.
"""

from kubernetes.dynamic import DynamicClient, ResourceField


def find_pods(dynamic: DynamicClient, namespace: str, names: list[str]) -> list[ResourceField]:
    resource = dynamic.resources.get(api_version="v1", kind="Pod")
    by_name = {pod.metadata.name: pod for pod in resource.get(namespace=namespace).items}
    return [by_name[name] for name in names if name in by_name]
