"""Walks all Pods in pages, so that no reply holds them all. It needs the list verb.

If the walk outlasts its continue token it goes on from the same Pod, and the rest then shows a later moment.
"""

import json
from collections.abc import Iterator

from hikaru.model.rel_1_28 import Pod, PodList
from kubernetes.client import ApiClient, ApiException


def each_pod(client: ApiClient, page_size: int = 500) -> Iterator[Pod]:
    token = None
    while True:
        try:
            page = PodList.listPodForAllNamespaces(limit=page_size, continue_=token, client=client).obj
        except ApiException as error:
            # The server refuses an expired token with a fresh one for the same place.
            if error.status == 410 and (token := json.loads(error.body)["metadata"].get("continue")):
                continue
            raise
        yield from page.items
        if not (token := page.metadata.continue_):
            return
