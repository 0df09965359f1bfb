"""Finds many Pods with one list and a dict, in place of a request for each. It needs the list verb.

All are read at one moment, and it pays only when a good part of the namespace is wanted.
"""

from lightkube import Client
from lightkube.resources.core_v1 import Pod


def find_pods(client: Client, namespace: str, names: list[str]) -> list[Pod]:
    by_name = {pod.metadata.name: pod for pod in client.list(Pod, namespace=namespace)}
    return [by_name[name] for name in names if name in by_name]
