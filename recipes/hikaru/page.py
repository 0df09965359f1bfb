"""Walks all Pods in pages, so that no reply holds them all. It needs the list verb.

hikaru's own lists lose the continue token and so stop after one page. This pages with the client beneath it.
If the walk outlasts its continue token it goes on from the same Pod, and the rest then shows a later moment.
"""

import json
from collections.abc import Iterator

from hikaru import from_dict
from hikaru.model.rel_1_28 import Pod
from kubernetes.client import ApiClient, ApiException, CoreV1Api


def each_pod(client: ApiClient, page_size: int = 500) -> Iterator[Pod]:
    token = None
    while True:
        try:
            page = CoreV1Api(client).list_pod_for_all_namespaces(limit=page_size, _continue=token)
        except ApiException as error:
            # The server refuses an expired token with a fresh one for the same place.
            if error.status == 410 and (token := json.loads(error.body)["metadata"].get("continue")):
                continue
            raise
        yield from (from_dict(client.sanitize_for_serialization(pod), cls=Pod) for pod in page.items)
        if not (token := page.metadata._continue):
            return
