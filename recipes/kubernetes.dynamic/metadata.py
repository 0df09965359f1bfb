"""Lists only the metadata of Pods. It needs the list verb.

The reply has no spec or status, though the server still reads whole objects.
"""

from kubernetes.dynamic import DynamicClient, ResourceField

METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"


def pod_metadata(dynamic: DynamicClient, namespace: str) -> list[ResourceField]:
    resource = dynamic.resources.get(api_version="v1", kind="Pod")
    pods = resource.get(namespace=namespace, header_params={"Accept": METADATA_ONLY})
    return [pod.metadata for pod in pods.items or []]
