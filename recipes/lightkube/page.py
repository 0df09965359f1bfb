"""Walks all Pods in pages, so that no reply holds them all. It needs the list verb.

If the walk outlasts its continue token it starts again and skips what it has given, so the rest shows a later moment.
"""

from collections.abc import Iterator

from lightkube import ApiError, Client
from lightkube.resources.core_v1 import Pod


def each_pod(client: Client, page_size: int = 500) -> Iterator[Pod]:
    given = set()
    while True:
        try:
            for pod in client.list(Pod, namespace="*", chunk_size=page_size):
                if pod.metadata.uid not in given:
                    given.add(pod.metadata.uid)
                    yield pod
            return
        except ApiError as error:
            if error.status.code != 410:
                raise
