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
from kubernetes.dynamic import DynamicClient


def follow_pods(dynamic: DynamicClient, namespace: str, watch_seconds: int = 300) -> Iterator[dict[str, dict]]:
    resource = dynamic.resources.get(api_version="v1", kind="Pod")
    version, pause = None, 0.5
    while True:
        try:
            if version is None:
                listed = resource.get(namespace=namespace, _request_timeout=90).to_dict()
                pods = {pod["metadata"]["name"]: pod for pod in listed["items"]}
                version = listed["metadata"]["resourceVersion"]  # The list's own: a Pod's version may be long expired.
                yield pods
            # Unlike resource.watch, this takes a timeout that notices a connection that died in silence.
            for event in watch.Watch().stream(
                resource.get,
                namespace=namespace,
                resource_version=version,
                allow_watch_bookmarks=True,
                timeout_seconds=watch_seconds,
                _request_timeout=watch_seconds + 30,
                serialize=False,
            ):
                pod = event["raw_object"]
                if event["type"] == "ERROR":
                    raise client.ApiException(status=pod["code"], reason=pod["message"])
                version = pod["metadata"]["resourceVersion"]
                if event["type"] == "BOOKMARK":
                    continue
                if event["type"] == "DELETED":
                    pods.pop(pod["metadata"]["name"], None)
                else:
                    pods[pod["metadata"]["name"]] = pod
                yield pods
            pause = 0.5
        except (client.ApiException, urllib3.exceptions.HTTPError) as error:
            logging.warning("following Pods: %s", error)
            if getattr(error, "status", None) == 410:  # The server has forgotten that version.
                version = None
            pause = min(2 * pause, 20)
        time.sleep(random.uniform(pause, 2 * pause))
