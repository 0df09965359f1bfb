"""Walks all Pods in pages, so that no reply holds them all. It needs the list verb.

If the walk outlasts its continue token it goes on from the same Pod, and the rest then shows a later moment.
"""

from collections.abc import Iterator

import pykube
import requests


def each_pod(api: pykube.HTTPClient, page_size: int = 500) -> Iterator[pykube.Pod]:
    query = pykube.Pod.objects(api, namespace=pykube.all)
    token = None
    while True:
        try:
            page = query.execute(params={"limit": page_size, "continue": token}).json()
        except requests.HTTPError as error:
            # The server refuses an expired token with a fresh one for the same place.
            if error.response.status_code == 410 and (token := error.response.json()["metadata"].get("continue")):
                continue
            raise
        for item in page["items"]:
            yield pykube.Pod(api, item)
        if not (token := page["metadata"].get("continue")):
            return
