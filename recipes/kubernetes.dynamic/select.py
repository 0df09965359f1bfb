"""Has the server pick Pods by namespace, node and label, so that only the matches are sent. It needs the list verb.

Each kind takes only a few fields in a selector, and the server answers 400 to any other.
"""

from kubernetes.dynamic import DynamicClient, ResourceField


def app_pods_on_node(dynamic: DynamicClient, namespace: str, node: str, app: str) -> list[ResourceField]:
    resource = dynamic.resources.get(api_version="v1", kind="Pod")
    return resource.get(namespace=namespace, field_selector=f"spec.nodeName={node}", label_selector=f"app={app}").items
