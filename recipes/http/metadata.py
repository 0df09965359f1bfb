"""Lists only the metadata of Pods, as dicts. It needs the list verb.

The reply has no spec or status, though the server still reads whole objects.
"""

import requests

METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"


def pod_metadata(session: requests.Session, server: str, namespace: str) -> list[dict]:
    url = f"{server}/api/v1/namespaces/{namespace}/pods"
    response = session.get(url, headers={"Accept": METADATA_ONLY}, timeout=90)
    response.raise_for_status()
    return [pod["metadata"] for pod in response.json()["items"] or []]
