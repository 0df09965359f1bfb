"""Lists only the metadata of Pods, as dicts. It needs the list verb.

The reply has no spec or status, though the server still reads whole objects.
"""

import pykube

METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"


def pod_metadata(api: pykube.HTTPClient, namespace: str) -> list[dict]:
    response = pykube.Pod.objects(api, namespace=namespace).execute(headers={"Accept": METADATA_ONLY})
    return [pod["metadata"] for pod in response.json()["items"] or []]
