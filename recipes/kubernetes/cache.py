"""Lists Pods from the server's watch cache, which spares etcd on Kubernetes 1.30 and older. It needs the list verb.

The reply may be older than one you have already seen, and any limit is ignored.
"""

from kubernetes import client


def possibly_stale_pods(core: client.CoreV1Api, namespace: str) -> list[client.V1Pod]:
    pods = core.list_namespaced_pod(namespace, resource_version="0")
    return pods.items
