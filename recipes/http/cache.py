"""Lists Pods from the server's watch cache, which spares etcd on Kubernetes 1.30 and older. It needs the list verb.

The reply may be older than one you have already seen, and any limit is ignored.
"""

import requests


def possibly_stale_pods(session: requests.Session, server: str, namespace: str) -> list[dict]:
    response = session.get(f"{server}/api/v1/namespaces/{namespace}/pods", params={"resourceVersion": "0"}, timeout=90)
    response.raise_for_status()
    return response.json()["items"]
