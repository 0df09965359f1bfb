"""Lists only the metadata of Pods, as dicts. It needs the list verb.

The reply has no spec or status, but kr8s asks for it in one piece and not in its usual pages.
"""

import kr8s
from kr8s.objects import new_class

MetadataList = new_class("PartialObjectMetadataList", version="meta.k8s.io/v1")


def pod_metadata(api: kr8s.Api, namespace: str) -> list[dict]:
    [listed] = api.get("pods", namespace=namespace, as_object=MetadataList, raw=True)
    return [pod["metadata"] for pod in listed["items"] or []]
