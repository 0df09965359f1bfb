"""Counts Pods by fetching one and reading how many remain. It needs the list verb.

With a selector the server does not say how many remain, and the rest is then counted in pages.
"""

import pykube


def count_pods(api: pykube.HTTPClient, namespace: str, label_selector: str | None = None) -> int:
    query = pykube.Pod.objects(api, namespace=namespace).filter(selector=label_selector)
    count, limit, token = 0, 1, None
    while True:
        page = query.execute(params={"limit": limit, "continue": token}).json()
        count += len(page["items"])
        if "remainingItemCount" in page["metadata"]:
            return count + page["metadata"]["remainingItemCount"]
        if not (token := page["metadata"].get("continue")):
            return count
        limit = 500
