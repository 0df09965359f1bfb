"""Counts Pods by fetching one and reading how many remain. It needs the list verb.

With a selector the server does not say how many remain, and the rest is then counted in pages.
"""

from kubernetes.dynamic import DynamicClient


def count_pods(dynamic: DynamicClient, namespace: str, label_selector: str | None = None) -> int:
    resource = dynamic.resources.get(api_version="v1", kind="Pod")
    count, limit, token = 0, 1, None
    while True:
        page = resource.get(namespace=namespace, label_selector=label_selector, limit=limit, _continue=token)
        count += len(page.items)
        if page.metadata.remainingItemCount is not None:
            return count + page.metadata.remainingItemCount
        if not (token := page.metadata["continue"]):
            return count
        limit = 500
