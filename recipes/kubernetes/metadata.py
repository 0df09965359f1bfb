"""Lists only the metadata of Pods. It needs kubernetes 37 or later and the list verb.

Each Pod's spec and status are None, though the server still reads whole objects.
"""

from kubernetes import client

METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"


def pod_metadata(core: client.CoreV1Api, namespace: str) -> list[client.V1ObjectMeta]:
    pods = core.list_namespaced_pod(namespace, _headers={"Accept": METADATA_ONLY})
    return [pod.metadata for pod in pods.items or []]
