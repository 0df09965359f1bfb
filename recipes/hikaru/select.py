"""Has the server pick Pods by namespace, node and label, so that only the matches are sent. It needs the list verb.

Each kind takes only a few fields in a selector, and the server answers 400 to any other.
"""

from hikaru.model.rel_1_28 import Pod, PodList
from kubernetes.client import ApiClient


def app_pods_on_node(client: ApiClient, namespace: str, node: str, app: str) -> list[Pod]:
    response = PodList.listNamespacedPod(
        namespace, field_selector=f"spec.nodeName={node}", label_selector=f"app={app}", client=client
    )
    return response.obj.items
