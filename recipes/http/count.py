"""Counts Pods by fetching one and reading how many remain. It needs the list verb.

With a selector the server does not say how many remain, and the rest is then counted in pages.
"""

import requests


def count_pods(session: requests.Session, server: str, namespace: str, label_selector: str | None = None) -> int:
    count, limit, token = 0, 1, None
    while True:
        params = {"labelSelector": label_selector, "limit": limit, "continue": token}
        response = session.get(f"{server}/api/v1/namespaces/{namespace}/pods", params=params, timeout=90)
        response.raise_for_status()
        page = response.json()
        count += len(page["items"])
        if "remainingItemCount" in page["metadata"]:
            return count + page["metadata"]["remainingItemCount"]
        if not (token := page["metadata"].get("continue")):
            return count
        limit = 500
