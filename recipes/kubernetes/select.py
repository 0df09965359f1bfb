"""Has the server pick Pods by namespace, node and label, so that only the matches are sent. It needs the list verb.

Each kind takes only a few fields in a selector, and the server answers 400 to any other.
"""

from kubernetes import client


def app_pods_on_node(core: client.CoreV1Api, namespace: str, node: str, app: str) -> list[client.V1Pod]:
    pods = core.list_namespaced_pod(namespace, field_selector=f"spec.nodeName={node}", label_selector=f"app={app}")
    return pods.items
