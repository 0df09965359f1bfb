"""Keeps an index of Pods that any handler can read, in place of a list in each call. It needs the list and watch verbs.

A handler gets the index through a parameter with the indexing function's name, and it may lag a little.
kopf does not notice a deletion that falls between a 410 and its new list, so such a Pod stays in the index.
"""

import kopf


@kopf.index("v1", "pods")
def pods_by_namespace(namespace: str, name: str, labels: kopf.Labels, **_) -> dict:
    return {namespace: {"name": name, "labels": dict(labels)}}  # Keep only what the handlers read.


def pods_in(namespace: str, pods_by_namespace: kopf.Index) -> list[dict]:
    return list(pods_by_namespace.get(namespace, []))
