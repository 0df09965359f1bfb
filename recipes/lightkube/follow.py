"""Keeps a copy of a namespace's Pods with one list and then a watch, in place of polling or replaying them.

It needs lightkube 1.0 or later and the list and watch verbs, and logs and retries every failure, a denial included.
Loop over it: it yields the Pods by name after each change, and they may lag a little behind the server.
"""

import logging
import random
import time
from collections.abc import Iterator

import httpx2
from lightkube import ApiError, Client
from lightkube.resources.core_v1 import Pod


def follow_pods(client: Client, namespace: str, watch_seconds: int = 300) -> Iterator[dict[str, Pod]]:
    version, pause = None, 0.5
    while True:
        try:
            if version is None:
                listed = client.list(Pod, namespace=namespace)
                pods = {pod.metadata.name: pod for pod in listed}
                version = listed.resourceVersion  # The list's own: a Pod's version may be long expired.
                yield pods
            # lightkube reopens a watch that ends well, and cannot ask for bookmarks.
            events = client.watch(Pod, namespace=namespace, resource_version=version, server_timeout=watch_seconds)
            for change, pod in events:
                version, pause = pod.metadata.resourceVersion, 0.5
                if change == "DELETED":
                    pods.pop(pod.metadata.name, None)
                else:
                    pods[pod.metadata.name] = pod
                yield pods
        except httpx2.HTTPError as error:
            logging.warning("following Pods: %s", error)
            if isinstance(error, ApiError) and error.status.code == 410:  # The server has forgotten that version.
                version = None
            pause = min(2 * pause, 20)
        time.sleep(random.uniform(pause, 2 * pause))
