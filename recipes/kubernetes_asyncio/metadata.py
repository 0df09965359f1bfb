"""Lists only the metadata of Pods. It needs the list verb.

Each Pod's spec and status are None, though the server still reads whole objects.
"""

from kubernetes_asyncio import client

METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"


async def pod_metadata(core: client.CoreV1Api, namespace: str) -> list[client.V1ObjectMeta]:
    pods = await core.list_namespaced_pod(namespace, _headers={"Accept": METADATA_ONLY})
    return [pod.metadata for pod in pods.items or []]
