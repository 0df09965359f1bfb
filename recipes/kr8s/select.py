"""Has the server pick Pods by namespace, node and label, so that only the matches are sent. It needs the list verb.

Each kind takes only a few fields in a selector, and the server answers 400 to any other.
"""

import kr8s
from kr8s.objects import Pod


def app_pods_on_node(api: kr8s.Api, namespace: str, node: str, app: str) -> list[Pod]:
    pods = api.get("pods", namespace=namespace, field_selector={"spec.nodeName": node}, label_selector={"app": app})
    return list(pods)
