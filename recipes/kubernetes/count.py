"""Counts Pods by fetching one and reading how many remain. It needs the list verb.

With a selector the server does not say how many remain, and the rest is then counted in pages.
"""

from kubernetes import client


def count_pods(core: client.CoreV1Api, namespace: str, label_selector: str = "") -> int:
    count, limit, token = 0, 1, ""  # Old clients would send None as a word.
    while True:
        page = core.list_namespaced_pod(namespace, label_selector=label_selector, limit=limit, _continue=token)
        count += len(page.items)
        if page.metadata.remaining_item_count is not None:
            return count + page.metadata.remaining_item_count
        if not (token := page.metadata._continue):
            return count
        limit = 500
