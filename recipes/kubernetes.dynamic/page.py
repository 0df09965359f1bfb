"""Walks all Pods in pages, so that no reply holds them all. It needs the list verb.

If the walk outlasts its continue token it goes on from the same Pod, and the rest then shows a later moment.
"""

import json
from collections.abc import Iterator

from kubernetes.dynamic import DynamicClient, ResourceField
from kubernetes.dynamic.exceptions import GoneError


def each_pod(dynamic: DynamicClient, page_size: int = 500) -> Iterator[ResourceField]:
    resource = dynamic.resources.get(api_version="v1", kind="Pod")
    token = None
    while True:
        try:
            page = resource.get(limit=page_size, _continue=token)
        except GoneError as error:
            # The server refuses an expired token with a fresh one for the same place.
            if token := json.loads(error.body)["metadata"].get("continue"):
                continue
            raise
        yield from page.items
        if not (token := page.metadata["continue"]):
            return
