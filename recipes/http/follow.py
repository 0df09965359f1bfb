"""Keeps a copy of a namespace's Pods with one list and then a watch, in place of polling or replaying them.

It needs the list and watch verbs, and logs and retries every failure, a denial included.
Loop over it: it yields the Pods by name after each change, and they may lag a little behind the server.
"""

import json
import logging
import random
import time
from collections.abc import Iterator

import requests


def follow_pods(
    session: requests.Session, server: str, namespace: str, watch_seconds: int = 300
) -> Iterator[dict[str, dict]]:
    url = f"{server}/api/v1/namespaces/{namespace}/pods"
    options = {"watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": watch_seconds}
    version, pause = None, 0.5
    while True:
        try:
            if version is None:
                response = session.get(url, timeout=90)
                response.raise_for_status()
                listed = response.json()
                pods = {pod["metadata"]["name"]: pod for pod in listed["items"]}
                version = listed["metadata"]["resourceVersion"]  # The list's own: a Pod's version may be long expired.
                yield pods
            params = options | {"resourceVersion": version}
            with session.get(url, params=params, stream=True, timeout=watch_seconds + 30) as response:
                response.raise_for_status()
                for event in map(json.loads, response.iter_lines()):
                    item = event["object"]
                    if event["type"] == "ERROR":
                        if item["code"] == 410:  # The server has forgotten that version.
                            version = None
                        raise requests.HTTPError(item["message"])
                    version = item["metadata"]["resourceVersion"]
                    if event["type"] == "BOOKMARK":
                        continue
                    if event["type"] == "DELETED":
                        pods.pop(item["metadata"]["name"], None)
                    else:
                        pods[item["metadata"]["name"]] = item
                    yield pods
            pause = 0.5
        except requests.RequestException as error:
            logging.warning("following Pods: %s", error)
            pause = min(2 * pause, 20)
        time.sleep(random.uniform(pause, 2 * pause))
