"""Counts Pods by fetching one and reading how many remain. It needs the list verb.

With a selector the server does not say how many remain, and the rest is then counted in pages.
"""

from hikaru.model.rel_1_28 import PodList
from kubernetes.client import ApiClient


def count_pods(client: ApiClient, namespace: str, label_selector: str | None = None) -> int:
    count, limit, token = 0, 1, None
    while True:
        page = PodList.listNamespacedPod(
            namespace, label_selector=label_selector, limit=limit, continue_=token, client=client
        ).obj
        count += len(page.items)
        if page.metadata.remainingItemCount is not None:
            return count + page.metadata.remainingItemCount
        if not (token := page.metadata.continue_):
            return count
        limit = 500
