"""Keeps a copy of a namespace's Pods with one list and then a watch, in place of polling or replaying them.

It needs kubernetes 17 or later and the list and watch verbs, and logs and retries every failure, a denial included.
Loop over it: it yields the Pods by name after each change, and they may lag a little behind the server.
"""

import logging
import random
import time
from collections.abc import Iterator

import urllib3
from kubernetes import client, watch


def follow_pods(core: client.CoreV1Api, namespace: str, watch_seconds: int = 300) -> Iterator[dict[str, client.V1Pod]]:
    version, pause, is_first = None, 0.5, True
    while True:
        try:
            if version is None:
                # The watch cache may answer at first. A later list must not go back in time.
                listed = core.list_namespaced_pod(
                    namespace, resource_version="0" if is_first else None, _request_timeout=90
                )
                is_first = False
                pods = {pod.metadata.name: pod for pod in listed.items}
                version = listed.metadata.resource_version  # The list's own: a Pod's version may be long expired.
                yield pods
            for event in watch.Watch().stream(
                core.list_namespaced_pod,
                namespace,
                resource_version=version,
                allow_watch_bookmarks=True,
                timeout_seconds=watch_seconds,
                _request_timeout=watch_seconds + 30,  # Notices a connection that died in silence.
            ):
                metadata = event["raw_object"]["metadata"]  # A bookmark's "object" is a dict, not a Pod.
                version = metadata["resourceVersion"]
                if event["type"] == "BOOKMARK":
                    continue
                if event["type"] == "DELETED":
                    pods.pop(metadata["name"], None)
                else:
                    pods[metadata["name"]] = event["object"]
                yield pods
            pause = 0.5
        except (client.ApiException, urllib3.exceptions.HTTPError) as error:
            logging.warning("following Pods: %s", error)
            if getattr(error, "status", None) == 410:  # The server has forgotten that version.
                version = None
            pause = min(2 * pause, 20)
        time.sleep(random.uniform(pause, 2 * pause))
