"""Has the server pick Pods by namespace, node and label, so that only the matches are sent. It needs the list verb.

Each kind takes only a few fields in a selector, and the server answers 400 to any other.
"""

import pykube


def app_pods_on_node(api: pykube.HTTPClient, namespace: str, node: str, app: str) -> list[pykube.Pod]:
    query = pykube.Pod.objects(api, namespace=namespace)
    return list(query.filter(field_selector={"spec.nodeName": node}, selector={"app": app}))
