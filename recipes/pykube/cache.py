"""Lists Pods from the server's watch cache, which spares etcd on Kubernetes 1.30 and older. It needs the list verb.

The reply may be older than one you have already seen, and any limit is ignored.
"""

import pykube


def possibly_stale_pods(api: pykube.HTTPClient, namespace: str) -> list[pykube.Pod]:
    response = pykube.Pod.objects(api, namespace=namespace).execute(params={"resourceVersion": "0"})
    return [pykube.Pod(api, item) for item in response.json()["items"]]
