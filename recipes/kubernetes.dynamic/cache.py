"""Lists Pods from the server's watch cache, which spares etcd on Kubernetes 1.30 and older. It needs the list verb.

The reply may be older than one you have already seen, and any limit is ignored.
"""

from kubernetes.dynamic import DynamicClient, ResourceField


def possibly_stale_pods(dynamic: DynamicClient, namespace: str) -> list[ResourceField]:
    resource = dynamic.resources.get(api_version="v1", kind="Pod")
    return resource.get(namespace=namespace, resource_version="0").items
