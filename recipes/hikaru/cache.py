"""Lists Pods from the server's watch cache, which spares etcd on Kubernetes 1.30 and older. It needs the list verb.

The reply may be older than one you have already seen, and any limit is ignored.
"""

from hikaru.model.rel_1_28 import Pod, PodList
from kubernetes.client import ApiClient


def possibly_stale_pods(client: ApiClient, namespace: str) -> list[Pod]:
    return PodList.listNamespacedPod(namespace, resource_version="0", client=client).obj.items
