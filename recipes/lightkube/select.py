"""Has the server pick Pods by namespace, node and label, so that only the matches are sent. It needs the list verb.

Each kind takes only a few fields in a selector, and the server answers 400 to any other.
"""

from lightkube import Client
from lightkube.resources.core_v1 import Pod


def app_pods_on_node(client: Client, namespace: str, node: str, app: str) -> list[Pod]:
    return list(client.list(Pod, namespace=namespace, fields={"spec.nodeName": node}, labels={"app": app}))
