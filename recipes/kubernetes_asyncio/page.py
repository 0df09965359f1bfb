"""Walks all Pods in pages, so that no reply holds them all. It needs the list verb.

If the walk outlasts its continue token it goes on from the same Pod, and the rest then shows a later moment.
"""

import json
from collections.abc import AsyncIterator

from kubernetes_asyncio import client
from kubernetes_asyncio.client.rest import ApiException


async def each_pod(core: client.CoreV1Api, page_size: int = 500) -> AsyncIterator[client.V1Pod]:
    token = ""  # Old clients would send None as a word.
    while True:
        try:
            page = await core.list_pod_for_all_namespaces(limit=page_size, _continue=token)
        except ApiException as error:
            # The server refuses an expired token with a fresh one for the same place.
            if error.status == 410 and (token := json.loads(error.body)["metadata"].get("continue")):
                continue
            raise
        for pod in page.items:
            yield pod
        if not (token := page.metadata._continue):
            return
