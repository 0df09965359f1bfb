"""Walks all Pods in pages, so that no reply holds them all. It needs the list verb.

If the walk outlasts its continue token it goes on from the same Pod, and the rest then shows a later moment.
"""

from collections.abc import Iterator

import requests


def each_pod(session: requests.Session, server: str, page_size: int = 500) -> Iterator[dict]:
    token = None
    while True:
        response = session.get(f"{server}/api/v1/pods", params={"limit": page_size, "continue": token}, timeout=90)
        # The server refuses an expired token with a fresh one for the same place.
        if response.status_code == 410 and (token := response.json()["metadata"].get("continue")):
            continue
        response.raise_for_status()
        page = response.json()
        yield from page["items"]
        if not (token := page["metadata"].get("continue")):
            return
