"""Finds many Pods with one list and a dict, in place of a request for each. It needs the list verb.

All are read at one moment, and it pays only when a good part of the namespace is wanted.
"""

from kubernetes_asyncio import client


async def find_pods(core: client.CoreV1Api, namespace: str, names: list[str]) -> list[client.V1Pod]:
    pods = await core.list_namespaced_pod(namespace)
    by_name = {pod.metadata.name: pod for pod in pods.items}
    return [by_name[name] for name in names if name in by_name]
