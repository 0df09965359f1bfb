"""Has the server pick Pods by namespace, node and label, so that only the matches are sent. It needs the list verb.

Each kind takes only a few fields in a selector, and the server answers 400 to any other.
"""

import requests


def app_pods_on_node(session: requests.Session, server: str, namespace: str, node: str, app: str) -> list[dict]:
    selectors = {"fieldSelector": f"spec.nodeName={node}", "labelSelector": f"app={app}"}
    response = session.get(f"{server}/api/v1/namespaces/{namespace}/pods", params=selectors, timeout=90)
    response.raise_for_status()
    return response.json()["items"]
